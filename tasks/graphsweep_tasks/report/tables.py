"""The report's tables, as text."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from graphsweep.framework.results import Results
from graphsweep.plotting import point_name, value_text
from graphsweep.plotting.grid import distinct_dimensions
from graphsweep.plotting.points import is_null
from graphsweep_tasks.report.verdicts import VERDICTS, tally, worst_first

MOST_LISTED = 20
MOST_SUMMARY_ROWS = 200
NULL = "–"


@dataclass(frozen=True)
class Table:
    """Rows of text. The first `text_columns` hold names, and the others numbers."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    total: int  # of rows, with those left out
    text_columns: int = 1

    def __bool__(self) -> bool:
        return self.total > 0


def tally_table(checks: pd.DataFrame) -> Table:
    def cells(row: Mapping[str, Any]) -> list[str]:
        counts = [f"{row[verdict]:,}" for verdict in VERDICTS]
        return [row["check"], *counts, number(row["worst_gap"], 3), number(row["tolerance"], 3)]

    header = ["Check", *(verdict.capitalize() for verdict in VERDICTS), "Worst gap", "Its tolerance"]
    return _table(header, tally(checks), cells, most=MOST_SUMMARY_ROWS)


def failures_table(checks: pd.DataFrame, axes: Sequence[str]) -> Table:
    def cells(row: Mapping[str, Any]) -> list[str]:
        numbers = [number(row[name]) for name in ("observed", "expected", "gap", "tolerance")]
        return [row["check"], _where(row, axes), *numbers]

    failed = checks if checks.empty else worst_first(checks[checks["verdict"] == "fail"])
    return _table(["Check", "Point", "Observed", "Expected", "Gap", "Tolerance"], failed, cells, 2)


def errors_table(errors: pd.DataFrame, axes: Sequence[str]) -> Table:
    def cells(row: Mapping[str, Any]) -> list[str]:
        first, last = row["replicate"], row["replicate"] + row["replicates"] - 1
        return [_where(row, axes), str(row["error"]), f"{first}" if first == last else f"{first} to {last}"]

    return _table(["Point", "Error", "Replicates"], errors, cells, 2)


def misses_table(results: Results[Any]) -> Table:
    """The points at which some trial missed a target, with what was asked for and what was achieved."""
    summary = results.summary
    if "reached_mean" not in summary:
        return Table([], [], 0)
    all_keys = key_columns(summary)
    keys = [key for key in all_keys if f"measured_{key}_mean" in summary]
    shown = [*all_keys, *(f"measured_{key}_mean" for key in keys), "reached_mean", "point_id"]
    missed = summary.loc[summary["reached_mean"] < 1, shown].drop_duplicates("point_id")
    targets = [key for key in keys if missed[key].notna().any()]

    def cells(row: Mapping[str, Any]) -> list[str]:
        pairs = [number(row[name]) for key in targets for name in (key, f"measured_{key}_mean")]
        return [_where(row, results.axes), f"{1 - row['reached_mean']:.0%}", *pairs]

    header = [f"{key} {kind}" for key in targets for kind in ("asked", "achieved")]
    return _table(
        ["Point", "Trials that missed", *header], missed.sort_values("reached_mean", kind="stable"), cells
    )


def summary_table(results: Results[Any]) -> Table:
    summary = results.summary
    varying = distinct_dimensions(summary, results.axes) if len(summary) else []
    keys = [*(key for each in varying for key in each.keys), *results.index]
    metrics = metrics_of(summary)

    def cells(row: Mapping[str, Any]) -> list[str]:
        values = [NULL if is_null(row[key]) else value_text(row[key]) for key in [*keys, "replicates"]]
        return values + [_estimate(row[f"{name}_mean"], row[f"{name}_ci_high"]) for name in metrics]

    table = _table([*keys, "replicates", *metrics], summary, cells, len(keys), MOST_SUMMARY_ROWS)
    if table.total == 1:  # a lone point reads better downwards
        return Table(
            ["Column", "Value"], list(zip(table.header, *table.rows, strict=True)), len(table.header)
        )
    return table


def metrics_of(summary: pd.DataFrame) -> list[str]:
    """The metrics that have a value somewhere."""
    return [name for name in _metrics(summary) if summary[f"{name}_mean"].notna().any()]


def key_columns(summary: pd.DataFrame) -> list[str]:
    """A summary's key and index columns. A key's name may end in `_mean`, too."""
    statistics = {
        f"{name}_{part}" for name in _metrics(summary) for part in ("mean", "std", "ci_low", "ci_high")
    }
    return [name for name in summary if name not in {*statistics, "replicates", "point_id"}]


def _metrics(summary: pd.DataFrame) -> list[str]:
    return [name.removesuffix("_ci_low") for name in summary if name.endswith("_ci_low")]


def number(value: Any, digits: int = 4) -> str:
    if is_null(value):
        return NULL
    is_large = 10**digits - 0.5 <= abs(value) < 1e12
    return (f"{value:,.0f}" if is_large else f"{value + 0.0:.{digits}g}").replace("-", "−")


def moment(time: Any) -> str:
    return pd.Timestamp(time).strftime("%Y-%m-%d %H:%M %Z").strip()


def _estimate(mean: Any, high: Any) -> str:
    """A mean, to the second digit of its interval's half-width."""
    if is_null(mean) or is_null(high) or not 1e-12 * max(abs(mean), 1e-3) < high - mean < math.inf:
        return number(mean, 6)
    decimals = max(0, 1 - math.floor(math.log10(high - mean)))
    return f"{mean:z,.{decimals}f} ± {high - mean:,.{decimals}f}".replace("-", "−")


def _where(row: Mapping[str, Any], axes: Sequence[str]) -> str:
    return point_name(row, axes) or point_name(row, ["graph"]) or "the whole sweep"


def _table(
    header: Sequence[str],
    frame: pd.DataFrame,
    cells: Callable[[Mapping[str, Any]], list[str]],
    text_columns: int = 1,
    most: int = MOST_LISTED,
) -> Table:
    return Table(
        header, [cells(row) for row in frame.head(most).to_dict("records")], len(frame), text_columns
    )
