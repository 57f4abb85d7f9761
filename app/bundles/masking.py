"""Taking uninvolved suspects' names out of a bundle's text."""

from collections.abc import Callable
from typing import Any

from app.bundles.contents import UNSAFE, Rows
from app.privacy.masking import Masker, TextKind
from database.session import Session

_TYPED = ("number", "requester", "request", "text", "label", "description", "note", "amendment")
_KINDS = {
    **dict.fromkeys(_TYPED, TextKind.TYPED),
    **dict.fromkeys(("exhibit", "from_number", "to_number"), TextKind.TYPED),
    **dict.fromkeys(("warnings", "reason"), TextKind.GENERATED),
    "file_name": TextKind.FILE_NAME,
}


def mask_names(session: Session, rows: Rows, involved: set[int]) -> int:
    """Mask the present and former names of uninvolved suspects. Returns how many texts changed."""
    texts: set[tuple[str, TextKind]] = set()

    def collect(text: str, kind: TextKind) -> str:
        texts.add((text, kind))
        return text

    _edit(rows, collect)
    masker = Masker(session, involved, texts)
    masked = {(text, kind): masker.masked(text, kind) for text, kind in texts}
    _edit(rows, lambda text, kind: UNSAFE.sub("\ufffd", masked[text, kind]))
    return len({text for (text, _), new in masked.items() if new != text})


def _edit(rows: Rows, edit: Callable[[str, TextKind], str]) -> None:
    def edited(value: Any, kind: TextKind) -> Any:
        if isinstance(value, list):
            return [edit(each, kind) for each in value]
        return value and edit(value, kind)

    for row in (row for table in rows.values() for row in table):
        for column in row.keys() & _KINDS.keys():
            if not isinstance(row[column], int):  # a report's number
                row[column] = edited(row[column], _KINDS[column])
    for row in (*rows["cases"], *rows["people"]):
        row["name"] = edit(row["name"], TextKind.TYPED)
    for group in rows["search_groups"]:
        voices = group["chosen"]["excluded"]
        excluded = [[edit(label, TextKind.TYPED), parts] for label, parts in voices]
        group["chosen"] = group["chosen"] | {"excluded": excluded, "expired": []}
        group["chosen"].pop("only", None)  # the ids of suspects, which mean nothing elsewhere
