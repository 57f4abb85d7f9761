"""Taking uninvolved suspects' names out of a bundle's text."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.bundles.contents import UNSAFE, Rows
from app.privacy import expiry
from database.mentions import Mentions, likely_in
from database.privacy import FormerNameRow
from database.scrubbing import with_file_names
from database.tables import SuspectRow

_WORD = "masked"
_TYPED = {"number", "requester", "request", "text", "label", "description", "note", "amendment"}
_GENERATED = {"warnings", "reason"}


def mask_names(session: Session, rows: Rows, involved: set[int], nobody: set[int]) -> int:
    """Present and former names. Returns how many texts held one."""
    texts: set[str] = set()

    def collect(text: str, generated: bool) -> str:
        texts.add(text)
        return text

    _edit(rows, collect)
    everyone = select(SuspectRow.id, SuspectRow.name).union_all(
        select(FormerNameRow.suspect_id, FormerNameRow.name)
    )
    ours: set[str] = set()
    others: set[str] = set()
    for suspect, name in session.execute(everyone):
        if suspect not in nobody:
            (ours if suspect in involved else others).add(name)
    mentions = Mentions(likely_in("\n".join(texts), others - ours))
    mentions.spare(ours)
    names = {row["file_name"] for table in rows.values() for row in table if "file_name" in row}
    files = {name: mentions.erase(name, word=_WORD) for name in names if mentions.occur_in(name)}
    changed = set()

    def mask(text: str, generated: bool) -> str:
        masked = text
        if mentions.occur_in(text):
            masked = with_file_names(text, files) if generated else text
            masked = mentions.erase(masked, generated, _WORD)
        if masked != text:
            changed.add(text)
        return UNSAFE.sub("\ufffd", masked)

    _edit(rows, mask)
    return len(changed)


def _edit(rows: Rows, edit: Callable[[str, bool], str]) -> None:
    def edited(value: Any, generated: bool) -> Any:
        if isinstance(value, list):
            return [edit(each, generated) for each in value]
        return value and edit(value, generated)

    for row in (row for table in rows.values() for row in table):
        for column in row.keys() & {"file_name", *_TYPED, *_GENERATED}:
            if not isinstance(row[column], int):  # a report's number
                row[column] = edited(row[column], column in _GENERATED)
    for case in rows["cases"]:
        case["name"] = edit(case["name"], False)
    for group in rows["search_groups"]:
        excluded = [[edit(label, False), parts] for label, parts in group["chosen"]["excluded"]]
        group["chosen"] = group["chosen"] | {"excluded": excluded, expiry.STORED_AS: []}
