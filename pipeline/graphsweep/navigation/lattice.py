"""The geometry of a lattice, which need not be built."""

from typing import NamedTuple, TypeAlias

import numpy as np

from graphsweep.compiled import inlined, kernel
from graphsweep.graphs.csr import Nodes

Point: TypeAlias = tuple[int, int, int]  # axes past the dimension stay at 0


class Lattice(NamedTuple):
    side: int
    dimension: int
    periodic: bool
    exponent: float = 0.0
    long_links: int = 0


@inlined
def axis_distance(lattice: Lattice, a: int, b: int) -> int:
    gap = abs(a - b)
    return min(gap, lattice.side - gap) if lattice.periodic else gap


@inlined
def distance(lattice: Lattice, a: Point, b: Point) -> int:
    return (
        axis_distance(lattice, a[0], b[0])
        + axis_distance(lattice, a[1], b[1])
        + axis_distance(lattice, a[2], b[2])
    )


@inlined
def wrapped(lattice: Lattice, coordinate: int) -> int:
    if coordinate < 0:
        return coordinate + lattice.side
    return coordinate - lattice.side if coordinate >= lattice.side else coordinate


@inlined
def lattice_step(lattice: Lattice, node: Point, target: Point) -> Point:
    """One step closer, along the first axis on which the two differ."""
    x, y, z = node
    if x != target[0]:
        return _toward(lattice, x, target[0]), y, z
    if y != target[1]:
        return x, _toward(lattice, y, target[1]), z
    return x, y, _toward(lattice, z, target[2])


@inlined
def _toward(lattice: Lattice, start: int, goal: int) -> int:
    direct = axis_distance(lattice, start, goal) == abs(goal - start)
    return wrapped(lattice, start + (1 if (goal > start) == direct else -1))


@kernel
def fill_lists(lattice: Lattice, long_links: Nodes, indptr: Nodes, indices: Nodes) -> int:
    """Merge each node's lattice neighbours with its row of `long_links`. Returns the repeats among those."""
    steps = np.empty(2 * lattice.dimension + 1, np.int32)
    size = repeats = near = x = 0
    for node in range(len(long_links)):
        if x <= 1 or x == lattice.side - 1:  # the inner nodes of a row share their steps
            near = _steps_to_neighbors(lattice, node, steps)
        for step in range(near):
            indices[np.uint32(size + step)] = node + steps[step]
        start, size, x = size, size + near, wrapped(lattice, x + 1)
        for link in range(lattice.long_links):
            is_new = _insert(indices, start, size, long_links[node, link])
            size, repeats = size + is_new, repeats + 1 - is_new
        indptr[node + 1] = size
    return repeats


@inlined
def _steps_to_neighbors(lattice: Lattice, node: int, steps: Nodes) -> int:
    """Fill in what to add to `node` for each lattice neighbour, in rising order. Returns how many."""
    count, stride = 0, 1
    for _ in range(lattice.dimension):
        here = node // stride % lattice.side
        for there in (here - 1, here + 1):
            if lattice.periodic or 0 <= there < lattice.side:
                count += _insert(steps, 0, count, (wrapped(lattice, there) - here) * stride)
        stride *= lattice.side
    return count


@inlined
def _insert(indices: Nodes, start: int, stop: int, head: int) -> bool:
    """Put `head` in its place in the rising list from `start` to `stop`, unless it is there."""
    place = stop
    while place > start and indices[np.uint32(place - 1)] > head:
        place -= 1
    if place > start and indices[np.uint32(place - 1)] == head:
        return False
    while place <= stop:
        indices[np.uint32(place)], head = head, indices[np.uint32(place)]
        place += 1
    return True
