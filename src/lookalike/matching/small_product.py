"""Matrix products for code that already runs on every core."""

import numpy as np
from numpy.typing import NDArray

_MOST_MULTIPLICATIONS = 2**17  # Half of what makes OpenBLAS wake its threads, which then spin and starve ours.


def small_product(left: NDArray[np.float32], right: NDArray[np.float32]) -> NDArray[np.float32]:
    """`left @ right`, in pieces that BLAS works out on the caller's thread. Its thread count belongs to the host."""
    rows = max(1, _MOST_MULTIPLICATIONS // right.size)
    padded = np.zeros((-(-len(left) // rows) * rows, left.shape[1]), left.dtype)
    padded[: len(left)] = left
    return (padded.reshape(-1, rows, left.shape[1]) @ right).reshape(-1, right.shape[1])[: len(left)]
