"""Node attributes from a table, joined to a graph by label."""

import itertools
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphsweep.errors import InputError
from graphsweep.graphs.labels import LabelledEdges, look_up, objects
from graphsweep.reading.columns import TableColumn
from graphsweep.reading.names import NODE_NAMES, find_name
from graphsweep.reading.notes import counted
from graphsweep.reading.numbers import MISSING, currencies, is_number, parse_number
from graphsweep.reading.options import GraphOptions, Layout
from graphsweep.reading.spellings import as_seen, loosely
from graphsweep.reading.table import Table
from graphsweep.reading.tables import read_table


def join_node_table(edges: LabelledEdges, path: Path, options: GraphOptions) -> LabelledEdges:
    """Add the table's other columns as attributes, and its unseen labels as nodes without edges."""
    named = [options.node_column] if options.node_column and not options.node_column.isdecimal() else []
    table = read_table(path, Layout(decimal=options.decimal), [*named, *NODE_NAMES])
    key, known = _best_match(table, edges, options.node_column)
    if not table.has_header and len(table) > 1 and _is_header(table, key, known):
        table, index = table.with_header(), table.columns.index(key)
        key = table.columns[index]
    nodes, added = _nodes_of(key, known)
    n = len(known) + len(added)
    attributes = {name: _padded(values, len(added)) for name, values in edges.attributes.items()}
    others = [column for column in table.columns if column is not key and column.name]
    attributes |= {column.name: _attribute(column, nodes, n) for column in others}
    note = f"node table {table.file} joined on column {key.name!r}"
    if added:
        note += f", adding {counted(len(added), 'node')} without edges"
    if absent := n - int(np.count_nonzero(np.bincount(nodes))):
        note += f", lacking {counted(absent, 'node')}"
    labels = np.concatenate([edges.labels, objects(added)])
    return replace(edges, labels=labels, attributes=attributes, notes=(*edges.notes, note))


def _nodes_of(key: TableColumn, known: list[str]) -> tuple[NDArray[Any], list[str]]:
    """Each row's node, and the labels that are new."""
    position = dict(zip(known, range(len(known)), strict=True))
    labels, added = key.text().tolist(), []
    if not all(map(position.__contains__, labels)):
        spelling = {as_seen(label): label for label in known if not label.isascii()}
        labels = [one if one in position else spelling.get(as_seen(one), as_seen(one)) for one in labels]
        added = [label for label in dict.fromkeys(labels) if label not in position]
        position.update(zip(added, itertools.count(len(known))))
        _refuse_respelt(key, labels, known, set(added))
    return look_up(position, labels, len(labels)), added


def _best_match(table: Table, edges: LabelledEdges, chosen: str | None) -> tuple[TableColumn, list[str]]:
    """The table's column and the graph's names (its labels, or a file's other ids) that share the most."""
    named = sorted(table.columns, key=lambda column: find_name([column.name], NODE_NAMES) is None)
    columns = [table.column(chosen)] if chosen else named
    other_ids = [edges.attributes[name] for name in ("id", "label") if name in edges.attributes]
    namings = [list(map(str, values.tolist())) for values in [edges.labels, *other_ids]]
    distinct = {
        index: nodes for index, nodes in enumerate(map(set, namings)) if len(nodes) == len(namings[index])
    }
    shared = {
        (column, index): len(nodes.intersection(column.distinct()[0]))
        for column in columns
        for index, nodes in distinct.items()
    }
    most = max(shared.values())
    if not most:
        raise InputError(
            f"no label in {table.file} is a node of the graph: it has {columns[0].cells[:3].to_pylist()}, "
            f"and the graph has {namings[0][:3]}"
        )
    # A column of row numbers or ages may share a few more by chance than the one named as the id.
    column, index = next(pair for pair, count in shared.items() if 2 * count > most)
    return column, namings[index]


def _is_header(table: Table, key: TableColumn, nodes: list[str]) -> bool:
    """The first row names no node, and none of its cells turns up again."""
    first = table.first_row()
    if key.cells[0].as_py() in nodes or is_number(key.cells[0].as_py()):
        return False
    return all(column.count(cell) == 1 for column, cell in zip(table.columns, first, strict=True))


def _refuse_respelt(key: TableColumn, labels: list[str], nodes: list[str], added: set[str]) -> None:
    """A spreadsheet turns 007 into 7, and that must not add a second node."""
    unmatched = {loosely(label): label for label in set(nodes).difference(labels)} if added else {}
    for row, label in enumerate(labels if unmatched else []):
        if label in added and (node := unmatched.get(loosely(label))):
            raise key.error(row, f"the graph has {node!r}, not {label!r}: labels must be spelt alike")


def _attribute(column: TableColumn, nodes: NDArray[Any], n: int) -> NDArray[Any]:
    texts = _with_decimal_points(column)
    values = np.full(n, None, object)
    values[nodes] = texts
    column.require(values[nodes] == texts, "what a later row gives for the same node")
    values[values == ""] = None
    return values


def _with_decimal_points(column: TableColumn) -> NDArray[Any]:
    """Cells as written, but numbers with marks are respelt while the table's decimal mark is known."""
    texts, codes = column.distinct()
    joined = "".join(texts)
    mark = column.decimal_mark(texts) if "," in joined or "." in joined else None
    is_kept = (mark == "." and "," not in joined) or len(currencies(texts)) > 1
    given = (text for text in texts if text.casefold() not in MISSING)
    if mark and not is_kept and all(np.isfinite(parse_number(text, mark)) for text in given):
        texts = [text if text.casefold() in MISSING else f"{parse_number(text, mark):.15g}" for text in texts]
    return objects(texts)[codes]


def _padded(values: NDArray[Any], count: int) -> NDArray[Any]:
    return np.concatenate([values.astype(object), np.full(count, None, object)]) if count else values
