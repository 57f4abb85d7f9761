"""Lays out the first page: the request, the conclusion, and who speaks in which call."""

from collections.abc import Mapping

from reportlab.platypus import Flowable

from app.outcome.excerpts import named_part
from app.outcome.numbers import utc
from app.records.findings import Status
from app.report.contents import Contents
from app.report.pdf.blocks import facts, heading, paragraphs, side_by_side
from app.report.pdf.pages import PageNumber
from app.report.pdf.text import CELL, NOTE, STRONG, TITLE, Style, Text
from app.report.sections import titles
from app.report.sections.results import outcome_box
from app.report.sections.summary import answer, particulars, people

WITHHELD = (
    "A finding waits for a blind second review. Until it is made, the report leaves out the first "
    "decision, the examiner's conclusion and the notes on that call."
)
_SHORT_LINES, _LINE_COLUMNS = 9, 105  # a longer conclusion follows the table
_STRENGTH = (
    "Strength is the likelihood ratio, from the weakest call to the strongest: how many times more "
    "probable the score is if this person spoke than if someone else did."
)
_MEANINGS = {
    Status.LEAD: "The voice sounds more like this suspect than a stranger usually sounds like any "
    "of them. No examiner's decision holds yet. That does not prove who spoke.",
    Status.CONFIRMED: "An examiner listened and takes the voice for this person's. That is an "
    "opinion, and it needs other evidence.",
    Status.KNOWN: "The voice is taken for that of a victim, witness or officer of the case.",
    Status.LINKED: "One unknown caller seems to speak in several calls.",
}
_COMPARISON = (
    "One recording was set against one voice. Its threshold holds for a single comparison, and "
    "not for a suspect whom a search picked out of many."
)
_NO_DETECTOR = (
    "The model used cannot tell whether a voice is disguised. A voice changer or voice conversion "
    "can hide the caller, or point to someone else."
)


def summary(contents: Contents, parts: Mapping[str, str]) -> list[Flowable]:
    """`parts` maps each line of the table of contents to the title of its first chapter."""
    story = [Text(TITLE, titles.REPORT), particulars.table(contents)]
    conclusion, is_short = _conclusion(contents)
    story += [*particulars.damage(contents), *(conclusion if is_short else [])]
    story += [*heading(titles.RESULT), *_result(contents), *([] if is_short else conclusion)]
    return [*story, *_meanings(contents), *_parts(parts)]


def _conclusion(contents: Contents) -> tuple[list[Flowable], bool]:
    """The conclusion, and whether it leaves the table room on the first page."""
    casework, start = contents.casework, heading("The examiner's conclusion", room=50)
    if casework.withheld:
        return [*start, Text(STRONG, WITHHELD)], True
    written = casework.overview.conclusion if casework.overview else None
    if written is None:
        return [], True
    by = [written.examiner, ", "] if written.examiner else []
    lines = sum(1 + len(line) // _LINE_COLUMNS for line in written.text.split("\n"))
    story = [*start, *paragraphs(written.text, Style()), Text(NOTE, *by, utc(written.written_at))]
    return story, lines <= _SHORT_LINES


def _result(contents: Contents) -> list[Flowable]:
    findings = contents.casework.findings
    story = answer.headlines(contents)
    if found := people.voices_by_person(findings):
        story += [people.table(found), Text(NOTE, _STRENGTH)]
    story += [*answer.compared(contents, alone=not findings), *answer.asides(contents)]
    story += answer.voice_boxes(contents)
    if not findings and len(contents.comparisons) <= answer.SPELLED_OUT:
        for number, comparison in enumerate(contents.comparisons, 1):
            caption = f"Comparison {number}: ", named_part(comparison.recording)
            story.append(outcome_box(comparison, caption))
    return story


def _meanings(contents: Contents) -> list[Flowable]:
    present = {finding.status for finding in contents.casework.findings}
    rows = [(status.capitalize(), text) for status, text in _MEANINGS.items() if status in present]
    if contents.comparisons:
        rows.append(("Comparison", _COMPARISON))
    if any(result.model_sha256 not in contents.with_detector for result in contents.results):
        rows.append(("Disguise", _NO_DETECTOR))
    return [*heading("What this means"), facts(rows)] if rows else []


def _parts(parts: Mapping[str, str]) -> list[Flowable]:
    pairs = [(Text(CELL, part), PageNumber(title)) for part, title in parts.items()]
    return [*heading("In this report", room=30 + 8 * len(pairs)), side_by_side(pairs)]
