"""Millions of labelled things in little memory: a list's rows, or a shard's takes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Table(Generic[T]):
    """A sequence whose items stay in a file. Memory holds only columns of numbers to select by.

    The column `offset` is an item's place in the file. A column of names, such as `speaker`, holds
    indices of `names`. A selection shares the columns, and has its own `rows`.
    """

    columns: Mapping[str, np.ndarray]
    names: Sequence[str]
    fetch: Callable[[int], T]  # the item at an offset
    rows: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int | np.integer) -> T:
        return self.fetch(int(self.columns["offset"][self.rows[index]]))

    def __iter__(self) -> Iterator[T]:
        return map(self.fetch, map(int, self.column("offset")))

    def column(self, name: str) -> np.ndarray:
        return self.columns[name][self.rows]

    def select(self, which: np.ndarray | slice) -> "Table[T]":
        """By a mask, by indices or by a slice."""
        return replace(self, rows=self.rows[which])

    def where(self, column: str, wanted: Callable[[str], bool]) -> "Table[T]":
        """The items whose name in this column is wanted."""
        by_name = np.array([wanted(name) for name in self.names], bool)
        return self.select(by_name[self.column(column)])

    def distinct(self, column: str) -> set[str]:
        return {self.names[index] for index in np.unique(self.column(column))}

    def sorted_by(self, *columns: str) -> "Table[T]":
        """Equal items keep their order."""
        return self.select(np.lexsort([self.column(name) for name in reversed(columns)]))

    def by_speaker(self) -> dict[str, "Table[T]"]:
        """Each speaker's items. Speakers come in the order in which they first appear."""
        speakers = self.column("speaker")
        groups = group_indices(speakers)
        return {self.names[k]: self.select(own) for k, own in groups.items()}


def group_indices(keys: np.ndarray) -> dict[int, np.ndarray]:
    """The indices at which each key stands. Keys come in the order in which they first appear."""
    order = np.argsort(keys, kind="stable").astype(np.int32)
    groups = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if len(keys) else []
    return {int(keys[own[0]]): own for own in sorted(groups, key=lambda own: own[0])}
