"""Where a table starts: titles, then perhaps a header, then the data.

1. A header does not belong with the rows below it. It has known names, or words above numbers, and they
   do not turn up again. A mistyped value is no word.
2. A title can pass for a header, so the last one above the data is taken.
3. Without a header, rows of another shape are titles only if something shows that they are not broken data.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from graphsweep.reading.names import WEIGHT_NAMES, find_ends, find_name, is_pair_of_names
from graphsweep.reading.numbers import MISSING, is_number
from graphsweep.reading.splitting import SPREADSHEET_ERROR

MOST_TITLE_ROWS = 20
COLUMNS_LOOKED_AT = 50
SET_HEADER = "set header to true or false (--header or --no-header)"
Row = list[str]
_SPOILT_NUMBER = re.compile(rf"{SPREADSHEET_ERROR}|(?i:[+-]?inf(?:inity)?|[\d.,．]+|.* \d+[.,]\d+)$")
# What people type where a number should be: unknown, <5, about 90, 12kg or 1O0, but not 2024Q1
_BAD_VALUE = re.compile(
    r"(?:unknown|missing|tbd|n\.?[ad]\.?|not (?:available|known|applicable)|no data|[?.*_–—-]+|"
    r"(?:[<>~≈≤≥]=?|(?:about|approx|around|ca?|circa|over|under|(?:more|less|fewer) than)\.? ) ?\d.*|"
    r"(?!(?:19|20)\d\d\D)\d[\d.,]* ?[^\s_]{1,7})$",
    re.IGNORECASE,
)


def find_start(
    rows: list[Row], lines: Sequence[int], header: bool | None, names: Sequence[str]
) -> tuple[int, bool]:
    """How many of the first rows are above the table, and whether the next one is a header."""
    rows = [row[:COLUMNS_LOOKED_AT] if any(row[:COLUMNS_LOOKED_AT]) else row for row in rows]
    width = Counter(map(_filled, reversed(rows[len(rows) // 2 :]))).most_common(1)[0][0]
    found = None if header is False else _header_row(rows, lines, width, names)
    if found is not None:
        return found, True
    if header and all(map(is_number, filter(None, rows[0]))):  # a size line
        return 0, True
    return _title_rows(rows, lines, width, bool(header)), bool(header)


def _header_row(rows: list[Row], lines: Sequence[int], width: int, names: Sequence[str]) -> int | None:
    found, trusts_words = None, True
    for index, row in enumerate(rows[: MOST_TITLE_ROWS + 1]):
        below = [other for other in rows[index + 1 :] if other != row]
        if _filled(row) < (min(width, 2) if found is None else width):
            continue
        # Below a header that is no title, one word above numbers is a bad cell.
        is_top = found is None or _is_title(rows[found], row, lines[index] - lines[found], width)
        by_words = trusts_words and _words_above_numbers(row, below) >= (1 if is_top else 2)
        if (found is None or (below and row != rows[found])) and (by_words or _has_names(row, below, names)):
            found = index
            if _filled(row) >= width and find_ends(row):
                break
        elif found is not None:
            break
        elif _filled(row) == width:
            if any(map(is_number, row[1:] or row)) or _recurs(row, below):
                break
            trusts_words = width == 1  # this row may be data
    return found


def _is_title(upper: Row, lower: Row, lines_apart: int, width: int) -> bool:
    if width > 1:
        return _filled(upper) < width or lines_apart > 1
    return (" " in upper[0] or lines_apart > 1) and not re.search(r"\d|^\W*$", lower[0])


def _has_names(row: Row, below: list[Row], names: Sequence[str]) -> bool:
    words = [cell for cell in row if not is_number(cell)]
    if len(row) > 2 and not row[0]:  # R and pandas give the column of row names no name
        if row[1:] == list(map(str, range(len(row) - 1))):
            return True
        if all(row[1:]) and words == row:
            return not _recurs(row, below)
    if ends := find_ends(row):
        return not all(_recurs([row[end]], below) for end in ends)
    return find_name(row, names) is not None and not is_number(row[0]) and not _recurs(words, below)


def _words_above_numbers(row: Row, below: list[Row]) -> int:
    """How many columns of numbers have a word on top, as a header would give them; 0 unless all do."""
    tops = [cell for index, cell in enumerate(row) if cell and _is_numeric(below, index)]
    if not tops or any(map(_is_value, tops)) or all(map(_BAD_VALUE.match, tops)):
        return 0
    belongs = _recurs(row, below) or _is_numbered_alike(row, below)
    return 0 if belongs or _filled(row) > max(map(len, below)) else len(tops)


def _is_value(cell: str) -> bool:
    return is_number(cell) or cell.casefold() in MISSING or bool(_SPOILT_NUMBER.match(cell))


def _is_numbered_alike(row: Row, below: list[Row]) -> bool:
    """Whether a row starts as those below do, with a date or an id such as shop17; not gene1, gene2."""
    shapes = {re.sub(r"\d+", "0", other[0]) for other in [row, *below]}
    is_named = (len(row) > 1 and is_pair_of_names(row[:2], [])) or find_name(row, WEIGHT_NAMES) is not None
    return len(shapes) == 1 and "0" in shapes.pop() and not is_named


def _recurs(cells: Row, below: list[Row]) -> bool:
    return not set(filter(None, cells)).isdisjoint(chain.from_iterable(below))


def _is_numeric(rows: list[Row], index: int) -> bool:
    """Whether a column holds numbers, but for a stray cell."""
    cells = [row[index] for row in rows if index < len(row) and row[index].casefold() not in MISSING]
    numbers = sum(map(is_number, cells))
    return numbers > 0 and numbers >= min(0.9 * len(cells), max(len(cells) - 1, 2))


def _title_rows(rows: list[Row], lines: Sequence[int], width: int, has_header: bool) -> int:
    count = next((index for index, row in enumerate(rows[: MOST_TITLE_ROWS + 1]) if _filled(row) == width), 0)
    titles = rows[:count]
    if not titles or any(is_number(next(filter(None, row))) or 1 < _filled(row) < width for row in titles):
        return 0
    if any(_recurs(row, rows[count:]) for row in titles if _filled(row) > 1 and is_number(row[-1])):
        return 0
    set_apart = lines[count] > lines[count - 1] + 1
    above_numbers = all(is_number(cell) for row in rows[count:] for cell in row[:2])
    in_words = all((len(row) == 1 and " " in row[0]) or row[0].startswith("sep=") for row in titles)
    return count if has_header or set_apart or above_numbers or in_words else 0


def _filled(row: Row) -> int:
    return sum(map(bool, row))
