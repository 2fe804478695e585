"""The table of curves and effects that `evaluations` and `helpfulness` both give, and its checks."""

import math
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from graphsweep.arrays import Floats
from graphsweep.evaluations.resampling import Sums, effective_clusters, linearized_error, summarized
from graphsweep.framework.checks import ROUNDING, Comparison
from graphsweep.framework.columns import Column, Rows, Undefined
from graphsweep.framework.results import PointResult

if TYPE_CHECKING:
    import pandas as pd

EFFECT, OVERALL = "effect", "overall"
INDEX = ("curve", "series", "bin")
FEWEST_CLUSTERS_CHECKED = 50
LINEARIZATION_ERROR = 0.1  # of the formula, relative to the error itself

COLUMNS = {
    "curve": Column("What is measured against what; `effect` for a contrast, `overall` for the mean", str),
    "series": Column("Which line of that curve, or which effect", str),
    "bin": Column("The bin's place along the curve, from 0", int),
    "position": Column("The mean, in that bin, of what the curve runs along"),
    "observations": Column("How many votes or reviews the estimate rests on", int),
    "estimate": Column("The mean in the bin, or the size of the effect"),
    "low": Column("The lower end of its 95% bootstrap interval"),
    "high": Column("The upper end of its 95% bootstrap interval"),
    "standard_error": Column("Its bootstrap standard error"),
    "formula_error": Column(
        "The standard error of the overall mean, by the formula for clusters", metric=False
    ),
    "clusters": Column("The effective number of elections or items", metric=False),
}


class Findings:
    """Collects the rows. A bin with nothing in it has none."""

    def __init__(self, means: Sums, clusters: NDArray[Any], values: NDArray[Any]) -> None:
        self._rows: list[dict[str, Any]] = []
        self._observations = len(values)
        self._design = {
            "formula_error": linearized_error(clusters, values),
            "clusters": effective_clusters(clusters),
        }
        self._add(OVERALL, "all", 0, math.nan, len(values), means.over(*range(means.counts.ndim - 1)).means)

    def curve(self, curve: str, series: str, x: Sums, y: Sums) -> None:
        positions, means = x.means[0], y.means
        for place in np.flatnonzero(y.counts[0]).tolist():
            self._add(curve, series, place, positions[place], int(y.counts[0, place]), means[:, place])

    def effect(self, name: str, estimates: Floats) -> None:
        self._add(EFFECT, name, 0, math.nan, self._observations, estimates)

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self._rows)

    def _add(
        self, curve: str, series: str, place: int, position: float, size: int, estimates: Floats
    ) -> None:
        row = {"curve": curve, "series": series, "bin": place, "position": position, "observations": size}
        self._rows.append(row | summarized(estimates) | self._design)


def as_rows(findings: "pd.DataFrame") -> Rows:
    reasons = {"position": "not a point of a curve", "estimate": "one side of the contrast is empty"}
    return {
        name: [
            Undefined(reasons.get(name, "too few clusters for an interval")) if value != value else value
            for value in findings[name].tolist()
        ]
        for name in COLUMNS
    }


def stored(point: PointResult[Any]) -> "pd.DataFrame":
    """The findings of a point's first replicate. Others differ only in their resamples."""
    import pandas as pd

    return pd.DataFrame({name: point[name] for name in COLUMNS})[point["replicate"] == 0]


def comparisons(point: PointResult[Any], effects: Mapping[str, str]) -> Iterator[Comparison]:
    """The bootstrap against the formula; then each effect against zero, as a finding that cannot fail."""
    findings = stored(point)
    overall = findings[findings["curve"] == OVERALL].iloc[0]
    yield Comparison(
        "bootstrap_error",
        overall["standard_error"],
        overall["formula_error"],
        error=overall["formula_error"] / math.sqrt(2 * (point.params.resamples - 1)),
        allowance=LINEARIZATION_ERROR * overall["formula_error"] + ROUNDING,
        claimed=bool(overall["clusters"] >= FEWEST_CLUSTERS_CHECKED),
    )
    rows = findings[findings["curve"] == EFFECT].set_index("series")
    for name in effects:
        yield Comparison(
            name, rows.at[name, "estimate"], 0.0, error=rows.at[name, "standard_error"], claimed=False
        )
