"""Storing a bundle's rows under new ids, apart from the workspace's gallery."""

from collections import defaultdict
from datetime import UTC, datetime
from typing import Any, TypeAlias

import numpy as np

from app.bundles.container import Malformed
from app.bundles.contents import Rows
from app.cases.calls import instant_of
from app.privacy.masking import MASKED
from database.erased import ERASED
from database.queries import gallery, transfer
from database.queries.transfer import TABLES
from database.ranking import RANKING
from database.session import Session

NewIds: TypeAlias = dict[str, dict[Any, Any]]  # by table, and then by the id in the bundle


def store_rows(session: Session, rows: Rows, case_name: str) -> NewIds:
    """Raises `Malformed` for a row that refers to anything outside the bundle."""
    new: NewIds = defaultdict(dict)
    closing = _add_revisions(session, rows, new)
    for name in TABLES:
        for old in rows[name]:
            row = _renumbered(name, old, new)
            key = row.pop("id", row.get("sha256"))
            if key is not None and key in new[name]:
                raise Malformed(f"two of its {name} share an id")
            if "removed_in" in row and (name == "suspects" or row["removed_in"] is None):
                row["removed_in"] = closing
            if name == "cases":
                row["name"] = case_name
            _prepare(name, row, old, new)
            stored = transfer.add_row(session, name, row)
            if key is not None:
                new[name][key] = stored
    return new


def _add_revisions(session: Session, rows: Rows, new: NewIds) -> int:
    """Add a revision for each that the bundle names, and a last one that removes everybody.

    Returns the last one's id. They are stored in one transaction, so no search sees the others.
    """
    named = {
        row[column]
        for name in TABLES
        for column, table in transfer.foreign_keys(name).items()
        if table == "revisions"
        for row in rows[name]
    }
    for number in sorted(named - {None}):
        new["revisions"][number] = gallery.new_revision(session).id
    return gallery.new_revision(session).id


def _renumbered(name: str, row: dict[str, Any], new: NewIds) -> dict[str, Any]:
    row = dict(row)
    for column, table in transfer.foreign_keys(name).items():
        if row[column] is not None:
            if row[column] not in new[table]:
                raise Malformed(f"one of its {name} refers to something that it doesn't hold")
            row[column] = new[table][row[column]]
    return row


def _prepare(name: str, row: dict[str, Any], old: dict[str, Any], new: NewIds) -> None:
    of_mask = (old["id"] if name == "suspects" else old.get("suspect_id") or 0) < 0
    if name == "recordings":
        row["stored_at"] = datetime.now(UTC)
    elif name == "searches":
        for key in ("ranking", "imitated"):
            row[key] = _ranking(row[key], new["templates"])
    elif name == "calls":
        row["instant"] = instant_of(datetime.fromisoformat(row["time"])) if row["time"] else None
    elif name == "suspects":
        row["folded_name"] = gallery.fold(row["name"])
    # Nobody could ask for a mask's erasure, so it must hold nothing of a person.
    shown = row.get("name", row.get("suspect_name", ERASED))
    personal = row.get("vector") or name in ("reference_clips", "merges")
    if of_mask and (personal or shown not in (MASKED, ERASED)):
        raise Malformed("a masked suspect has a name, a reference or a template")


def _ranking(stored: bytes, new_ids: dict[int, int]) -> bytes:
    entries = np.frombuffer(stored, RANKING).copy()
    ids, scores = entries["template"].tolist(), entries["score"]
    if len(new_ids.keys() & ids) != len(ids) or not np.isfinite(scores).all():
        raise Malformed("one of its rankings can't be read")
    entries["template"] = [new_ids[each] for each in ids]
    return entries.tobytes()
