"""A first row that looks just like an edge: a header of unknown words, or the numbers of nodes and edges."""

import re
from dataclasses import replace

import numpy as np

from graphsweep.graphs.labels import LabelledEdges, objects
from graphsweep.reading.distinct import encode
from graphsweep.reading.headers import SET_HEADER
from graphsweep.reading.names import WEIGHT_NAMES, find_name, is_pair_of_names
from graphsweep.reading.opening import check_declared
from graphsweep.reading.separators import SPACE
from graphsweep.reading.table import Table

_ROWS_COMPARED = 1000
_VALUE = r"\S+@\S+|-\d[\d.,]*|0[.,]\d+"  # not any number: a title may end in one
_VALUE_IF_ALONE = rf"{_VALUE}|(?!(?:19|20)\d\d)[1-9][\d.,]*"  # a column may be called 0, or by a year
_MISCOUNT = 0.01  # published size lines are sometimes a little off


def settle_first_row(table: Table) -> Table:
    """Above text labels, a header with unknown names looks like an edge between two unseen nodes."""
    row, ends = table.first_row(), table.columns[:2]
    first, is_spaced = row[:2], ends[0].separator == SPACE
    may_be_name = r"[^\W\d]" if len(table) > 1 else r"^(?=\D)[\w ]{3,}$"
    if len(first) < 2 or not all(re.search(may_be_name, cell) for cell in first):
        return table
    others = [cell for column in ends for cell in column.cells[1:_ROWS_COMPARED].to_pylist()]
    are_words = all(re.fullmatch(r"\D{3,}", cell) for cell in first)
    is_named = is_pair_of_names(first, others)
    stands_out = find_name(row[2:], WEIGHT_NAMES) is not None or _is_spelt_apart(first, others)
    if not (is_named or are_words or stands_out) or not set(first).isdisjoint(others):
        return table
    codes = encode(ends[0].cells, ends[1].cells)[1].reshape(2, -1)
    is_isolated = (np.bincount(codes.ravel()) == 1)[codes].all(axis=0)
    if not is_isolated[0]:
        return table
    if is_named and others:
        return table.with_header()
    # Between spaces there is seldom a header, so it takes more: hardly another edge stands alone.
    is_unclear = is_named or stands_out or not is_spaced or 10 * int(is_isolated.sum()) ** 2 <= len(table)
    if is_unclear and not _shows_data(table):
        raise ends[0].error(0, f"{', '.join(first)!r} may be a header or an edge: {SET_HEADER}")
    return table


def _shows_data(table: Table) -> bool:
    """Whether the first row has what no header or title has, or a word that turns up again in its column."""
    if len(table.columns) > 3:  # a pivot table's columns are called by values
        return False
    value = _VALUE if len(table) > 1 else _VALUE_IF_ALONE
    cells = zip(table.first_row(), table.columns, strict=True)
    return any(
        re.fullmatch(value, cell) or (cell.isalpha() and column.count(cell) > 1) for cell, column in cells
    )


def _is_spelt_apart(first: list[str], others: list[str]) -> bool:
    """Whether all the other labels have a style that these two lack: digits, an @, or capitals."""
    styles = (r"\d", "@", "^[A-Z]", "^[^a-z]+$", "^[^A-Z]+$")
    return len(others) > 2 and any(
        not any(map(has, first)) and all(map(has, others)) for has in (re.compile(s).search for s in styles)
    )


def split_size_line(table: Table, header: bool | None) -> tuple[Table, int]:
    """The table without a size line (`n`, `n m` or `n n m`), and the nodes that it reliably declares."""
    first = [cell for cell in (table.names if header else table.first_row()) if cell]
    body = table if header else table.without_first_row()
    if header is False or (table.has_header and not header) or not all(map(_is_count, first)):
        return table, 0
    sizes = list(map(int, first))
    n, m = sizes[0], sizes[-1] if len(sizes) > 1 else len(body)
    if sizes[:-1] not in ([], [n], [n, n]) or not _describes(n, m, body):
        return table, 0
    could_be_edge = len(sizes) == len(table.columns) == 2 and m < n and not header
    if could_be_edge and (m != len(body) or not _stands_out(table)):
        return table, 0
    note = f"size line {' '.join(first)!r} skipped"
    if m != len(body):
        note, n = f"{note} (the file has {len(body):,} edges)", 0
    return replace(body, notes=(*body.notes, note)), n


def _describes(n: int, m: int, body: Table) -> bool:
    if not len(body) or len(body.columns) < 2 or abs(m - len(body)) > _MISCOUNT * m:
        return False
    labels = {label for column in body.columns[:2] for label in column.distinct()[0]}
    return all(map(_is_count, labels)) and len(labels) <= n and max(map(int, labels)) <= n


def _stands_out(table: Table) -> bool:
    """With fewer edges than nodes, `m` could be a node too: only the order of the rows can tell."""
    tails, heads = (column.numbers() for column in table.columns)
    if (np.diff(tails) < 0).all() and (tails > heads).all():
        return False
    if len(table) > 2 and (np.diff(tails[1:]) >= 0).all() and (tails < heads)[1:].all():
        return True
    line = " ".join(table.first_row())
    raise table.columns[0].error(
        0, f"{line!r} may be the numbers of nodes and edges, or an edge: {SET_HEADER}"
    )


def with_declared_nodes(edges: LabelledEdges, count: int, first: int | None = None) -> LabelledEdges:
    """Add the numbered nodes that are declared but have no edge."""
    if count <= len(edges.labels):
        return edges
    check_declared(count)
    known = set(edges.labels.tolist())
    first = int("0" not in known) if first is None else first
    absent = [label for label in map(str, range(first, first + count)) if label not in known]
    if len(known) + len(absent) != count:  # not numbered that way
        return edges
    return replace(edges, labels=np.concatenate([edges.labels, objects(absent)]))


def _is_count(text: str) -> bool:
    return text.isascii() and text.isdecimal() and len(text) < 19
