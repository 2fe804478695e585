"""Deciding which arcs are live, many at a time."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from graphsweep.arrays import Counts, Floats, Ids, Words
from graphsweep.bits import ONE
from graphsweep.compiled import inlined
from graphsweep.randomness import GOLDEN, Key, draw, unit

LANES = 16
CERTAIN = 2.0**63  # a coin is a whole number below this
ROUGH_BITS = 16
LONGEST_GAP = 2.0**40  # past the arcs of any graph

_WORD, _HALF_WORD = ir.IntType(64), ir.IntType(32)
_WORDS, _ROUGH = ir.VectorType(_WORD, LANES), ir.VectorType(ir.IntType(ROUGH_BITS), LANES)


@inlined
def width_of(chance: float) -> np.uint64:
    """How many coins make an arc of this chance live."""
    return np.uint64(chance * CERTAIN)


@inlined
def is_live(key: Key, arc: Any, heads: Ids, lows: Words | None, chances: Floats) -> Any:
    """Whether the arc's coin lies in a range as wide as its chance.

    With `lows`, the range starts there, and the arcs into a node share its coin.
    """
    width = width_of(chances[arc])
    if lows is None:
        return draw(key, arc) >> ONE < width
    return (draw(key, heads[arc]) >> ONE) - lows[arc] < width  # a coin below the range wraps to a huge number


@inlined
def rough(coin: Any) -> np.uint16:
    """The first bits of a coin, or of the end of a range."""
    return np.uint16(min(np.uint64(coin) >> np.uint64(63 - ROUGH_BITS), np.uint64(2**ROUGH_BITS - 1)))


# An intrinsic is called without its first parameter, which type checkers cannot know.
_intrinsic: Callable[[Any], Any] = intrinsic


@_intrinsic
def rough_lanes(_typing: Any, key: Any, first: Any, heads: Any, lows: Any, widths: Any) -> Any:
    """`is_live` for the `LANES` arcs from `first`, on `rough` ranges, which take a quarter of the cache.

    It gives two words of a bit per arc: those that seem live, and those whose coin is too near an end of its
    range to tell. `widths` may also be one exact width for all. The arcs must lie within the arrays.

    numba does not vectorise loops as short as a node's arcs, so this is written in LLVM's vector types,
    which compile for any processor.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def load(argument: int, kind: Any) -> Any:
            array = context.make_array(signature.args[argument])(context, builder, values[argument])
            address = builder.gep(array.data, [values[1]])
            return builder.load(builder.bitcast(address, kind.as_pointer()), align=2)

        def bits(comparison: str, left: Any, right: Any) -> Any:
            flags = builder.icmp_unsigned(comparison, left, right)
            return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), _WORD)

        if lows == numba.none:
            counters = builder.add(_in_each_lane(builder, values[1]), _WORDS(list(range(LANES))))
        else:
            counters = builder.zext(load(2, ir.VectorType(_HALF_WORD, LANES)), _WORDS)
        coins, near = _coins(builder, _in_each_lane(builder, values[0]), counters), _WORD(0)
        if widths == numba.uint64:
            limits = _in_each_lane(builder, values[4])
        else:
            coins = builder.trunc(builder.lshr(coins, _WORDS(63 - ROUGH_BITS)), _ROUGH)
            limits = load(4, _ROUGH)
            if lows != numba.none:
                coins = builder.sub(coins, load(3, _ROUGH))  # one below the range wraps past its end
                near = bits("==", coins, _ROUGH(0))
            near = builder.or_(near, bits("==", coins, limits))
        return context.make_tuple(builder, signature.return_type, (bits("<", coins, limits), near))

    return numba.types.UniTuple(numba.uint64, 2)(numba.uint64, numba.uint64, heads, lows, widths), generate


def _in_each_lane(builder: Any, value: Any) -> Any:
    vector = builder.insert_element(_WORDS(None), value, _HALF_WORD(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(_HALF_WORD, LANES)(None))


def _coins(builder: Any, keys: Any, counters: Any) -> Any:
    """`randomness.draw` in each lane, less its lowest bit."""

    def folded(bits: Any, shift: int) -> Any:
        return builder.xor(bits, builder.lshr(bits, _WORDS(shift)))

    bits = builder.add(keys, builder.mul(counters, _WORDS(int(GOLDEN))))
    bits = builder.mul(folded(bits, 30), _WORDS(0xBF58476D1CE4E5B9))
    bits = builder.mul(folded(bits, 27), _WORDS(0x94D049BB133111EB))
    return builder.lshr(folded(bits, 31), _WORDS(1))


@inlined
def fill_gaps(gaps: Counts, key: Key, first: Any, scale: float) -> None:
    """How many dead arcs lie before each next live one, from draw `first` on. `scale` is 1 / ln(1 − p)."""
    for i in range(len(gaps)):
        gaps[i] = np.int64(min(log(unit(draw(key, np.uint64(first) + np.uint64(i)))) * scale, LONGEST_GAP))


@inlined
def log(x: float) -> float:
    """ln x to 12 digits, in plain arithmetic: it vectorises, and rounds alike on every platform."""
    bits = np.float64(x).view(np.int64)
    power = (bits - 0x3FE6A09E667F3BCD) >> 52  # leaves a mantissa between √½ and √2
    mantissa = np.int64(bits - (power << 52)).view(np.float64)
    s = (mantissa - 1) / (mantissa + 1)
    z = s * s
    series = 2 + z * (2 / 3 + z * (2 / 5 + z * (2 / 7 + z * (2 / 9 + z * (2 / 11 + z * (2 / 13))))))
    return power * 0.6931471805599453 + s * series
