"""A sample of a diffusion, and the cover that it poses. It is a key and a count, and is redrawn at need."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from graphsweep.arrays import ByteFlags, Counts
from graphsweep.diffusion.model import Diffusion
from graphsweep.graphs.csr import Nodes
from graphsweep.influence.cover import Cover, Sets
from graphsweep.influence.live_edges import ancestor_sets, component_sets, edges_of
from graphsweep.influence.pool_sets import pool_sets
from graphsweep.influence.reverse_sets import in_arcs_of, reverse_sets
from graphsweep.mapping import Mapper, cut, serial
from graphsweep.randomness import Key, subkeys
from graphsweep.ranking import highest

# The room for the members of a cover's sets bounds memory, and the work that no worker can share.
LEAST_ROOM = 2**24
MOST_ROOM = 2**26
WORK_PER_MEMBER = 64
PIECE_WORK = 2**23
PROBE_WORK = 2**13
PILOT_SHARE = 32
FIRST_SHORTLIST = 4096
NO_SEEDS = np.empty(0, np.int32)


class Recipe(NamedTuple):
    """What a worker needs, beside the diffusion, to draw a piece."""

    reverse: bool
    key: Key
    in_turn: int  # whole rounds of sets in which each node is the root once, which takes out that noise
    given: Nodes
    tracked: ByteFlags
    pool: Nodes | None
    in_pool: ByteFlags


class Piece(NamedTuple):
    totals: Counts
    sets: Sets | None  # absent: too many
    work: int
    stop: int  # the number of the first realization or set after it


class Cost(NamedTuple):
    """Per realization or set. Work is counted in steps of a kernel, so it is the same on any machine."""

    work: float
    members: float

    def room(self, count: int) -> float:
        return min(MOST_ROOM, max(LEAST_ROOM, self.work * count / WORK_PER_MEMBER))


@dataclass(frozen=True, eq=False)
class Sample:
    """`count` live-edge realizations, or with `reverse`, that many reverse-reachable sets."""

    diffusion: Diffusion
    reverse: bool
    key: Key
    count: int
    mapper: Mapper = serial
    fixed: Nodes = field(default_factory=NO_SEEDS.copy)  # seeds settled beforehand, at which searches stop
    watched: Nodes = field(default_factory=NO_SEEDS.copy)  # to be tracked if there is room, in this order
    pool: Nodes | None = None  # if only these may be chosen, in rising order: the rest count for nothing
    kept: Piece | None = None  # the start of `first_cover`, drawn for a smaller sample

    @property
    def scale(self) -> float:
        """The spread, in nodes, of one unit of covered weight."""
        return (self.diffusion.node_count if self.reverse else 1) / self.count

    @property
    def choosable(self) -> Nodes | slice:
        return slice(None) if self.pool is None else self.pool

    @property
    def cost(self) -> Cost:
        return self._first_probe[0]

    @cached_property
    def first_cover(self) -> Cover:
        return self._cover(self.fixed, self.watched, *self._first_probe)

    def cover(self, given: Nodes, favourites: Nodes) -> Cover:
        """What is left to cover beside the `given` seeds. As many of the best nodes are tracked as fit."""
        return self._cover(given, favourites, *self._probe(given, None))

    def grown(self, count: int, fixed: Nodes, watched: Nodes, pool: Nodes | None) -> "Sample":
        """A larger sample that begins with this one, which is not drawn again if its cover still serves."""
        larger = replace(self, count=count, fixed=fixed, watched=watched, pool=pool, kept=None)
        cover = self.first_cover
        if (
            larger.begins_with(self)
            and len(fixed) == len(self.fixed)
            and (cover.tracked >= larger._all).all()
        ):
            sets = cover.sets if pool is None else cover.sets.merged(larger._all)
            return replace(larger, kept=Piece(cover.totals, sets, 0, self.count))
        return larger

    def begins_with(self, smaller: "Sample") -> bool:
        """It does, unless the roots that were drawn at random there are taken in turn here."""
        return not self.reverse or min(self._in_turn, smaller.count) == smaller._in_turn

    @property
    def _in_turn(self) -> int:
        return self.count - self.count % self.diffusion.node_count

    @cached_property
    def _all(self) -> ByteFlags:
        flags = np.zeros(self.diffusion.node_count, np.uint8)
        flags[self.choosable] = 1
        return flags

    @cached_property
    def _first_probe(self) -> tuple[Cost, list[Piece]]:
        return self._probe(self.fixed, self.kept)

    def _probe(self, given: Nodes, kept: Piece | None) -> tuple[Cost, list[Piece]]:
        """Draw the next few, with every node tracked: what they cost, and all that is drawn so far."""
        recipe, left, count = self._recipe(given, self._all), range(kept.stop if kept else 0, self.count), 1
        while True:
            piece = _draw(self.diffusion, recipe, left[:count])
            if piece.work >= PROBE_WORK or count == len(left):
                members = np.inf if piece.sets is None else len(piece.sets.members)
                return Cost(piece.work / count, members / count), [kept, piece] if kept else [piece]
            count = min(count * min(64, 1 + PROBE_WORK // piece.work), len(left))

    def _cover(self, given: Nodes, favourites: Nodes, cost: Cost, drawn: list[Piece]) -> Cover:
        if cost.members * self.count <= cost.room(self.count):
            rest = self._pieces(self._recipe(given, self._all), cost, range(drawn[-1].stop, self.count))
            cover = self._gathered(chain(drawn, rest), self._all, 2 * cost.room(self.count))
            if cover.tracked.any():
                return cover
        return self._cover_of_first(self.count, given, self._shortlist(given, favourites, cost), cost)

    def _shortlist(self, given: Nodes, favourites: Nodes, cost: Cost) -> ByteFlags:
        """The best nodes of a pilot and the first favourites, as many as leave it half of its room."""
        n, pilot = self.diffusion.node_count, -(-self.count // PILOT_SHARE)
        ranking = self._cover_of_first(pilot, given, np.zeros(n, np.uint8), cost).totals
        ranking[given] = -1
        width = min(n, max(FIRST_SHORTLIST, n // PILOT_SHARE, len(favourites)))
        while True:
            tracked = np.zeros(n, np.uint8)
            tracked[highest(ranking, width)] = tracked[favourites[:width]] = 1
            tried = self._cover_of_first(pilot, given, tracked, cost)
            excess = (
                len(tried.sets.members) * self.count / pilot / cost.room(self.count)
                if tried.tracked.any()
                else 4
            )
            if excess <= 1 or width == 1:
                return tracked
            width = max(1, int(width / max(excess, 1.5)))

    def _cover_of_first(self, count: int, given: Nodes, tracked: ByteFlags, cost: Cost) -> Cover:
        pieces = self._pieces(self._recipe(given, tracked), cost, range(count))
        return self._gathered(pieces, tracked, 2 * cost.room(self.count) * count / self.count)

    def _pieces(self, recipe: Recipe, cost: Cost, span: range) -> Iterator[Piece]:
        # A piece returns a number per node, which must stay small beside its work.
        size = 1 + int(max(PIECE_WORK, 16 * self.diffusion.node_count) / cost.work)
        return self.mapper(_draw, cut(span, size), self.diffusion, recipe) if span else iter(())

    def _recipe(self, given: Nodes, tracked: ByteFlags) -> Recipe:
        return Recipe(self.reverse, self.key, self._in_turn, given, tracked, self.pool, self._all)

    def _gathered(self, pieces: Iterable[Piece], tracked: ByteFlags, room: float) -> Cover:
        """If the sets do not fit in `room`, they are dropped and no node is tracked."""
        totals, parts = np.empty(0, np.int64), []
        for piece in pieces:
            totals = totals + piece.totals if len(totals) else piece.totals
            room -= np.inf if piece.sets is None else len(piece.sets.members)
            if piece.sets is not None and room >= 0:
                parts.append(piece.sets)
        totals = totals if self.pool is None else totals * self._all
        if room < 0:
            return Cover(totals, np.zeros_like(tracked), Sets.room_for(0).trimmed(0))
        return Cover(totals, tracked, Sets.joined(parts))


def _draw(diffusion: Diffusion, recipe: Recipe, piece: range) -> Piece:
    n = diffusion.node_count
    members = n if recipe.reverse or diffusion.symmetric else n * n  # at most, per set or realization
    totals, out = np.zeros(n, np.int64), Sets.room_for(min(2 * LEAST_ROOM, len(piece) * members + 4))
    count, work = _fill(diffusion, recipe, piece, totals, out)
    if count < 0:
        return Piece(totals, None, work, piece.stop)
    sets = out.trimmed(count)
    if np.count_nonzero(recipe.tracked) <= min(2 * FIRST_SHORTLIST, count):  # then many sets are equal
        sets = sets.merged(recipe.tracked)
    return Piece(totals, sets, work, piece.stop)


def _fill(diffusion: Diffusion, recipe: Recipe, piece: range, totals: Counts, out: Sets) -> tuple[int, int]:
    task = recipe.given, recipe.tracked, totals, out
    if recipe.reverse:
        arcs = in_arcs_of(diffusion)
        return reverse_sets(arcs, recipe.key, piece.start, piece.stop, recipe.in_turn, recipe.in_pool, *task)
    keys, edges = subkeys(recipe.key, piece.start, piece.stop), edges_of(diffusion)
    if not diffusion.symmetric:
        return ancestor_sets(edges, keys, *task)
    if recipe.pool is not None and len(recipe.pool) < edges.top * len(edges.tails):  # the quicker way
        return pool_sets(diffusion, keys, recipe.pool, *task)
    return component_sets(edges, keys, *task)
