"""The order of a sorted list, the same in the window and on the command line."""

import re
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

T = TypeVar("T")

_NUMBER = re.compile(r"(\d+)")


def in_order(records: Iterable[T], key: Callable[[T], Any], descending: bool = False) -> list[T]:
    """Records whose key is None come last either way, and call-9 comes before call-10."""
    keyed = [(key(record), record) for record in records]
    known = [(_natural(k) if isinstance(k, str) else k, r) for k, r in keyed if k is not None]
    known.sort(key=lambda pair: pair[0], reverse=descending)
    return [record for _, record in known] + [record for k, record in keyed if k is None]


def _natural(text: str) -> list[str | int]:
    return [int(p) if n % 2 else p for n, p in enumerate(_NUMBER.split(text.casefold()))]
