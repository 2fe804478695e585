import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphsweep import InputError, kleinberg_routes, ring_routes
from graphsweep.graphs.convert import to_igraph
from graphsweep.navigation import routing, theory
from graphsweep.navigation.continuum import continuum_hops
from graphsweep.navigation.lattice import Lattice
from graphsweep.navigation.routing import RouteParams, route_on_lattice
from graphsweep.navigation.shortest import shortest_hops
from tests.pipeline.navigation import reference
from tests.pipeline.navigation.reference import kleinberg


@given(
    shape=st.sampled_from([(1, 2), (1, 150), (2, 12), (2, 13), (3, 5), (3, 6)]),
    exponent=st.floats(0, 4),
    periodic=st.booleans(),
    key=st.integers(0, 2**64 - 1).map(np.uint64),
)
def test_links_on_demand_give_the_routes_of_the_built_graph(shape, exponent, periodic, key):
    model = kleinberg(dimension=shape[0], side=shape[1], exponent=exponent, periodic=periodic)
    graph, points = model.generate(key), reference.places(model)
    sent = route_on_lattice(model.lattice, key, RouteParams(routes=90), np.uint64(1))
    pairs = [[points.index(tuple(end[: shape[0]])) for end in ends] for ends in sent.ends.tolist()]
    assert sent.hops.tolist() == [reference.greedy_hops(model, graph, points, *pair) for pair in pairs]
    assert sent.lattice_distance.tolist() == [
        reference.distance(model, points[u], points[v]) for u, v in pairs
    ]
    lengths = to_igraph(graph).distances()
    assert shortest_hops(graph, model.side, sent.ends).tolist() == [lengths[u][v] for u, v in pairs]


@pytest.mark.parametrize(("side", "exponent", "links"), [(8, 1, 1), (9, 0, 2), (12, 2, 3)])
def test_the_recurrence_against_enumerating_the_links(side, exponent, links):
    model = kleinberg(dimension=1, side=side, exponent=exponent, long_links=links)
    gaps, expected = [min(node, side - node) for node in range(side)], [0.0]
    for node in range(1, side // 2 + 1):
        law = np.array(reference.link_law(model, node))
        draws = map(list, itertools.product(np.flatnonzero(law), repeat=links))
        expected.append(
            1 + sum(law[heads].prod() * expected[min(node - 1, *(gaps[h] for h in heads))] for heads in draws)
        )
    assert theory.exact_ring_hops(side, exponent, links) == pytest.approx(
        np.mean([expected[gap] for gap in gaps[1:]])
    )


@pytest.mark.parametrize(("exponent", "links"), [(0.3, 1), (1, 1), (1, 4), (1.7, 2)])
def test_routes_agree_with_the_recurrence(exponent, links):
    options = {"dimension": 1, "exponent": exponent, "long_links": links, "routes": 200}
    means = [kleinberg_routes(3001, **options, rng=seed).hops.mean() for seed in range(100)]
    assert np.mean(means) == pytest.approx(
        theory.exact_ring_hops(3001, exponent, links), abs=4 * np.std(means) / 10
    )


@pytest.mark.parametrize("links", [1, 3])
@pytest.mark.parametrize("exponent", [0.0, 1.0, 1.5, 3.0])
def test_the_continuum_is_close_to_the_recurrence(exponent, links):
    exact = theory.exact_ring_hops(3001, exponent, links)
    assert continuum_hops(Lattice(3001, 1, True, exponent, links)) == pytest.approx(exact, rel=0.04)


@pytest.mark.parametrize(("exponent", "power"), [(1.0, 0.5), (1.5, 1 / 3), (2.5, 0.5), (4.0, 1)])
def test_the_continuum_tends_to_the_published_powers(exponent, power):
    small, large = (continuum_hops(Lattice(side, 2, True, exponent, 1)) for side in (10**8, 10**9))
    assert np.log10(large / small) == pytest.approx(power, abs=0.01)


def test_with_no_long_links_a_route_follows_the_lattice():
    sent = kleinberg_routes(10**9, exponent=2, long_links=0, max_hops=10**10, rng=1)
    assert np.array_equal(sent.hops, sent.lattice_distance)


@pytest.mark.parametrize("links", [0, 1, 3])
def test_a_limit_drops_just_the_longer_routes(links):
    options = {"exponent": 2, "long_links": links, "rng": 1}
    free, limited = (kleinberg_routes(200, max_hops=most, **options) for most in (None, 20))
    assert 0 < limited.delivered.mean() < 1
    assert limited.hops.tolist() == np.where(free.hops <= 20, free.hops, -1).tolist()


@pytest.mark.parametrize("max_hops", [None, 30])
@pytest.mark.parametrize(("dimension", "links"), [(1, 1), (2, 3), (3, 2)])
def test_a_route_is_the_same_alone_as_in_a_lane(monkeypatch, dimension, links, max_hops):
    options = {"dimension": dimension, "exponent": dimension, "long_links": links, "max_hops": max_hops}
    together = kleinberg_routes(2000, periodic=False, routes=200, rng=1, **options)
    monkeypatch.setattr(routing, "ROUTES_PER_PIECE", 1)
    alone = kleinberg_routes(2000, periodic=False, routes=200, rng=1, **options)
    assert alone.hops.tolist() == together.hops.tolist()


def test_routes_do_not_depend_on_the_pieces(monkeypatch):
    whole = kleinberg_routes(10**9, exponent=3, dimension=3, routes=20, rng=1)
    monkeypatch.setattr(routing, "ROUTES_PER_PIECE", 7)
    assert (
        whole.hops.tolist()
        == kleinberg_routes(10**9, exponent=3, dimension=3, routes=20, rng=1).hops.tolist()
    )


@pytest.mark.parametrize("links", [0, 1])
def test_endless_routes_are_given_up(monkeypatch, links):
    monkeypatch.setattr(routing, "PATIENCE", 1000)
    with pytest.raises(InputError, match="set max_hops"):
        kleinberg_routes(10**9, exponent=5, long_links=links, rng=1)


def test_one_endless_route_among_many_is_not_overlooked(monkeypatch):
    monkeypatch.setattr(routing, "PATIENCE", kleinberg_routes(1000, exponent=3, rng=1).hops.max() - 1)
    with pytest.raises(InputError, match="set max_hops"):
        kleinberg_routes(1000, exponent=3, rng=1)


def test_ring_routes_match_plain_forwarding():
    n = 60
    graph = nx.watts_strogatz_graph(n, 4, 0.4, seed=1)

    def hops(node, target):
        for taken in range(n):
            if node == target:
                return taken
            node = min(
                sorted(graph[node]), key=lambda contact: min((contact - target) % n, (target - contact) % n)
            )
        return -1

    sent = ring_routes(nx.relabel_nodes(graph, str), routes=300, rng=1)
    assert sent.hops.tolist() == [hops(*ends) for ends in sent.ends[:, :, 0].tolist()]
    assert 0 < sent.delivered.mean() < 1
    limited = ring_routes(graph, routes=300, max_hops=3, rng=1)
    assert limited.hops.tolist() == np.where(sent.hops <= 3, sent.hops, -1).tolist()


def test_a_ring_needs_places():
    with pytest.raises(InputError, match="places on the ring"):
        ring_routes(nx.path_graph("abc"))
