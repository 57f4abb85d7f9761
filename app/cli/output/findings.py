"""A case's findings, calls and people, as text."""

from collections.abc import Iterator, Sequence

from app.names import indented
from app.outcome.findings import (
    finding_sentences,
    headline,
    person_label,
    review_sentence,
    voice_title,
)
from app.outcome.numbers import utc
from app.records.findings import Call, CallNote, Finding, Overview, Status
from models.selection import format_time


def finding_lines(finding: Finding, verbose: bool) -> Iterator[str]:
    """One line, and the reasons if they are asked for or the finding names a suspect."""
    yield f"Finding {finding.number}. {voice_title(finding)}, {finding.file}. {headline(finding)}"
    notable = finding.waits or finding.reviews or finding.former_lead
    if verbose or notable or finding.status is Status.CANNOT_ASSESS:
        yield f"  {' '.join(finding_sentences(finding))}"
        yield from (indented(f"  {review_sentence(each)}") for each in finding.reviews)


def call_lines(call: Call, notes: Sequence[CallNote]) -> Iterator[str]:
    details = call.details
    facts = (
        call.file,
        details.time.isoformat(" ") if details.time else "",
        details.from_number and f"from {details.from_number}",
        details.to_number and f"to {details.to_number}",
        details.exhibit and f"exhibit {details.exhibit}",
    )
    yield f"Call {call.number}: {', '.join(filter(None, facts))}"
    yield from (f"  Finding {each.number}. {headline(each)}" for each in call.findings)
    for note in notes:
        moment = "" if note.at_s is None else f" at {format_time(note.at_s)}"
        version = f", version {len(note.versions)}" if note.versions[1:] else ""
        yield indented(f"  Note {note.id}{moment}{version}: {note.text}")


def overview_lines(overview: Overview) -> Iterator[str]:
    if overview.limited_to:
        yield f"  Searches only: {', '.join(each.name for each in overview.limited_to)}"
    for each in overview.people:
        calls = ", ".join(f"{n}{' (lead)' * (n in each.unreviewed)}" for n in each.calls)
        yield f"  Calls of {person_label(each.person)}: {calls or 'none'}"
    if last := overview.conclusion:
        author = f", {last.examiner}" if last.examiner else ""
        yield f"  Conclusion of {utc(last.written_at)}{author}: {last.text}"
