"""Validated values: the keys of a spec's tables, and the options of the public functions."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from graphsweep.errors import InputError, unknown_name

Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1)]
# Labels are text, but nobody should have to quote a node called 7.
Label = Annotated[str, BeforeValidator(lambda value: str(value) if type(value) is int else value)]
# A value of a node attribute, which may also be written as true or false.
Category = Annotated[str, BeforeValidator(lambda value: str(value) if isinstance(value, int) else value)]

_NUMPY = (np.generic, np.ndarray)


class Parameters(BaseModel):
    """Base of every set of keys. The docstring under a field describes its column and its docs entry."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        strict=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _plain_values(cls, values: Any) -> Any:
        return {key: _plain(value) for key, value in values.items()} if isinstance(values, dict) else values

    @classmethod
    def checked(cls, values: Mapping[str, Any] | Iterable[tuple[str, Any]], table: str = "") -> Self:
        """Validate `values`, or raise an `InputError` that names the key (as `table.key`)."""
        try:
            return cls.model_validate(dict(values))
        except ValidationError as error:
            raise cls._explain(error, table) from None

    @classmethod
    def _explain(cls, error: ValidationError, table: str) -> InputError:
        # A misspelt key also shows up as a missing one; the misspelling is the cause.
        problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        message = problem["msg"].removeprefix("Value error, ")
        if not problem["loc"]:
            return InputError(f"[{table}]: {message}" if table else message)
        key = str(problem["loc"][0])
        if problem["type"] == "extra_forbidden":
            return unknown_name(f"[{table}] key" if table else "key", key, cls.model_fields)
        name = f"{table}.{key}" if table else key
        if problem["type"] == "missing":
            return InputError(
                f"{name} is missing: {cls.model_fields[key].description or 'it has no default'}"
            )
        return InputError(f"{name} = {problem['input']!r}: {message.removeprefix('Input ')}")


def _plain(value: Any) -> Any:
    """Numpy values as Python's, and 1e6 as a whole number (which a float field takes back)."""
    if isinstance(value, _NUMPY):
        value = value.tolist()
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return value
