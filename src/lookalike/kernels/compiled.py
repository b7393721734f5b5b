"""The one way that hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from lookalike.kernels.cache import keep_machine_code

Function = TypeVar("Function", bound=Callable[..., Any])


as_int = cast(Callable[[Any], int], np.int64)
"""In a kernel, each literal is a type of its own, for which a called kernel would be compiled again."""


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile a function with Numba so that it releases the GIL, and keep the machine code for later runs.

    `options` go to `numba.njit`. Never pass `parallel=True`: it aborts under threads and dies after `fork`.
    """

    def compile_lazily(function: Function) -> Function:
        dispatcher = numba.njit(**{"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options})(
            function
        )
        keep_machine_code(dispatcher, function)
        return cast(Function, dispatcher)

    return compile_lazily
