"""Kernels that turn live-edge realizations into sets to cover.

Each adds to `totals` what every node would gain beside the `given` seeds, and writes the sets with two
`tracked` members or more. It returns their number (−1 if they did not fit) and a count of its work.
"""

from typing import Any, NamedTuple

import numpy as np

from graphsweep.arrays import ByteFlags, Counts, Floats, Ids
from graphsweep.caching import per_input
from graphsweep.compiled import inlined, kernel, prefetch
from graphsweep.diffusion.coins import fill_gaps
from graphsweep.diffusion.model import Diffusion
from graphsweep.graphs.csr import Nodes, simple_adjacency, transposed
from graphsweep.influence.cover import Sets
from graphsweep.randomness import Key, Keys, branch, draw, unit

GAPS_AT_ONCE = 64
NEAR, FAR = 12, 32  # how far down the live edges a head's parent, and an edge's ends, are fetched
SMALLEST_SHARED_SET = 16
COPIES_PER_STEP = 2
FREE_COPIES = 2**20


class Edges(NamedTuple):
    """An edge is proposed with chance `top`, then kept if a uniform number is in [low, low + width)."""

    tails: Ids
    heads: Ids
    top: float
    widths: Floats  # empty: every proposal is kept
    lows: Floats  # empty: 0, and a number per edge; otherwise the arcs into a node share their number


@per_input
def edges_of(diffusion: Diffusion) -> Edges:
    """A symmetric diffusion gets one coin for both arcs of an edge: a cascade only ever tries one."""
    none = np.empty(0)
    if diffusion.threshold:
        inward = diffusion.reversed()
        lows = running_sums(inward.indptr, np.array(inward.chances)) - inward.chances
        heads = inward.tails().view(np.uint32)
        return Edges(inward.indices.astype(np.uint32), heads, 1.0, np.array(inward.chances), lows)
    # numpy's memory has large pages where numba's has not, which tells on a large graph.
    room = np.empty((2, len(diffusion.indices) // (2 if diffusion.symmetric else 1) + 1), np.uint32)
    tails, heads = _arcs(diffusion.indptr, diffusion.indices, diffusion.symmetric, room[0], room[1])
    chance = diffusion.chance
    if not isinstance(chance, np.ndarray):
        return Edges(tails, heads, chance, none, none)
    chance = chance[diffusion.tails() < diffusion.indices] if diffusion.symmetric else chance
    top = float(chance.max(initial=0))
    return Edges(tails, heads, top, chance / (top or 1), none)


@kernel
def running_sums(indptr: Nodes, values: Floats) -> Floats:
    """Cumulative sums that start again in each row."""
    sums = np.empty(len(values))
    for node in range(len(indptr) - 1):
        total = 0.0
        for arc in range(indptr[node], indptr[node + 1]):
            total += values[arc]
            sums[arc] = total
    return sums


@kernel
def _arcs(indptr: Nodes, indices: Nodes, upward_only: bool, tails: Ids, heads: Ids) -> tuple[Ids, Ids]:
    count = np.uint64(0)
    for tail in range(len(indptr) - 1):
        for arc in range(np.uint32(indptr[tail]), np.uint32(indptr[tail + 1])):
            tails[count], heads[count] = tail, indices[arc]
            count += np.uint64((tail < indices[arc]) | (not upward_only))
    return tails[:count], heads[:count]


@kernel
def live_edges(edges: Edges, key: Key, gaps: Counts, live: Ids) -> Ids:
    """The numbers of one realization's live edges, written into `live`."""
    scale, size = 1 / np.log1p(-edges.top), len(edges.tails)
    edge, count = -1, np.uint64(0)
    while edge < size:
        fill_gaps(gaps, key, count, scale)
        for gap in gaps:
            edge += gap + 1
            if edge >= size:
                break
            live[count] = edge
            count += np.uint64(1)
    if len(edges.widths):
        proposed, count, key = live[:count], np.uint64(0), branch(key, 0)
        for each in proposed:
            live[count] = each
            if len(edges.lows):
                number = unit(draw(key, edges.heads[each])) - edges.lows[each]
            else:
                number = unit(draw(key, each))
            count += np.uint64((number >= 0) & (number < edges.widths[each]))
    return live[:count]


@kernel
def component_sets(
    edges: Edges, keys: Keys, given: Nodes, tracked: ByteFlags, totals: Counts, out: Sets
) -> tuple[Any, int]:
    """With undirected live edges, the sets are the components. Only nodes with a live edge cost time."""
    starts, members, weights = out
    n, one = len(totals), np.uint32(1)
    gaps, buffer = np.empty(GAPS_AT_ONCE, np.int64), np.empty(len(edges.tails), np.uint32)
    parent, listed, buffer_of_nodes = (
        np.empty(n, np.uint32),
        np.zeros(n, np.uint8),
        np.empty(n + 1, np.uint32),
    )
    sizes, slots, roots = np.zeros(n, np.uint32), np.zeros(n, np.uint32), np.empty(n + 1, np.uint32)
    for node in range(n):
        parent[node] = node
        totals[node] += len(keys)  # each node reaches itself
    count, work, spare = np.uint64(0), 0, np.uint32(len(members) - 1)
    fits = True
    for key in keys:
        live = live_edges(edges, key, gaps, buffer)
        touched = buffer_of_nodes[: _join(edges.tails, edges.heads, live, parent, listed, buffer_of_nodes)]
        work += len(live) + len(touched) + GAPS_AT_ONCE // 4
        root_count = np.uint64(0)
        for node in touched:
            root = parent[node] = root_of(parent, node)
            sizes[root] += one
            slots[root] += tracked[node]
            roots[root_count] = node
            root_count += np.uint64(root == node)
        for seed in given:
            sizes[parent[seed]] = slots[parent[seed]] = 0
        end = starts[count]
        fits = fits and end + len(touched) + 2 < spare
        for root in roots[:root_count]:  # a root's slot turns from a count into where its members go
            kept = fits & (slots[root] > 1)
            first, end = end, np.uint32(end + slots[root] * np.uint32(kept))
            slots[root] = first if kept else spare
            starts[count + one], weights[count] = end, sizes[root]
            count += np.uint64(kept)
        for node in touched:
            root = parent[node]
            totals[node] += np.int64(sizes[root]) - 1
            slot = slots[root] if tracked[node] else spare
            members[slot] = node
            slots[root] += np.uint32(slot != spare)
            parent[node], listed[node] = node, 0
        for root in roots[:root_count]:
            sizes[root] = slots[root] = 0
    return (np.int64(count) if fits else -1), work


@kernel
def _join(tails: Ids, heads: Ids, live: Ids, parent: Ids, listed: ByteFlags, touched: Ids) -> np.uint64:
    """Unite the ends of the live edges, list each end once, and return how many there are."""
    count = np.uint64(0)
    for i, edge in enumerate(live):
        near, far = heads[live[min(i + NEAR, len(live) - 1)]], live[min(i + FAR, len(live) - 1)]
        prefetch(tails, far)
        prefetch(heads, far)
        prefetch(parent, near)
        prefetch(listed, near)
        tail, head = tails[edge], heads[edge]
        for node in (tail, head):
            touched[count] = node
            count += np.uint64(listed[node] == 0)
            listed[node] = 1
        unite(parent, tail, head)
    return count


@inlined
def unite(parent: Ids, node: np.uint32, other: np.uint32) -> None:
    """The lower root becomes the parent of the higher, and of both nodes."""
    roots = root_of(parent, node), root_of(parent, other)
    parent[max(roots)] = parent[node] = parent[other] = min(roots)


@inlined
def root_of(parent: Ids, node: np.uint32) -> np.uint32:
    # Two steps are taken unasked: most paths are no longer, so the loop's test is well predicted.
    root = parent[parent[node]]
    while parent[root] != root:
        parent[root] = parent[parent[root]]
        root = parent[root]
    return root


@kernel
def ancestor_sets(
    edges: Edges, keys: Keys, given: Nodes, tracked: ByteFlags, totals: Counts, out: Sets
) -> tuple[int, int]:
    """With live arcs, each node gives a set: the nodes that reach it.

    All that reaches a node also reaches its descendants, so a large set is searched once for all of them.
    Without that, a giant component would cost its size squared.
    """
    n = len(totals)
    gaps, buffer = np.empty(GAPS_AT_ONCE, np.int64), np.empty(len(edges.tails), np.uint32)
    shared, family, own = np.empty(n + 1, np.uint32), np.empty(n + 1, np.uint32), np.empty(n + 1, np.uint32)
    seen, count, work = np.zeros(n, np.uint8), 0, 0
    for key in keys:
        inward = _inward_lists(n, edges, live_edges(edges, key, gaps, buffer))
        outward, done = transposed(*inward), np.zeros(n, np.uint8)
        work += n + int(len(edges.tails) * edges.top)
        for seed in given:
            if not done[seed]:
                _search(outward, np.int64(seed), done, own)
        for root in range(n):
            if done[root]:
                continue
            size, relatives = _search(inward, root, seen, shared), 1
            if size >= SMALLEST_SHARED_SET:
                relatives = _search(outward, root, done, family)
            done[root], weight = 1, relatives
            common = _tracked_first(shared, size, tracked)
            for i in range(1, relatives):
                extra = 0 if seen[family[i]] else _search(inward, np.int64(family[i]), seen, own)
                work += extra
                _settle(own, extra, 1, seen, totals)
                extra = _tracked_first(own, extra, tracked)
                if extra:
                    count, weight = _record(out, count, shared, common, own, extra, 1), weight - 1
                    if count > 0 and out.starts[count] > COPIES_PER_STEP * work + FREE_COPIES:
                        count = -1  # a pass with fewer nodes tracked is cheaper than going on
            work += size
            _settle(shared, size, relatives, seen, totals)
            count = _record(out, count, shared, common, own, 0, weight)
    return count, work


@kernel
def _inward_lists(n: int, edges: Edges, live: Ids) -> tuple[Nodes, Nodes]:
    tails, heads = np.empty(len(live), np.int32), np.empty(len(live), np.int32)
    for i, edge in enumerate(live):
        tails[i], heads[i] = edges.tails[edge], edges.heads[edge]
    return simple_adjacency(n, heads, tails, np.bool_(True))


@inlined
def _search(lists: tuple[Nodes, Nodes], start: Any, seen: ByteFlags, queue: Ids) -> Any:
    """Mark and list what `start` reaches through unmarked nodes, and return how many that is."""
    indptr, indices = lists
    queue[0], seen[start] = start, 1
    done, size = np.uint64(0), np.uint64(1)
    while done < size:
        node = queue[done]
        done += np.uint64(1)
        for arc in range(np.uint32(indptr[node]), np.uint32(indptr[node + np.uint32(1)])):
            other = queue[size] = np.uint32(indices[arc])
            size += np.uint64(seen[other] == 0)
            seen[other] = 1
    return np.int64(size)


@inlined
def _settle(nodes: Ids, size: int, weight: int, seen: ByteFlags, totals: Counts) -> None:
    for i in range(size):
        totals[nodes[i]] += weight
        seen[nodes[i]] = 0


@inlined
def _tracked_first(nodes: Ids, size: int, tracked: ByteFlags) -> int:
    count = 0
    for i in range(size):
        node = nodes[i]
        nodes[i], nodes[np.uint64(count)] = nodes[np.uint64(count)], node
        count += tracked[node]
    return count


@inlined
def _record(out: Sets, count: int, first: Ids, size: int, second: Ids, extra: int, weight: int) -> int:
    """Append `first[:size]` and `second[:extra]` as one set, and return the new count."""
    if count < 0 or size + extra < 2:
        return count
    start = np.int64(out.starts[count])
    if start + size + extra >= len(out.members):
        return -1
    for i in range(size):
        out.members[start + i] = first[i]
    for i in range(extra):
        out.members[start + size + i] = second[i]
    out.starts[count + 1], out.weights[count] = start + size + extra, weight
    return count + 1
