"""A finished sweep, as a study's checks and figures see it."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic

import numpy as np
from numpy.typing import NDArray

from graphsweep.arrays import Floats
from graphsweep.framework.checks import EXCESS, ROUNDING, Comparison
from graphsweep.framework.sources import Source
from graphsweep.framework.trial import P

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class PointResult(Generic[P]):
    """One point's trials, in order of replicate. Past a million rows or so, only its first replicates."""

    params: P
    source: Source
    keys: Mapping[str, Any]  # its value in each key column
    column: Callable[[str], NDArray[Any]]

    def __getitem__(self, name: str) -> NDArray[Any]:
        """A column: numbers with NaN for null, or objects (text, arrays) with None."""
        return self.column(name)

    def has(self, name: str) -> bool:
        """Whether a column of numbers has a value in any row."""
        return not np.isnan(self[name]).all()

    def stacked(self, name: str) -> NDArray[Any]:
        """A column of equally long lists, as a matrix."""
        return np.stack(self[name].tolist())

    def pooled(self, values: str, weights: str) -> tuple[NDArray[Any], NDArray[Any]]:
        """Of histograms in two columns of lists: the values that occur, rising, and each one's weight."""
        distinct, which = np.unique(np.concatenate(self[values]), return_inverse=True)
        return distinct, np.bincount(which, np.concatenate(self[weights]))

    def compare_mean(
        self, check: str, observed: str | NDArray[Any], expected: str | float | NDArray[Any], **options: Any
    ) -> Comparison:
        """Compare two means, with the standard error of their paired difference.

        Each side is a column's name or a value per row. Rows with a null are left out, and rows that
        share a random graph count as one observation. `options` are fields of `Comparison`.
        """
        seen, theory, gaps, defined = self._pairs(observed, expected)
        if self._rows_share_graphs:
            _, group, sizes = np.unique(self["replicate"][defined], return_inverse=True, return_counts=True)
            seen, theory, gaps = (np.bincount(group, each) / sizes for each in (seen, theory, gaps))
        if not (count := len(seen)):
            return Comparison(check, math.nan, math.nan, **options)
        means = float(seen.sum()) / count, float(theory.sum()) / count
        error = math.nan  # of a single row, or of an infinite gap
        if count > 1 and math.isfinite(gap := float(gaps.sum()) / count):
            error = math.sqrt(np.square(gaps - gap).sum() / (count - 1) / count)
        options = {"error": error, "freedom": count - 1, "allowance": ROUNDING * abs(means[1]), **options}
        return Comparison(check, *means, **options)

    def compare_each(
        self, check: str, observed: str | NDArray[Any], expected: str | float | NDArray[Any], **options: Any
    ) -> Comparison:
        """Compare the worst row, for an identity or a bound that every trial must meet up to rounding."""
        seen, theory, gaps, _ = self._pairs(observed, expected)
        if len(seen) == 0:
            return Comparison(check, math.nan, math.nan, **options)
        worst = EXCESS[options.get("side", "both")](gaps).argmax()
        pair = float(seen[worst]), float(theory[worst])
        return Comparison(check, *pair, **{"allowance": ROUNDING * max(1.0, abs(pair[1])), **options})

    @cached_property
    def _rows_share_graphs(self) -> bool:
        if not self.source.is_random:
            return False
        replicates = self["replicate"]
        return bool(np.count_nonzero(replicates[1:] == replicates[:-1]))

    def _pairs(self, observed: Any, expected: Any) -> tuple[Floats, Floats, Floats, Any]:
        """Both sides and their gaps in the rows that have no null, and which rows those are."""
        seen = np.asarray(self.column(observed) if isinstance(observed, str) else observed, float)
        theory = np.empty(len(seen))
        theory[:] = self.column(expected) if isinstance(expected, str) else expected
        gaps = seen - theory
        if not np.count_nonzero(null := np.isnan(gaps)):
            return seen, theory, gaps, slice(None)
        return seen[~null], theory[~null], gaps[~null], ~null


@dataclass(frozen=True)
class Results(Generic[P]):
    """All the points of a sweep."""

    summary: "pd.DataFrame"  # as summary.parquet; `point_id` names the point
    timings: "pd.DataFrame"  # as timings.parquet: key columns, `stage`, `cpu_seconds`, `trials`
    axes: tuple[str, ...]  # the key columns that tell the points apart
    index: tuple[str, ...]  # the study's index columns
    labels: Mapping[str, str]  # a column's name on a figure's axis, where it has one
    points: Callable[[], Iterator[PointResult[P]]]  # reads the trials, one point at a time
