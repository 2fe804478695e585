"""Turning the lists and ranges of a spec's table into its validated combinations."""

import itertools
import math
import types
import typing
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self, TypeVar

import numpy as np
from pydantic import Field, model_validator

from graphsweep.errors import InputError, nearest, unknown_name
from graphsweep.parameters import Parameters
from graphsweep_tasks.spec import Settings

P = TypeVar("P", bound=Parameters)

MAX_POINTS = 1_000_000


class Range(Parameters):
    start: float
    stop: float
    num: Annotated[int, Field(ge=1, le=MAX_POINTS)]
    scale: Literal["linear", "log"] = "linear"

    @model_validator(mode="after")
    def _log_needs_one_sign(self) -> Self:
        if self.scale == "log" and self.start * self.stop <= 0:
            raise ValueError('scale = "log" needs from and to of one sign, and not 0')
        return self

    def values(self) -> list[float]:
        """Rounded to 12 digits, so that 0.1 is 0.1 in a query and in a refined grid."""
        if self.scale == "log":
            return [float(f"{value:.12g}") for value in np.geomspace(self.start, self.stop, self.num)]
        # Digits count from the larger end, or a range through 0 would hold 5e-17 in its place.
        digits = 11 - math.floor(math.log10(max(abs(self.start), abs(self.stop)) or 1))
        return [round(value, digits) + 0.0 for value in np.linspace(self.start, self.stop, self.num).tolist()]


def combinations(kind: type[P], keys: Mapping[str, Any], table: str) -> list[P]:
    """Every combination of the axes among `keys`, the last axis changing fastest."""
    axes = [axis(value, f"{table}.{key}", value_type(kind, key)) for key, value in keys.items()]
    _require_known(keys, kind, table)
    settings = [[(key, value) for value in values] for key, values in zip(keys, axes, strict=True)]
    return [kind.checked(pairs, table) for pairs in itertools.product(*settings)]


def require_few_points(settings: Settings, params: type[Parameters]) -> None:
    """Count the grid without making it."""
    inputs = sum(
        _size(Parameters, keys, table) for table in ("graph", "table") for keys in getattr(settings, table)
    )
    count = max(1, inputs) * max(1, sum(_size(params, keys, "params") for keys in settings.params))
    if count > MAX_POINTS:
        raise InputError(f"the grid has {count:,} points; the limit is {MAX_POINTS:,}. Split the sweep.")


def _size(kind: type[Parameters], keys: Mapping[str, Any], table: str) -> int:
    def length(key: str, value: Any) -> int:
        name = f"{table}.{key}"
        return (
            _range(value, name).num
            if isinstance(value, Mapping)
            else len(axis(value, name, value_type(kind, key)))
        )

    return math.prod(itertools.starmap(length, keys.items()))


def _require_known(keys: Iterable[str], kind: type[Parameters], table: str) -> None:
    """In TOML, a top-level key written below a table's heading belongs to that table."""
    for key in keys:
        meant = nearest(key, [*kind.model_fields, *Settings.model_fields])
        if meant and meant not in kind.model_fields:
            raise InputError(
                f"unknown [{table}] key {key!r}: did you mean {meant!r}? That goes above the first table."
            )


def axis(value: Any, name: str, kind: Any = None) -> list[Any]:
    """The values that one key takes."""
    if isinstance(value, Mapping):
        values = _range(value, name).values()
        return list(dict.fromkeys(map(round, values))) if kind is int else values
    if not isinstance(value, list):
        return [value]
    if not value:
        raise InputError(f"{name} is an empty list: give it at least one value")
    return [value] if kind is list and not isinstance(value[0], list) else value


def value_type(kind: type[Parameters], key: str) -> Any:
    """The plain type of a key's values (`int`, `list`, …), or None if it has several."""
    found = _plain_types(kind.model_fields[key].annotation) if key in kind.model_fields else set()
    return found.pop() if len(found) == 1 else None


def _plain_types(annotation: Any) -> set[Any]:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        return _plain_types(arguments[0])
    if origin in (typing.Union, types.UnionType):
        return set().union(*map(_plain_types, arguments)) - {type(None)}
    return set(map(type, arguments)) if origin is Literal else {origin or annotation}


def _range(given: Mapping[str, Any], name: str) -> Range:
    fields = {"from": "start", "to": "stop", "num": "num", "scale": "scale"}
    for key in given:
        if key not in fields:
            raise unknown_name(f"key in the range of {name}", key, fields)
    ends = [given.get("from"), given.get("to")]
    if "num" not in given or not all(isinstance(end, int | float) and abs(end) < 1e300 for end in ends):
        raise InputError(
            f"{name}: a range is written {{ from = 0.0, to = 1.0, num = 11 }}; got {dict(given)}"
        )
    return Range.checked({fields[key]: value for key, value in given.items()}, name)
