"""Handing the published trials to a study, one point at a time."""

import bisect
import functools
import itertools
from collections.abc import Callable, Iterator
from typing import IO, Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from graphsweep.errors import unknown_name
from graphsweep.framework.results import PointResult, Results
from graphsweep_tasks.aggregate import Aggregate
from graphsweep_tasks.plan import Plan

KEYS_AT_ONCE = 4096
POINT_ROWS = 2**20  # about the most of one point that a study gets to see


# Reads the trials anew: each point that has any, with its position in the plan.
Points: TypeAlias = Callable[[], Iterator[tuple[int, PointResult[Any]]]]


def results_of(plan: Plan, totals: Aggregate, placed: Points) -> Results[Any]:
    def points() -> Iterator[PointResult[Any]]:
        return (point for _, point in placed())

    labels = {name: column.label for name, column in plan.columns.items() if column.label}
    summary, timings = totals.summary.to_pandas(), totals.timings.to_pandas()
    return Results(
        summary, timings, _axes(plan.keys), plan.study.index, {**plan.study.labels, **labels}, points
    )


def point_results(
    plan: Plan, rows: NDArray[np.int64], open_trials: Callable[[], IO[bytes]]
) -> Iterator[tuple[int, PointResult[Any]]]:
    """A column is read only when it is asked for."""
    trials = _TrialsFile(open_trials)
    starts, counts = (rows.cumsum() - rows).tolist(), rows.tolist()
    keys = (row for batch in plan.keys.to_batches(KEYS_AT_ONCE) for row in batch.to_pylist())
    for position, (point, values) in enumerate(zip(plan.points, keys, strict=True)):
        if counts[position]:
            column = trials.columns(starts[position], starts[position] + counts[position])
            yield position, PointResult(point.params, point.input.source, values, column)


class _TrialsFile:
    def __init__(self, open_file: Callable[[], IO[bytes]]) -> None:
        self._open = open_file
        with open_file() as file:
            self._metadata = pq.read_metadata(file)
        sizes = [self._metadata.row_group(i).num_rows for i in range(self._metadata.num_row_groups)]
        self._starts = [0, *itertools.accumulate(sizes)]
        self._names = self._metadata.schema.to_arrow_schema().names
        self._group = functools.lru_cache(32)(self._read_group)

    def columns(self, start: int, stop: int) -> Callable[[str], NDArray[Any]]:
        """Rows `start` up to `stop`; of a huge point, only as far as the row group of its millionth row."""
        first = bisect.bisect(self._starts, start) - 1
        last = bisect.bisect(self._starts, min(stop, start + POINT_ROWS) - 1) - 1

        def rows_in(group: int) -> slice:
            return slice(max(0, start - self._starts[group]), stop - self._starts[group])

        if first == last:
            rows = rows_in(first)
            return lambda name: self._group(first, name)[rows].copy()
        groups = range(first, last + 1)
        return lambda name: np.concatenate([self._group(group, name)[rows_in(group)] for group in groups])

    def _read_group(self, group: int, name: str) -> NDArray[Any]:
        if name not in self._names:
            raise unknown_name("column", name, self._names)
        with self._open() as file:
            column = pq.ParquetFile(file, metadata=self._metadata).read_row_group(group, [name])[name]
        return (
            column.cast(pa.float64()) if column.type == pa.bool_() and column.null_count else column
        ).to_numpy()


def _axes(keys: pa.Table) -> tuple[str, ...]:
    def varies(column: pa.ChunkedArray) -> bool:
        return not column.slice(1).equals(column.slice(0, len(column) - 1))

    return tuple(name for name in keys.column_names if varies(keys[name]))
