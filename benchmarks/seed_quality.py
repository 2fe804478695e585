"""How long a tool takes to choose seeds that reach 99% of the best spread known.

One attempt is a lottery, so each figure is a mean over independent *draws* of a tool's random numbers.
"""

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from statistics import fmean
from typing import NamedTuple

import numpy as np

from graphsweep.diffusion.cascades import run_cascades
from graphsweep.influence.greedy import choose
from graphsweep.influence.samples import LEAST_ROOM, Sample

LOSS = 0.01  # the share of the best spread that good seeds may lack
PRECISION = 0.001  # the standard error of a loss that is near LOSS
FEWEST_DRAWS, MOST_DRAWS = 4, 25
SECONDS_OF_DRAWS = 2  # of a race, with the judging: quick tools get more draws
ARCS_OF_DRAWS = 8 * 10**6  # a huge graph gets fewer, as it is written anew for each
CONTENDING = 3  # a tool that takes this many times the quickest one's first draw gets no other


class Judge:
    """The loss of seeds. They are compared with `rivals` on the same sample, which takes out much noise.

    If no `best` spread is known, it is the rivals' mean.
    """

    def __init__(self, diffusion, rivals, best=None):
        self.diffusion, self._first, self._first_share = diffusion, rivals[0], 1
        self._sizes, self._weights = {}, {}
        if not diffusion.symmetric:  # its cascades vary so much that reverse sets judge far sooner
            few = Sample(diffusion, True, np.uint64(0), 10**4)
            self._sets = replace(few, count=int(0.8 * LEAST_ROOM / few.cost.members))
        if best:
            self._first_share = _mean(lambda runs: self._run(self._first, runs), best * PRECISION / 2) / best
        else:
            self._first_share = 1 / fmean(1 - self.loss(seeds, near=0) for seeds in rivals)

    def loss(self, seeds, near=LOSS):
        """To `PRECISION`, or less where it is far from the loss that matters."""

        def losses(runs):
            first = self._run(self._first, runs)
            return 1 - self._first_share * (1 + (self._run(seeds, runs) - first) / first.mean())

        if not len(seeds):
            return 1
        if self.diffusion.symmetric:
            return _mean(losses, PRECISION, near)
        return 1 - self._first_share * self._covered(seeds) / self._covered(self._first)

    def _covered(self, seeds):
        seeds = np.unique(seeds).astype(np.int32)
        if seeds.tobytes() not in self._weights:
            self._weights[seeds.tobytes()] = choose(self._sets, len(seeds), seeds).gains.sum()
        return self._weights[seeds.tobytes()]

    def _run(self, seeds, runs):
        seeds = np.unique(seeds).astype(np.int32)
        known = self._sizes.get(seeds.tobytes(), np.empty(0))
        if len(known) < runs:
            more = run_cascades(self.diffusion, seeds, np.arange(len(known), runs, dtype=np.uint64), 1)[0]
            known = self._sizes[seeds.tobytes()] = np.append(known, more)
        return known[:runs]


def _mean(values_of, precision, near=None):
    runs = 128
    while True:
        values = values_of(runs)
        distance = 0 if near is None else abs(values.mean() - near)
        if values.std() / runs**0.5 <= max(precision, distance / 5):
            return values.mean()
        runs *= 2


class Attempt(NamedTuple):
    seconds: float
    loss: float


@dataclass
class Tool:
    attempt: Callable  # (draw, effort, seconds allowed) → seconds and seeds, or no seeds if it gave none
    efforts: Sequence  # rising
    default: float  # its own setting, or that of its manual
    cold: bool = False  # whether it is timed in a new process, which pays for each page of memory
    tried: dict = field(default_factory=dict)
    stopped: dict = field(default_factory=dict)  # the steps that ran out of time, and after how long

    def result(self, draw, step, judge, allowed):
        if (draw, step) not in self.tried:
            if self.stopped.get(step, 0) >= allowed:
                return Attempt(self.stopped[step], 1)
            seconds, seeds = self.attempt(draw, self.efforts[step], allowed)
            if not len(seeds) and seconds >= allowed:
                self.stopped[step] = seconds
                return Attempt(seconds, 1)
            self.tried[draw, step] = Attempt(seconds, judge.loss(seeds))
        return self.tried[draw, step]


def by_default(tool, judge, patience, draws):
    """From its own setting on, until the seeds are good: the mean over the draws of all its attempts."""
    first = tool.efforts.index(tool.default)

    def total(draw):
        spent = 0
        for step in range(first, len(tool.efforts)):
            seconds, loss = tool.result(draw, step, judge, patience - spent)
            spent += seconds
            if loss <= LOSS or spent >= patience:
                break
        return min(spent, patience) if loss <= LOSS else patience

    totals = [total(draw) for draw in range(draws)]
    return fmean(totals) if min(totals) < patience else patience


def at_least_effort(tool, judge, patience, draws):
    """The time at which the mean loss falls to `LOSS`, read between the two efforts on either side."""

    def mean(step, draws=draws):
        attempts = [tool.result(draw, step, judge, 2 * patience) for draw in range(draws)]
        return Attempt(*map(fmean, zip(*attempts, strict=True)))

    step, last = 0, len(tool.efforts) - 1
    for count in 1, draws:  # one draw finds the neighbourhood
        while step < last and mean(step, count).loss > LOSS and mean(step, count).seconds < patience:
            step += 1
    while step and mean(step - 1).loss <= LOSS:
        step -= 1
    good = mean(step)
    if good.loss > LOSS:
        return patience
    if not step:
        return min(good.seconds, patience)
    short = mean(step - 1)  # the loss is about a power of the time
    way = math.log(short.loss / LOSS) / math.log(short.loss / max(good.loss, short.loss / 4, PRECISION))
    return min(short.seconds * (good.seconds / short.seconds) ** min(way, 1), patience)


def more_draws(judge):
    """2, 3, and so on, for as long as there is time."""
    fewest = min(FEWEST_DRAWS, 1 + ARCS_OF_DRAWS // len(judge.diffusion.indices))
    end = sum(os.times()[:4]) + SECONDS_OF_DRAWS
    return takewhile(lambda draws: draws <= fewest or sum(os.times()[:4]) < end, range(2, MOST_DRAWS + 1))


def fastest(tools, timing, judge, ours, patience):
    """The peer that does best against `ours[tool.cold]`: its name, our seconds and its seconds.

    There is no name if none had got there in `patience` times our time, in either of two draws.
    """

    def ratio(name, limit, draws):
        own = ours[tools[name].cold]
        seconds = timing(tools[name], judge, limit * own, draws)
        return seconds / own if seconds < limit * own else limit

    ratios = {}
    for name in tools:
        ratios[name] = ratio(name, min(patience, CONTENDING * min(ratios.values(), default=patience)), 1)
    for draws in more_draws(judge):
        bar = min(ratios.values()) * CONTENDING ** (1 / math.sqrt(draws - 1))
        ratios = {name: ratio(name, patience, draws) for name in ratios if ratios[name] < bar}
        if min(ratios.values()) == patience:
            break
    name = min(ratios, key=ratios.get)
    own = ours[tools[name].cold]
    return name if ratios[name] < patience else None, own, ratios[name] * own
