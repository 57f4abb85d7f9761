"""The page of one call, and the list of the calls that need none."""

from collections.abc import Sequence
from dataclasses import replace

from reportlab.platypus import Flowable

from app.charts.fonts import shortened
from app.charts.palette import PAPER
from app.outcome.excerpts import choice_sentences
from app.outcome.findings import headline
from app.outcome.numbers import counted, utc
from app.records import Outcome
from app.records.findings import Call, CallNote, Finding, Status
from app.report.contents import Contents
from app.report.pdf.blocks import Cell, Fact, facts, hash_text, listing, paragraphs
from app.report.pdf.lanes import Lane, Lanes
from app.report.pdf.text import BODY, CELL, LABEL, NOTE, NUMBER, STRONG, Text
from app.report.sections import titles
from app.report.sections.exhibits import fault_lines
from app.report.sections.findings import LABEL_WIDTH, finding_part, qualifiers, try_count
from app.report.sections.tries import tries_elsewhere
from app.report.sections.voices import side_by_side
from models.selection import format_time

_COLOURS = {Status.LEAD: PAPER.attention, Status.CONFIRMED: PAPER.attention}
_COLOURS[Status.LINKED] = PAPER.accent
_NOBODY_SOUGHT = (Status.KNOWN, Status.UNATTRIBUTED, Status.CANNOT_ASSESS)
_OTHERS = "No suspect or repeat caller was found in these calls. That rules nobody out."
_WITHHELD = "This call's notes are withheld until its blind second review has been made."


def has_page(contents: Contents, call: Call) -> bool:
    """Whether there is more to say about a call than fits a row of the list."""
    return (
        contents.short
        or call.note_count > 0
        or any(
            each.status not in _NOBODY_SOUGHT
            or each.reviews
            or each.blind
            or each.former_lead
            or contents.entry_of(each).search.outcome is Outcome.LEAD
            for each in call.findings
        )
    )


def call_page(contents: Contents, call: Call) -> list[Flowable]:
    """The call, then each voice with its evidence, and then what the examiner has added."""
    story: list[Flowable] = [facts(_particulars(contents, call), LABEL_WIDTH)]
    if lanes := [_lane(each) for each in call.findings if each.ranges]:
        story.append(Lanes(lanes, call.duration_s))
    for finding in sorted(call.findings, key=lambda each: each.status in _NOBODY_SOUGHT):
        story += [*finding_part(contents, finding), *side_by_side(contents, finding)]
    return [*story, *_notes(contents, call)]


def other_calls(contents: Contents) -> list[Flowable]:
    """Empty if every call has a page."""
    rows: list[list[Cell]] = [
        [
            Text(NUMBER, str(call.number)),
            [
                Text(CELL, call.file),
                hash_text(call.sha256),
                *(Text(LABEL, f"{label}: ", text) for label, text in _details(call)),
                *fault_lines(contents, call.sha256),
                *(Text(LABEL, text) for text in tries_elsewhere(contents, call)),
            ],
            [line for each in call.findings for line in _in_brief(contents, each)],
        ]
        for call in contents.casework.calls
        if not has_page(contents, call)
    ]
    columns = [("Call", 26), ("File and SHA-256", 318), ("Voices", None)]
    return [Text(BODY, _OTHERS), listing(columns, rows, {0})] if rows else []


def _in_brief(contents: Contents, finding: Finding) -> list[Flowable]:
    said = [try_count(finding), *qualifiers(contents, finding)]
    reason = [Text(LABEL, finding.reason)] if finding.reason else []
    return [Text(CELL, headline(finding, True)), Text(LABEL, ", ".join(said)), *reason]


def _details(call: Call) -> list[tuple[str, str]]:
    details = call.details
    known = {
        "Time": titles.call_time(details.time) if details.time else "",
        "From": details.from_number,
        "To": details.to_number,
        "Exhibit": details.exhibit,
    }
    return [(label, text) for label, text in known.items() if text]


def _particulars(contents: Contents, call: Call) -> list[Fact]:
    file = Text(STRONG, call.file, f", {format_time(round(call.duration_s))} long")
    rows: list[Fact] = [
        ("File", file),
        ("SHA-256", [hash_text(call.sha256), *fault_lines(contents, call.sha256)]),
    ]
    if details := _details(call):
        parts = [part for label, text in details for part in (f"{label}: ", text, ". ")]
        rows.append(("Call record", Text(CELL, *parts)))
    rows += [
        ("Exhibit", [Text(STRONG, each.label), *paragraphs(each.description)])
        for each in contents.details.exhibits
        if each.sha256 == call.sha256
    ]
    # Each finding states its own threshold, so the sentences on sharing the rate are left out.
    searches = (replace(contents.entry_of(each).search, rates=None) for each in call.findings)
    chosen = (f"{text} " for each in searches if not each.pooled for text in choice_sentences(each))
    if sentences := list(dict.fromkeys(chosen)):
        rows.append(("Voices", Text(CELL, *sentences)))
    return rows + [("Other tries", text) for text in tries_elsewhere(contents, call)]


def _lane(finding: Finding) -> Lane:
    who = headline(finding, for_report=True)
    if len(finding.speakers) > 1:  # the status would leave no room for the names
        who = " or ".join(each.name for each in finding.speakers)
    who = shortened(who, 34)
    label = f"{shortened(finding.voice, 14)}. {who}" if finding.voice else who
    return Lane(label, finding.ranges, _COLOURS.get(finding.status, PAPER.quiet))


def _notes(contents: Contents, call: Call) -> list[Flowable]:
    notes: Sequence[CallNote] = [n for n in contents.casework.notes if n.call == call.number]
    if not notes:
        return [Text(NOTE, _WITHHELD)] if call.note_count else []
    return [facts([_note(note) for note in notes], LABEL_WIDTH)]


def _note(note: CallNote) -> Fact:
    last, corrections = note.versions[-1], len(note.versions) - 1
    by = [last.examiner, ", "] if last.examiner else []
    corrected = f", after {counted(corrections, 'correction')}" if corrections else ""
    at = "" if note.at_s is None else f", at {format_time(round(note.at_s, 1))}"
    return f"Note on the call{at}", [
        *paragraphs(note.text),
        Text(LABEL, *by, utc(last.written_at), corrected),
    ]
