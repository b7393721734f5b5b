"""Counting set bits."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba.extending import intrinsic


def _count_bits(_: Any, bits: Any) -> Any:
    return bits(bits), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


count_bits = cast(Callable[[np.uint64], np.uint64], intrinsic(_count_bits))
"""The processor's own instruction, for use in kernels only."""
