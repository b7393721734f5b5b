"""The one way that hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile a function with Numba so that it releases the GIL, and keep the machine code for later runs.

    `options` go to `numba.njit`. Never pass `parallel=True`: it aborts under threads and dies after `fork`.
    """

    def compile_lazily(function: Function) -> Function:
        settings = {"nogil": True, "error_model": "numpy", **options}
        try:
            return cast(Function, numba.njit(cache=True, **settings)(function))
        except RuntimeError:  # Numba found no writable folder for its cache.
            return cast(Function, numba.njit(**settings)(function))

    return compile_lazily
