"""Kernels that look for the two sides that violate the fewest edges."""

import math
from typing import Any

import numpy as np

from graphsweep.arrays import Counts, Flags, Floats, Ids
from graphsweep.bits import count_bits
from graphsweep.compiled import kernel
from graphsweep.randomness import Key, draw
from graphsweep.signed.edges import AHEAD, Links, dequeue
from graphsweep.signed.triangles import Block

_DEAREST_MOVE = 255  # more violated edges than any temperature in use would accept
_COINS_AT_ONCE = 1024
_DIFFERS, _MET = 2, 4  # the bits of a node's mark, above that of its side


@kernel
def best_of_all_splits(enemies: Counts, neighbors: Counts) -> int:
    """Try every split, in Gray-code order, so that each step moves one node. Sets of nodes are bits.

    The last node stays where it is, since swapping the two sides changes nothing.
    """
    split = best_split = cost = best_cost = 0
    for step in range(1, 1 << (len(neighbors) - 1)):
        node = count_bits((step & -step) - 1)
        across = (split ^ -((split >> node) & 1)) & neighbors[node]
        cost += count_bits(neighbors[node]) - 2 * count_bits(across ^ enemies[node])
        split ^= 1 << node
        if cost < best_cost:
            best_cost, best_split = cost, split
    return best_split


@kernel
def anneal(starts: Ids, links: Links, sides: Flags, temperatures: Floats, key: Key) -> int:
    """A heat-bath sweep at each temperature, then downhill while a move helps. Returns the violations."""
    n = len(sides)
    costs = np.empty(n, np.int32)  # how many more edges would be violated if the node changed sides
    for node in range(n):
        against = 0
        for arc in range(starts[node], starts[node + 1]):
            against += sides[node] ^ sides[links[arc] >> np.uint32(1)] ^ (links[arc] & 1)
        costs[node] = starts[node + 1] - starts[node] - 2 * against
    for sweep in range(len(temperatures)):
        _sweep(starts, links, sides, costs, _odds(temperatures[sweep]), key, sweep * n)
    while _sweep(starts, links, sides, costs, np.array([2**32, 0, 0]), key, 0):
        pass
    total = 0
    for cost in costs:  # numba's `sum` would import scipy.linalg, even from the cache
        total += int(cost)
    return (len(links) - total) // 4


@kernel
def _odds(temperature: float) -> Counts:
    """The chance of a move in 2³², by its cost, with 0 in the middle. Past the ends it no longer changes."""
    reach = min(int(40 * temperature) + 1, _DEAREST_MOVE)
    odds = np.empty(2 * reach + 1, np.int64)
    for cost in range(-reach, reach + 1):
        odds[cost + reach] = int(2**32 / (1 + math.exp(cost / temperature)))
    return odds


@kernel
def _sweep(starts: Ids, links: Links, sides: Flags, costs: Any, odds: Counts, key: Key, drawn: int) -> bool:
    """Offer each node a move, and say whether any took it."""
    coins, reach, moved = np.empty(_COINS_AT_ONCE, np.uint32), len(odds) // 2, False
    for first in range(0, len(sides), _COINS_AT_ONCE):
        count = min(_COINS_AT_ONCE, len(sides) - first)
        for place in range(count):  # in a loop of their own, the draws run as vectors
            coins[place] = draw(key, drawn + first + place) >> np.uint64(32)
        for place in range(count):
            node = np.uint32(first + place)
            if coins[place] < odds[np.uint64(min(max(costs[node], -reach), reach) + reach)]:
                moved, side = True, not sides[node]
                sides[node], costs[node] = side, -costs[node]
                for arc in range(starts[node], starts[node + 1]):
                    other = links[arc] >> np.uint32(1)
                    costs[other] += 2 - 4 * (side ^ sides[other] ^ (links[arc] & 1))
    return moved


@kernel
def fuse(starts: Ids, links: Links, sides: Flags, rival: Flags) -> int:
    """Improve `sides` by moving whole regions: those that are connected, and that `rival` either places
    alike or all the other way round. So each run contributes the parts that it got right.

    Returns how many fewer edges are violated.
    """
    n, gain = len(sides), 0
    marks, members = np.empty(n, np.uint8), np.zeros(n + AHEAD, np.uint32)
    for node in range(n):  # one byte, so one memory access, for all that a neighbour is asked
        marks[node] = sides[node] + _DIFFERS * (sides[node] != rival[node])
    for root in range(n):
        if marks[root] & _MET:
            continue
        unmet, members[0] = marks[root] & _DIFFERS, root
        marks[root] |= _MET
        done, size, cost = 0, 1, 0
        while done < size:
            node, arcs = dequeue(starts, links, members, done)
            done += 1
            for arc in arcs:  # without a branch, which would be a guess
                other = links[arc] >> np.uint32(1)
                mark = marks[other]
                cost += (mark & _DIFFERS != unmet) * (1 - 2 * ((sides[node] ^ mark ^ links[arc]) & 1))
                is_new = mark & (_DIFFERS | _MET) == unmet
                members[np.uint64(size)], marks[other] = other, mark | _MET * is_new
                size += is_new
        gain -= min(cost, 0)
        for node in members[: size if cost < 0 else 0]:
            sides[node], marks[node] = not sides[node], marks[node] ^ 1
    return gain


@kernel
def pack_unbalanced(block: Block, negative: Flags, used: Flags) -> int:
    """Take unbalanced triangles that share no arc. Any split violates an edge of each."""
    taken = 0
    for row in range(len(block)):
        a, b, c = block[row, 0], block[row, 1], block[row, 2]
        if (negative[a] ^ negative[b] ^ negative[c]) and not (used[a] or used[b] or used[c]):
            used[a] = used[b] = used[c] = True
            taken += 1
    return taken
