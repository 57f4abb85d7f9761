"""Places outside a person's own records where their name or number seems to stand."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

from app.names import printable
from database.erasure import scrubbing
from database.erasure.occurrences import Occurrence, Within
from database.session import Session
from database.tables.calls import CallRow
from database.tables.cases import CaseRow
from database.tables.gallery import SuspectRow

_CONTEXT = 50  # characters on either side of the name
_LEAST_DIGITS = 6  # of a telephone number that is looked for
_TITLES = {
    "batches": "A batch's name",
    "batch_files": "A batch's file",
    "call_notes": "A note",
    "calls": "A number or an exhibit",
    "case_details": "A detail",
    "case_notes": "A note",
    "cases": "The name",
    "comparisons": "A comparison's warning",
    "conclusions": "The conclusion",
    "exhibits": "An exhibit",
    "finding_reviews": "The reason for a review",
    "holds": "A hold's reason",
    "imports": "The sender's name for it",
    "links": "The reason for a link",
    "people": "A person's name",
    "reference_clips": "A reference's warning",
    "report_copies": "An earlier text in a kept report",
    "reports": "A report's amendment",
    "reviews": "A note on a hit",
    "search_groups": "A voice's label",
    "searched_voices": "A voice's label",
    "searches": "A search's warning",
    "transcript_lines": "A machine-made transcript",
}


@dataclass(frozen=True)
class Mention:
    """It may be the person, someone else, or an ordinary word. It stays unless it is chosen."""

    id: str  # the same in every plan, for as long as the text is unchanged
    where: str
    before: str
    name: str  # as it is written there
    after: str
    chosen: bool

    def __str__(self) -> str:
        return f"{self.where}: {self.before}[{self.name}]{self.after}"


def spellings(numbers: Iterable[str]) -> set[str]:
    """Telephone numbers as they were typed, and run together. A word such as "Withheld" is none."""
    digits = {number: "".join(filter(str.isdigit, number)) for number in numbers}
    return {form for both in digits.items() if len(both[1]) >= _LEAST_DIGITS for form in both}


def mention_id(occurrence: Occurrence) -> str:
    first = occurrence.places[0]
    cell = (*first.row_key, first.column.name) if occurrence.within is Within.TEXT else ()
    return hashlib.sha256(ascii((cell, occurrence.text, occurrence.span)).encode()).hexdigest()[:8]


def to_mention(session: Session, occurrence: Occurrence, chosen: bool) -> Mention:
    text, (start, end) = occurrence.text, occurrence.span
    before = "…" * (start > _CONTEXT) + text[max(start - _CONTEXT, 0) : start]
    after = text[end : end + _CONTEXT] + "…" * (len(text) > end + _CONTEXT)
    shown = (printable(part.replace("\n", " ")) for part in (before, text[start:end], after))
    before, name, after = shown
    return Mention(mention_id(occurrence), _where(session, occurrence), before, name, after, chosen)


def _where(session: Session, occurrence: Occurrence) -> str:
    title = "A file's or folder's name"
    if occurrence.within is Within.TEXT:
        title = _TITLES.get(occurrence.places[0].column.table, "A text")
        if len(calls := scrubbing.owners_in(session, "calls", [occurrence.places[0].row_key])) == 1:
            title += f", in call {session.get_one(CallRow, calls.pop()).number}"
    rows = {place.row_key for place in occurrence.places}
    clips = {row for row in rows if row[0] == "reference_clips"}
    cases = sorted(scrubbing.owners_in(session, "cases", rows))
    suspects = sorted(scrubbing.owners_in(session, "suspects", clips))
    owners = [f"the case {session.get_one(CaseRow, id_).name}" for id_ in cases]
    owners += [f"the suspect {session.get_one(SuspectRow, id_).name}" for id_ in suspects]
    return f"{title} of {', '.join(owners)}" if owners else title
