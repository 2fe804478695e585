from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphsweep import Graph
from graphsweep.influence import optimum, samples
from graphsweep.influence.cover import Cover, Gains, Sets
from graphsweep.influence.greedy import choose, climb
from graphsweep.influence.samples import Sample
from graphsweep.ranking import highest
from tests.pipeline.influence.reference import (
    KINDS,
    best_of_all,
    covered,
    diffusion_of,
    influence_sets,
    plain_greedy,
    problem,
    true_spread,
)


def sample_of(kind, n, edges, count, seed=0, reverse=False, **options):
    return Sample(diffusion_of(*problem(kind, n, edges, seed, **options)), reverse, np.uint64(seed), count)


def climbed(sample, k):
    steps = [(step.node, step.gain) for step in climb(sample, k)]
    return tuple(map(list, zip(*steps, strict=True)))


def value(sample, seeds):
    return sum(step.gain for step in climb(sample, len(seeds), np.array(seeds)))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("edges", "probability"), [(40, 0.3), (130, 0.7), (0, 0.5), (50, 0.0), (60, 1.0)])
def test_lazy_greedy_equals_plain_greedy(kind, edges, probability):
    sample = sample_of(kind, 40, edges, 6, probability=probability)
    assert climbed(sample, 8) == plain_greedy(influence_sets(sample), 8)


@pytest.mark.parametrize("kind", ["uniform", "directed", "weighted", "threshold"])
@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("room", [30, 300])
def test_little_memory_and_small_pieces_change_nothing(kind, reverse, room, monkeypatch):
    count = 2000 if reverse else 40
    roomy = climbed(sample_of(kind, 50, 150, count, reverse=reverse), 10)
    for name, small in {
        "LEAST_ROOM": room,
        "MOST_ROOM": room,
        "FIRST_SHORTLIST": 12,
        "PIECE_WORK": 1,
        "PROBE_WORK": 1,
    }.items():
        monkeypatch.setattr(samples, name, small)
    cramped = sample_of(kind, 50, 150, count, reverse=reverse)
    assert not cramped.first_cover.tracked.all()
    assert len(cramped.first_cover.sets.members) <= 2 * room
    assert climbed(cramped, 10) == roomy


@pytest.mark.parametrize("reverse", [False, True])
def test_a_piece_keeps_no_spare_room(reverse):
    sample = sample_of("weighted", 50, 150, 40, reverse=reverse)
    _, (piece,) = sample._probe(sample.fixed, None)
    assert all(array.base is None for array in piece.sets)
    assert len(piece.sets.members) == piece.sets.starts[-1] > 0


@given(st.lists(st.integers(-1, 6), min_size=1, max_size=40), st.integers(1, 12))
def test_highest_takes_the_first_of_equals(values, count):
    expected = sorted(range(len(values)), key=lambda position: -values[position])[:count]
    assert sorted(highest(np.array(values), count)) == sorted(expected)


@given(
    st.sampled_from(KINDS), st.booleans(), st.integers(0, 99), st.permutations(range(12)), st.integers(1, 5)
)
def test_sampled_spread_is_monotone_and_submodular(kind, reverse, seed, nodes, size):
    sample = sample_of(kind, 12, 24, 30, seed, reverse)
    small, large, extra = nodes[:size], nodes[: 2 * size], [nodes[-1]]
    gain_to_small = value(sample, small + extra) - value(sample, small)
    assert gain_to_small >= value(sample, large + extra) - value(sample, large) >= 0
    assert value(sample, large) == value(sample, large[::-1])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("reverse", [False, True])
def test_samples_have_the_exact_mean(kind, reverse):
    sample = sample_of(kind, 8, 16, 200_003 if reverse else 30_000, seed=3, reverse=reverse)
    five_errors = 5 * 4 / np.sqrt(sample.count)  # no size in [0, 8] deviates by more than 4
    for seeds in [[node] for node in range(8)] + [[0, 5], [1, 2, 7]]:
        exact = true_spread(sample.diffusion, seeds)
        assert value(sample, seeds) * sample.scale == pytest.approx(exact, abs=five_errors)


def test_sets_cut_short_at_fixed_seeds_leave_the_same_gains():
    whole = sample_of("directed", 60, 300, 3000, reverse=True)
    steps = [step[:3] for step in climb(whole, 6)]
    fixed = np.array([node for node, _, _ in steps[:2]], np.int32)
    cut_short = Sample(whole.diffusion, True, whole.key, whole.count, fixed=fixed)
    assert [step[:3] for step in climb(cut_short, 6)] == steps[2:]
    assert cut_short.cost.work < whole.cost.work


def test_a_directed_giant_costs_linear_work():
    ring = Graph.from_edges(5000, np.arange(5000), np.roll(np.arange(5000), 1), directed=True)
    sample = Sample(diffusion_of(ring, {"probability": 1.0}), False, np.uint64(0), 2)
    assert sample.cost.work <= 3 * 5000
    assert choose(sample, 2).gains.tolist() == [5000, 0]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("solve", [optimum.by_search, optimum.by_integer_program])
def test_the_optimum_is_that_of_all_subsets(kind, solve):
    for seed in range(3):
        sample = sample_of(kind, 13, 22, 5, seed, probability=0.6)
        sets = influence_sets(sample)
        assert solve(sample.first_cover, 3) == best_of_all(
            lambda seeds, sets=sets: covered(sets, seeds), 13, 3
        )


def test_the_program_takes_over_where_the_search_gives_up():
    cover = sample_of("uniform", 300, 450, 20, probability=0.15).first_cover
    assert optimum.by_search(cover, 60) is None
    assert optimum.best_weight(cover, 60) == optimum.by_integer_program(cover, 60) > 60 * 20


def test_the_best_is_the_first_of_equals_whoever_leads():
    cover = Cover(np.array([5, 5, 9, 5]), np.ones(4, np.uint8), Sets.room_for(0).trimmed(0))
    gains = Gains(cover, 2, expected=np.array([2, 3]))
    assert gains.best() == 2
    gains.take(2)
    assert gains.best() == 0


def test_merging_adds_the_weights_of_sets_that_are_equal_among_the_tracked():
    parts = [0, 3, 5, 7, 10, 12], [0, 1, 4, 1, 0, 2, 4, 2, 3, 0, 3, 1], [1, 2, 4, 8, 16]
    merged = Sets(*(np.array(part, np.uint32) for part in parts)).merged(np.array([1, 1, 1, 1, 0], np.uint8))
    assert [part.tolist() for part in merged] == [[0, 2, 5, 7], [0, 1, 2, 3, 0, 3, 1], [3, 8, 16]]


POOL = np.array([1, 2, 5, 7], np.int32)


@pytest.mark.parametrize("kind", ["uniform", "per_edge"])
def test_searches_from_a_pool_have_the_exact_mean(kind, monkeypatch):
    monkeypatch.setattr(samples, "component_sets", None)
    sample = replace(sample_of(kind, 12, 22, 100_000, seed=3, probability=0.3), pool=POOL)
    five_errors = 5 * 6 / np.sqrt(sample.count)
    for seeds in [1], [2], [5], [7], [7, 1], [2, 5], [5, 7, 2, 1]:
        exact = true_spread(sample.diffusion, seeds)
        assert value(sample, seeds) * sample.scale == pytest.approx(exact, abs=five_errors)


def test_searches_from_a_pool_find_whole_components():
    whole, pool = sample_of("uniform", 300, 170, 3, probability=1.0), np.arange(0, 300, 3, dtype=np.int32)
    sets = [each if node in pool else set() for node, each in enumerate(influence_sets(whole))]
    assert climbed(replace(whole, pool=pool), 12) == plain_greedy(sets, 12)


def test_a_pool_drawn_again_counts_only_what_the_given_seeds_miss():
    whole, pool = sample_of("uniform", 300, 130, 1, probability=1.0), np.arange(0, 300, 3, dtype=np.int32)
    sets, given = influence_sets(whole), pool[1::7]
    covered = set().union(*(sets[node] for node in given))
    gains = Gains(replace(whole, pool=pool).cover(given, pool), len(pool), None)
    for seed in np.setdiff1d(pool, given):
        rest = [node for node in pool if node >= seed and node not in given]
        assert gains.values[rest].tolist() == [len(sets[node] - covered) for node in rest]
        gains.take(seed)
        covered |= sets[seed]


@pytest.mark.parametrize("kind", ["uniform", "per_edge"])
def test_little_memory_changes_nothing_in_a_pool(kind, monkeypatch):
    sample = replace(sample_of(kind, 80, 160, 40), pool=np.arange(0, 80, 2, dtype=np.int32))
    roomy = climbed(sample, 10)
    for name, small in {"LEAST_ROOM": 30, "MOST_ROOM": 30, "FIRST_SHORTLIST": 12}.items():
        monkeypatch.setattr(samples, name, small)
    cramped = replace(sample)
    assert climbed(cramped, 10) == roomy
    assert cramped.first_cover.tracked.sum() < 40


@pytest.mark.parametrize(
    ("reverse", "counts", "kept"),
    [(False, (5, 20), True), (True, (100, 300), True), (True, (30, 100), False)],
)
@pytest.mark.parametrize("pool", [None, np.arange(0, 50, 2, dtype=np.int32)])
def test_a_grown_sample_is_the_one_drawn_at_that_size(reverse, counts, kept, pool):
    small = sample_of("weighted", 50, 150, counts[0], reverse=reverse)
    grown = small.grown(counts[1], small.fixed, small.watched, pool)
    assert (grown.kept is not None) == kept
    assert climbed(grown, 8) == climbed(replace(grown, kept=None), 8)


@pytest.mark.parametrize("kind", ["directed", "weighted", "threshold"])
def test_reverse_sets_give_a_pool_the_gains_that_it_has_among_all_nodes(kind):
    whole, pool = sample_of(kind, 50, 150, 700, reverse=True), np.arange(0, 50, 3, dtype=np.int32)
    for among_all, alone in zip(
        climb(whole, 6, pool[:6]), climb(replace(whole, pool=pool), 6, pool[:6]), strict=True
    ):
        assert alone.bounds[pool].tolist() == among_all.bounds[pool].tolist()
        assert not np.delete(alone.bounds, pool).any()


def test_roots_are_taken_in_turn_and_then_at_random_wherever_the_sets_are_cut():
    sample = sample_of("directed", 100, 0, 290, reverse=True)  # with no arcs, a set is its root
    recipe = sample._recipe(sample.fixed, sample._all)

    def roots(*span):
        return samples._draw(sample.diffusion, recipe, range(*span)).totals

    assert (roots(200) == 2).all()
    assert roots(290).tolist() == sum(roots(each, each + 1) for each in range(290)).tolist()


@pytest.mark.parametrize(
    ("kind", "options"),
    [("uniform", {}), ("uniform", {"pool": np.arange(12, dtype=np.int32)}), ("directed", {})],
    ids=["components", "pool", "ancestors"],
)
@pytest.mark.parametrize("reverse", [False, True])
def test_sets_are_written_whole_within_their_room_or_refused(kind, options, reverse):
    sample = replace(sample_of(kind, 50, 150, 70 if reverse else 4, reverse=reverse), **options)
    task = sample.diffusion, sample._recipe(sample.fixed, sample._all), range(sample.count)
    whole, counts = Sets.room_for(10**4), set()
    needed = samples._fill(*task, np.zeros(50, np.int64), whole)[0]
    assert np.diff(whole.trimmed(needed).starts).min() >= 2
    for room in [*range(2, 300), 10**4]:
        sizes, padded = [*map(len, Sets.room_for(room))], np.zeros((3, 2 * 10**4), np.uint32)
        out = Sets(*(row[:size] for row, size in zip(padded, sizes, strict=True)))
        counts.add(count := samples._fill(*task, np.zeros(50, np.int64), out)[0])
        assert not any(row[size:].any() for row, size in zip(padded, sizes, strict=True))
        assert count < 0 or (out.members[: len(whole.members)] == whole.members).all()
    assert counts == {-1, needed}
