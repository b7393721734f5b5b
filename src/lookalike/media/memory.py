"""A bound on the memory that decoding takes, over all threads."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

BUDGET_BYTES = 2**29


class _Budget:
    def __init__(self) -> None:
        self.queue = threading.Lock()
        self.released = threading.Condition()
        self.shares: dict[int, int] = {}
        """By thread."""


_budget = _Budget()
if hasattr(os, "register_at_fork"):  # The threads that hold shares do not live on in a child.
    os.register_at_fork(after_in_child=lambda: _Budget.__init__(_budget))


@contextmanager
def reserve(size: int) -> Iterator[None]:
    """Wait until `size` more bytes fit in the budget. A picture larger than all of it is decoded alone.

    A thread that already has a share gets no second one, so its first must cover both.
    """
    thread, size = threading.get_ident(), min(size, BUDGET_BYTES)
    if thread in _budget.shares:
        yield
        return
    # Holding the head of the queue while waiting keeps small pictures from starving a large one.
    with _budget.queue, _budget.released:
        _budget.released.wait_for(lambda: sum(_budget.shares.values()) + size <= BUDGET_BYTES)
        _budget.shares[thread] = size
    try:
        yield
    finally:
        with _budget.released:
            _budget.shares.pop(thread, None)
            _budget.released.notify_all()
