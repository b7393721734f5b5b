"""Changing another library's process-wide setting for only as long as we need it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager


def process_wide(change: Callable[[], Iterator[None]]) -> Callable[[], AbstractContextManager[None]]:
    """Like `contextmanager`, but threads share the change: the first to enter makes it, the last to leave undoes it."""
    lock = threading.Lock()
    undo = ExitStack()
    holders = 0

    @contextmanager
    def hold() -> Iterator[None]:
        nonlocal holders
        with lock:
            if holders == 0:
                undo.enter_context(contextmanager(change)())
            holders += 1
        try:
            yield
        finally:
            with lock:
                holders -= 1
                if holders == 0:
                    undo.close()

    hold.__doc__ = change.__doc__
    return hold
