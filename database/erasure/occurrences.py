"""Where a name occurs in the database's texts, and taking it out of chosen places.

A word that looks like the name may be another person, or no name at all. So only the places that
are known to mean the person are changed unasked. Every other place is an `Occurrence` to choose.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from database.erasure import scrubbing
from database.erasure.mentions import Mentions, Span, names_a_suspect, replaced
from database.session import Session
from database.texts import Change, RowKey, TextColumn

_PATHS = {"batch_files.name", "batch_files.path", "batch_files.folder"}
_PATH_PART = re.compile(r"[^/\\]+")


class Within(StrEnum):
    TEXT = "text"
    FILE_NAME = "file name"  # of a file or a folder, wherever it is repeated


@dataclass(frozen=True)
class TextSpan:
    """A stretch of one stored text."""

    column: TextColumn
    row: int
    text: str
    span: Span

    @property
    def row_key(self) -> RowKey:
        return self.column.table, self.row


@dataclass(frozen=True)
class Occurrence:
    """One decision for the analyst. A file name counts once, however many rows repeat it."""

    within: Within
    text: str
    span: Span
    places: tuple[TextSpan, ...]


@dataclass(frozen=True)
class OwnTexts:
    """What belongs to the subject of an erasure."""

    blanked: Collection[RowKey]  # rows, or cells as "table.column", that lose their text anyway
    about: Collection[RowKey]  # rows that stay, and in which the name means the subject
    file_names: Collection[str]
    shared_names: Collection[str]  # which even in a warning may mean a namesake


def find(
    session: Session, mentions: Mentions, own: OwnTexts
) -> tuple[list[TextSpan], list[Occurrence]]:
    """The places that certainly mean the subject, and all other occurrences."""
    texts = [
        (column, row, text)
        for column, row, text in scrubbing.texts(session)
        if (column.table, row) not in own.blanked
        and (f"{column.table}.{column.name}", row) not in own.blanked
        and mentions.occur_in(text)
    ]
    kept = {text for column, _, text in texts if column.name == "file_name"}
    kept |= {
        p for column, _, text in texts if column.among(_PATHS) for p in _PATH_PART.findall(text)
    }
    files = sorted(filter(mentions.occur_in, {*kept, *own.file_names}), key=len, reverse=True)

    certain: list[TextSpan] = []
    grouped: dict[tuple[Within, str, Span, TextSpan | None], list[TextSpan]] = defaultdict(list)
    for column, row, text in texts:
        as_name = mentions.spans(text, scrubbing.is_generated(column))
        for span in sorted({*as_name, *mentions.spans(text)}):
            place, around = TextSpan(column, row, text, span), _file_name(column, text, span, files)
            named = scrubbing.is_generated(column) and names_a_suspect(text, span)
            if place.row_key in own.about or (named and text[slice(*span)] not in own.shared_names):
                certain.append(place)
            elif around and (name := text[slice(*around)]) in kept:
                inner = span[0] - around[0], span[1] - around[0]
                grouped[Within.FILE_NAME, name, inner, None].append(place)
            elif around:  # a warning quotes a file that is being erased
                certain.append(TextSpan(column, row, text, around))
            elif span in as_name:
                grouped[Within.TEXT, text, span, place].append(place)
    return certain, [Occurrence(*key[:3], tuple(places)) for key, places in grouped.items()]


def changes(session: Session, places: Iterable[TextSpan]) -> list[Change]:
    """The changes that make those places read "erased". Nothing is stored yet."""
    spans: dict[tuple[TextColumn, int], dict[str, list[Span]]] = {}
    for place in places:
        of_cell = spans.setdefault((place.column, place.row), {})
        of_cell.setdefault(place.text, []).append(place.span)

    def erased(of_cell: dict[str, list[Span]], text: str) -> str:
        return replaced(text, of_cell.get(text, ()))

    return [
        change
        for (column, row), of_cell in spans.items()
        for change in scrubbing.edited(session, column, partial(erased, of_cell), row)
    ]


def _file_name(column: TextColumn, text: str, span: Span, files: list[str]) -> Span | None:
    """The name of a file or a folder of which the span is a part."""
    around: Iterator[Span] = iter(())
    if column.name == "file_name":
        return 0, len(text)
    if column.among(_PATHS):
        around = (part.span() for part in _PATH_PART.finditer(text))
    elif scrubbing.is_generated(column) or column.among({"batches.name"}):
        around = (each for name in files for each in scrubbing.quotes_of(name, text))
    return next((each for each in around if each[0] <= span[0] and span[1] <= each[1]), None)
