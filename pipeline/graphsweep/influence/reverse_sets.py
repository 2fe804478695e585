"""Kernels that draw reverse-reachable sets (Borgs, Brautbar, Chayes and Lucier, SODA 2014).

Up to 64 searches run side by side, a bit each. Most sets are tiny, and one search at a time would spend
its time on mispredicted branches.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphsweep.arrays import ByteFlags, Counts, Floats, Ids, Words
from graphsweep.bits import ONE
from graphsweep.caching import per_input
from graphsweep.compiled import inlined, kernel, prefetch
from graphsweep.diffusion.coins import log
from graphsweep.diffusion.model import Diffusion
from graphsweep.graphs.csr import Nodes
from graphsweep.influence.cover import Sets
from graphsweep.influence.live_edges import running_sums
from graphsweep.randomness import Key, below, branch, draw, unit

LANES = 64
MOST_VISITS_HELD = 2**26
STRIDE = 2_654_435_761  # a prime above any n, so n steps of it visit each node once
ARC_BITS = np.uint64(32)  # a cursor is the number of a set, then the position of an arc
# A node's arcs, and 1 / ln(1 − p), or 1 / p under the threshold model: together, for one cache miss.
ROW = np.dtype([("start", "u4"), ("end", "u4"), ("scale", "f8")], align=True)


class InArcs(NamedTuple):
    """The arcs into each node. A search jumps along them at the row's highest chance, p."""

    rows: NDArray[np.void]
    tails: Ids
    limits: Floats  # per arc: its chance / p, or the running sum of the weights; empty if all chances are p
    threshold: bool


@per_input
def in_arcs_of(diffusion: Diffusion) -> InArcs:
    inward, limits = diffusion.reversed(), np.empty(0)
    if isinstance(inward.chance, np.ndarray):
        tops, level = _row_tops(inward.indptr, inward.chance)
        if diffusion.threshold and not level:
            limits = running_sums(inward.indptr, inward.chance)
        elif not level:
            limits = inward.chance / np.repeat(np.where(tops > 0, tops, 1), np.diff(inward.indptr))
    else:
        tops = np.full(diffusion.node_count, inward.chance)
    rows = np.empty(diffusion.node_count, ROW)
    rows["start"], rows["end"] = inward.indptr[:-1], inward.indptr[1:]
    with np.errstate(divide="ignore"):
        rows["scale"] = 1 / (tops if diffusion.threshold else np.log1p(-tops))
    return InArcs(rows, inward.indices.view(np.uint32), limits, diffusion.threshold)


@kernel
def _row_tops(indptr: Nodes, chances: Floats) -> tuple[Floats, bool]:
    """The highest chance of each row, and whether no row has a lower one."""
    tops, level = np.zeros(len(indptr) - 1), True
    for node in range(len(tops)):
        row = chances[indptr[node] : indptr[node + 1]]
        for chance in row:
            tops[node] = max(tops[node], chance)
            level &= chance == row[0]
    return tops, level


@kernel
def reverse_sets(
    arcs: InArcs,
    key: Key,
    start: int,
    stop: int,
    in_turn: int,
    counted: ByteFlags,
    given: Nodes,
    tracked: ByteFlags,
    totals: Counts,
    out: Sets,
) -> tuple[int, int]:
    """Sets `start` to `stop`, written as `live_edges` describes, but for the `counted` nodes alone.

    The first `in_turn` sets take each node in turn as their root, the rest a random one. A search stops
    at the first `given` seed that it meets (Guo, Wang, Wei and Chen, SIGMOD 2020), and counts for that alone.
    """
    n = len(totals)
    width = max(1, min(LANES, MOST_VISITS_HELD // n))
    seen, is_given = np.zeros(n, np.uint64), np.zeros(n if len(given) else 0, np.uint8)
    for seed in given:
        is_given[seed] = 1
    nodes, lanes = np.empty(2 * width * n + 1, np.uint32), np.empty(2 * width * n + 1, np.uint8)
    cursors, ends, scales = (
        np.empty(width * n, np.uint64),
        np.empty(width * n, np.uint32),
        np.empty(width * n),
    )
    slots, count, work = np.zeros(LANES, np.uint32), 0, 0
    root_key, turn, stride = branch(key, 0), (start % n) * (STRIDE % n) % n, STRIDE % n
    for first in range(start, stop, width):
        size = min(width, stop - first)
        for lane in range(size):
            root = turn if first + lane < in_turn else below(draw(root_key, first + lane), n)
            turn += stride - n * (turn + stride >= n)
            nodes[lane], lanes[lane] = root, lane
            seen[root] |= ONE << np.uint64(lane)
        visits, stopped, steps = _search(
            arcs, key, np.uint64(first), size, is_given, totals, seen, nodes, lanes, cursors, ends, scales
        )
        visits = _sift(nodes[:visits], lanes, stopped, counted, seen)
        count = _record(nodes[:visits], lanes, tracked, totals, slots, out, count)
        work += steps
    return count, work


@kernel
def _search(
    arcs: InArcs,
    key: Key,
    first: np.uint64,
    roots: int,
    is_given: ByteFlags,
    totals: Counts,
    seen: Words,
    nodes: Ids,
    lanes: ByteFlags,
    cursors: Words,
    ends: Ids,
    scales: Floats,
) -> tuple[np.uint64, np.uint64, Any]:
    """Extend the visits (node, lane) from their roots. Returns their number, the stopped lanes, the work."""
    rows, tails, limits, threshold = arcs
    size = steps = np.uint64(roots)
    opened = active = stopped = np.uint64(0)
    thinned, thinning_key = len(limits) > 0 and not threshold, branch(key, 1)
    while opened < size or active:
        for visit in range(opened, size):
            node, lane = nodes[visit], np.uint64(lanes[visit])
            if len(is_given) and is_given[node]:
                totals[node] += np.int64(~stopped >> lane & ONE)
                stopped |= ONE << lane
            row = rows[node]
            cursors[active] = (first + lane) << ARC_BITS | np.uint64(row.start)
            ends[active], scales[active] = row.end, row.scale
            active += np.uint64(row.start < row.end)
        if threshold:
            _pick(cursors, ends, scales, active, key, limits)
        else:
            _jump(cursors, ends, scales, active, key)
        # The loops are kept apart so that the cache misses of one pass overlap.
        opened, waiting, active, found = size, active, np.uint64(0), np.uint64(0)
        steps += waiting
        for i in range(waiting):
            cursor, end = cursors[i], ends[i]
            arc, lane = np.uint32(cursor), (cursor >> ARC_BITS) - first
            live = going = np.uint64(arc < end) & (~stopped >> lane)
            if thinned and going:
                live = np.uint64(unit(draw(thinning_key, cursor)) < limits[arc])
            nodes[size + found], lanes[size + found] = arc, lane
            found += live
            prefetch(tails, arc)
            cursors[active], ends[active], scales[active] = cursor + ONE, end, scales[i]
            active += going & np.uint64((arc + np.uint32(1) < end) & (not threshold))
        for visit in range(opened, opened + found):
            nodes[visit] = tails[nodes[visit]]
            prefetch(rows, nodes[visit])
        for visit in range(opened, opened + found):
            node, lane = nodes[visit], np.uint64(lanes[visit])
            nodes[size], lanes[size] = node, lane
            size += ~seen[node] >> lane & ONE
            seen[node] |= ONE << lane
    return size, stopped, np.int64(steps)


@inlined
def _jump(cursors: Words, ends: Ids, scales: Floats, count: np.uint64, key: Key) -> None:
    """Move each cursor over a geometric number of dead arcs, at most to the end of its row."""
    for i in range(count):
        left = np.float64(np.int32(ends[i] - np.uint32(cursors[i])))
        cursors[i] += np.uint64(np.int32(min(log(unit(draw(key, cursors[i]))) * scales[i], left)))


@inlined
def _pick(cursors: Words, ends: Ids, scales: Floats, count: np.uint64, key: Key, sums: Floats) -> None:
    """Move each cursor to the one live arc of its row, or to the end if there is none."""
    for i in range(count):
        number, start = unit(draw(key, cursors[i])), np.uint32(cursors[i])
        arc = start + np.uint64(min(number * scales[i], np.float64(ends[i] - start)))  # no earlier arc can be
        while len(sums) and arc < ends[i] and sums[arc] < number:
            arc += ONE
        cursors[i] += arc - start


@inlined
def _sift(nodes: Ids, lanes: ByteFlags, stopped: np.uint64, counted: ByteFlags, seen: Words) -> np.uint64:
    """Clear `seen`, keep the visits of whole searches to counted nodes, and return their number."""
    size = np.uint64(0)
    for i in range(len(nodes)):
        node, lane = nodes[i], lanes[i]
        nodes[size], lanes[size], seen[node] = node, lane, 0
        size += ~stopped >> np.uint64(lane) & np.uint64(counted[node])
    return size


@kernel
def _record(
    nodes: Ids, lanes: ByteFlags, tracked: ByteFlags, totals: Counts, slots: Ids, out: Sets, count: int
) -> Any:
    """Sort the visits into a set per lane, and return the new count of sets."""
    starts, members, weights = out
    slots[:] = 0
    for i, node in enumerate(nodes):
        totals[node] += 1
        slots[lanes[i]] += tracked[node]
    spare = np.uint32(len(members) - 1)
    if count < 0 or starts[count] + len(nodes) + 2 >= spare:
        return -1
    place, end = np.uint64(count), starts[count]
    for lane in range(LANES):  # a lane's slot turns from a count into where its members go
        kept = slots[lane] > 1
        first, end = end, np.uint32(end + slots[lane] * np.uint32(kept))
        slots[lane] = first if kept else spare
        starts[place + ONE], weights[place] = end, 1
        place += np.uint64(kept)
    for i, node in enumerate(nodes):
        slot = slots[lanes[i]] if tracked[node] else spare
        members[slot] = node
        slots[lanes[i]] += np.uint32(slot != spare)
    return np.int64(place)
