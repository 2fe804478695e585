"""Means with intervals from resampling whole clusters: an election's votes, or an item's reviews."""

import math
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from graphsweep.arrays import Counts, Floats, Ids
from graphsweep.compiled import kernel
from graphsweep.evaluations.traits import stable_order
from graphsweep.parameters import Parameters
from graphsweep.randomness import Key, Keys, below, draw, subkeys

Parts = tuple[Ids, Ids, NDArray[Any], Ids]  # a cluster, a cell, and the total and count of the rows in both

_AT_ONCE = 64  # resamples in one pass over the clusters
FEWEST_CLUSTERS = 10  # in all, for any interval
# A resample misses all of k clusters with a chance of about e^−k: this asks for four or five in a bin.
MOST_RESAMPLES_LACKING = math.exp(-4)


class Resampling(Parameters):
    resamples: Annotated[int, Field(ge=20, le=20_000)] = 1000
    """Bootstrap resamples, from which the 95% intervals come."""


@dataclass(frozen=True)
class Sums:
    """Totals and counts by cell. Along the first axis, the data come first and then each resample."""

    totals: Floats
    counts: Floats

    def __getitem__(self, cells: Any) -> "Sums":
        return Sums(self.totals[:, *np.index_exp[cells]], self.counts[:, *np.index_exp[cells]])

    def over(self, *axes: int) -> "Sums":
        """Pooled over these axes of the cells."""
        shifted = tuple(axis + 1 for axis in axes)
        return Sums(self.totals.sum(shifted), self.counts.sum(shifted))

    def data_of(self, cells: NDArray[Any], values: Any) -> "Sums":
        """Of other `values` in the same rows, with no resamples."""
        counts = self.counts[:1]
        totals: Any = np.bincount(cells, values, counts.size)
        return Sums(totals.reshape(counts.shape), counts)

    @property
    def means(self) -> Floats:
        return ratio(self.totals, self.counts)

    def minus(self, other: "Sums") -> Floats:
        """The difference of means within each cell, averaged over cells with Mantel and Haenszel's weights.

        So whatever tells the cells apart is held fixed.
        """
        weights = np.nan_to_num(ratio(self.counts * other.counts, self.counts + other.counts))
        cells = tuple(range(1, weights.ndim))
        return ratio((weights * np.nan_to_num(self.means - other.means)).sum(cells), weights.sum(cells))


def resampled_sums(
    clusters: NDArray[Any],
    cells: NDArray[Any],
    shape: tuple[int, ...],
    values: NDArray[Any],
    resamples: int,
    key: Key,
) -> Sums:
    """Row i falls in the flat cell `cells[i]` of an array of `shape`.

    A resample is as many clusters as there are, drawn with replacement, so it only reweights their sums.
    """
    present = np.bincount(clusters) > 0
    size, count = math.prod(shape), int(present.sum())
    resamples = resamples if count >= FEWEST_CLUSTERS else 0
    # Flags are summed as integers, of which a vector holds twice as many.
    addends = values.astype(np.uint32 if values.dtype == bool else float, copy=False)
    parts = _parts(stable_order(clusters), clusters, cells, addends, size)
    keys = subkeys(key, 0, resamples + _AT_ONCE)
    sums = np.empty((2, size, 1 + len(keys)))
    sums[:, :, 0] = [np.bincount(cells, each, size) for each in (values, None)]
    for start in range(0, resamples, _AT_ONCE):
        batch = sums[:, :, 1 + start : 1 + start + _AT_ONCE]
        batch[0], batch[1] = _weighted_sums(*parts, size, _times_drawn(count, keys[start:]))
    return Sums(*np.moveaxis(sums.reshape(2, *shape, -1), -1, 1)[:, : 1 + resamples])


@kernel
def _parts(order: Counts, clusters: Counts, cells: Counts, values: Any, size: int) -> Parts:
    """Pool the rows that share a cluster and a cell. `order` groups the clusters, which are renumbered."""
    owners, places, counts = np.zeros((3, len(order)), np.uint32)
    totals, latest = np.zeros_like(values), np.full(size, -1)
    owner = first = made = 0  # `first` is the present cluster's first part
    for at, row in enumerate(order):
        if at and clusters[row] != clusters[order[at - 1]]:
            owner, first = owner + 1, made
        is_new = latest[cells[row]] < first
        latest[cells[row]] = part = made if is_new else latest[cells[row]]
        owners[part], places[part], made = owner, cells[row], made + is_new
        totals[part] += values[row]
        counts[part] += 1
    return owners[:made], places[:made], totals[:made], counts[:made]


@kernel
def _times_drawn(count: int, keys: Keys) -> NDArray[np.uint8]:
    """For each cluster and each of the first few keys. To be drawn 256 times has a chance below 10⁻⁵⁰⁰."""
    words, drawn = np.empty((count, _AT_ONCE // 8), np.uint64), np.empty(count, np.uint32)
    for word in range(words.shape[1]):  # eight keys at a time, so that their tallies stay in the cache
        tallies = np.zeros(8 * count, np.uint8)
        for byte, key in enumerate(keys[8 * word : 8 * word + 8]):
            for place in range(count):  # in a loop of their own, the draws run as vectors
                drawn[place] = below(draw(key, place), np.uint32(count))
            for place in range(count):
                tallies[8 * drawn[place] + byte] += 1
        for cluster, packed in enumerate(tallies.view(np.uint64)):
            words[cluster, word] = packed
    return words.view(np.uint8)


@kernel
def _weighted_sums(owners: Ids, places: Ids, totals: Any, counts: Ids, size: int, weights: Any) -> Any:
    """The total and the count of each cell, for each column of the clusters' `weights`."""
    sums, rows = np.zeros((size, _AT_ONCE), totals.dtype), np.zeros((size, _AT_ONCE), np.uint32)
    for part in range(len(owners)):
        cluster, cell, total, count = owners[part], places[part], totals[part], counts[part]
        for resample in range(_AT_ONCE):
            weight = weights[cluster, resample]
            sums[cell, resample] += total * weight
            rows[cell, resample] += count * weight
    return sums, rows


def ratio(above: Any, below: Any) -> Floats:
    """NaN where there is nothing to divide by."""
    return np.divide(above, below, out=np.full(np.shape(above), np.nan), where=below != 0)


def linearized_error(clusters: NDArray[Any], values: NDArray[Any]) -> float:
    """The standard error of the mean of `values`, by the formula for independent clusters."""
    return float(np.sqrt(np.sum(np.bincount(clusters, values - values.mean()) ** 2)) / len(values))


def effective_clusters(clusters: NDArray[Any]) -> float:
    """The number of equal clusters that these are worth."""
    return float(len(clusters) ** 2 / np.sum(np.bincount(clusters) ** 2.0))


def summarized(estimates: Floats) -> dict[str, float]:
    """The estimate from the data, with the percentile interval and standard error from its resamples.

    A value that many resamples lack rests on too few clusters, and gets no interval.
    """
    resampled = estimates[1:][~np.isnan(estimates[1:])]
    if len(resampled) <= (1 - MOST_RESAMPLES_LACKING) * len(estimates[1:]):
        return {"estimate": estimates[0], "low": math.nan, "high": math.nan, "standard_error": math.nan}
    low, high = np.interp([0.025, 0.975], np.linspace(0, 1, len(resampled)), np.sort(resampled))
    return {"estimate": estimates[0], "low": low, "high": high, "standard_error": resampled.std(ddof=1)}
