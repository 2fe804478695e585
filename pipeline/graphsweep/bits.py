"""Words of 64 bits in kernels. Mixed with a plain integer, a word would lose its unsigned type."""

from typing import Any

import numpy as np
from numba.cpython.unsafe import numbers

from graphsweep.compiled import inlined, kernel

ZERO, ONE, HALF_WORD = np.uint64(0), np.uint64(1), np.uint64(32)

trailing_zeros: Any = numbers.trailing_zeros


@kernel
def count_bits(bits: Any) -> int:
    word, count = np.uint64(bits), 0
    while word:  # the compiler knows this loop, and emits one instruction
        word &= word - ONE
        count += 1
    return count


@inlined
def divided(number: int, divisor: int) -> tuple[Any, Any]:
    """`divmod` of a number below 2⁵⁰, by way of floats, as integer division has no vector form."""
    quotient = np.int64((number + 0.5) * (1 / divisor))
    return quotient, number - quotient * divisor
