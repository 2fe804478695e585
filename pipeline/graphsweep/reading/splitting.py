"""Text cut into rows of cells, without its comments and empty rows, and with true line numbers.

Quotes are read as the csv module reads them. Neither it nor Arrow's reader takes runs of blanks, comments
and rows of several lengths while keeping count of the lines.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from graphsweep.arrays import ByteFlags, Flags
from graphsweep.bits import ONE, ZERO
from graphsweep.compiled import kernel
from graphsweep.errors import InputError
from graphsweep.reading.arrays import string_array, string_parts, to_arrow
from graphsweep.reading.opening import MAX_LINE
from graphsweep.reading.separators import ONE_COLUMN, SPACE

SPREADSHEET_ERROR = r"#(?:N/A|NAME\?|[A-Z/0]+!)"  # a cell, though it starts like a comment
_COMMENT, _NEWLINE, _BLANK, _QUOTE = b'\0\n "'


@dataclass(frozen=True)
class Rows:
    """Some rows of a file: row i is `lengths[i]` cells from `starts[i]`. The last cell is an empty spare."""

    cells: pa.Array
    starts: NDArray[Any]
    lengths: NDArray[Any]
    lines: NDArray[Any]
    comments: int  # how many lines were skipped as such

    def row(self, index: int) -> list[str]:
        return self.cells.slice(self.starts[index], self.lengths[index]).to_pylist()

    def column(self, index: int) -> pa.Array:
        """Empty where a row is too short."""
        if index == 0 and len(self.starts) == len(self.cells) - 1:  # the only column
            return pa.concat_arrays([self.cells[:-1]])
        positions = np.where(index < self.lengths, self.starts + index, len(self.cells) - 1)
        cells = pc.take(self.cells, to_arrow(positions), boundscheck=False)
        return pa.concat_arrays([cells])  # a copy, without the room that `take` has to spare

    def holds_text(self, first: int = 0) -> Flags:
        """Which rows have anything in their cells from the `first` on."""
        bounds, _ = string_parts(self.cells)
        ends = self.starts + self.lengths
        return bounds.take(np.minimum(self.starts + first, ends)) < bounds.take(ends)

    def take(self, kept: Flags) -> "Rows":
        if kept.all():
            return self
        return replace(self, starts=self.starts[kept], lengths=self.lengths[kept], lines=self.lines[kept])


def comment_pattern(text: str, separator: str) -> re.Pattern[str]:
    """The line end before a line that starts with # or % (but not with a hashtag), or a code fence."""
    hash_mark = r"#[ \t#\n]" if _has_hashtags(text, separator) else "#"
    return re.compile(rf"\n(?=[ \t]*(?!{SPREADSHEET_ERROR})(?:%|```|{hash_mark}))")


def _has_hashtags(text: str, separator: str) -> bool:
    """Labels start with # if some in the second column do, or if most rows of a CSV file do."""
    if separator == ONE_COLUMN or "#" not in text:
        return False
    marked = text[: text.find("\n", text.rfind("#")) + 1]
    between = r"[ \t]+" if separator == SPACE else re.escape(separator) + " ?"
    tag, label = r"#[^\W\d]\w*", rf"#?[^#%\s{re.escape(separator)}]+"
    if re.search(rf'(?m)^{label}{between}"?{tag}"?(?:{between}|$)', marked):
        return True
    tagged = len(re.findall(rf"(?m)^{tag}{between}", marked))
    return separator != SPACE and tagged > max(1, text.count("\n") / 2)


def split_rows(blocks: Iterable[str], separator: str, comment: re.Pattern[str], name: str) -> Iterator[Rows]:
    """The rows that hold anything, for each block of whole lines."""
    stops, blanks = np.zeros((2, 256), np.uint8)
    blanks[list(b" \t\v\f")] = 1
    stops[[_NEWLINE, *(np.flatnonzero(blanks) if separator == SPACE else separator.encode())]] = 1
    blanks[ord(separator)] = separator == SPACE
    text, line = b"", 1
    for block in blocks:
        end = block.find("\n", max(0, *map(block.rfind, "#%`"))) + 1  # comments are mostly at the top
        marked, comments = comment.subn("\n\0", "\n" + block[:end])
        text += (marked[1:] + block[end:]).encode()
        chars, bounds, offsets, lines, used, is_padded = _cut(
            np.frombuffer(text, np.uint8), stops, blanks, line
        )
        cells = string_array(bounds, chars)
        cells = pc.utf8_trim_whitespace(cells) if is_padded else cells
        rows = Rows(cells, offsets[:-1], np.diff(offsets), lines[:-1].copy(), comments)
        yield rows.take(rows.holds_text()) if is_padded else rows
        text, line = text[used:], int(lines[-1])  # a quoted cell may go on in the next block
        if len(text) > MAX_LINE:
            break
    if text:
        raise InputError(f"{name}, line {line}: a quotation mark is not closed properly")


@kernel
def _cut(text: ByteFlags, stops: ByteFlags, blanks: ByteFlags, line: int) -> tuple[Any, ...]:
    """Cut whole lines into cells, up to a row whose quotes do not close. Rows of empty cells are left out.

    Gives the cells' bytes and bounds; each row's first cell and line, and those of the row to come; how
    many bytes were used; and whether a cell may begin or end with white space. Places are unsigned,
    which spares numba its test for a negative index.
    """
    chars, lines = np.empty(len(text), np.uint8), np.empty(len(text) + 1, np.uint32)
    bounds, offsets = np.empty(len(text) + 2, np.int32), np.empty(len(text) + 1, np.int32)
    at = used = size = cells = rows = ZERO
    end, is_padded = np.uint64(len(text)), False
    bounds[0], offsets[0], lines[0] = 0, 0, line
    while at < end:
        if at == used and (text[at] == _NEWLINE or text[at] == _COMMENT):
            while text[at] != _NEWLINE:
                at += ONE
        else:
            start = size
            while blanks[text[at]]:
                at += ONE
            if text[at] == _QUOTE:
                at, size, line = _unquote(text, at + ONE, chars, size, line)
                if at == end:
                    break
            else:
                while not stops[text[at]]:
                    chars[size] = text[at]
                    at, size = at + ONE, size + ONE
            is_ended = stops[text[at]]
            while blanks[text[at]]:
                at += ONE
            if not (is_ended or stops[text[at]]):
                break
            # Seen as signed, the bytes beyond ASCII are negative.
            if size > start:
                is_padded |= int(min(np.int8(chars[start]), np.int8(chars[size - ONE]))) <= _BLANK
            cells += ONE
            bounds[cells] = size
            if text[at] != _NEWLINE:
                at += stops[text[at]]
                continue
            if bounds[cells] > bounds[np.uint64(offsets[rows])]:
                rows += ONE
                offsets[rows] = cells
            cells = np.uint64(offsets[rows])
        at = used = at + ONE
        lines[rows] = line = line + 1
    bounds[cells + ONE] = bounds[cells]
    return chars, bounds[: cells + 2], offsets[: rows + 1], lines[: rows + 1], used, is_padded


@kernel
def _unquote(text: ByteFlags, at: Any, chars: ByteFlags, size: Any, line: int) -> tuple[Any, Any, int]:
    """Copy up to the closing quote, and give the place after it. Two quotes stand for one."""
    start = size
    while at < len(text):
        byte, at = text[at], at + ONE
        if byte == _QUOTE:
            if text[at] != _QUOTE:
                break
            at += ONE
        elif byte == _NEWLINE:
            line += 1
            while size > start and chars[size - ONE] == _BLANK:
                size -= ONE
        chars[size] = byte
        size += np.uint64(byte != _COMMENT)
    return at, size, line
