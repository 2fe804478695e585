"""The cells of a table of evaluations: its labels and its verdicts."""

import itertools
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from graphsweep.errors import InputError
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
    columns = [TableColumn(str(key), _as_text(frame[key]), rows, f"{name}, row", None, ".") for key in frame]
    return Table(name, columns, True, ())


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
    import pandas as pd

    for column in columns:
        column.require(column.filled(), "filled")
    texts, codes = zip(*(column.distinct() for column in columns), strict=True)
    ranks, labels = pd.Index([*map(as_seen, itertools.chain(*texts))], "str").factorize(sort=True)
    parts = np.split(ranks, np.cumsum([*map(len, texts)]))
    return labels.to_numpy(), [part[rows] for part, rows in zip(parts, codes, strict=False)]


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
