"""Breadth-first search along live arcs.

Rare arcs of one probability are found by jumping from one live arc to the next. In every other case
each arc is given a coin, `LANES` at a time.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphsweep.arrays import ByteFlags, Counts, Floats, Ids, Words
from graphsweep.bits import HALF_WORD, ONE, ZERO, trailing_zeros
from graphsweep.caching import per_input
from graphsweep.compiled import inlined, kernel, prefetch
from graphsweep.diffusion.coins import CERTAIN, LANES, fill_gaps, is_live, rough, rough_lanes, width_of
from graphsweep.diffusion.model import Diffusion
from graphsweep.graphs.csr import Nodes
from graphsweep.randomness import Key

Rough = NDArray[np.uint16]
Widths = Rough | np.uint64
Exact = tuple[Words | None, Floats]  # what `is_live` needs

JUMP_BELOW = 0.06  # the probability at which both ways take about as long
GAPS_AT_ONCE = np.uint64(32)
SEARCH_LEVELS = 5
NODES_AT_ONCE = np.uint64(2**SEARCH_LEVELS)
FLIPS_AT_ONCE = np.uint64(256)  # nodes: few enough that their arcs are still in cache when they are followed
NEAR, FAR = np.uint64(12), np.uint64(32)  # how far down the queue a node's arcs, and their start, are fetched


class Cascades(NamedTuple):
    sizes: Nodes  # of each cascade, after each batch of seeds
    rounds: Nodes
    queue: Ids  # begins with the nodes of the last cascade, in the order reached
    stops: Ids  # begins with where each of its rounds ends there, the seeds' first


def simulate(diffusion: Diffusion, seeds: Nodes, batch: int, keys: Words) -> Cascades:
    """A cascade per key, given `batch` seeds at a time."""
    starts, spare = diffusion.indptr.view(np.uint32), _spare_flags(diffusion)
    try:
        active = spare.pop()
    except IndexError:
        active = np.zeros(diffusion.node_count, np.uint8)
    result = _simulate(starts, *_arc_tables(diffusion), seeds.view(np.uint32), batch, keys, active)
    spare.append(active)
    return Cascades(*result)


@per_input
def _spare_flags(diffusion: Diffusion) -> list[ByteFlags]:
    """Cleared flags that no thread is using: on a large graph, new ones cost more than small cascades."""
    return []


@per_input
def _arc_tables(diffusion: Diffusion) -> tuple[Ids, Exact | None, Rough | None, Widths | None, float | None]:
    """Heads; then the coins that make each arc live, exactly and roughly, or else the scale of the gaps."""
    chance, heads = diffusion.chance, diffusion.indices.view(np.uint32)
    if not isinstance(chance, np.ndarray) and not diffusion.threshold:
        if chance < JUMP_BELOW:
            return heads, None, None, None, 1 / math.log1p(-chance) if chance else -math.inf
        return heads, None, None, np.uint64(chance * CERTAIN), None
    rough_lows, widths = np.zeros((2, len(heads) + LANES), np.uint16)
    if not diffusion.threshold:
        _fill_rough(None, diffusion.chances, rough_lows, widths)
        return heads, (None, diffusion.chances), None, widths, None
    exact = _stacked(heads, diffusion.chances, diffusion.node_count), diffusion.chances
    _fill_rough(*exact, rough_lows, widths)
    return np.pad(heads, (0, LANES)), exact, rough_lows, widths, None


@kernel
def _stacked(heads: Ids, chances: Floats, n: int) -> Words:
    """Where each arc's range begins, so that those into one node, which share its coin, never overlap."""
    used, lows = np.zeros(n, np.uint64), np.empty(len(heads), np.uint64)
    for arc in range(len(heads)):
        lows[arc] = used[heads[arc]]
        used[heads[arc]] += width_of(chances[arc])
    return lows


@kernel
def _fill_rough(lows: Words | None, chances: Floats, rough_lows: Rough, widths: Rough) -> None:
    for arc, chance in enumerate(chances):
        low = ZERO
        if lows is not None:
            low = lows[arc]
            rough_lows[arc] = rough(low)
        widths[arc] = rough(low + width_of(chance)) - rough(low)


@kernel
def _simulate(
    starts: Ids,
    heads: Ids,
    exact: Exact | None,
    lows: Rough | None,
    widths: Widths | None,
    scale: float | None,
    seeds: Ids,
    batch: int,
    keys: Words,
    active: ByteFlags,
) -> tuple[Nodes, Nodes, Ids, Ids]:
    # numba compiles only the branch whose tables are not None.
    sizes, rounds = np.empty((len(keys), len(seeds) // batch), np.int32), np.zeros(len(keys), np.int32)
    queue, stops = np.empty(len(starts), np.uint32), np.empty(len(starts), np.uint32)
    gaps, ends = np.empty(GAPS_AT_ONCE, np.int64), np.empty(NODES_AT_ONCE, np.uint32)
    found = np.empty(len(heads) + 1 if widths is None else len(starts) + len(heads) // LANES, np.uint64)
    for run in range(len(keys)):
        key, done, size, drawn = keys[run], ZERO, ZERO, ZERO
        if scale is not None:
            fill_gaps(gaps, key, drawn, scale)
        for step in range(sizes.shape[1]):
            for i in range(step * batch, (step + 1) * batch):
                size = _activate(seeds[np.uint64(i)], active, queue, size)
            while done < size:
                first, done = done, size
                stops[np.uint32(rounds[run])] = done
                if scale is not None:
                    count, drawn = jump(starts, key, scale, gaps, drawn, ends, queue, first, size, found)
                    for place in range(count):  # apart from the search, so that cache misses overlap
                        size = _activate(heads[np.uint32(found[place])], active, queue, size)
                if widths is not None:
                    while first < done:
                        last = min(first + FLIPS_AT_ONCE, done)
                        front = queue[:size]
                        count = _flip(starts, heads, exact, lows, widths, key, front, first, last, found)
                        size, first = _follow(heads, found, count, active, queue, size), last
                rounds[run] += size > done
            sizes[run, step] = size
        for place in range(size):
            active[queue[place]] = 0
    return sizes, rounds, queue, stops


@inlined
def _activate(node: Any, active: ByteFlags, queue: Ids, size: Any) -> Any:
    """Queue a node unless it is active, with no branch to mispredict. Gives the new size."""
    queue[size] = node
    size += ONE - np.uint64(active[node])
    active[node] = 1
    return size


@inlined
def jump(
    starts: Ids,
    key: Key,
    scale: float,
    gaps: Counts,
    drawn: Any,
    ends: Ids,
    queue: Ids,
    first: Any,
    last: Any,
    arcs: Words,
) -> tuple[Any, Any]:
    """List the live arcs out of `queue[first:last]`: in each word its tail's place there, then the arc.

    Some nodes' arcs are laid end to end, and the gaps jump along them.
    """
    count, at = ZERO, np.uint64(gaps[drawn % GAPS_AT_ONCE])
    while first < last:
        nodes, total = min(last - first, NODES_AT_ONCE), ZERO
        for i in range(nodes):
            total += starts[queue[first + i] + ONE] - starts[queue[first + i]]
            ends[i] = total
        while at < total:
            i = _first_above(ends, nodes, at)
            arcs[count] = (first + i) << HALF_WORD | starts[queue[first + i] + ONE] + at - ends[i]
            count, drawn = count + ONE, drawn + ONE
            if drawn % GAPS_AT_ONCE == 0:
                fill_gaps(gaps, key, drawn, scale)
            at += ONE + np.uint64(gaps[drawn % GAPS_AT_ONCE])
        at -= total
        first += nodes
    gaps[drawn % GAPS_AT_ONCE] = at  # what is left of the gap carries over to the next round
    return count, drawn


@inlined
def _first_above(rising: Ids, count: Any, value: Any) -> Any:
    """A binary search with no branch on the values."""
    place = ZERO
    for level in range(SEARCH_LEVELS):
        half = NODES_AT_ONCE >> np.uint64(level + 1)
        place += half * np.uint64((place + half < count) & (rising[place + half - ONE] <= value))
    return place


@inlined
def _flip(
    starts: Ids,
    heads: Ids,
    exact: Exact | None,
    lows: Rough | None,
    widths: Widths,
    key: Key,
    queue: Ids,
    first: Any,
    last: Any,
    masks: Words,
) -> Any:
    """List the live arcs out of `queue[first:last]`: in each word an arc, then a bit for those from it on."""
    count, lanes, newest = ZERO, np.uint64(LANES), np.uint64(len(queue) - 1)
    for place in range(first, last):
        prefetch(starts, queue[min(place + FAR, newest)])
        _fetch_arcs(starts[queue[min(place + NEAR, newest)]], heads, lows, widths)
        arc, end = np.uint64(starts[queue[place]]), np.uint64(starts[queue[place] + ONE])
        while True:
            live, near = rough_lanes(key, arc, heads, lows, widths)
            if exact is not None and near:
                live = _exact_lanes(key, arc, min(end - arc, lanes), heads, exact)
            live &= (ONE << min(end - arc, lanes)) - ONE
            prefetch(heads, arc + lanes - ONE)
            masks[count] = arc << HALF_WORD | live
            count += np.uint64(live != 0)
            arc += lanes
            if arc >= end:
                break
    return count


@inlined
def _exact_lanes(key: Key, first: Any, count: Any, heads: Ids, exact: Exact) -> Any:
    live = ZERO
    for lane in range(count):
        live |= np.uint64(is_live(key, first + lane, heads, *exact)) << lane
    return live


@inlined
def _fetch_arcs(arc: Any, heads: Ids, lows: Rough | None, widths: Widths) -> None:
    prefetch(heads, arc)
    for later in (0, LANES - 1):  # the lanes may lie across two cache lines
        if not isinstance(widths, np.uint64):
            prefetch(widths, arc + later)
        if lows is not None:
            prefetch(heads, arc + later)
            prefetch(lows, arc + later)


@inlined
def _follow(heads: Ids, masks: Words, count: Any, active: ByteFlags, queue: Ids, size: Any) -> Any:
    """Activate the heads of the listed arcs. A pass takes one bit of each word, so no branch is on a coin."""
    while count:
        kept = ZERO
        for i in range(count):
            word = masks[i]
            size = _activate(heads[(word >> HALF_WORD) + trailing_zeros(word)], active, queue, size)
            word &= word - ONE
            masks[kept] = word
            kept += np.uint64(np.uint32(word) != 0)
        count = kept
    return size
