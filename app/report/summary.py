"""The first page: the answer in plain words, for a reader who goes no further."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from reportlab.platypus import Flowable

from app.charts.fonts import BOLD, shortened
from app.excerpts import named_part, titled
from app.outcome import TITLES, counted
from app.records import Outcome
from app.report.blocks import (
    BODY,
    CELL,
    LABEL,
    NUMBER,
    STRONG,
    TITLE,
    box,
    facts,
    heading,
    listing,
    outcome_box,
)
from app.report.contents import Contents, Entry, cautions, named
from app.report.quality import quality_in_brief
from app.report.rates import in_a_word, in_brief
from app.report.text import Style, Text
from app.report.wording import moment, numbered, searches
from models.calibration.conditions import DISGUISED_FROM

_SPELLED_OUT = 2  # searches; more are tallied and listed
_LISTED_COLUMNS = 75  # of a name in the list; the search's own page gives it whole
_LEADS_NAMED = 6  # suspects; the list names the rest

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
_DAMAGED = (
    "Warning: the stored copies of these recordings are missing, or have changed since they were "
    "analysed. Restore them from a backup."
)
_UNHEARD = (
    "The model used cannot tell whether a voice is disguised. A voice changer or voice conversion "
    "can hide the caller, or point to someone else."
)


def summary(contents: Contents) -> list[Flowable]:
    entries = contents.entries
    story = [Text(TITLE, "Speaker search report"), _particulars(contents), *heading("Result")]
    if contents.damaged:
        names = [Text(CELL, name) for name in contents.damaged]
        story.append(box([Text(STRONG, _DAMAGED), *names], lead=True))
    if len(entries) > _SPELLED_OUT:
        story += [_tally(entries), *_hits(contents), *_meanings(contents)]
        return [*story, *heading("Searches"), _list(entries), *_comparisons(contents)]
    for entry in entries:
        caption = (f"Search {entry.number}: ", titled(entry.search))
        quality = quality_in_brief(entry.search.recordings)
        story.append(outcome_box(entry.search, caption, in_brief(entry.search), quality))
    return [*story, *_hits(contents), *_comparisons(contents), *_meanings(contents)]


def _particulars(contents: Contents) -> Flowable:
    made = contents.results
    examiners = dict.fromkeys([contents.case.examiner, *(result.examiner for result in made)])
    files = {result.recording.sha256 for result in made}
    files |= {each.sha256 for entry in contents.entries for each in entry.search.pooled}
    recordings = counted(len(files), "recording")
    work = [searches(len(contents.entries))] if contents.entries else []
    work += [counted(len(contents.comparisons), "comparison")] if contents.comparisons else []
    return facts(
        [
            ("Case", Text(STRONG, contents.case.name)),
            *(("Examiner", name) for name in [*filter(None, examiners)] or ["Not recorded"]),
            ("Material", f"{recordings}, in {' and '.join(work)}"),
            ("Case opened", moment(contents.case.opened_at)),
            ("Report written", moment(contents.written_at)),
        ]
    )


def _hits(contents: Contents) -> list[Flowable]:
    if not contents.hits:
        return []
    reviews = Counter(hit.review for hit in contents.hits)
    tally = ", ".join(f"{count} {review}" for review, count in reviews.items())
    text = (
        f"Suspects who were enrolled later gave hits in the archive ({tally}). A page lists them."
    )
    return [Text(replace(BODY, before=5), text)]


def _comparisons(contents: Contents) -> list[Flowable]:
    story = heading("Comparisons") if contents.comparisons else []
    for number, comparison in enumerate(contents.comparisons, 1):
        caption = f"Comparison {number}: ", named_part(comparison.recording)
        quality = quality_in_brief([comparison.recording])
        story.append(outcome_box(comparison, caption, quality=quality))
    return story


def _tally(entries: Sequence[Entry]) -> Flowable:
    outcomes = Counter(entry.search.outcome for entry in entries)
    leads = outcomes.pop(Outcome.LEAD, 0)
    headline = f"{leads or 'None'} of {searches(len(entries))} gave an investigative lead"
    lines = [Text(Style(size=12, font=BOLD), headline)]

    by_suspect: dict[str, list[int]] = {}
    for entry in entries:
        if entry.search.outcome is Outcome.LEAD:
            by_suspect.setdefault(entry.search.candidates[0].name, []).append(entry.number)
    most_often = sorted(by_suspect.items(), key=lambda pair: -len(pair[1]))
    line = Style(size=10)
    for name, numbers in most_often[:_LEADS_NAMED]:
        lines.append(Text(line, "•  ", name, f" is the lead in {numbered(numbers)}."))
    if more := len(most_often[_LEADS_NAMED:]):
        lines.append(Text(line, f"•  The list below names {counted(more, 'more suspect')}."))

    rest = [f"{TITLES[outcome]}: {searches(count)}." for outcome, count in outcomes.items()]
    if warned := sum(bool(cautions(entry.search)) for entry in entries):
        rest.append(f"Warnings apply to {searches(warned)}.")
    if leads:
        rest.append("A lead is a reason to investigate, not an identification.")
    return box([*lines, Text(line, " ".join(rest))], lead=leads > 0)


def _meanings(contents: Contents) -> list[Flowable]:
    entries = contents.entries
    present = {entry.search.outcome for entry in entries}
    rows = [(TITLES[outcome], text) for outcome, text in _MEANINGS.items() if outcome in present]
    if sum(entry.search.threshold is not None for entry in entries) > 1 and Outcome.LEAD in present:
        rows.append(("Several searches", _SEVERAL))
    if any(entry.search.choice and entry.search.choice.voice_count > 1 for entry in entries):
        rows.append(("Several voices", _VOICES))
    if contents.comparisons:
        rows.append(("Comparison", _COMPARISON))
    if any(result.model_sha256 not in contents.hearing for result in contents.results):
        rows.append(("Disguise", _UNHEARD))
    closing = "Each result has its own page, with its error rates. The last part gives the limits."
    return [*heading("What this means"), facts(rows), Text(replace(BODY, before=5), closing)]


def _list(entries: Sequence[Entry]) -> Flowable:
    rows = []
    for entry in entries:
        search, suspect = entry.search, named(entry.search)
        lead = search.outcome is Outcome.LEAD
        outcome = [Text(STRONG if lead else CELL, TITLES[search.outcome])]
        outcome += [Text(LABEL, flag) for flag in _flags(entry)]
        rows.append(
            [
                Text(NUMBER, str(entry.number)),
                [Text(CELL, shortened(search.recording.name, _LISTED_COLUMNS)), *_voice(entry)],
                outcome,
                Text(CELL, shortened(suspect.name, _LISTED_COLUMNS) if suspect else "–"),
                Text(LABEL, in_a_word(search)),
            ]
        )
    columns = [
        ("No.", 26),
        ("Recording", None),
        ("Outcome", 96),
        ("Suspect", None),
        ("Measured in tests", 92),
    ]
    leads = [row for row, entry in enumerate(entries) if entry.search.outcome is Outcome.LEAD]
    return listing(columns, rows, numbers={0}, marked=leads)


def _voice(entry: Entry) -> list[Flowable]:
    search = entry.search
    pool = f"Pooled with {len(search.pooled) - 1:,} more" if search.pooled else ""
    return [Text(LABEL, shortened(text, _LISTED_COLUMNS)) for text in (search.label, pool) if text]


def _flags(entry: Entry) -> list[str]:
    search = entry.search
    flags = []
    if any(each.quality and each.quality.grade == "poor" for each in search.recordings):
        flags.append("Poor quality")
    if search.recording.disguise and search.recording.disguise.probability >= DISGUISED_FROM:
        flags.append("Appears disguised")
    if sum(candidate.lead for candidate in search.candidates) > 1:
        flags.append("Several suspects pass")
    if search.outcome is Outcome.NO_MATCH and search.reason:
        flags.append("May be an imitation")
    if warnings := cautions(search):
        flags.append(counted(len(warnings), "warning"))
    return flags
