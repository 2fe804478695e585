import itertools
import math
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given

from graphsweep import Graph, InputError, check_balance, fill_signs, find_factions
from graphsweep.signed import factions
from graphsweep.signed.balance import sides_of
from graphsweep.signed.edges import signed_edges
from graphsweep.signed.splits import anneal, fuse
from tests.pipeline.signed.reference import (
    annealed,
    as_signed_graph,
    fewest_violated,
    fused,
    networks,
    random_signs,
    violated,
)


@given(networks(9))
def test_the_verdict_is_right_and_its_proof_holds(signs):
    graph = as_signed_graph(signs, 9)
    found = check_balance(graph)
    assert found.balanced == (fewest_violated(signs, 9) == 0)
    if found.balanced:
        assert sorted(found.factions[0] + found.factions[1]) == list(range(9))
        assert not violated(signs, found.factions[0])
    else:
        steps = itertools.pairwise([*found.cycle, found.cycle[0]])
        assert len(set(found.cycle)) == len(found.cycle)
        assert math.prod(signs[min(step), max(step)] for step in steps) == -1
    friends = nx.empty_graph(9)
    friends.add_edges_from(pair for pair, sign in signs.items() if sign > 0)
    assert sides_of(signed_edges(graph, False)).super_nodes == nx.number_connected_components(friends)


@pytest.mark.parametrize("n", [20_000, 20_001])
def test_a_long_ring_of_enemies_is_balanced_only_if_even(n):
    ring = Graph.from_edges(n, np.arange(n), (np.arange(n) + 1) % n, weights=-np.ones(n))
    assert len(check_balance(ring).cycle or []) == n * (n % 2)
    best = find_factions(ring, sweeps=5, rng=1)
    assert (len(best.violated), best.exact) == (n % 2, True)


@given(networks(9))
def test_small_networks_get_the_exact_factions(signs):
    best = find_factions(as_signed_graph(signs, 9))
    assert best.exact
    assert best.violated == violated(signs, best.factions[0])
    assert len(best.violated) == best.lower_bound == fewest_violated(signs, 9)


@pytest.mark.parametrize("seed", range(8))
def test_the_search_finds_the_exact_answer_and_claims_only_bounds(monkeypatch, seed):
    signs = random_signs(22, 0.4, seed)
    exact = len(find_factions(as_signed_graph(signs)).violated)
    monkeypatch.setattr(factions, "MOST_NODES_EXACT", 0)
    searched = find_factions(as_signed_graph(signs), rng=seed)
    assert 0 < searched.lower_bound <= exact == len(searched.violated)
    assert searched.exact == (searched.lower_bound == exact)


def test_each_further_run_keeps_what_the_earlier_ones_found():
    graph = as_signed_graph(random_signs(200, 0.05, 1))
    counts = [len(find_factions(graph, sweeps=5, runs=runs, rng=1).violated) for runs in (1, 4, 16)]
    assert counts[0] >= counts[1] >= counts[2] != counts[0]
    with pytest.raises(InputError, match="runs"):
        find_factions(graph, runs=0)


def test_the_bound_is_the_same_after_the_violated_edges_are_used_up():
    graph = as_signed_graph(random_signs(200, 0.05, 1))
    kept, used = (find_factions(graph, sweeps=5, rng=1) for _ in range(2))
    used.violated.clear()
    assert (used.lower_bound, used.exact) == (kept.lower_bound, False)


def test_pickled_factions_hold_their_bound_and_not_the_graph():
    best = find_factions(as_signed_graph(random_signs(200, 0.05, 1)), sweeps=5, rng=1)
    saved = pickle.dumps(best)
    assert len(saved) < 1.1 * len(pickle.dumps((best.factions, best.violated)))
    assert (pickle.loads(saved), repr(pickle.loads(saved))) == (best, repr(best))


def test_fusing_takes_the_right_part_of_each_split():
    path = signed_edges(as_signed_graph({(node, node + 1): 1 for node in range(9)}), False)
    sides, rival = np.arange(10) < 2, np.arange(10) > 7
    assert fuse(*path.adjacency, sides, rival) == 1
    assert np.count_nonzero(path.violated_by(sides)) == 0


@pytest.mark.parametrize("seed", range(4))
def test_annealing_and_fusing_match_plain_loops(seed):
    n, rng, key = 1100, np.random.default_rng(seed), np.uint64(seed)
    signs = {tuple(sorted(rng.choice(n, 2, replace=False))): rng.choice([-1, 1]) for _ in range(2500)}
    edges, network = signed_edges(as_signed_graph(signs, n), False), nx.empty_graph(n)
    network.add_weighted_edges_from((*pair, sign) for pair, sign in signs.items())
    sides, rival = rng.random((2, n)) < 0.5
    expected = annealed(network, sides, [1.5, 0.4], key)
    count = anneal(*edges.adjacency, sides, np.array([1.5, 0.4]), key)
    assert (sides.tolist(), count) == (expected, len(violated(signs, set(np.flatnonzero(sides)))))
    sides[::9] ^= True
    expected, before = fused(network, sides, rival), edges.violated_by(sides).sum()
    gain = fuse(*edges.adjacency, sides, rival)
    assert (sides.tolist(), gain) == (expected, before - edges.violated_by(sides).sum())


def test_the_cycle_closes_at_the_violated_edge_nearest_to_the_root():
    ring = {(node, node + 1): 1 for node in range(1, 8)} | {(1, 8): -1}
    assert sorted(check_balance(as_signed_graph(ring | {(0, 1): 1, (0, 9): 1, (1, 9): -1})).cycle) == [
        0,
        1,
        9,
    ]


def test_filled_signs_keep_the_balance_and_say_which_are_forced():
    table = pd.DataFrame({"source": list("abx"), "target": list("bcy"), "sign": [-1, -1, 1]})
    filled = fill_signs(table)
    assert len(filled) == 10 - 3
    assert filled.query("forced").values.tolist() == [["a", "c", 1, True]]
    assert check_balance(pd.concat([table, filled.drop(columns="forced")])).balanced
    assert fill_signs(table, [("c", "b")]).values.tolist() == [["c", "b", -1, True]]


def test_filling_refuses_an_unbalanced_or_a_large_network():
    with pytest.raises(InputError, match="odd cycle"):
        fill_signs(as_signed_graph({(0, 1): 1, (1, 2): 1, (0, 2): -1}))
    with pytest.raises(InputError, match="limit is 3,000"):
        fill_signs(as_signed_graph({(0, 1): 1}, 5000))
