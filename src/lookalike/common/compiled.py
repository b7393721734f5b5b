"""The one way that hot loops are compiled."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

log = logging.getLogger(__name__)

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile a function with Numba so that it releases the GIL, and keep the machine code for later runs.

    `options` go to `numba.njit`. Never pass `parallel=True`: it aborts under threads and dies after `fork`.
    """

    def compile_lazily(function: Function) -> Function:
        dispatcher = numba.njit(**{"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options})(
            function
        )
        try:
            from lookalike.common.kernel_cache import KernelCache

            dispatcher._cache = KernelCache(function)
        except (RuntimeError, ImportError, AttributeError, TypeError) as error:  # No writable folder, or a new Numba.
            log.info("%s will be compiled in every run: %s", function.__name__, error)
        return cast(Function, dispatcher)

    return compile_lazily
