"""Lays out the first page, with the list of searches and what each outcome means."""

from collections.abc import Mapping

from reportlab.platypus import Flowable

from app.charts.fonts import shortened
from app.outcome import TITLES, warnings_of
from app.outcome.disguise import disguise_word
from app.outcome.excerpts import named_part, titled
from app.outcome.numbers import counted
from app.outcome.rates import key_rate_cell
from app.records import Outcome
from app.report.contents import Contents, NumberedSearch, named_suspect
from app.report.pdf.blocks import Cell, facts, heading, listing, side_by_side
from app.report.pdf.pages import PageNumber
from app.report.pdf.text import CELL, LABEL, NUMBER, STRONG, TITLE, Text
from app.report.sections import titles
from app.report.sections.results import outcome_box
from app.report.sections.summary import answer, particulars
from app.shared_audio.wording import LEAD_WITHHELD
from database.erased import ERASED

_LISTED_COLUMNS = 66  # of a name in the list; the search's own page gives it whole

_MEANINGS = {
    Outcome.LEAD: "The caller sounds more like this suspect than a stranger usually sounds like "
    "any of them. That does not prove who spoke, and it needs other evidence.",
    Outcome.NO_MATCH: "No enrolled suspect sounds enough like the caller, or the likeness may be "
    "an imitation. The caller may still be one of them: a poor line, little speech or a disguise "
    "can hide a voice.",
    Outcome.RANKED: "The suspects were only put in order of likeness. Someone comes first even if "
    "the caller is none of them.",
    Outcome.CANNOT_ASSESS: "No comparison was made, so the search says nothing about anyone.",
}
_SEVERAL = (
    "The false-lead rate holds for each search. The more searches are made, the likelier it is "
    "that one of the leads is false."
)
_VOICES = (
    "Each voice in a recording has its own search. A lead is for that voice alone, which may be "
    "the person who was called. Its page says when it speaks."
)
_COMPARISON = (
    "One recording was set against one voice. Its threshold holds for a single comparison, and "
    "not for a suspect whom a search picked out of many."
)
_NO_DETECTOR = (
    "The model used cannot tell whether a voice is disguised. A voice changer or voice conversion "
    "can hide the caller, or point to someone else."
)
_ERASED = (
    "Where a suspect reads “erased”, their name, audio and voiceprints were erased from the "
    "workspace after the search. The scores remain."
)


def summary(contents: Contents, parts: Mapping[str, str]) -> list[Flowable]:
    """`parts` maps each line of the table of contents to the title of its first chapter."""
    searches = contents.searches
    story = [Text(TITLE, "Speaker search report"), particulars.table(contents)]
    story += [*heading(titles.RESULT), *particulars.damage(contents)]
    if len(searches) > answer.SPELLED_OUT:
        story += [answer.tally(contents), *answer.compared(contents, alone=False)]
        story += [*answer.other_findings(contents), *_meanings(contents), *_parts(parts)]
        return [*story, *heading("Searches", room=140), _list(contents), *_comparisons(contents)]
    story += [answer.plain_answer(entry, len(searches) > 1) for entry in searches]
    story += [*answer.compared(contents, alone=not searches), *answer.other_findings(contents)]
    for entry in searches:
        search = entry.search
        caption = (f"Search {entry.number}: ", shortened(titled(search), 2 * _LISTED_COLUMNS))
        story.append(outcome_box(search, caption, entry.since))
    return [*story, *_comparisons(contents), *_meanings(contents), *_parts(parts)]


def _comparisons(contents: Contents) -> list[Flowable]:
    story = heading("Comparisons", room=130) if contents.comparisons else []
    for number, comparison in enumerate(contents.comparisons, 1):
        caption = f"Comparison {number}: ", named_part(comparison.recording)
        story.append(outcome_box(comparison, caption))
    return story


def _meanings(contents: Contents) -> list[Flowable]:
    searches = contents.searches
    present = {entry.search.outcome for entry in searches}
    rows = [(TITLES[outcome], text) for outcome, text in _MEANINGS.items() if outcome in present]
    chances = sum(entry.search.threshold is not None for entry in searches)
    if chances > 1 and Outcome.LEAD in present and len(searches) <= answer.SPELLED_OUT:
        rows.append(("Several searches", _SEVERAL))  # a tally says how many to expect
    if any(entry.search.choice and entry.search.choice.voice_count > 1 for entry in searches):
        rows.append(("Several voices", _VOICES))
    if contents.comparisons:
        rows.append(("Comparison", _COMPARISON))
    if any(result.model_sha256 not in contents.with_detector for result in contents.results):
        rows.append(("Disguise", _NO_DETECTOR))
    names = [each.name for entry in searches for each in entry.search.candidates]
    if ERASED in [*names, *(comparison.suspect for comparison in contents.comparisons)]:
        rows.append(("Erased", _ERASED))
    return [*heading("What this means"), facts(rows)]


def _parts(parts: Mapping[str, str]) -> list[Flowable]:
    pairs = [(Text(CELL, part), PageNumber(title)) for part, title in parts.items()]
    return [*heading("In this report", room=30 + 8 * len(pairs)), side_by_side(pairs)]


def _list(contents: Contents) -> Flowable:
    searches = contents.searches
    rows: list[list[Cell]] = []
    for entry in searches:
        search, suspect = entry.search, named_suspect(entry.search)
        lead = search.outcome is Outcome.LEAD
        outcome = [Text(STRONG if lead else CELL, TITLES[search.outcome])]
        outcome += [Text(LABEL, flag) for flag in _flags(contents, entry)]
        rows.append(
            [
                Text(NUMBER, str(entry.number)),
                [Text(CELL, shortened(search.recording.name, _LISTED_COLUMNS)), *_voice(entry)],
                outcome,
                Text(CELL, shortened(suspect.name, _LISTED_COLUMNS) if suspect else "–"),
                Text(LABEL, key_rate_cell(search)),
                PageNumber(titles.of_search(entry.number, len(searches))),
            ]
        )
    columns = [
        ("No.", 30),
        ("Recording", None),
        ("Outcome", 98),
        ("Suspect", 106),
        ("Measured in tests", 86),
        ("Page", 34),
    ]
    leads = [row for row, entry in enumerate(searches) if entry.search.outcome is Outcome.LEAD]
    return listing(columns, rows, numbers={0, 5}, marked=leads)


def _voice(entry: NumberedSearch) -> list[Flowable]:
    search = entry.search
    pool = f"Pooled with {len(search.pooled) - 1:,} more" if search.pooled else ""
    return [Text(LABEL, shortened(text, _LISTED_COLUMNS)) for text in (search.label, pool) if text]


def _flags(contents: Contents, entry: NumberedSearch) -> list[str]:
    search = entry.search
    flags = []
    if any(each.quality and each.quality.grade == "poor" for each in search.recordings):
        flags.append("Poor quality")
    if word := disguise_word(search.recording.disguise):
        flags.append(f"Appears {word}")
    if sum(candidate.lead for candidate in search.candidates) > 1:
        flags.append("Several suspects pass")
    if search.outcome is Outcome.NO_MATCH and search.reason:
        flags.append("Shared audio" if search.reason == LEAD_WITHHELD else "May be an imitation")
    flags += dict.fromkeys(f"Later hit: {hit.review}" for hit in contents.hits_of(search))
    if contents.contradicted(search):
        flags.append("Another try disagrees")
    if any(each.sha256 in contents.faults for each in search.recordings):
        flags.append("Evidence damaged")
    if warnings := warnings_of(search):
        flags.append(counted(len(warnings), "warning"))
    return flags
