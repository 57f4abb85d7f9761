"""Conditions that several queries use."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import ColumnElement, SQLColumnExpression, bindparam


def among(column: SQLColumnExpression[Any], values: Iterable[Any]) -> ColumnElement[bool]:
    """`IN` for any number of values. A database limits how many it binds, so they are inlined."""
    return column.in_(bindparam(None, list(values), expanding=True, literal_execute=True))
