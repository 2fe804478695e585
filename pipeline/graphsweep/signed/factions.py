"""The two factions that violate the fewest edges."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from graphsweep.arrays import Flags
from graphsweep.caching import per_input
from graphsweep.graphs.convert import GraphLike, as_graph
from graphsweep.parameters import Parameters
from graphsweep.randomness import Key, Rng, key_from, subkey
from graphsweep.signed.balance import labelled_factions, sides_of
from graphsweep.signed.edges import SignedEdges, signed_edges
from graphsweep.signed.splits import anneal, best_of_all_splits, fuse, pack_unbalanced
from graphsweep.signed.triangles import triangles_of

MOST_NODES_EXACT = 26
DEFAULT_RUNS = 4
DEFAULT_SWEEPS = (10, 200)  # the least and the most
DEFAULT_WORK = 5 * 10**7  # sweeps × (nodes + edges) of one run
COLDEST = 0.15


class FactionSearch(Parameters):
    sweeps: Annotated[int, Field(ge=1, le=100_000)] | None = None
    """Sweeps in each of four annealing runs that look for factions. Absent: 200, fewer on large graphs."""


class _Options(FactionSearch):
    runs: Annotated[int, Field(ge=1, le=1000)]


@dataclass(frozen=True)
class Split:
    """Two sides, by position."""

    sides: Flags
    violated: int
    lower_bound: int

    @property
    def exact(self) -> bool:
        return self.violated == self.lower_bound


@dataclass(frozen=True)
class BestFactions:
    """Two factions in the user's labels, and the edges that do not fit them."""

    factions: tuple[list[Any], list[Any]]
    violated: list[tuple[Any, Any]]
    _edges: SignedEdges = field(compare=False)
    _fewest: int = field(compare=False)  # len(violated), a list that the user may change

    @cached_property
    def lower_bound(self) -> int:
        """Every split violates at least this many. The triangles are listed when it is first asked for."""
        return _lower_bound(self._edges, self._fewest)

    @cached_property
    def exact(self) -> bool:
        """Whether no split violates fewer; if not, len(violated) is an upper bound."""
        return self._fewest == self.lower_bound

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the answers, not the edges and their triangles."""
        return {name: getattr(self, name) for name in ("factions", "violated", "exact", "lower_bound")}

    def __repr__(self) -> str:
        first, second = map(len, self.factions)
        bound = "the fewest possible" if self.exact else f"at least {self.lower_bound:,} must be"
        return f"<BestFactions of {first:,} and {second:,}: {len(self.violated):,} violated, {bound}>"


def find_factions(
    graph: GraphLike, *, sweeps: int | None = None, runs: int = DEFAULT_RUNS, rng: Rng = None
) -> BestFactions:
    """The split with the fewest negative edges within a faction plus positive edges between the two.

    That least number is the line index of balance (Harary, 1959), and finding it is NP-hard. It is exact
    for a balanced network and for up to 26 linked nodes. Otherwise `runs` annealing runs of `sweeps` each
    give an upper bound, and a set of unbalanced triangles with no edge in common a lower one.

    >>> from graphsweep import Graph
    >>> best = find_factions(Graph.from_edges(3, [0, 1, 2], [1, 2, 0], weights=[-1, -1, -1]))
    >>> len(best.violated), best.exact
    (1, True)
    """
    checked, graph = _Options.checked({"sweeps": sweeps, "runs": runs}), as_graph(graph)
    edges = signed_edges(graph, False)
    sides = _best_sides(edges, checked.sweeps, checked.runs, key_from(rng))
    violated = np.flatnonzero(edges.violated_by(sides))
    ends = (graph.labels[end[violated]].tolist() for end in (edges.tails, edges.heads))
    return BestFactions(labelled_factions(graph, sides), list(zip(*ends, strict=True)), edges, len(violated))


@per_input
def best_split(edges: SignedEdges, sweeps: int | None, key: Key) -> Split:
    sides = _best_sides(edges, sweeps, DEFAULT_RUNS, key)
    violated = int(np.count_nonzero(edges.violated_by(sides)))
    return Split(sides, violated, _lower_bound(edges, violated))


def _best_sides(edges: SignedEdges, sweeps: int | None, runs: int, key: Key) -> Flags:
    found = sides_of(edges)
    if not found.cycle:
        return found.sides
    sides = _try_all(edges) if _is_small(edges) else _search(edges, found.sides, sweeps, runs, key)
    # As in a balanced network, a component's first node is on side one.
    return sides ^ sides[found.components]


def _is_small(edges: SignedEdges) -> bool:
    return bool(np.count_nonzero(np.diff(edges.adjacency[0])) <= MOST_NODES_EXACT)


def _try_all(edges: SignedEdges) -> Flags:
    linked = np.flatnonzero(np.diff(edges.adjacency[0]))
    signs = np.zeros((len(linked), len(linked)), np.int8)
    signs[np.searchsorted(linked, edges.tails), np.searchsorted(linked, edges.heads)] = edges.signs
    signs += signs.T
    bits = 1 << np.arange(len(linked), dtype=np.int64)
    sides = np.zeros(edges.node_count, bool)
    sides[linked] = bits & best_of_all_splits((signs < 0) @ bits, (signs != 0) @ bits)
    return sides


def _search(edges: SignedEdges, start: Flags, sweeps: int | None, runs: int, key: Key) -> Flags:
    starts, links = edges.adjacency
    sweeps = sweeps or int(np.clip(DEFAULT_WORK // (edges.node_count + len(edges)), *DEFAULT_SWEEPS))
    # Random signs freeze near √degree / 2, and any real factions at a higher temperature.
    hottest = 0.6 * math.sqrt(len(links) / np.count_nonzero(np.diff(starts)))
    cooling = np.linspace(hottest, COLDEST, sweeps)
    best = start.copy()
    fewest = anneal(starts, links, best, cooling[:0], key)
    for run in range(runs):
        run_key = subkey(key, run)
        # The first run starts from one faction, which is near the answer when most edges are positive.
        rival = np.random.default_rng(run_key).random(edges.node_count) < (0.5 if run else 0)
        if (violated := anneal(starts, links, rival, cooling, run_key)) < fewest:
            best, rival, fewest = rival, best, violated
        fewest -= fuse(starts, links, best, rival)
    anneal(starts, links, best, cooling[:0], key)
    return best


def _lower_bound(edges: SignedEdges, violated: int) -> int:
    """Given what the best sides found violate. An unbalanced network has at least 1."""
    if not violated or _is_small(edges):
        return violated
    triangles = triangles_of(edges)
    negative, used = edges.negative[triangles.edges], np.zeros(len(edges), bool)
    return max(1, sum(pack_unbalanced(block, negative, used) for block in triangles))
