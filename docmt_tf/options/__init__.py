"""Frozen dataclasses whose fields are also flags, so each option is declared once.

What a user gave travels as `Flags`, since a model or a run remembers the rest. A group takes its
own part: `SearchConfig.of(flags)` over the defaults, or `search.updated(flags)` over a model's.
"""

import dataclasses
import math
import numbers
import os
import reprlib
import types
import typing
from collections.abc import Callable, Collection, Hashable, Mapping
from typing import Any, Self

from docmt_tf.errors import UserError
from docmt_tf.registry import Registry

Flags = Mapping[str, Any]  # Only the options that were given, by name.

_KINDS: dict[type, tuple[str, Callable[[Any], bool]]] = {
    bool: ("True or False", lambda x: isinstance(x, Hashable) and x in (True, False)),
    int: ("a whole number", lambda x: isinstance(x, numbers.Integral)),
    float: ("a number", lambda x: isinstance(x, numbers.Real)),
    str: ("a string", lambda x: isinstance(x, str | os.PathLike)),
}


def option(
    default: Any,
    help: str,
    *,
    choices: Collection[str] = (),
    least: float | None = None,
    most: float | None = None,
) -> Any:
    """A field that users can set. Fields declared without it are internal."""
    metadata = {"help": help, "choices": choices, "least": least, "most": most}
    return dataclasses.field(default=default, metadata=metadata)


@dataclasses.dataclass(frozen=True)
class Options:
    """Checks its own values, so the library and the command line refuse the same things."""

    def __post_init__(self) -> None:
        self.check_values(vars(self))

    @classmethod
    def check_values(cls, given: Flags) -> None:
        """Checks each value alone."""
        for field in cls.flag_fields():
            if field.name in given:
                _check_type(field, given[field.name])
                if given[field.name] is not None:
                    _check_value(field.name, given[field.name], field.metadata)

    @classmethod
    def flag_fields(cls) -> list[dataclasses.Field]:
        return [field for field in dataclasses.fields(cls) if field.metadata]

    @classmethod
    def select(cls, given: Flags) -> dict[str, Any]:
        """The part of `given` that belongs to this class."""
        return {f.name: given[f.name] for f in cls.flag_fields() if f.name in given}

    @classmethod
    def refuse_unknown(cls, keywords: Flags, *others: type["Options"]) -> None:
        known = {name for group in (cls, *others) for name in group.select(keywords)}
        if unknown := keywords.keys() - known:
            raise TypeError(f"Unknown option: {', '.join(sorted(unknown))}.")

    @classmethod
    def of(cls, given: Flags) -> Self:
        return cls(**cls.select(given))

    def updated(self, given: Flags) -> Self:
        return dataclasses.replace(self, **self.select(given))

    def conflicts(self, given: Flags) -> list[str]:
        """Describes each value in `given` that differs from the one here."""
        return [
            f"--{name}={value} (it has {getattr(self, name)})"
            for name, value in self.select(given).items()
            if value != getattr(self, name)
        ]


def require(condition: object, reason: str) -> None:
    if not condition:
        raise UserError(reason)


def value_type(field: dataclasses.Field) -> Any:
    """The type of a field, apart from None."""
    is_optional = isinstance(field.type, types.UnionType)
    return typing.get_args(field.type)[0] if is_optional else field.type


def _check_type(field: dataclasses.Field, value: Any) -> None:
    kind = value_type(field)
    if kind in _KINDS and not (value is None and kind is not field.type):
        description, fits = _KINDS[kind]
        require(fits(value), f"{field.name} must be {description}, not {reprlib.repr(value)}.")


def _check_value(name: str, value: Any, limits: Mapping[str, Any]) -> None:
    flag, choices = f"--{name}={value}", limits["choices"]
    if choices and value not in choices:
        advice = ", or name its module in --extensions" if isinstance(choices, Registry) else ""
        raise UserError(f"{flag}: choose from {', '.join(choices)}{advice}.")
    require(not isinstance(value, float) or math.isfinite(value), f"{flag} must be finite.")
    if limits["least"] is not None:
        require(value >= limits["least"], f"{flag} must be at least {limits['least']}.")
    if limits["most"] is not None:
        require(value <= limits["most"], f"{flag} must be at most {limits['most']}.")
