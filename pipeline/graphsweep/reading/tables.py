"""The one table reader: delimited text or Parquet, with every cell kept as text."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from graphsweep.errors import InputError
from graphsweep.reading.arrays import string_parts, strings, to_numpy
from graphsweep.reading.columns import TableColumn
from graphsweep.reading.headers import find_start
from graphsweep.reading.names import find_ends, find_name
from graphsweep.reading.notes import counted
from graphsweep.reading.numbers import is_number
from graphsweep.reading.opening import MAX_BYTES, read_bytes, table_blocks
from graphsweep.reading.options import Layout
from graphsweep.reading.separators import ONE_COLUMN, SAMPLE_LINES, SPACE, detect_separator, split_line
from graphsweep.reading.splitting import Rows, comment_pattern, split_rows
from graphsweep.reading.table import Table

MAX_COLUMNS = 20_000
_SEPARATORS = {"tab": "\t", "space": SPACE, "none": ONE_COLUMN}
_DESCRIBED = {",": "comma", ";": "semicolon", "|": "bar", "\t": "tab", SPACE: "space"}


def read_table(
    path: str | Path, layout: Layout | None = None, names: Sequence[str] = (), *, one_column: bool = False
) -> Table:
    """Read a table as people save it.

    Column `names` that the caller expects help to find the header. With `one_column`, a file of lines
    such as 1,5 may be a single column of numbers.
    """
    return parse_table(read_bytes(path), Path(path).name, layout or Layout(), names, one_column)


def parse_table(
    content: bytes, file: str, layout: Layout, names: Sequence[str] = (), one_column: bool = False
) -> Table:
    if content.startswith(b"PAR1") and b"\0" in content:
        table = _parse_parquet(content, file)
    else:
        table = _parse_text(table_blocks(content, file), file, layout, names, one_column)
    if not len(table):
        raise InputError(f"{file} has no rows of data")
    return table


def _parse_text(
    texts: Iterator[str], file: str, layout: Layout, names: Sequence[str], one_column: bool
) -> Table:
    top = next(texts, "\n")
    chosen = _SEPARATORS.get(layout.separator or "", layout.separator)
    separator = chosen or detect_separator(top, one_column)
    comment = comment_pattern(top, separator)
    blocks = split_rows(chain([top], texts), separator, comment, file)
    first = next((block for block in blocks if len(block.lines)), None)
    if first is None:
        raise InputError(f"{file} has no rows of data")
    if (widest := first.lengths.max()) > MAX_COLUMNS:
        raise InputError(f"{file} has {widest:,} columns: the limit is {MAX_COLUMNS:,}")
    lines = first.lines[:SAMPLE_LINES].tolist()
    sample = [first.row(index) for index in range(len(lines))]
    titles, has_header = find_start(sample, lines, layout.header, names)
    body = chain([first.take(first.lines >= lines[titles])], blocks)
    cells, numbers, comments = _gather(body, _width(sample[titles:], has_header), file)
    columns = [
        TableColumn(str(index), column, numbers, f"{file}, line", separator, layout.decimal)
        for index, column in enumerate(cells, 1)
    ]
    above = top.split("\n", lines[titles] - 1)[:-1]
    preamble = "".join(line + "\n" for line in above)
    notes = [f"{_DESCRIBED[separator]}-separated" if separator in _DESCRIBED else "one column"]
    if titles:
        notes.append(f"title above line {lines[titles]} skipped")
    if (comments := comments - len(comment.findall("\n" + preamble))) > 0:
        notes.append(f"{counted(comments, 'comment line')} among the rows skipped")
    table = Table(file, columns, False, tuple(notes), preamble)
    if has_header:
        return _without_totals(_without_repeated_headers(_with_header(table)))
    return _with_commented_header(table, above[-1] if above else "", names)


def _with_header(table: Table) -> Table:
    names = table.first_row()
    if names[0] and not names[-1] and not is_number(names[0]) and table.columns[-1].filled()[1:].all():
        names = ["", *names[:-1]]  # R gives its row numbers no name
    return table.without_first_row().named(names)


def _with_commented_header(table: Table, comment: str, names: Sequence[str]) -> Table:
    """SNAP and numpy put the header in the last comment."""
    cells = split_line(comment.lstrip("#% \t"), table.columns[0].separator or SPACE)
    known = find_ends(cells) or find_name(cells, names) is not None
    return table.named(cells) if known and len(cells) == len(table.columns) else table


def _width(sample: list[list[str]], has_header: bool) -> int:
    lengths = Counter(map(len, sample[has_header:] or sample))
    width = max(lengths, key=lambda length: (lengths[length], length))
    is_size_line = all(cell.isdecimal() for cell in sample[0])
    has_row_numbers = all(row[0] == str(number) for number, row in enumerate(sample[1:], 1))
    if has_header and not is_size_line and not (has_row_numbers and width == len(sample[0]) + 1):
        width = len(sample[0])
    elif is_size_line:
        width = max(width, len(sample[0]))
    return width


def _gather(blocks: Iterable[Rows], width: int, file: str) -> tuple[list[pa.ChunkedArray], NDArray[Any], int]:
    """The columns, without empty ones on either side; each row's line; and the number of comments."""
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    lines, comments = [], 0
    for block in blocks:
        if block.lengths.max(initial=0) > width and (too_long := block.holds_text(width)).any():
            row = int(np.argmax(too_long))
            fields = max(place for place, cell in enumerate(block.row(row), 1) if cell)
            raise InputError(
                f"{file}, line {block.lines[row]}: {fields} fields where the table has {width}. "
                "Put a value that holds the separator in double quotes, or set separator"
            )
        for index, column in enumerate(chunks):
            column.append(block.column(index))
        lines.append(block.lines)
        comments += block.comments
    used = [index for index, column in enumerate(chunks) if any(string_parts(one)[0][-1] for one in column)]
    return list(map(pa.chunked_array, chunks[used[0] : used[-1] + 1])), np.concatenate(lines), comments


def _without_repeated_headers(table: Table) -> Table:
    """Files that were joined end to end repeat their header."""
    repeated = np.ones(len(table), bool)
    for column in table.columns:
        plain, marked = strings([column.name, "\ufeff" + column.name])
        repeated &= to_numpy(pc.or_(pc.equal(column.cells, plain), pc.equal(column.cells, marked)))
        if not repeated.any():
            return table
    return table.take(~repeated, f"{counted(int(repeated.sum()), 'repeated header')} skipped")


def _without_totals(table: Table) -> Table:
    """A spreadsheet's last row, called Total, with an empty second cell or the sum of a column."""
    last = [column.cells[-1].as_py() for column in table.columns] if len(table) > 2 else [""]
    if last[0].rstrip(":") not in ("Total", "TOTAL", "Totals", "Grand Total", "Sum", "SUM"):
        return table
    above = table.take(np.arange(len(table)) < len(table) - 1, "a row of totals skipped")
    sums = (column.numbers(allow_missing=True) for column in table.columns[1:] if column.is_numeric())
    is_total = last[1:2] == [""] or any(
        math.isclose(np.nansum(sum_[:-1]), sum_[-1], rel_tol=1e-3) for sum_ in sums
    )
    return above if is_total else table


def _parse_parquet(content: bytes, file: str) -> Table:
    import pyarrow.parquet as pq

    try:
        parquet = pq.ParquetFile(pa.BufferReader(content))
        if parquet.metadata.num_rows * parquet.metadata.num_columns * 8 > MAX_BYTES:
            raise InputError(f"{file} has more than the limit of {MAX_BYTES // 8:,} cells")
        stored = parquet.read(use_threads=False)
        flat = [field.name for field in stored.schema if not pa.types.is_nested(field.type)]
        cells = {name: stored[name].cast(pa.string()).fill_null("") for name in flat}
    except (pa.ArrowException, OSError, KeyError) as error:
        raise InputError(f"cannot read {file} as Parquet: {error}") from None
    if not cells:
        raise InputError(f"{file} has no columns of text or numbers")
    rows = np.arange(1, len(stored) + 1)
    columns = [TableColumn(name, column, rows, f"{file}, row", None, ".") for name, column in cells.items()]
    return Table(file, columns, True, ("Parquet",))
