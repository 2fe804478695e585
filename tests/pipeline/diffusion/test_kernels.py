import math
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from graphsweep.diffusion import coins, kernels
from graphsweep.diffusion.audit import forecast
from graphsweep.diffusion.exact import size_law
from graphsweep.diffusion.model import Diffusion, DiffusionParams
from graphsweep.graphs.graph import Graph
from graphsweep.randomness import draw, subkeys, unit
from tests.pipeline.diffusion.reference import arcs_of, enumerate_outcomes, reach, simulate_directly

KEYS = subkeys(np.uint64(1), 0, 200_000)
SMALL = Graph.from_edges(5, [0, 0, 1, 1, 2, 3, 3, 4, 2], [1, 2, 2, 3, 3, 4, 1, 0, 4], directed=True)
MIXED = np.array([0.3, 0.5, 0.4, 0.5, 0.5, 0.0, 0.7, 1.0, 0.999])
SMALL_DIFFUSIONS = {
    "jumps": DiffusionParams(probability=0.05).on(SMALL),
    "one probability": DiffusionParams(probability=0.6).on(SMALL),
    "weighted": DiffusionParams(diffusion="weighted").on(SMALL),
    "threshold": DiffusionParams(diffusion="threshold").on(SMALL),
    "per arc": Diffusion(SMALL.indptr, SMALL.indices, MIXED),
    "threshold per arc": Diffusion(SMALL.indptr, SMALL.indices, MIXED, threshold=True),
}


def run(diffusion, seeds, keys):
    sizes, rounds, *_ = kernels.simulate(diffusion, np.array(seeds, np.int32), len(seeds), keys)
    return list(zip(sizes[:, 0].tolist(), rounds.tolist(), strict=True))


def assert_follows(outcomes, law):
    counts = Counter(outcomes)
    for outcome in counts.keys() | law.keys():
        chance = min(max(law[outcome], 0), 1)
        assert stats.binomtest(counts[outcome], len(outcomes), chance).pvalue > 1e-6, outcome


@pytest.mark.parametrize("diffusion", SMALL_DIFFUSIONS.values(), ids=SMALL_DIFFUSIONS)
def test_kernel_direct_simulation_and_both_enumerations_agree(diffusion):
    arcs, rng = arcs_of(diffusion), random.Random(1)
    law = enumerate_outcomes(arcs, [0], diffusion.threshold)
    assert_follows(run(diffusion, [0], KEYS), law)
    assert_follows([simulate_directly(arcs, [0], diffusion.threshold, rng) for _ in range(10_000)], law)
    by_size = [sum(law[each] for each in law if each[0] == size) for size in range(1, 6)]
    assert size_law(diffusion, np.array([0])) == pytest.approx(by_size, abs=1e-14)


def random_graph(seed, n):
    """With hubs, so that lists end before, at and after a multiple of the lanes."""
    rng = np.random.default_rng(seed)
    return Graph.from_edges(
        n, (n * rng.random(6 * n) ** 3).astype(int), rng.integers(n, size=6 * n), directed=True
    )


def live_by_coins(diffusion, key):
    live, used = [], Counter()
    for number, arc in enumerate(arcs_of(diffusion)):
        counter = arc[1] if diffusion.threshold else number
        coin, width = draw(key, counter) >> 1, int(arc[2] * 2**63)
        if 0 <= coin - used[counter] < width:
            live.append(arc)
        used[counter] += width
    return live


@given(
    st.integers(0, 10**6),
    st.integers(3, 80),
    st.sampled_from([{"probability": 0.3}, {"diffusion": "weighted"}, {"diffusion": "threshold"}]),
)
def test_a_cascade_is_what_live_arcs_reach(seed, n, options):
    diffusion, keys = DiffusionParams(**options).on(random_graph(seed, n)), subkeys(np.uint64(seed), 0, 3)
    lives, order = [live_by_coins(diffusion, key) for key in keys], [2, 0, 1]
    assert run(diffusion, order, keys) == [reach(live, order) for live in lives]
    sizes, *_ = kernels.simulate(diffusion, np.array(order, np.int32), 1, keys)
    assert sizes.tolist() == [[reach(live, order[:step])[0] for step in (1, 2, 3)] for live in lives]


def test_rounds_of_more_nodes_than_are_flipped_at_once_lose_none():
    diffusion = DiffusionParams(probability=0.6).on(random_graph(1, 3000))
    assert run(diffusion, range(300), KEYS[:1]) == [reach(live_by_coins(diffusion, KEYS[0]), range(300))]


def plain_forecast(diffusion, live, seeds):
    active, past, total = set(seeds), set(), len(seeds)
    while newest := active - past:
        for node in set(range(diffusion.node_count)) - active:
            old, new = (
                [p for u, v, p in arcs_of(diffusion) if v == node and u in each] for each in (past, newest)
            )
            total += sum(new) / (1 - sum(old)) if diffusion.threshold else 1 - math.prod(1 - p for p in new)
        active, past = active | {head for tail, head, _ in live if tail in active}, active
    return total


@pytest.mark.parametrize(
    "options", [{"probability": 0.3}, {"diffusion": "weighted"}, {"diffusion": "threshold"}]
)
def test_a_forecast_sums_each_rounds_chances(options):
    diffusion, seeds = DiffusionParams(**options).on(random_graph(1, 30)), [0, 3]
    for last in range(1, 6):
        cascades = kernels.simulate(diffusion, np.array(seeds, np.int32), 2, KEYS[:last])
        expected = plain_forecast(diffusion, live_by_coins(diffusion, KEYS[last - 1]), seeds)
        assert forecast(diffusion, cascades) == pytest.approx(expected)


def plain_jumps(graph, p, seeds, key):
    gaps = (int(math.log(unit(np.uint64(draw(key, i)))) / math.log1p(-p)) for i in range(10**6))
    queue, gap = list(seeds), next(gaps)
    for node in queue:
        for head in graph.neighbors(node).tolist():
            if gap == 0 and head not in queue:
                queue.append(head)
            gap = gap - 1 if gap else next(gaps)
    return len(queue)


@given(st.integers(0, 10**6), st.integers(1, 100))
def test_jumps_equal_a_walk_over_every_arc(seed, seed_count):
    graph = Graph.from_edges(200, *np.random.default_rng(seed).integers(200, size=(2, 3000)))
    seeds, keys = range(seed_count), subkeys(np.uint64(seed), 0, 2)
    sizes = [size for size, _ in run(DiffusionParams(probability=0.05).on(graph), seeds, keys)]
    assert sizes == [plain_jumps(graph, 0.05, seeds, key) for key in keys]


@pytest.mark.parametrize("per_arc", [False, True])
@pytest.mark.parametrize("p", [0, 5e-324, 1e-12, 1e-5, 0.059, 0.061, 1 - 1e-5, 1 - 1e-12, 1])
def test_a_star_is_binomial_at_extreme_probabilities(p, per_arc):
    leaves, runs = 10_001, 1000
    star = Graph.from_edges(leaves + 1, np.zeros(leaves, int), np.arange(1, leaves + 1), directed=True)
    diffusion = Diffusion(star.indptr, star.indices, np.full(leaves, float(p)) if per_arc else float(p))
    reached = sum(size - 1 for size, _ in run(diffusion, [0], KEYS[:runs]))
    assert stats.binom.cdf(reached, leaves * runs, p) > 1e-6
    assert stats.binom.sf(reached - 1, leaves * runs, p) > 1e-6


def test_gaps_stay_geometric_at_a_tiny_probability():
    gaps = np.empty(100_000, np.int64)
    coins.fill_gaps(gaps, np.uint64(1), 0, 1 / math.log1p(-1e-10))
    assert stats.kstest(gaps * 1e-10, "expon").pvalue > 1e-6


def test_log_is_accurate_at_both_ends():
    values = np.concatenate([np.geomspace(2.0**-53, 0.9, 500), 1 - np.geomspace(2.0**-53, 0.5, 500)])
    assert [coins.log(x) for x in values] == pytest.approx(np.log(values), rel=2e-12, abs=0)


@pytest.mark.parametrize("threshold", [False, True])
@pytest.mark.parametrize("margin", [-1e-9, 1e-9])
def test_a_coin_is_told_from_a_chance_that_shares_its_first_bits(threshold, margin):
    """Nodes 0 and 1 point to each leaf. The range of 0's arc ends by the coin, and 1's may start there."""
    leaves = np.arange(2, 42)
    graph = Graph.from_edges(42, np.repeat([0, 1], 40), np.tile(leaves, 2), directed=True)
    coins = np.array([draw(KEYS[0], each) for each in (leaves if threshold else range(40))], float) / 2**64
    chances = np.append(coins + margin, (1 - coins) / 2)
    diffusion = Diffusion(graph.indptr, graph.indices, chances, threshold)
    assert run(diffusion, [0], KEYS[:1])[0][0] == (41 if margin > 0 else 1)
    if threshold:
        assert run(diffusion, [1], KEYS[:1])[0][0] == (1 if margin > 0 else 41)
