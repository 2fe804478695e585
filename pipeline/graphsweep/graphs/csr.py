"""Kernels that build compressed sparse rows.

Hot loops index with unsigned numbers, which spares numba's test for a negative index, and run over all
arcs at once: on a sparse graph, a loop per node spends most of its time mispredicting its own end.
A `register_jitable` function can be called from a kernel; called from Python, its arrays are numpy's own,
which get huge pages.
"""

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from graphsweep.arrays import Floats
from graphsweep.compiled import kernel, prefetch

Nodes = NDArray[np.int32]
AHEAD = 16
CACHED = 2**18  # so many arcs fit in the nearer caches


@register_jitable
def simple_adjacency(n: int, tails: Nodes, heads: Nodes, directed: bool | np.bool_) -> tuple[Nodes, Nodes]:
    """Sorted neighbour lists without loops or repeats, by two counting sorts, or one if they are in order."""
    indptr, sources = _sources(n, tails, heads, directed)
    if not directed and _all_rising(indptr, sources):
        return indptr, sources
    indptr, indices = transposed(indptr, sources)
    return indptr, indices[: _drop_repeats(indptr, indices)]


@register_jitable
def transposed(indptr: Nodes, indices: Nodes) -> tuple[Nodes, Nodes]:
    """The lists of the reversed arcs, each in rising order and without loops."""
    return _sources(len(indptr) - 1, arc_tails(indptr), indices, np.bool_(True))


@register_jitable
def arc_tails(indptr: Nodes) -> Nodes:
    """The node whose list holds each arc."""
    return _fill_tails(indptr, np.zeros(indptr[-1] + 1, np.int32))[:-1]


@kernel
def _fill_tails(indptr: Nodes, tails: Nodes) -> Nodes:
    for node in range(1, len(indptr) - 1):
        tails[np.uint32(indptr[node])] += 1
    latest = 0
    for arc in range(len(tails)):
        tails[arc] = latest = latest + tails[arc]
    return tails


@kernel
def find_arcs(indptr: Nodes, indices: Nodes, tails: Nodes, heads: Nodes) -> Nodes:
    """Where each of these arcs is in sorted lists, or −1."""
    found = np.empty(len(tails), np.int32)
    for i in range(len(tails)):
        low, end = indptr[tails[i]], indptr[tails[i] + 1]
        high = end
        while low < high:
            middle = (low + high) >> 1
            low, high = (middle + 1, high) if indices[middle] < heads[i] else (low, middle)
        found[i] = low if low < end and indices[low] == heads[i] else -1
    return found


@kernel
def is_symmetric(indptr: Nodes, tails: Nodes, heads: Nodes, values: Floats | None) -> bool:
    """Whether each arc of sorted lists has a reverse of equal value. They turn up in each list's order."""
    unmatched = indptr.copy()
    for arc in range(len(tails)):
        head = np.uint32(heads[arc])
        back = np.uint32(unmatched[head])
        if back == indptr[head + 1] or heads[back] != tails[arc]:
            return False
        if values is not None and values[back] != values[arc]:
            return False
        unmatched[head] += 1
    return True


@register_jitable
def _sources(n: int, tails: Nodes, heads: Nodes, directed: bool | np.bool_) -> tuple[Nodes, Nodes]:
    """For each node, the other ends of the edges into it, in their given order and without loops."""
    starts, sources = np.zeros(n + 2, np.int32), np.empty(len(tails) * (1 if directed else 2), np.int32)
    _sort_by_head(tails, heads, directed, starts, sources)
    return starts[: n + 1], sources[: starts[n]]


@kernel
def _sort_by_head(
    tails: Nodes, heads: Nodes, directed: bool | np.bool_, starts: Nodes, sources: Nodes
) -> None:
    counts, free = starts[2:], starts[1:]
    for i in range(len(tails)):
        if tails[i] != heads[i]:
            counts[np.uint32(heads[i])] += 1
            if not directed:
                counts[np.uint32(tails[i])] += 1
    total = 0
    for node in range(len(counts)):
        counts[node] = total = total + counts[node]
    for i in range(len(tails)):
        if len(sources) > CACHED and i + AHEAD < len(tails):
            prefetch(sources, free[np.uint32(heads[i + AHEAD])])
            prefetch(sources, free[np.uint32(tails[i + AHEAD])])
        tail, head = np.uint32(tails[i]), np.uint32(heads[i])
        if tail != head:
            sources[np.uint32(free[head])] = tail
            free[head] += 1
            if not directed:
                sources[np.uint32(free[tail])] = head
                free[tail] += 1


@kernel
def _all_rising(indptr: Nodes, indices: Nodes) -> bool:
    """Whether the entries fall or repeat only where one list ends and the next begins."""
    falls = 0
    for arc in range(1, len(indices)):
        falls += indices[arc] <= indices[arc - 1]
    for node in range(len(indptr) - 1):
        start = indptr[node]
        if 0 < start < indptr[node + 1]:
            falls -= indices[start] <= indices[start - 1]
    return falls == 0


@kernel
def _drop_repeats(indptr: Nodes, indices: Nodes) -> int:
    kept = start = 0
    for node in range(len(indptr) - 1):
        previous = -1
        for arc in range(start, indptr[node + 1]):
            head = indices[arc]
            indices[kept] = head
            kept += head != previous
            previous = head
        start = indptr[node + 1]
        indptr[node + 1] = kept
    return kept
