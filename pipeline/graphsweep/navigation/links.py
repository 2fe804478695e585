"""Kleinberg's long links, computed on demand from a key and the node.

A link is drawn by rejection, so its law is exact on a lattice of any size:

1. a band of lengths, from a table of a few hundred, and a length d within it, kept so that d comes up in
   proportion to splits(d) · d^−exponent;
2. one of the splits(d) ways to share d among the axes, and a sign for each share;
3. all over again, if a share of 0 has a minus sign (which would count an offset twice) or if the offset
   leaves the lattice.

Links are tried in lanes, side by side, in loops that the compiler turns into vector instructions. So the
steps of those loops have no loop, table look-up or call of their own.
"""

import functools
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from graphsweep.arrays import Floats
from graphsweep.bits import divided
from graphsweep.compiled import inlined, kernel
from graphsweep.navigation.lattice import Lattice, Point, wrapped
from graphsweep.randomness import Key, below, draw, mix, unit

BAND_WIDTH = 1 / 32  # of the band's shortest length
BAND_BITS = 10  # 2¹⁰ bands reach past a length of 2³²
TERMS = 16  # of the binomial series across a band: the next is under 10⁻¹⁴ at any exponent allowed
LANES = 64

# Walker's alias table: a draw picks a row, and `keep` decides between it and its `alias`.
BAND = np.dtype([("keep", "u8"), ("alias", "u8"), ("shortest", "i8"), ("width", "i8")])
Bands: TypeAlias = NDArray[np.void]

# A lane asks for link number `link` of `node`. It gets a `contact`, unless it must `retry`.
TRIES = np.dtype(
    [
        *((name, "i8", (3, LANES)) for name in ("node", "contact")),
        *((name, "i8", LANES) for name in ("link", "retry", "shortest", "width")),
        *((name, "u8", LANES) for name in ("stream", "bits")),
    ]
)


@functools.lru_cache(maxsize=64)
def length_bands(lattice: Lattice) -> Bands:
    longest = lattice.dimension * (lattice.side // 2 if lattice.periodic else lattice.side - 1)
    cuts = [1]
    while cuts[-1] <= longest:
        cuts.append(min(cuts[-1] + max(1, int(cuts[-1] * BAND_WIDTH)), longest + 1))
    low, high = np.array(cuts[:-1], float), np.array(cuts[1:], float) - 1
    weights = np.zeros(2**BAND_BITS)
    ceilings = _splits.py_func(high, lattice.dimension) * low**-lattice.exponent  # type: ignore[attr-defined]
    weights[: len(low)] = ceilings * (high - low + 1)
    bands = np.zeros(len(weights), BAND)
    bands["shortest"][: len(low)], bands["width"][: len(low)] = low, high - low + 1
    bands["keep"], bands["alias"] = _alias_table(weights)
    return bands


def _alias_table(weights: Floats) -> tuple[NDArray[np.uint64], list[int]]:
    shares = (weights * (len(weights) / weights.sum())).tolist()
    alias = [int(weights.argmax())] * len(shares)
    short = [row for row, share in enumerate(shares) if share < 1]
    spare = [row for row, share in enumerate(shares) if share >= 1]
    while short and spare:
        row = short.pop()
        alias[row] = donor = spare[-1]
        shares[donor] -= 1 - shares[row]
        if shares[donor] < 1:
            short.append(spare.pop())
    return (np.array(shares) * 2.0 ** (64 - BAND_BITS)).astype(np.uint64), alias


def empty_lanes(kind: np.dtype[np.void]) -> Any:
    """A record for a kernel. One that a kernel made itself would be freed while still in use."""
    return np.zeros(1, kind)[0]


def all_long_links(lattice: Lattice, key: Key) -> NDArray[np.int32]:
    """The heads of each node's long links, in a row. Node x + side·y + side²·z lies at (x, y, z)."""
    nodes = lattice.side**lattice.dimension
    heads = np.empty(nodes * lattice.long_links + 1, np.int32)
    _fill_heads(lattice, length_bands(lattice), key, empty_lanes(TRIES), heads)
    return heads[:-1].reshape(nodes, lattice.long_links)


@kernel
def _fill_heads(lattice: Lattice, bands: Bands, key: Key, lanes: Any, heads: NDArray[np.int32]) -> None:
    """A lane moves on by `LANES` places when its link is drawn. Finished ones write to the spare last."""
    side, places, spare = lattice.side, np.arange(LANES), len(heads) - 1
    while places.min() < spare:
        for lane in range(LANES):
            node, lanes.link[lane] = divided(places[lane], lattice.long_links)
            row, x = divided(node, side)
            z, y = divided(row, side)
            put(lanes.node, lane, (x, y, z))
        try_links(lattice, bands, key, lanes, LANES)
        for lane in range(LANES):
            x, y, z = get(lanes.contact, lane)
            heads[np.uint64(min(places[lane], spare))] = x + side * (y + side * z)
            places[lane] += LANES * (1 - lanes.retry[lane])


@inlined
def get(points: Any, lane: int) -> Point:
    return points[0, lane], points[1, lane], points[2, lane]


@inlined
def put(points: Any, lane: int, point: Point) -> None:
    points[0, lane], points[1, lane], points[2, lane] = point


@kernel
def try_links(lattice: Lattice, bands: Bands, key: Key, lanes: Any, count: int) -> None:
    """One try in each of the first `count` lanes of a `TRIES` record."""
    for lane in range(count):
        first = _first_stream(key, get(lanes.node, lane), lanes.link[lane])
        lanes.stream[lane] = stream = _next_stream(lanes.stream[lane]) if lanes.retry[lane] else first
        lanes.bits[lane] = draw(stream, 1)
    for lane in range(count):
        lanes.shortest[lane], lanes.width[lane] = _band(bands, lanes.bits[lane])
    for lane in range(count):
        node, band = get(lanes.node, lane), (lanes.shortest[lane], lanes.width[lane])
        contact, kept = _try_link(lattice, node, band, lanes.stream[lane])
        put(lanes.contact, lane, contact)
        lanes.retry[lane] = not kept


@inlined
def long_link(lattice: Lattice, bands: Bands, key: Key, node: Point, link: int) -> Point:
    """The contact that a lane would get. For one link alone, this is quicker than a vector."""
    stream = _first_stream(key, node, link)
    while True:
        contact, kept = _try_link(lattice, node, _band(bands, draw(stream, 1)), stream)
        if kept:
            return contact
        stream = _next_stream(stream)


@inlined
def _first_stream(key: Key, node: Point, link: int) -> Any:
    x, y, z = node
    return draw(draw(draw(key, z), (x << 32) | y), link)  # a coordinate fits in 32 bits


@inlined
def _next_stream(stream: Key) -> Any:
    return mix(stream + np.uint64(1))


@inlined
def _band(bands: Bands, bits: Any) -> tuple[int, int]:
    row = bits >> np.uint64(64 - BAND_BITS)
    kept = (bits & np.uint64(2 ** (64 - BAND_BITS) - 1)) < bands[row].keep
    band = bands[row if kept else bands[row].alias]
    return band.shortest, band.width


@inlined
def _try_link(lattice: Lattice, node: Point, band: tuple[int, int], stream: Key) -> tuple[Point, bool]:
    (shortest, width), signs = band, draw(stream, 2)
    extra = below(draw(stream, 3), width)
    x, y, z = _split(shortest + extra, lattice.dimension, stream)
    sign_bits = np.int64(signs) & ((1 << lattice.dimension) - 1)  # which `unit` leaves unused
    x, x_fits = _moved(lattice, node[0], x, sign_bits & 1)
    y, y_fits = _moved(lattice, node[1], y, sign_bits >> 1 & 1)
    z, z_fits = _moved(lattice, node[2], z, sign_bits >> 2)
    weight = _splits(shortest + extra, lattice.dimension) * _falloff(extra / shortest, lattice.exponent)
    ceiling = _splits(shortest + width - 1, lattice.dimension)
    return (x, y, z), x_fits & y_fits & z_fits & (unit(signs) * ceiling < weight)


@inlined
def _falloff(excess: float, exponent: float) -> float:
    """(1 + excess)^−exponent, as a series, because `pow` has no vector form."""
    total = 1.0
    for k in range(TERMS, 0, -1):
        total = 1 - (exponent + k - 1) / k * excess * total
    return total


@inlined
def _splits(length: Any, dimension: int) -> Any:
    """In how many ways `dimension` whole numbers from 0 add up to `length`."""
    return (length + 1.0 if dimension > 1 else 1.0) * (length / 2 + 1 if dimension > 2 else 1.0)


@inlined
def _split(length: int, dimension: int, stream: Key) -> Point:
    """A uniform split, by stars and bars."""
    if dimension == 1:
        return length, 0, 0
    first = below(draw(stream, 4), length + 1)
    if dimension == 2:
        return first, length - first, 0
    second = below(draw(stream, 5), length + 2)
    first += first >= second
    low, high = min(first, second), max(first, second)
    return low, high - low - 1, length + 1 - high


@inlined
def _moved(lattice: Lattice, start: int, share: int, backward: Any) -> tuple[int, bool]:
    """The coordinate `share` steps from `start`, and whether that is the one way to name a node."""
    side, end = lattice.side, start - share if backward else start + share
    if not lattice.periodic:
        return end, (share >= backward) & (end >= 0) & (end < side)
    return wrapped(lattice, end), (share >= backward) & (2 * share + backward <= side)
