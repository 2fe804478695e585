"""Greedy routing: each hop goes to the contact nearest the target."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from graphsweep.arrays import Counts, Flags
from graphsweep.errors import InputError
from graphsweep.graphs.convert import GraphLike, as_graph
from graphsweep.graphs.graph import Graph
from graphsweep.mapping import Mapper, cut, serial
from graphsweep.models.kleinberg import Kleinberg
from graphsweep.navigation.kernels import (
    GAVE_UP,
    Ends,
    lattice_distances,
    lattice_hops,
    ring_hops,
    route_ends,
)
from graphsweep.navigation.lattice import Lattice
from graphsweep.parameters import Parameters
from graphsweep.randomness import Key, Rng, key_from, subkey

ROUTES_PER_PIECE = 1000
PATIENCE = 10**7  # hops: under a second
TOO_LONG = f"a route took more than {PATIENCE:,} hops: set max_hops to count the share that arrives"


class RouteParams(Parameters):
    routes: Annotated[int, Field(ge=1, le=10**7)] = 1000
    """The messages sent, each between two distinct random nodes."""
    max_hops: Annotated[int, Field(ge=1, le=10**10)] | None = None
    """A message is dropped after this many hops. Absent: none is."""


@dataclass(frozen=True)
class Routes:
    """An entry for each message."""

    ends: Ends  # [route, source or target, axis]
    hops: Counts  # −1 if it did not arrive
    lattice_distance: Counts

    @property
    def delivered(self) -> Flags:
        return self.hops >= 0

    def __repr__(self) -> str:
        arrived = self.hops[self.delivered]
        mean = f", in {arrived.mean():.4g} hops on average" if len(arrived) else ""
        return f"<Routes: {len(arrived):,} of {len(self.hops):,} delivered{mean}>"


def kleinberg_routes(
    side: int,
    *,
    exponent: float,
    dimension: int = 2,
    long_links: int = 1,
    periodic: bool = True,
    routes: int = 1000,
    max_hops: int | None = None,
    rng: Rng = None,
) -> Routes:
    """Route messages greedily on one Kleinberg lattice, which is never built, so `side` can be 10⁹.

    Each node has its lattice neighbours and `long_links` contacts, drawn with probability
    ∝ distance^−exponent (Kleinberg, STOC 2000). The result has `hops`, `delivered` and `lattice_distance`.

    >>> sent = kleinberg_routes(10**9, exponent=2, routes=10, rng=1)
    >>> bool(sent.hops.max() < 2000 < sent.lattice_distance.min())
    True
    """
    shape = {"side": side, "dimension": dimension, "periodic": periodic}
    model = Kleinberg.checked({"model": "kleinberg", "exponent": exponent, "long_links": long_links, **shape})
    params, key = RouteParams.checked({"routes": routes, "max_hops": max_hops}), key_from(rng)
    sent = route_on_lattice(model.lattice, subkey(key, 0), params, subkey(key, 1))
    if sent is None:
        raise InputError(TOO_LONG)
    return sent


def ring_routes(
    graph: GraphLike, *, routes: int = 1000, max_hops: int | None = None, rng: Rng = None
) -> Routes:
    """Route messages greedily on a graph whose nodes are labelled 0 to n − 1 in order round a ring.

    A message goes to the contact nearest the target even if that is a step back, and is lost if it circles.

    >>> sent = ring_routes(Graph.from_edges(5, [0, 1, 2, 3, 4], [1, 2, 3, 4, 0]), rng=1)
    >>> bool((sent.hops == sent.lattice_distance).all())
    True
    """
    params = RouteParams.checked({"routes": routes, "max_hops": max_hops})
    return route_on_ring(_in_ring_order(as_graph(graph)), params, key_from(rng))


def route_on_lattice(
    lattice: Lattice, graph_key: Key, params: RouteParams, key: Key, mapper: Mapper = serial
) -> Routes | None:
    """None if, with no `max_hops`, a route outlasts `PATIENCE`."""
    ends, parts = route_ends(lattice.side, lattice.dimension, key, params.routes), []
    for part in mapper(_lattice_piece, cut(ends, ROUTES_PER_PIECE), lattice, graph_key, params.max_hops):
        if GAVE_UP in part:
            return None
        parts.append(part)
    return Routes(ends, np.concatenate(parts), lattice_distances(lattice, ends))


def route_on_ring(graph: Graph, params: RouteParams, key: Key, mapper: Mapper = serial) -> Routes:
    ends = route_ends(graph.node_count, 1, key, params.routes)
    hops = np.concatenate(list(mapper(_ring_piece, cut(ends, ROUTES_PER_PIECE), graph, params.max_hops)))
    return Routes(ends, hops, lattice_distances(Lattice(graph.node_count, 1, True), ends))


def _lattice_piece(lattice: Lattice, graph_key: Key, max_hops: int | None, ends: Ends) -> Counts:
    return lattice_hops(lattice, graph_key, ends, max_hops or PATIENCE, not max_hops)


def _ring_piece(graph: Graph, max_hops: int | None, ends: Ends) -> Counts:
    # A route that arrives meets no node twice.
    return ring_hops(graph.indptr, graph.indices, ends, max_hops or graph.node_count)


def _in_ring_order(graph: Graph) -> Graph:
    n = graph.node_count
    if n < 2:
        raise InputError("routing needs two nodes or more")
    if graph.names is None:
        return graph
    try:
        places = np.argsort(graph.positions(range(n)))
    except InputError as error:
        raise InputError(f"the labels must be places on the ring, from 0 to {n - 1}, but {error}") from None
    tails, heads = graph.edges()
    return Graph.from_edges(n, places[tails], places[heads], directed=graph.directed)
