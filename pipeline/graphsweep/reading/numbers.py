"""Numbers as people write them: decimal commas, grouped thousands, percentages, money and bare signs."""

import functools
import math
import re
from collections import Counter
from collections.abc import Sequence

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none"})
SIGNS = {"+": 1.0, "-": -1.0, "positive": 1.0, "negative": -1.0, "pos": 1.0, "neg": -1.0}
_CURRENCY = re.compile(r"[$€£¥₹]")
_MARKS = [(".", ","), (",", ".")]
_GROUPING = " '’\u00a0\u202f\u2009"
_DIGITS_ALIKE = str.maketrans("23456789", "1" * 8)
_SPELLINGS = {
    mark: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{other}{_GROUPING}]\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        rf"(?:e[+-]?\d+)?(?:[{_GROUPING}]?%)?",
        re.IGNORECASE | re.ASCII,
    )
    for mark, other in _MARKS
}
_PLAIN = {
    mark: str.maketrans({mark: ".", **dict.fromkeys(other + _GROUPING + "%")}) for mark, other in _MARKS
}


def parse_number(text: str, decimal: str) -> float:
    """The finite value of `text`, or NaN.

    >>> parse_number("1.234,5", ","), parse_number("25%", ".")
    (1234.5, 0.25)
    """
    text = _CURRENCY.sub("", text.replace("−", "-"), count=1).strip()
    if not _SPELLINGS[decimal].fullmatch(text):
        return math.nan
    value = float(text.translate(_PLAIN[decimal])) / (100 if text.endswith("%") else 1)
    return value if math.isfinite(value) else math.nan


@functools.lru_cache(1024)  # finding the header asks about the same few cells many times
def is_number(text: str) -> bool:
    """Whether `text` is a sign, or a number under either decimal mark."""
    return text.casefold() in SIGNS or any(not math.isnan(parse_number(text, decimal)) for decimal in ".,")


def currencies(texts: Sequence[str]) -> list[str]:
    """The currency signs in a column. Amounts in two of them cannot be compared."""
    return list(dict.fromkeys(_CURRENCY.findall("".join(texts))))


def decimal_mark(texts: Sequence[str], separator: str | None) -> str | None:
    """The decimal mark of a column, or None if its values read either way, as 1,234 does."""
    joined = "\0\0".join(texts)
    if separator != ";" and "," not in joined and not re.search(r"\.\d{3}\W\d", joined):
        return "."
    shapes = Counter(joined.translate(_DIGITS_ALIKE).split("\0\0"))
    votes: Counter[tuple[str, ...]] = Counter()
    for shape, count in shapes.items():
        votes[tuple(mark for mark in ".," if not math.isnan(parse_number(shape, mark)))] += count
    only_point, only_comma = votes[(".",)], votes[(",",)]
    if only_point or only_comma:
        return "." if only_point >= only_comma else ","
    # Semicolons are what a spreadsheet writes where the decimal mark is a comma.
    usual, unusual = _MARKS[separator == ";"]
    return None if any(unusual in text and is_number(text) for text in shapes) else usual


def parse_numbers(texts: Sequence[str], decimal: str) -> list[float]:
    """A column's distinct cells. A dash is −1 only among signs: elsewhere it stands for a missing value."""
    values = [parse_number(text, decimal) for text in texts]
    if any(abs(value) not in (0, 1) for value in values if not math.isnan(value)):
        return values
    return [SIGNS.get(text.casefold(), value) for text, value in zip(texts, values, strict=True)]
