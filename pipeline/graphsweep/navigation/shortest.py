"""The shortest paths that greedy routes are held against."""

from typing import Any

import numpy as np

from graphsweep.arrays import Ids
from graphsweep.bits import ONE
from graphsweep.compiled import inlined, kernel, prefetch
from graphsweep.graphs.csr import Nodes
from graphsweep.graphs.graph import Graph
from graphsweep.navigation.kernels import LOST, Ends

Lists = tuple[Ids, Ids]  # a graph's `indptr` and `indices`

AHEAD = 4  # nodes
UNSEEN, FROM_SOURCE, FROM_TARGET = 1, 2, 4  # a node's mark


def shortest_hops(graph: Graph, side: int, ends: Ends) -> Nodes:
    """The length of the shortest path of each route; −1 if there is none."""
    pairs = (ends @ side ** np.arange(3)).astype(np.int32)
    forward, backward = (
        (g.indptr.view(np.uint32), g.indices.view(np.uint32)) for g in (graph, graph.reversed())
    )
    return _shortest_paths(forward, backward, pairs)


@kernel
def _shortest_paths(forward: Lists, backward: Lists, pairs: Nodes) -> Nodes:
    """The distance between each pair of distinct nodes, by breadth-first searches that meet halfway."""
    n = len(forward[0]) - 1
    lengths, marks = np.empty(len(pairs), np.int32), np.full(n, UNSEEN, np.uint8)
    ahead, behind = np.zeros(n + AHEAD, np.uint32), np.zeros(n + AHEAD, np.uint32)
    for route in range(len(pairs)):
        ahead[0], behind[0] = pairs[route, 0], pairs[route, 1]
        marks[ahead[0]], marks[behind[0]] = FROM_SOURCE, FROM_TARGET
        front, back, length, met = (0, 1), (0, 1), 0, False
        while not met and front[0] < front[1] and back[0] < back[1]:
            if back[1] - back[0] < front[1] - front[0]:
                back, met = _widen(backward, behind, back, marks, FROM_TARGET)
            else:
                front, met = _widen(forward, ahead, front, marks, FROM_SOURCE)
            length += 1
        lengths[route] = length if met else LOST
        for place in range(front[1]):
            marks[ahead[place]] = UNSEEN
        for place in range(back[1]):
            marks[behind[place]] = UNSEEN
    return lengths


@inlined
def _widen(lists: Lists, queue: Ids, layer: tuple[int, int], marks: Any, mark: int) -> tuple[Any, bool]:
    """The span of the next layer in the queue, and whether it touches the search from the other end."""
    (indptr, indices), size, found = lists, np.uint64(layer[1]), 0
    for place in range(np.uint64(layer[0]), size):
        prefetch(indices, indptr[queue[place + np.uint64(AHEAD)]])
        for arc in range(np.uint64(indptr[queue[place]]), np.uint64(indptr[queue[place] + ONE])):
            other = indices[arc]
            before = marks[other]  # no branch on it, which would be a guess
            marks[other], queue[size] = mark, other
            size, found = size + np.uint64(before & UNSEEN), found | before
        if found & ~(mark | UNSEEN):
            return (layer[1], np.int64(size)), True
    return (layer[1], np.int64(size)), False
