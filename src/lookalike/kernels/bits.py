"""Counting and finding set bits."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba.core import cgutils
from numba.extending import intrinsic


def _count_bits(_: Any, bits: Any) -> Any:
    return bits(bits), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


count_bits = cast(Callable[[np.uint64], np.uint64], intrinsic(_count_bits))
"""The processor's own instruction, for use in kernels only."""


def _lowest_bit(_: Any, bits: Any) -> Any:
    return bits(bits), lambda context, builder, signature, arguments: builder.cttz(arguments[0], cgutils.true_bit)


lowest_bit = cast(Callable[[int], int], intrinsic(_lowest_bit))
"""The place of the lowest set bit, of which there must be one. For use in kernels only."""
