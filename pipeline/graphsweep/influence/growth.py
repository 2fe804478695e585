"""Growing a sample until the seeds lose little by its noise, and dropping the nodes that cannot win."""

import math
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphsweep.arrays import Counts, Floats
from graphsweep.graphs.csr import Nodes
from graphsweep.influence.greedy import Choice, climb
from graphsweep.influence.samples import Sample
from graphsweep.ranking import highest

TOLERATED_LOSS = 0.003  # as a share of the spread
LEAST_GROWTH, MOST_GROWTH = 2, 4
SPARE_GROWTH = 1.2
FEWEST_REALIZATIONS = 2
FEWEST_SETS = 1024
EVIDENCE = 40  # the covered weight must reach this, over ε²
WORK_LIMIT = 2**29
WORK_LIMIT_PER_ARC = 32
LARGE_SET_WORK = 512

FEWEST_NODES_POOLED = 4096  # a smaller graph keeps all its nodes, and so may get its exact optimum
DEVIATIONS_BEHIND = 3.5  # a node that trails the best by more at every step leaves the pool
MOST_NOISE = 0.25  # past this, the leaders are mostly lucky and the laggards mostly unlucky
RUNNERS_UP = 256
LIKE_GAINS = 0.7


class Round(NamedTuple):
    choice: Choice
    looks: list[NDArray[np.float32]]  # at the gains of the pool, before each run of steps with like gains
    last_gains: list[int]  # of those runs
    left: Counts  # each node's gain beside all the seeds

    def nearness(self) -> NDArray[np.floating]:
        """Of each node of the pool: the most that it had of a seed's gain, at that seed's step."""
        return reduce(np.maximum, map(np.divide, self.looks, self.last_gains))


class Review(NamedTuple):
    """What the old seeds show on the new sample, in shares of the spread."""

    gap: float  # by which the new seeds beat them
    loss: float  # of the new seeds, by the sample's noise
    unseen: float  # a loss that so few samples could not have shown
    noise: float  # of a runner-up's gain, relative to that gain


def choose_until_stable(sample: Sample, k: int, epsilon: float) -> Choice:
    """Choose on a growing sample, until the seeds are reckoned to lose `TOLERATED_LOSS` at most.

    A loss may look small by chance, so the round before must agree.
    """
    arcs = len(sample.diffusion.indices) + sample.diffusion.node_count
    limit = max(WORK_LIMIT, WORK_LIMIT_PER_ARC * arcs)
    old = _round(_first_sample(sample, limit), k, np.empty(0))
    sample, foreseen = _grown(old.choice, MOST_GROWTH, None), 0.0
    while sample.cost.work * sample.count <= limit:
        new = _round(sample, k, old.choice.gains)
        review, covered = _review(old, new), new.choice.gains.sum() / sample.scale
        loss = max(review.loss, review.unseen, foreseen)
        shortfall = max(loss / TOLERATED_LOSS, EVIDENCE / epsilon**2 / covered)
        if shortfall <= 1:
            return replace(new.choice, stable=True)
        growth = min(max(SPARE_GROWTH * shortfall, LEAST_GROWTH), MOST_GROWTH)
        old, sample = new, _grown(new.choice, growth, _contenders(new, review))
        foreseen = review.loss * old.choice.sample.count / sample.count
    return replace(old.choice, stable=False)


def _round(sample: Sample, k: int, earlier_gains: Floats) -> Round:
    """Hill climbing. A run of steps with like gains shares one look at the other nodes."""
    nodes, gains, first_gain = sample.fixed.tolist(), earlier_gains[: len(sample.fixed)].tolist(), math.inf
    looks, last_gains = [], []
    for step in climb(sample, k):
        if step.gain < LIKE_GAINS * first_gain:
            first_gain = step.gain
            looks.append(step.bounds[sample.choosable].astype(np.float32))
            last_gains.append(0)
        last_gains[-1] = max(1, step.gain)
        nodes.append(step.node)
        gains.append(step.gain * sample.scale)
    return Round(Choice(sample, np.array(nodes, np.int32), np.array(gains)), looks, last_gains, step.bounds)


def _review(old: Round, new: Round) -> Review:
    """The loss falls as 1 / count. So where a sample has grown g-fold, the gap is g − 1 times the new loss.

    A seed that no other stands in for may yet fail in one of `count` cascades. What it alone reaches is at
    most its gain in either order of the seeds, so the old ones are taken backwards.
    """
    sample, smaller, spread = new.choice.sample, old.choice.sample, new.choice.gains.sum()
    fixed, growth = len(sample.fixed), sample.count / smaller.count
    backwards = np.append(sample.fixed, old.choice.order[fixed:][::-1])
    steps = list(climb(sample, len(backwards), backwards))
    gains = np.array([step.gain for step in reversed(steps)]) * sample.scale
    gap = max(0, new.choice.gains[fixed:].sum() - gains.sum()) / spread
    unseen = np.minimum(gains, old.choice.gains[fixed:]).max() / spread / sample.count
    factor = growth - 1 if sample.begins_with(smaller) else growth + 1
    rivals = highest(steps[-1].bounds, RUNNERS_UP)
    now, before = steps[-1].bounds[rivals].clip(0), old.left[rivals].clip(0) * growth
    noise = np.linalg.norm(now - before) / max(1.0, float(np.linalg.norm(now))) / math.sqrt(factor)
    return Review(gap, gap / factor, unseen, float(noise))


def _contenders(last: Round, review: Review) -> Nodes | None:
    """The pool for the next round, once it leaves out most nodes."""
    sample, n = last.choice.sample, last.choice.sample.diffusion.node_count
    least = max(last.choice.gains[-1], sample.scale)
    if sample.reverse:  # a count of sets is Poisson
        noise = math.sqrt(sample.scale / least)
    else:  # what a node gains beyond itself may hang on a single live arc
        noise = max(review.noise, math.sqrt(max(0, 1 - 1 / least) / sample.count))
    if n < FEWEST_NODES_POOLED or noise > MOST_NOISE:
        return sample.pool
    # The gap takes the seeds' luck off their gains. Noise grows as the root of a gain, hence the roots.
    bar = max(0, math.sqrt(1 - review.gap) - DEVIATIONS_BEHIND * noise / 2) ** 2
    near = np.flatnonzero(last.nearness() >= bar)
    if len(near) > n / 2:
        return sample.pool
    return np.union1d(near if sample.pool is None else sample.pool[near], last.choice.order).astype(np.int32)


def _first_sample(sample: Sample, limit: int) -> Sample:
    count = whole_rounds(FEWEST_SETS, sample.diffusion.node_count) if sample.reverse else FEWEST_REALIZATIONS
    sample = replace(sample, count=count)
    affordable = int(limit / MOST_GROWTH / sample.cost.work)
    return sample if count <= affordable else replace(sample, count=max(1, affordable))


def _grown(old: Choice, growth: float, pool: Nodes | None) -> Sample:
    sample, n = old.sample, old.sample.diffusion.node_count
    count, fixed = math.ceil(sample.count * growth), sample.fixed
    if sample.reverse and count > 0.75 * n:  # not sooner, as the first whole round replaces all that is drawn
        count = whole_rounds(count, n)
    if sample.reverse and sample.cost.work > LARGE_SET_WORK:
        # Large sets are cut short at the seeds that stand out beyond doubt.
        clear = old.gains[:-1] / sample.scale >= max(32, 3 * FEWEST_SETS / len(old.order))
        fixed = old.order[: max(len(fixed), int(np.cumprod(clear).sum()))]
    return sample.grown(count, fixed, old.order, pool)


def whole_rounds(sets: int, n: int) -> int:
    """The nearest multiple of n, if there is one near, so that each node is a root equally often."""
    return round(sets / n) * n or sets
