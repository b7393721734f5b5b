"""The arrays that pass between the steps of the method."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Labels = NDArray[np.intp]
Mask = NDArray[np.bool_]

Array = TypeVar("Array", bound=NDArray[Any])


def read_only(array: Array) -> Array:
    """A view for a kernel, which would otherwise be compiled twice: for writable and for read-only arrays."""
    view = array.view()
    view.flags.writeable = False
    return view
