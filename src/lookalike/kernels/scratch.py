"""Memory for kernels. A vector that straddles two cache lines takes twice as long to read, so it starts on one."""

import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MOST_KEPT_BYTES = 2**23
_CACHE_LINE = 64

_kept = threading.local()


def scratch(purpose: str, count: int) -> NDArray[np.float32]:
    """Floats of any value. The thread's next call for this purpose takes them back.

    Fresh megabytes would cost more in page faults than the work that is done in them.
    """
    memory: NDArray[np.float32] | None = getattr(_kept, purpose, None)
    if memory is None or len(memory) < count:
        memory = _aligned_zeros(4 * count).view(np.float32)
        if memory.nbytes <= _MOST_KEPT_BYTES:
            setattr(_kept, purpose, memory)
    return memory[:count]


def aligned(array: NDArray[Any]) -> NDArray[Any]:
    """A C-contiguous copy."""
    copy = _aligned_zeros(array.nbytes).view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


def _aligned_zeros(size: int) -> NDArray[np.uint8]:
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % _CACHE_LINE :][:size]
