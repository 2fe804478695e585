"""Undirected live-edge realizations, drawn only as far as a pool of nodes reaches.

One cascade from the whole pool finds all their components, at a cost that does not grow with the graph.
"""

from typing import Any

import numpy as np

from graphsweep.arrays import ByteFlags, Counts, Floats, Ids, Words
from graphsweep.bits import HALF_WORD, ONE, ZERO
from graphsweep.compiled import inlined, kernel, prefetch
from graphsweep.diffusion.coins import fill_gaps
from graphsweep.diffusion.kernels import GAPS_AT_ONCE, NEAR, NODES_AT_ONCE, jump
from graphsweep.diffusion.model import Diffusion
from graphsweep.graphs.csr import Nodes
from graphsweep.influence.cover import Sets
from graphsweep.influence.live_edges import edges_of, root_of, unite
from graphsweep.randomness import Key, Keys, branch, draw, unit


def pool_sets(diffusion: Diffusion, keys: Keys, pool: Nodes, *task: Any) -> tuple[int, int]:
    """As `live_edges.component_sets`, for the nodes of `pool` alone."""
    lists = diffusion.indptr.view(np.uint32), diffusion.indices.view(np.uint32)
    chances = diffusion.chance if isinstance(diffusion.chance, np.ndarray) else np.empty(0)
    places = np.zeros(diffusion.node_count, np.uint32)
    return _pool_sets(*lists, edges_of(diffusion).top, chances, keys, pool.view(np.uint32), places, *task)


@kernel
def _pool_sets(
    starts: Ids,
    heads: Ids,
    top: float,
    chances: Floats,
    keys: Keys,
    pool: Ids,
    places: Ids,
    given: Nodes,
    tracked: ByteFlags,
    totals: Counts,
    out: Sets,
) -> tuple[int, int]:
    """`places` has each reached node's place in the queue, from 1, and `sources` who reached it."""
    queue, sources = np.empty(len(starts), np.uint32), np.empty(len(starts), np.uint32)
    gaps, ends = np.empty(GAPS_AT_ONCE, np.int64), np.empty(NODES_AT_ONCE, np.uint32)
    live, scale = np.empty(len(heads) + 1, np.uint64), 1 / np.log1p(-top)
    parents, sizes, slots = np.empty_like(pool), np.empty_like(pool), np.empty_like(pool)
    gains, wanted, count, work = np.zeros(len(pool), np.int64), tracked[pool], 0, 0
    for i, node in enumerate(pool):
        queue[i], sources[i], places[node] = node, i, i + 1
    taken = places[given][places[given] > 0]
    for key in keys:
        for i in range(len(pool)):
            parents[i], sizes[i], slots[i] = i, 1, 0
        done, size, drawn = ZERO, np.uint64(len(pool)), ZERO
        fill_gaps(gaps, key, drawn, scale)
        while done < size:
            found, drawn = jump(starts, key, scale, gaps, drawn, ends, queue, done, size, live)
            found = _heads_of(live, found, heads, top, chances, branch(key, 0))
            done, size = size, _join(live, found, places, queue, sources, size, parents, sizes)
        for place in range(len(pool), np.int64(size)):
            places[queue[place]] = 0
        for i in range(len(pool)):
            root = parents[i] = root_of(parents, np.uint32(i))
            sizes[root] += sizes[i] * np.uint32(root != i)
            slots[root] += wanted[i]
        for place in taken:
            sizes[parents[place - 1]] = slots[parents[place - 1]] = 0
        count = _record(pool, wanted, parents, sizes, slots, gains, out, count)
        work += np.int64(size + drawn).item()
    for i, node in enumerate(pool):
        totals[node] += gains[i]
    return count, work


@inlined
def _heads_of(live: Words, count: Any, heads: Ids, top: float, chances: Floats, key: Key) -> Any:
    """Put each arc's head in its place, but drop those that fail a chance of their own."""
    kept = ZERO
    for i in range(count):
        arc = np.uint32(live[i])
        live[kept] = live[i] - arc + heads[arc]
        kept += np.uint64(len(chances) == 0 or unit(draw(key, arc)) * top < chances[arc])
    return kept


@inlined
def _join(
    live: Words, count: Any, places: Ids, queue: Ids, sources: Ids, size: Any, parents: Ids, sizes: Ids
) -> Any:
    """Queue the new heads, unite the sources that meet, and give the queue's new size."""
    for i in range(count):
        prefetch(places, np.uint32(live[min(i + NEAR, count - ONE)]))
        tail, head = live[i] >> HALF_WORD, np.uint32(live[i])
        if places[head] == 0:
            queue[size], sources[size], places[head] = head, sources[tail], size + ONE
            sizes[sources[tail]] += 1
            size += ONE
        elif places[head] > tail:  # an edge has one coin: that of the end which came first
            unite(parents, sources[tail], sources[places[head] - ONE])
    return size


@inlined
def _record(
    pool: Ids, wanted: ByteFlags, roots: Ids, sizes: Ids, slots: Ids, gains: Counts, out: Sets, count: int
) -> int:
    """A root comes before its members. Its slot turns from a count into where they go."""
    starts, members, weights = out
    spare = np.uint32(len(members) - 1)
    if count >= 0 and starts[count] + len(pool) + 2 >= spare:
        count = -1
    for i, root in enumerate(roots):
        gains[i] += sizes[root]
        if slots[i] > 1 and count >= 0:
            starts[count + 1], weights[count] = starts[count] + slots[i], sizes[i]
            slots[i], count = starts[count], count + 1
        else:
            slots[i] = spare
        slot = slots[root] if wanted[i] else spare
        members[slot] = pool[i]
        slots[root] += np.uint32(slot != spare)
    return count
