"""Kernels that rewire a ring lattice (Watts and Strogatz, Nature 393, 1998)."""

from typing import Any

import numpy as np

from graphsweep.arrays import Counts, Flags
from graphsweep.bits import divided
from graphsweep.compiled import inlined, kernel, prefetch
from graphsweep.graphs.csr import Nodes, simple_adjacency
from graphsweep.randomness import Key, below, branch, draw, unit

AHEAD = 16  # moves
SHORT_REACH = 64  # so few far ends are read faster than a node's neighbours are marked
ROOMY = 16 * SHORT_REACH  # with more nodes, such a ring has none that is linked to half of them


def rewired_ring(n: int, reach: int, rewiring: float, key: Key) -> tuple[Flags, Nodes]:
    """Which edges move, and each one's far end. Edge `node * reach + j` starts out at `node + j + 1`."""
    far, moves = np.empty(n * reach, np.int32), np.empty(n * reach, bool)
    _lay_out(n, reach, rewiring, key, far, moves)
    move_ends = _move_by_reading if reach <= SHORT_REACH and n > ROOMY else _move_by_marking
    move_ends(n, reach, np.flatnonzero(moves), key, far)
    return moves, far


def ring_lists(n: int, reach: int, moves: Flags, far: Nodes) -> tuple[Nodes, Nodes]:
    """The sorted neighbour lists. Only the shortcuts need sorting: they are merged into the ring's."""
    aside = moves.copy()  # an edge from the ring's end to its start is out of order too
    aside.reshape(n, reach)[-reach:] |= np.tri(reach, dtype=bool)[:, ::-1]
    moved = np.flatnonzero(aside)
    shortcuts = simple_adjacency(n, (moved // reach).astype(np.int32), far[moved], False)
    indptr, indices = np.zeros(n + 1, np.int32), np.empty(2 * len(far) + 1, np.int32)
    _merge(reach, aside, *shortcuts, indptr, indices)
    return indptr, indices[: indptr[-1]]


@kernel
def _merge(reach: int, aside: Flags, starts: Nodes, shortcuts: Nodes, indptr: Nodes, indices: Nodes) -> None:
    filled = 0
    for node in range(len(indptr) - 1):
        start = filled
        for other in range(max(0, node - reach), node):
            indices[np.uint64(filled)] = other
            filled += not aside[np.uint64(other * reach + node - other - 1)]
        for j in range(reach):
            indices[np.uint64(filled)] = node + j + 1
            filled += not aside[np.uint64(node * reach + j)]
        last, waiting = filled - 1, starts[node + 1] - starts[node]
        indptr[node + 1] = filled = filled + waiting
        while waiting:  # from the back, where the room is
            shortcut = shortcuts[np.uint64(starts[node] + waiting - 1)]
            while last >= start and indices[np.uint64(last)] > shortcut:
                indices[np.uint64(last + waiting)], last = indices[np.uint64(last)], last - 1
            indices[np.uint64(last + waiting)], waiting = shortcut, waiting - 1


@kernel
def _lay_out(n: int, reach: int, rewiring: float, key: Key, far: Nodes, moves: Flags) -> None:
    for node in range(n):
        for j in range(reach):
            far[np.uint64(node * reach + j)] = _wrapped(node + j + 1, n)
    coins = branch(key, n)
    for edge in range(len(moves)):
        moves[edge] = unit(draw(coins, edge)) < rewiring


@kernel
def _move_by_reading(n: int, reach: int, edges: Counts, key: Key, far: Nodes) -> None:
    """Draw ends until one is a stranger: it and the node are not among each other's far ends."""
    movers, firsts = np.empty(len(edges), np.int32), np.empty(len(edges) + AHEAD, np.int32)
    for move in range(len(edges)):  # in a loop of their own, the first draws run as vectors
        movers[move] = node = divided(edges[move], reach)[0]
        firsts[move] = below(draw(_move_key(key, node, edges[move]), 0), n)
    for move, edge in enumerate(edges):
        prefetch(far, firsts[move + AHEAD] * reach)
        node, end, attempt = movers[move], firsts[move], 0
        while (end == node) | _leads_to(far, reach, node, end) | _leads_to(far, reach, end, node):
            attempt += 1
            end = below(draw(_move_key(key, node, edge), attempt), n)
        far[np.uint64(edge)] = end


@inlined
def _leads_to(far: Nodes, reach: int, node: int, end: int) -> bool:
    found = False
    for j in range(reach):
        found |= far[np.uint64(node * reach + j)] == end
    return found


@inlined
def _move_key(key: Key, node: int, edge: int) -> Any:
    return branch(branch(key, node), edge)


@kernel
def _move_by_marking(n: int, reach: int, edges: Counts, key: Key, far: Nodes) -> None:
    """The same moves on a dense ring, where a node may also run short of strangers."""
    # The moves onto each node, as linked lists, and the node that each move is from.
    latest, earlier, movers = np.full(n, -1, np.int32), np.empty(len(edges), np.int32), edges // reach
    taken, strangers, free = np.full(n, -1, np.int32), np.empty(n, np.int32), 0
    for move, edge in enumerate(edges):
        node = movers[move]
        if taken[node] != node:  # its first move
            free = n - 1 - _mark_neighbors(node, reach, far, latest, earlier, movers, taken)
            if 2 * free < n:
                _list_strangers(node, taken, strangers)
        if free == 0:
            continue
        own = _move_key(key, node, edge)
        if 2 * free < n:  # too crowded to find a stranger by trial and error
            slot = below(own, free)
            far[edge], strangers[slot] = strangers[slot], far[edge]
        else:
            far[edge] = _swap_for_stranger(node, far[edge], taken, own)
        earlier[move], latest[far[edge]] = latest[far[edge]], move


@kernel
def _wrapped(node: int, n: int) -> int:
    return node - n if node >= n else node


@kernel
def _mark_neighbors(
    node: int, reach: int, far: Nodes, latest: Nodes, earlier: Nodes, movers: Counts, taken: Nodes
) -> int:
    """Set `taken` to `node` at the node and its neighbours, and count the neighbours."""
    n, degree = len(taken), reach
    taken[node] = node
    for j in range(reach):
        taken[far[node * reach + j]] = node
        behind = _wrapped(node + n - j - 1, n)
        if far[behind * reach + j] == node:
            taken[behind] = node
            degree += 1
    move = latest[node]
    while move >= 0:
        taken[movers[move]] = node
        degree += 1
        move = earlier[move]
    return degree


@kernel
def _list_strangers(node: int, taken: Nodes, strangers: Nodes) -> None:
    count = 0
    for other in range(len(taken)):
        strangers[count] = other
        count += taken[other] != node


@kernel
def _swap_for_stranger(node: int, dropped: int, taken: Nodes, key: Key) -> int:
    """Half the nodes or more are strangers, so this takes two tries on average."""
    attempt = 0
    while taken[below(draw(key, attempt), len(taken))] == node:
        attempt += 1
    chosen = below(draw(key, attempt), len(taken))
    taken[chosen], taken[dropped] = node, -1
    return chosen
