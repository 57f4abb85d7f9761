"""Checking a table of a recipe against the dataclass that it fills."""

from difflib import get_close_matches
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

_WANTED = {
    int: "a whole number, 0 or more",
    float: "a number, 0 or more",
    str: "text in quotes",
    bool: "true or false",
    dict: "a table",
}


def checked(table: Any, kind: type, where: str, signed: bool = False) -> dict[str, Any]:
    """The table as it is, or a `ValueError`. Nothing is converted: values name checkpoints."""
    if not isinstance(table, dict):
        raise ValueError(f"{where} must be a table")
    hints = get_type_hints(kind)
    for name, value in table.items():
        if name not in hints:
            near = get_close_matches(name, hints, 1)
            advice = f"Write '{near[0]}'" if near else f"It has {', '.join(hints)}"
            raise ValueError(f"{where} has no setting '{name}'. {advice}")
        _check(value, hints[name], f"'{name}' in {where}", signed)
    return table


def _check(value: Any, hint: Any, name: str, signed: bool) -> None:
    origin, inner = get_origin(hint), get_args(hint)
    if origin is UnionType:  # TOML has no None
        _check(value, inner[0], name, signed)
    elif origin is dict and isinstance(value, dict):
        for key, one in value.items():
            _check(one, inner[1], f"'{key}' of {name}", signed)
    elif origin not in (None, dict) and isinstance(value, list):
        for one in value:
            _check(one, inner[0], f"a value of {name}", signed)
    elif not _fits(value, hint, signed):
        wanted = _WANTED.get(origin or hint, "a list in brackets")
        raise ValueError(f"{name} is {value!r}, and must be {wanted}")


def _fits(value: Any, hint: Any, signed: bool) -> bool:
    if hint in (int, float):
        return type(value) in (int, hint) and (signed or value >= 0)
    return type(value) is hint
