"""The cells of a table of evaluations: its labels and its verdicts."""

import itertools
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from graphsweep.arrays import Counts, Floats
from graphsweep.errors import InputError
from graphsweep.graphs.labels import objects
from graphsweep.reading.arrays import to_numpy
from graphsweep.reading.columns import TableColumn
from graphsweep.reading.numbers import parse_number
from graphsweep.reading.spellings import as_seen
from graphsweep.reading.table import Table

if TYPE_CHECKING:
    import pandas as pd

_VERDICTS = {
    **dict.fromkeys(["support", "yes", "y", "true", "t", "for", "up", "pass", "passed"], 1),
    **dict.fromkeys(["elected", "promoted", "success", "successful", "accept", "accepted", "won"], 1),
    **dict.fromkeys(["oppose", "no", "n", "false", "f", "against", "down", "fail", "failed"], -1),
    **dict.fromkeys(["not elected", "failure", "unsuccessful", "reject", "rejected", "lost"], -1),
    **dict.fromkeys(["neutral", "abstain"], 0),
}


def as_table(frame: "pd.DataFrame", name: str) -> Table:
    """A DataFrame in the form that files are read into, so that both are checked alike."""
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{name} must be a pandas DataFrame; got {type(frame).__name__}")
    if frame.columns.has_duplicates:
        raise InputError(f"{name} has two columns named {frame.columns[frame.columns.duplicated()][0]!r}")
    if frame.empty:
        raise InputError(f"{name} has no rows of data")
    rows = np.arange(1, len(frame) + 1)
    return Table(name, [_column(str(key), frame[key], rows, f"{name}, row") for key in frame], True, ())


def _column(name: str, cells: "pd.Series", rows: Counts, place: str) -> TableColumn:
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "iu":
        return _WholeNumbers(name, cells, rows, place)
    return TableColumn(name, _as_text(cells), rows, place, None, ".")


class _WholeNumbers(TableColumn):
    """They need no parsing, so they are written out only for use as labels or in a message.

    Unlike a file's column, it is never cut or renamed.
    """

    _given: "pd.Series"

    def __init__(self, name: str, cells: "pd.Series", rows: Counts, place: str) -> None:
        vars(self).update(name=name, _given=cells, lines=rows, place=place, decimal=".")

    @cached_property
    def cells(self) -> pa.ChunkedArray:
        return _as_text(self._given)

    def numbers(self, *, allow_missing: bool = False) -> Floats:
        return self._given.to_numpy(float, copy=True)


def _as_text(cells: "pd.Series") -> pa.ChunkedArray:
    if cells.dtype.kind not in "biufmM" and cells.dtype != "str":
        cells = cells.map(_cell_text, na_action="ignore")
    return pa.table([pa.array(cells)], ["cells"])[0].cast(pa.string()).fill_null("")


def _cell_text(cell: object) -> str:
    """A collection, such as a user's interests, becomes its items, each with a semicolon."""
    is_collection = isinstance(cell, list | tuple | set | frozenset | np.ndarray)
    return "".join(f"{item};" for item in cell) if is_collection else str(cell)  # type: ignore[attr-defined]


def ranked_labels(*columns: TableColumn) -> tuple[NDArray[Any], list[NDArray[np.intp]]]:
    """The labels of these columns in order, and each row's position among them, for each column."""
    for column in columns:
        column.require(column.filled(), "filled")
    texts, codes = zip(*(column.distinct() for column in columns), strict=True)
    seen = [*map(as_seen, itertools.chain(*texts))]
    ranks = to_numpy(pc.rank(pa.array(seen), tiebreaker="dense")).astype(np.intp) - 1
    labels = np.empty(ranks.max() + 1, object)
    labels[ranks] = objects(seen)
    parts = np.split(ranks, np.cumsum([*map(len, texts)]))
    return labels, [part.take(rows) for part, rows in zip(parts, codes, strict=False)]


def with_reading(result: "pd.DataFrame", table: "pd.DataFrame") -> "pd.DataFrame":
    """A function's result, with the line of decisions that a run would print."""
    result.attrs["reading"] = table.attrs["reading"]
    return result


def verdicts(column: TableColumn) -> NDArray[np.int8]:
    """1, 0 or −1: a number's sign, or what a word such as support, oppose, yes or no means."""
    texts, codes = column.distinct()
    numbers = [np.fmax(parse_number(text, "."), parse_number(text, ",")) for text in texts]
    signs = np.sign([_VERDICTS.get(text.casefold(), x) for text, x in zip(texts, numbers, strict=True)])[
        codes
    ]
    column.require(~np.isnan(signs), "a number, or a word such as support, oppose, yes or no")
    return signs.astype(np.int8)
