"""Influence on a fixed sample is weighted set cover: a seed gains the weight of the sets that hold it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphsweep.arrays import ByteFlags, Counts, Ids
from graphsweep.compiled import kernel
from graphsweep.graphs.csr import Nodes
from graphsweep.randomness import GOLDEN, below, mix
from graphsweep.ranking import highest

MERGE_ENTRIES = 2**16
FEWEST_LEADERS = 256


class Sets(NamedTuple):
    """Set `i` is `members[starts[i]:starts[i + 1]]`: the nodes that reach the same `weights[i]` nodes."""

    starts: Ids
    members: Ids
    weights: Ids

    @classmethod
    def room_for(cls, members: int) -> "Sets":
        """An empty buffer for a kernel to fill with sets of two or more."""
        sets = cls(*(np.empty(size, np.uint32) for size in (members // 2 + 2, members + 1, members // 2 + 1)))
        sets.starts[0] = 0
        return sets

    @classmethod
    def joined(cls, parts: Sequence["Sets"]) -> "Sets":
        if len(parts) == 1:
            return parts[0]
        shifts = np.cumsum([0] + [len(part.members) for part in parts], dtype=np.uint32)
        starts = [part.starts[:-1] + shift for part, shift in zip(parts, shifts, strict=False)]
        members, weights = [part.members for part in parts], [part.weights for part in parts]
        return cls(np.concatenate([*starts, shifts[-1:]]), np.concatenate(members), np.concatenate(weights))

    def trimmed(self, count: int) -> "Sets":
        """Shrink a buffer in place to its first sets. A slice would keep all its room, once per piece."""
        for array, size in zip(self, (count + 1, int(self.starts[count]), count), strict=True):
            array.resize(size, refcheck=False)
        return self

    def merged(self, tracked: ByteFlags) -> "Sets":
        """The same cover of the `tracked` nodes in less memory: most equal sets become one."""
        merged = Sets.room_for(len(self.members))
        return merged.trimmed(_merge(self, tracked, merged))


class Cover(NamedTuple):
    """What a sample says of further seeds. Only the overlaps among the `tracked` nodes are recorded."""

    totals: Counts  # each node's gain, summed over the sample
    tracked: ByteFlags
    sets: Sets  # those with two tracked members or more, without their other members


class Gains:
    """Each node's marginal gain as seeds are taken: exact if it is tracked, else a stale upper bound.

    Few nodes ever lead, and listing the sets of all would cost as much as drawing them. So only the
    leaders' sets are listed, and the leaders are named again when another node is taken.
    """

    def __init__(self, cover: Cover, seeds_to_come: int, expected: Nodes | None = None) -> None:
        self.values = cover.totals.copy()
        self._cover, self._wanted = cover, max(FEWEST_LEADERS, 8 * seeds_to_come)
        self._covered = np.zeros(len(cover.sets.weights), np.uint8)
        self._list(highest(self.values, self._wanted) if expected is None else expected)

    def best(self) -> int:
        """The first of the nodes with the highest value."""
        node = _first_best(self.values, self._leaders)
        return node if self.values[node] > self._best_of_the_rest else int(self.values.argmax())

    def take(self, node: int) -> None:
        """Make a tracked node a seed. Its value becomes −1, so that it is never the best again."""
        if not self._ranks[node]:
            self._wanted *= 2
            self._list(np.append(highest(self.values, self._wanted), node))
        rank = self._ranks[node]
        chosen = self._holders[self._rows[rank] : self._rows[rank + 1]]
        _cover_sets(*self._cover.sets, chosen, self._covered, self.values)
        self.values[node] = -1

    def _list(self, leaders: NDArray[np.integer]) -> None:
        self._leaders, sets = np.sort(leaders).astype(np.uint32), self._cover.sets
        self._ranks = np.zeros(len(self.values), np.uint32)
        self._ranks[self._leaders] = np.arange(1, len(self._leaders) + 1)
        self._rows, self._holders = holders_of(sets, self._covered, self._ranks, len(self._leaders))
        own, self.values[self._leaders] = self.values[self._leaders], -1
        self._best_of_the_rest, self.values[self._leaders] = self.values.max(), own


@kernel
def _first_best(values: Counts, nodes: Ids) -> int:
    best, most = nodes[0], values[nodes[0]]
    for node in nodes:
        if values[node] > most:
            best, most = node, values[node]
    return best


@kernel
def _cover_sets(
    starts: Ids, members: Ids, weights: Ids, chosen: Ids, covered: ByteFlags, gains: Counts
) -> None:
    for each in chosen:
        if not covered[each]:
            covered[each] = 1
            weight = weights[each]
            for slot in range(starts[each], starts[each + np.uint32(1)]):
                gains[members[slot]] -= weight


@kernel
def holders_of(sets: Sets, covered: ByteFlags, ranks: Ids, wanted: int) -> tuple[Ids, Ids]:
    """For the nodes of rank 1 to `wanted`, the uncovered sets that hold each, in rows by rank. 0: no row."""
    starts, members, _ = sets
    slots, found = np.empty(len(members) + 1, np.uint32), np.uint64(0)
    first = 0
    for stop in range(len(covered) + 1):  # a run of uncovered sets is scanned in one loop
        if stop == len(covered) or covered[stop]:
            for slot in range(starts[first], starts[stop]):
                slots[found] = slot
                found += np.uint64(ranks[members[slot]] != 0)
            first = stop + 1
    rows = np.zeros(wanted + 3, np.uint32)
    for slot in slots[:found]:
        rows[ranks[members[slot]] + np.uint32(2)] += 1
    for rank in range(1, wanted):
        rows[rank + 2] += rows[rank + 1]
    holders, after = np.empty(found, np.uint32), np.uint64(1)
    for slot in slots[:found]:
        while starts[after] <= slot:
            after += np.uint64(1)
        row = ranks[members[slot]] + np.uint32(1)
        holders[rows[row]] = after - np.uint64(1)
        rows[row] += 1
    return rows, holders


@kernel
def _merge(sets: Sets, tracked: ByteFlags, out: Sets) -> int:
    """Sets are told apart by a 64-bit hash that ignores order; an entry remembers its latest set only."""
    entries, count = min(MERGE_ENTRIES, 16 * len(sets.weights) + 1), 0
    hashes, places = np.zeros(entries, np.uint64), np.zeros(entries, np.uint32)
    for each, weight in enumerate(sets.weights):
        start = end = np.uint64(out.starts[count])
        for slot in range(sets.starts[each], sets.starts[each + 1]):
            node = out.members[end] = sets.members[slot]
            end += tracked[node]
        if end - start < 2:
            continue
        signature = np.uint64(0)
        for slot in range(start, end):
            signature += mix(np.uint64(out.members[slot]) + GOLDEN)
        entry = below(signature, entries)
        if hashes[entry] == signature and out.weights[places[entry]] < 2**31:
            out.weights[places[entry]] += weight
            continue
        hashes[entry], places[entry], out.weights[count] = signature, count, weight
        count += 1
        out.starts[count] = end
    return count
