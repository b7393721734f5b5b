"""A bound on the memory that decoding takes, over all threads."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

BUDGET_BYTES = 2**29

_turn = threading.Lock()
_released = threading.Condition()
_in_use = 0


@contextmanager
def reserve(size: int) -> Iterator[None]:
    """Wait until `size` more bytes fit in the budget. A picture larger than all of it is decoded alone."""
    global _in_use
    size = min(size, BUDGET_BYTES)
    # Holding the turn while waiting keeps small pictures from starving a large one.
    with _turn, _released:
        _released.wait_for(lambda: _in_use + size <= BUDGET_BYTES)
        _in_use += size
    try:
        yield
    finally:
        with _released:
            _in_use -= size
            _released.notify_all()
