"""An entry in words. The log holds ids, and the names are those that the workspace has now."""

from collections.abc import Callable, Mapping
from typing import Any

from app.names import printable
from app.outcome.numbers import and_more
from database.audit import Action
from database.erased import is_erased
from database.queries import log
from database.session import Session
from database.tables.calls import CallNoteRow, CallRow
from database.tables.cases import ExhibitRow
from database.tables.findings import FindingReviewRow, FindingRow, Verdict
from database.tables.gallery import ReferenceRow, SuspectRow
from database.tables.people import PersonReferenceRow, PersonRow, Role
from database.tables.recordings import ExcerptRow
from database.tables.results import ComparisonRow
from database.tables.settings import CalibrationRow

_OWN_TITLES = {
    Action.FORMAT: "Workspace format",
    Action.EMBEDDING: "Re-embedding",
    Action.RULING: "Ruling on a reference",
    Action.REVIEW: "Review of a hit",
    Action.FINDING: "Finding",
    Action.PERSON: "Person of a case",
    Action.REPORT_REVIEW: "Review of a report",
    Action.HOLD: "Legal hold",
    Action.CHANGE: "Other change",
}
TITLES: Mapping[str, str] = {
    action: _OWN_TITLES.get(action, action.replace("-", " ").capitalize()) for action in Action
}
_NAMES_SHOWN = 3
_VERBS = {
    "added",
    "adopted",
    "changed",
    "limited",
    "marked",
    "queued",
    "removed",
    "renamed",
}  # whose object comes next
_NOUNS = {"sha256": "SHA-256", "fields": "its"}


def describe(session: Session, action: str, details: Mapping[str, Any]) -> str:
    if action == Action.FORMAT and "format" in details:
        return _format(details)
    known = [key for key in _PHRASES if key in details]
    parts = [_phrase(session, key, details[key]) for key in known]
    parts += [_plain(key, value) for key, value in details.items() if key not in {*known, "what"}]
    if "original" in details:  # last, so that the hash before it reads as the copy's
        parts.append(parts.pop(known.index("original")))
    what = str(details.get("what", ""))
    text = (" " if what in _VERBS else "; ").join(filter(None, (what, "; ".join(parts))))
    return printable(text[:1].upper() + text[1:])


def _format(details: Mapping[str, Any]) -> str:
    if "earlier" not in details:
        return f"The workspace was created, in format {details['format']}"
    return f"Upgraded from format {details['earlier']} to {details['format']}, and sealed as found"


def _phrase(session: Session, key: str, value: Any) -> str:
    ids = value if isinstance(value, list) else [value]
    if ids and all(isinstance(each, int) and abs(each) < 2**63 for each in ids):
        return "; ".join(dict.fromkeys(_PHRASES[key](session, ids)))
    return _plain(key, value)


def _plain(key: str, value: Any) -> str:
    if isinstance(value, bool):
        value = "yes" if value else "no"
    elif isinstance(value, list):
        value = ", ".join(map(str, value)) or "none"
    return f"{_NOUNS.get(key, key.replace('_', ' '))} {value}"


_Phrase = Callable[[Session, list[int]], list[str]]


def _named(noun: str, table: Any, column: str) -> _Phrase:
    def phrase(session: Session, ids: list[int]) -> list[str]:
        rows = {id_: session.get(table, id_) for id_ in ids}
        return [f"{noun} {getattr(row, column) if row else f'#{id_}'}" for id_, row in rows.items()]

    return phrase


def _files(session: Session, ids: list[int]) -> list[str]:
    names = []
    for id_ in ids:
        row = session.get(ExcerptRow, id_)
        if row is None or is_erased(row.sha256):
            names.append("an erased file")
        else:
            name = log.file_name(session, row.sha256)
            names.append(f"file {name + ', ' if name else ''}SHA-256 {row.sha256[:12]}…")
    return names


def _original(session: Session, ids: list[int]) -> list[str]:
    """Name the original with its whole hash, which is looked up so that it stays erasable."""
    row = session.get(ExcerptRow, ids[0])
    if row is None or is_erased(row.sha256):
        return ["derived from an erased file"]
    name = log.file_name(session, row.sha256)
    return [f"derived from {name or 'the file'} with SHA-256 {row.sha256}"]


def _searches(session: Session, ids: list[int]) -> list[str]:
    names = log.searched_files(session, ids)
    more = and_more(len(names) - _NAMES_SHOWN)
    numbers = f"{'searches' if len(ids) > 1 else 'search'} {', '.join(map(str, ids))}"
    return [f"{numbers} of {', '.join(names[:_NAMES_SHOWN])}{more}" if names else numbers]


def _comparison(session: Session, ids: list[int]) -> list[str]:
    row, names = session.get(ComparisonRow, ids[0]), log.compared_files(session, ids[0])
    sides = names[:1] if row and row.suspect_id else names
    return [f"comparison {ids[0]}" + (f" of {' with '.join(sides)}" if sides else "")]


def _numbered(noun: str) -> _Phrase:
    return lambda session, ids: [f"{noun}{'s' * (len(ids) > 1)} {', '.join(map(str, ids))}"]


def _people(session: Session, ids: list[int]) -> list[str]:
    rows = {id_: session.get(PersonRow, id_) for id_ in ids}
    return [
        f"{'caller' if row.role == Role.UNKNOWN else row.role} {row.name}"
        if row
        else f"person #{id_}"
        for id_, row in rows.items()
    ]


def _call_note(session: Session, ids: list[int]) -> list[str]:
    note = session.get(CallNoteRow, ids[0])
    call = session.get(CallRow, note.call_id) if note else None
    return [f"note {ids[0]}" + (f" on call {call.number}" if call else "")]


def _review(session: Session, ids: list[int]) -> list[str]:
    """The verdict is looked up, so that it stays hidden from a blind second examiner."""
    row = session.get(FindingReviewRow, ids[0])
    finding = session.get(FindingRow, row.finding_id) if row else None
    if row is None or finding is None:
        return [f"review #{ids[0]}"]
    if finding.blind:
        return [f"reviewed finding {finding.number}, which waits for a blind second review"]
    named = _PHRASES["suspect" if row.suspect_id else "person"]
    whom = named(session, list(filter(None, [row.suspect_id or row.person_id])))
    verb = "withdrew the decision on" if row.verdict == Verdict.WITHDRAWN else row.verdict
    return [f"{verb} finding {finding.number}{', blind' * bool(row.first_id)}", *whom]


_PHRASES: Mapping[str, _Phrase] = {
    "review": _review,
    "person": _people,
    "people": _people,
    "findings": _numbered("finding"),
    "calls": _numbered("call"),
    "details_of_calls": _numbered("the details of call"),
    "call_note": _call_note,
    "conclusion": lambda session, ids: ["the conclusion"],
    "person_references": _named("clip", PersonReferenceRow, "file_name"),
    "only": _named("to suspect", SuspectRow, "name"),
    "search": _searches,
    "searches": _searches,
    "comparison": _comparison,
    "suspect": _named("suspect", SuspectRow, "name"),
    "into": _named("into", SuspectRow, "name"),
    "reference": _named("clip", ReferenceRow, "file_name"),
    "references": _named("clip", ReferenceRow, "file_name"),
    "set_aside": _named("set aside", ReferenceRow, "file_name"),
    "excerpt": _files,
    "original": _original,
    "calibration": _named("calibration", CalibrationRow, "name"),
    "exhibit": _named("exhibit", ExhibitRow, "label"),
}
