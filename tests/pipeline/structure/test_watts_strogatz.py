from collections import Counter, defaultdict

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from graphsweep import Graph, InputError, describe
from graphsweep.models.watts_strogatz import WattsStrogatz
from graphsweep.randomness import below, branch, draw, subkeys, unit
from graphsweep.structure import theory
from graphsweep.structure.checks import DISTANCE_ERROR
from graphsweep.structure.ring import rewired_ring


def model(n, neighbors, rewiring):
    return WattsStrogatz.checked(
        {"model": "watts_strogatz", "n": n, "neighbors": neighbors, "rewiring": rewiring}
    )


def exact_law(n, p):
    """The chance of each list of far ends of a ring with two neighbours."""
    law = {tuple((node + 1) % n for node in range(n)): 1.0}
    for node in range(n):
        after = defaultdict(float)
        for far, chance in law.items():
            strangers = [other for other in range(n) if other not in (node, far[node]) and far[other] != node]
            after[far] += chance * (1 - p if strangers else 1)
            for other in strangers:
                after[(*far[:node], other, *far[node + 1 :])] += chance * p / len(strangers)
        law = after
    return law


def test_the_law_is_exact():
    law, keys = exact_law(5, 0.6), subkeys(np.uint64(1), 0, 60_000)
    seen = Counter(tuple(rewired_ring(5, 1, 0.6, key)[1].tolist()) for key in keys)
    assert set(seen) <= set(law)
    assert (
        chisquare([seen[far] for far in law], [len(keys) * chance for chance in law.values()]).pvalue > 1e-3
    )


def plain_ring(n, reach, p, key):
    """The far ends from the same draws, on a ring roomy enough for trial and error."""

    def bits(function, key, counter):
        return np.uint64(function(key, counter))

    far = [(node + j + 1) % n for node in range(n) for j in range(reach)]
    for edge in range(len(far)):
        node = edge // reach
        if unit(bits(draw, bits(branch, key, n), edge)) < p:
            taken = {
                node,
                *far[node * reach :][:reach],
                *(i // reach for i, end in enumerate(far) if end == node),
            }
            own = bits(branch, bits(branch, key, node), edge)
            far[edge] = next(end for i in range(99) if (end := below(bits(draw, own, i), n)) not in taken)
    return far


@pytest.mark.parametrize("roomy", [0, 1000], ids=["by reading", "by marking"])
@pytest.mark.parametrize("p", [0.3, 1.0])
def test_far_ends_match_a_plain_version_fed_the_same_draws(monkeypatch, p, roomy):
    monkeypatch.setattr("graphsweep.structure.ring.ROOMY", roomy)
    for key in subkeys(np.uint64(2), 0, 5):
        assert rewired_ring(40, 3, p, key)[1].tolist() == plain_ring(40, 3, p, key)


@given(
    reach=st.integers(1, 12),
    spare=st.integers(1, 40),
    rewiring=st.floats(0, 1),
    key=st.integers(0, 2**64 - 1),
)
def test_the_lists_hold_every_edge_in_order(reach, spare, rewiring, key):
    n = 2 * reach + spare
    graph = model(n, 2 * reach, rewiring).generate(np.uint64(key))
    _, far = rewired_ring(n, reach, float(rewiring), np.uint64(key))
    plain = Graph.from_edges(n, np.arange(n).repeat(reach), far)
    assert plain.edge_count == n * reach
    assert (graph.indptr.tolist(), graph.indices.tolist()) == (plain.indptr.tolist(), plain.indices.tolist())


def test_a_complete_ring_returns_at_once():
    assert model(9, 8, 1).generate(np.uint64(0)).edge_count == 36


@pytest.mark.parametrize(("n", "neighbors"), [(20, 4), (31, 6), (100, 10)])
def test_the_bare_ring(n, neighbors):
    graph = model(n, neighbors, 0).generate(np.uint64(0))
    assert set(zip(*graph.edges(), strict=True)) == set(nx.watts_strogatz_graph(n, neighbors, 0).edges)
    assert describe(graph)["clustering"] == pytest.approx(theory.ring_clustering(neighbors))
    assert describe(graph)["mean_distance"] == pytest.approx(theory.ring_distance(n, neighbors))


@pytest.mark.parametrize(("n", "neighbors", "p"), [(1000, 6, 0.003), (1000, 10, 0.1), (12, 10, 0.5)])
def test_the_branching_search_gives_the_mean_distance(n, neighbors, p):
    graphs = map(model(n, neighbors, p).generate, subkeys(np.uint64(1), 0, 200))
    distances = [describe(graph, sources=4, rng=seed)["mean_distance"] for seed, graph in enumerate(graphs)]
    assert np.mean(distances) == pytest.approx(theory.ring_distance(n, neighbors, p), rel=DISTANCE_ERROR)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ((10, 3, 0), "neighbors = 3 must be even"),
        ((10, 10, 0), "neighbors = 10 is more"),
        ((10, 2, 2), "rewiring"),
        ((10**8, 100, 0), "passes the limit"),
    ],
)
def test_impossible_values_are_refused_by_name(values, message):
    with pytest.raises(InputError, match=message):
        model(*values)
