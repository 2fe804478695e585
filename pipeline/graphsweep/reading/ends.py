"""Which columns of a table hold an edge's ends and its weight, in a file or in memory.

1. Names decide. Where they do not, the ends are the first two columns that are not times, weights or ids.
2. The first of those may describe its row: number it, or weigh it. If it plainly does, it is passed over.
   If it only may, the user is asked.
3. Ends share labels. If two other columns share more, the user is asked.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Any, Literal

from graphsweep.reading.names import ROW_NAMES, WEIGHT_NAMES, find_ends, is_pair_of_names, plain_name
from graphsweep.reading.numbers import is_number, parse_number

SAMPLE_ROWS = 200
_NOT_ENDS = ("date", "time", "timestamp", "year", *WEIGHT_NAMES)
_NOT_WEIGHTS = re.compile(r"id$|^key$|^label$|^type$|time|date|year|^ts$|^index")
_COLUMNS_COMPARED = 10
_SHARED_BY_CHANCE = 10  # small whole numbers turn up in any column
_FEWEST_NUMBERED = 5  # a shorter sorted list often counts up by chance
_LINKED = 0.2  # the share of labels that shows two columns of text to be the ends
_FRACTION = re.compile(r"[+-]?\d*[.,]\d*[1-9]\d*|[\d.,]+ ?%")
_NO_LABEL = re.compile(rf"{_FRACTION.pattern}|-(?s:.*)")
Cells = list[str]


@dataclass(frozen=True)
class Candidates:
    """A table's columns, by position."""

    names: Sequence[Any]
    has_header: bool
    sample: Callable[[int], Cells]  # a column's first cells
    labels: Callable[[int], Sequence[str]]  # all its distinct cells

    def usual_ends(self) -> list[int]:
        """Best first: those named so, or all but weights, times, ids and numbers before linked texts."""
        if named := find_ends(self.names):
            return list(named)
        columns = [index for index, name in enumerate(self.names) if plain_name(name) not in _NOT_ENDS]
        not_ids = [index for index in columns if plain_name(self.names[index]) not in ROW_NAMES]
        columns = not_ids if len(not_ids) >= 2 else columns
        return columns[1:] if self._describes_rows(columns) == "plainly" else columns

    def likelier_ends(self, usual: list[int]) -> list[int] | None:
        """Two other columns, if something speaks for them against the first two."""
        if len(usual) < 3:
            return None
        if self._describes_rows(usual):
            return usual[1:3]
        if self.has_header:
            return _sharing_most(usual, self.labels, margin=1)
        # Weights overlap numbered nodes, so with no names to go by the first column must be a key too.
        first, third = self.sample(usual[0]), self.sample(usual[2])
        rises = min(_steps(first), default=1) > 0 and not "".join(first).startswith("-")
        is_key = rises or (len({*first}) == len(first) and not _are_numbers(third))
        return _sharing_most(usual, self.sample, margin=2) if is_key else None

    def unnamed_weight(self, ends: Sequence[int], is_numeric: Callable[[int], bool]) -> int | None:
        """Numbers right after the ends, or else fractions or signs right before; never times or ids."""
        after, before = max(ends) + 1, min(ends) - 1
        for index in (after, before):
            name = plain_name(self.names[index]) if 0 <= index < len(self.names) else "id"
            if _NOT_WEIGHTS.search(name) or not is_numeric(index):
                continue
            if index == after or _has_fractions_or_signs(self.sample(index)):
                return index
        return None

    def _describes_rows(self, columns: list[int]) -> Literal["plainly", "perhaps"] | None:
        """Whether the first column is unlike the next two, which are like each other."""
        if len(columns) < 3:
            return None
        first, second, third = map(self.sample, columns[:3])
        before_text = _are_numbers(first) and not (_are_numbers(second) or _are_numbers(third))
        link = _share({*second}, {*third}) if before_text else 0
        weighs = _has_fractions_or_signs(first) and not any(map(_NO_LABEL.fullmatch, second + third))
        is_marked = weighs or (_are_numbers(first) and self._are_named(columns[1:3]))
        if link >= _LINKED and (is_marked or not self.has_header or _steps(first) == {1}):
            return "plainly"
        is_unlike = link or is_marked or _numbers_rows(first, second, third)
        return "perhaps" if is_unlike and not self._are_named(columns[:2]) else None

    def _are_named(self, pair: list[int]) -> bool:
        return self.has_header and is_pair_of_names([str(self.names[index]) for index in pair], [])


def _numbers_rows(first: Cells, second: Cells, third: Cells) -> bool:
    """1, 2, 3… before two columns of one kind. A path starts so too, and a tree with a few weights."""
    if len(first) < 3 or _steps(first) != {1} or (_steps(second[:-1]) == {1} and second[0] == first[1]):
        return False
    if all(map(str.isdecimal, second + third)):
        are_alike = len(first) >= _FEWEST_NUMBERED and len({*third}) > 2
    else:
        are_alike = not (_are_numbers(second) or _are_numbers(third))
    return are_alike and 2 * len({*third}) > len({*second})


def _sharing_most(columns: list[int], read: Callable[[int], Sequence[str]], margin: int) -> list[int] | None:
    labels = {index: set(read(index)) for index in columns[:_COLUMNS_COMPARED]}
    shares = {(a, b): _share(labels[a], labels[b]) for a, b in combinations(labels, 2)}
    usual = shares[columns[0], columns[1]]
    by_chance = _SHARED_BY_CHANCE if usual else 2
    rivals = [
        (a, b) for a, b in shares if shares[a, b] > margin * usual and len(labels[a] & labels[b]) > by_chance
    ]
    return list(max(rivals, key=shares.__getitem__)) if rivals else None


def _share(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(1, len(one), len(other))


def _has_fractions_or_signs(cells: Cells) -> bool:
    are_signs = {cell.rstrip("1") for cell in cells} in ({"", "-"}, {"+", "-"}) and len(cells) > 2
    return are_signs or (_are_numbers(cells) and any(map(_FRACTION.fullmatch, cells)))


def _are_numbers(cells: Cells) -> bool:
    return all(is_number(cell) for cell in cells if cell)


def _steps(cells: Cells) -> set[float]:
    """From each whole number to the next; 0 if there is anything else."""
    values = [parse_number(cell, ".") for cell in cells]
    return {b - a for a, b in pairwise(values)} if all(map(float.is_integer, values)) else {0}
