"""A sample of numbers: one value a row, or a histogram of values and counts."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from graphsweep.arrays import Counts, Floats
from graphsweep.errors import InputError
from graphsweep.reading.columns import TableColumn
from graphsweep.reading.names import NODE_NAMES, ROW_NAMES, find_name
from graphsweep.reading.notes import counted
from graphsweep.reading.options import Layout
from graphsweep.reading.table import Table
from graphsweep.reading.tables import read_table

if TYPE_CHECKING:
    import pandas as pd

COUNT_NAMES = ("frequency", "freq", "count", "counts", "n", "occurrences")
MAX_COUNT = 10**12


def read_sample(
    path: str | Path, layout: Layout | None = None, column: str | None = None, count_column: str | None = None
) -> "pd.DataFrame":
    """The distinct values, rising, as `value` and `count`. Missing values are a last row, of NaN."""
    import pandas as pd

    names = [name for name in (column, count_column) if name and not name.isdecimal()]
    table = read_table(path, layout, [*names, *COUNT_NAMES, "value"], one_column=True)
    value, count = _sample_columns(table, column, count_column)
    values = value.numbers(allow_missing=True)
    missing = np.count_nonzero(np.isnan(values))
    distinct, totals = _histogram(values, count) if count else np.unique(values, return_counts=True)
    if np.isnan(distinct).all():
        raise InputError(f"{table.file}: column {value.name!r} holds no values")
    sample = pd.DataFrame({"value": distinct, "count": totals}, copy=False)
    notes = [f"values from column {value.name!r}"] if len(table.columns) > 1 else []
    notes += [f"counts from column {count.name!r}"] if count else []
    notes += [counted(int(missing), "missing value")] if missing else []
    sample.attrs["reading"] = "; ".join([table.reading, *notes])
    return sample


def _histogram(values: Floats, count: TableColumn) -> tuple[Floats, Counts]:
    counts = count.numbers()
    count.require((counts >= 0) & (counts <= MAX_COUNT) & (counts % 1 == 0), "a count")
    distinct, positions = np.unique(values, return_inverse=True)
    totals = np.bincount(positions, counts, len(distinct)).astype(np.int64)
    return distinct[totals > 0], totals[totals > 0]


def _sample_columns(
    table: Table, column: str | None, count_column: str | None
) -> tuple[TableColumn, TableColumn | None]:
    """Two columns of numbers, one of them named as counts are, make a histogram."""
    count = table.column(count_column) if count_column and count_column != "none" else None
    if len(table.columns) == 1 and not count:
        return table.column(column, position=0), None
    numeric = [other for other in table.columns if other is not count and _may_hold_values(other)]
    named = table.find(*COUNT_NAMES)
    chosen = table.column(column) if column else None
    if count_column is None and len(numeric) > 1 and named in numeric and chosen is not named:
        if chosen and len(numeric) > 2:
            raise InputError(
                f"{table.file} may be a histogram: set count_column to {named.name!r} if that says how often "
                'each value occurs, or else to "none"'
            )
        count, numeric = named, [other for other in numeric if other is not named]
    if chosen or len(numeric) == 1:
        return chosen or numeric[0], count
    may_be_decimal = not table.has_header and table.columns[0].separator == ","
    raise InputError(
        f"{table.file}: which of the columns {table.names[:20]} holds the values? Name it with column, and "
        "a histogram's counts with count_column"
        + ('; or, if the commas are decimal, set separator to "none"' if may_be_decimal else "")
    )


def _may_hold_values(column: TableColumn) -> bool:
    is_key = find_name([column.name], [*ROW_NAMES, *NODE_NAMES, "year"]) is not None
    return not is_key and (column.is_numeric() or not column.filled().any())
