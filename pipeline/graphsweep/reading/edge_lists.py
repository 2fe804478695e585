"""Edge lists and edge tables: SNAP, KONECT, Gephi, networkx, spreadsheets and Parquet."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphsweep.errors import InputError
from graphsweep.graphs.labels import LabelledEdges, objects
from graphsweep.reading.columns import TableColumn
from graphsweep.reading.distinct import encode
from graphsweep.reading.ends import SAMPLE_ROWS, Candidates
from graphsweep.reading.first_rows import settle_first_row, split_size_line, with_declared_nodes
from graphsweep.reading.names import WEIGHT_NAMES, find_name, plain_name, states_direction
from graphsweep.reading.numbers import parse_number
from graphsweep.reading.opening import as_utf8, text_blocks
from graphsweep.reading.options import GraphOptions
from graphsweep.reading.separators import SPACE
from graphsweep.reading.spellings import with_spellings_settled
from graphsweep.reading.splitting import SPREADSHEET_ERROR
from graphsweep.reading.table import Table
from graphsweep.reading.tables import parse_table

_KONECT = re.compile(r"%\s*(sym|asym|bip)\b.*(?:\n%\s*\d+ (\d+) (\d+))?")
_SPOILT_LABEL = re.compile(rf"(?m)^(?:{SPREADSHEET_ERROR}|\d(?:[.,]\d+)?E\+\d\d)$")
_WIDE = 10  # more columns of numbers than an edge list has


def parse_edge_table(content: bytes, file: str, options: GraphOptions) -> Table:
    chosen = options.source_column, options.target_column, options.weight_column
    names = [name for name in chosen if name and name != "none" and not name.isdecimal()]
    return parse_table(_without_dicts(content, file), file, options, names)


def edges_of_table(table: Table, options: GraphOptions) -> LabelledEdges:
    _refuse_matrix(table)
    if options.header is None and not table.has_header:
        table = settle_first_row(table)
    table, declared = split_size_line(table, options.header)
    edges = _edges(table, options)
    if konect := _KONECT.match(table.preamble):
        return _as_konect(edges, konect[1], int(konect[2] or 0), int(konect[3] or 0))
    return _with_stated_types(with_declared_nodes(edges, declared), table)


def _edges(table: Table, options: GraphOptions) -> LabelledEdges:
    ends = _end_columns(table, options)
    _check_labels(table, ends)
    texts, codes = encode(ends[0].cells, ends[1].cells)
    _refuse_spoilt(texts, codes, ends[0])
    weight = _weight_column(table, ends, options.weight_column)
    notes = list(table.decisions)
    if ends != tuple(table.columns[:2]):
        notes.append(f"edges from {ends[0].name!r} to {ends[1].name!r}")
    if weight:
        notes.append(f"weights from column {weight.name!r}")
    weights = weight.numbers() if weight else None
    tails, heads = codes[: len(table)], codes[len(table) :]
    edges = LabelledEdges(objects(texts), tails, heads, None, weights, table.lines, notes=tuple(notes))
    return with_spellings_settled(edges)


def _check_labels(table: Table, ends: tuple[TableColumn, TableColumn]) -> None:
    for column in ends:
        column.require(column.filled(), "a label")
    last = table.columns[-1]
    if last.separator == SPACE and not table.has_header and not last.is_numeric():
        filled = last.filled()
        if filled.any() and not filled.all():
            problem = "more fields than other rows: put a label that holds spaces in double quotes"
            raise last.error(int(np.argmax(filled)), problem)
    samples = ["\n".join(column.cells[:SAMPLE_ROWS].to_pylist()) + "\n" for column in ends]
    for column, own, other in zip(ends, samples, samples[::-1], strict=True):
        if re.fullmatch(r"(?:\d+\.0\n)+", own) and re.fullmatch(r"(?:\d+\n)+", other):
            problem = f"column {column.name!r} spells labels like 1.0, and the other like 1: spell them alike"
            raise column.error(0, problem)


def _refuse_spoilt(labels: list[str], codes: NDArray[np.int32], source: TableColumn) -> None:
    """A failed look-up, or a long id rounded to 1.23457E+17, would join many nodes into one."""
    if not any(map("".join(labels).__contains__, "#+")):
        return
    joined = "\n".join(label for label in labels if ("#" in label or "E+" in label) and "\n" not in label)
    if spoilt := _SPOILT_LABEL.search(joined):
        row = (np.flatnonzero(codes == labels.index(spoilt[0])) % len(source.lines)).min()
        raise source.error(row, f"{spoilt[0]!r} is what a spreadsheet makes of a label it has lost")


def _without_dicts(content: bytes, file: str) -> bytes:
    """networkx ends each line with a dict of attributes: keep the weight alone."""
    if not re.search(rb"(?m)^[^#\n]+[ \t,]\{(?:'.*)?\}[ \t]*\r?$", content[:4096]):
        return content

    def weight(found: re.Match[str]) -> str:
        values = dict(re.findall(r"'([^']*)': (?:np\.\w+\()?'?([^,})']*)", found[2]))
        index = find_name(list(values), WEIGHT_NAMES)
        return "" if index is None else found[1] + list(values.values())[index]

    blocks = (re.sub(r"([ \t,])(\{[^{}\n]*\})", weight, block) for block in text_blocks(content, file))
    return as_utf8(blocks, content)


def _refuse_matrix(table: Table) -> None:
    width = len(table.columns)
    if width < 4 or len(table) not in (width, width - 1):
        return
    first = table.columns[0].cells.to_pylist()
    is_labelled = first == table.names[1:] or first[1:] == table.first_row()[1:]
    is_square = len(table) == width and all(column.is_numeric() for column in table.columns[:_WIDE])
    diagonal = (column.cells[index].as_py() for index, column in enumerate(table.columns))
    if is_labelled or (
        is_square and (width > _WIDE or not any(parse_number(cell, ".") for cell in diagonal))
    ):
        raise InputError(
            f"{table.file} is an adjacency matrix: save it as a list of edges, one a row, or as Matrix Market"
        )


def _candidates(table: Table) -> Candidates:
    return Candidates(
        table.names,
        table.has_header,
        lambda index: table.columns[index].cells[:SAMPLE_ROWS].to_pylist(),
        lambda index: table.columns[index].distinct()[0],
    )


def _end_columns(table: Table, options: GraphOptions) -> tuple[TableColumn, TableColumn]:
    if len(table.columns) < 2:
        problem = f"an edge needs two labels, but {table.first_row()[0][:80]!r} is one: check the separator"
        raise table.columns[0].error(0, problem)
    chosen = [table.column(name) if name else None for name in (options.source_column, options.target_column)]
    usual = _candidates(table).usual_ends()
    if not any(chosen) and not _KONECT.match(table.preamble):
        _refuse_unclear_ends(table, usual)
    spare = (table.columns[index] for index in usual if table.columns[index] not in chosen)
    source, target = (column or next(spare, None) for column in chosen)
    if source is None or target is None or source is target:
        raise InputError(
            f"{table.file}: no two columns of {table.names[:20]} hold an edge's ends. "
            "Name them with source_column and target_column"
        )
    return source, target


def _refuse_unclear_ends(table: Table, usual: list[int]) -> None:
    if likelier := _candidates(table).likelier_ends(usual):
        source, target = (table.names[index] for index in likelier)
        raise InputError(
            f"{table.file}: which columns hold an edge's ends? Name them with source_column and "
            f"target_column: perhaps {source!r} and {target!r}, which look more like ends"
        )


def _weight_column(
    table: Table, ends: tuple[TableColumn, TableColumn], chosen: str | None
) -> TableColumn | None:
    if chosen is not None:
        return None if chosen == "none" else table.column(chosen)
    named = table.find(*WEIGHT_NAMES)
    if named and named not in ends:
        is_category = plain_name(named.name) == "value" and not named.is_numeric()
        return None if is_category or not named.filled().any() else named
    places = [table.columns.index(end) for end in ends]
    found = _candidates(table).unnamed_weight(places, lambda index: table.columns[index].is_numeric())
    return None if found is None else table.columns[found]


def _with_stated_types(edges: LabelledEdges, table: Table) -> LabelledEdges:
    """Gephi states each edge's direction in a column called Type."""
    column = table.find("type")
    texts, codes = column.distinct() if column else ([], np.empty(0, np.int32))
    if not states_direction(texts):
        return edges
    return edges.with_arcs(np.array([text.casefold() == "directed" for text in texts])[codes])


def _as_konect(edges: LabelledEdges, kind: str, left: int, right: int) -> LabelledEdges:
    edges = replace(edges, directed=kind == "asym", notes=(f"KONECT {kind}", *edges.notes))
    if kind != "bip":
        return with_declared_nodes(edges, left, first=1)
    # Each side is numbered from 1, so a label alone does not say which node is meant.
    sides = [_side(edges.labels, ends, count) for ends, count in [(edges.tails, left), (edges.heads, right)]]
    (lefts, tails), (rights, heads) = sides
    labels = objects([f"left:{label}" for label in lefts] + [f"right:{label}" for label in rights])
    side = objects(["left"] * len(lefts) + ["right"] * len(rights))
    return replace(edges, labels=labels, tails=tails, heads=heads + len(lefts), attributes={"side": side})


def _side(labels: NDArray[Any], ends: NDArray[Any], declared: int) -> tuple[NDArray[Any], NDArray[Any]]:
    used, positions = np.unique(ends, return_inverse=True)
    side = LabelledEdges(labels[used], positions, positions)
    return with_declared_nodes(side, declared, first=1).labels, positions
