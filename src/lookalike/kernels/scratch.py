"""Memory that each thread keeps for its kernels. Fresh megabytes cost more in page faults than the work in them."""

import threading

import numpy as np
from numpy.typing import NDArray

_MOST_KEPT_BYTES = 2**23
_CACHE_LINE = 64

_kept = threading.local()


def scratch(purpose: str, count: int) -> NDArray[np.float32]:
    """Floats of any value, which start on a cache line. The thread's next call for this purpose takes them back."""
    memory: NDArray[np.float32] | None = getattr(_kept, purpose, None)
    if memory is None or len(memory) < count:
        memory = np.zeros(count + _CACHE_LINE, np.float32)
        memory = memory[-memory.ctypes.data % _CACHE_LINE // memory.itemsize :]
        if memory.nbytes <= _MOST_KEPT_BYTES:
            setattr(_kept, purpose, memory)
    return memory[:count]
