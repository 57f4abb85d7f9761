"""One voice on its call's page: the finding, the evidence for it, and its reviews."""

from dataclasses import replace

from reportlab.platypus import Flowable

from app.charts import score_figure
from app.charts.fonts import BOLD
from app.charts.palette import PAPER
from app.outcome import explanation, recordings_of, title, warnings_of
from app.outcome.disguise import disguise_sentence, disguise_word
from app.outcome.excerpts import turns
from app.outcome.findings import (
    agreement_sentence,
    errors_of,
    finding_sentences,
    headline,
    review_sentence,
    strength_sentence,
    tries_sentence,
)
from app.outcome.numbers import counted, measured_percent, utc
from app.outcome.quality import quality_in_brief
from app.outcome.rates import key_rate
from app.outcome.references import standing
from app.records import Candidate, Outcome, Search
from app.records.findings import Basis, Finding, Status
from app.report.contents import Contents
from app.report.pdf.blocks import Fact, box, facts, paragraphs
from app.report.pdf.figure import Chart
from app.report.pdf.pages import together
from app.report.pdf.text import CELL, STRONG, Style, Text
from database.erased import ERASED

POINTING = (Status.LEAD, Status.CONFIRMED)
_SEARCHED = (Basis.SEARCH, Basis.POOL)
LABEL_WIDTH = 68
_LOW_CURVE_ROWS = 4  # so that two findings and their plots fit a page
_TURNS = 6
_ORDINALS = {1: "first", 2: "second", 3: "third"}
_CLOSED = (
    "The suspects were only put in order of likeness. Someone comes first even if the caller is "
    "none of them, so only the annex names them."
)


def finding_part(contents: Contents, finding: Finding) -> list[Flowable]:
    """It is kept on one page, so that a plot is never taken for another finding's."""
    search = contents.entry_of(finding).search
    rows = [*_speech(finding, search), *_evidence(contents, finding), *_reviews(finding)]
    story = [_answer(contents, finding), facts(rows, LABEL_WIDTH)]
    if plotted := _plotted(contents, finding):
        roomy = contents.short and len(contents.casework.findings) <= 2
        rows_named = max(_rank(finding, plotted), 1 + finding.also_passes)
        low = {} if roomy else {"named": rows_named, "curve_rows": _LOW_CURVE_ROWS}
        story.append(Chart(lambda: score_figure(plotted, PAPER, errors=errors_of(finding), **low)))
    return together(story)


def try_count(finding: Finding) -> str:
    return "1 try" if finding.tries == 1 else f"{finding.tries:,} tries"


def qualifiers(contents: Contents, finding: Finding) -> list[str]:
    """A few words for each thing that weakens a finding."""
    search = contents.entry_of(finding).search
    poor = any(each.quality and each.quality.grade == "poor" for each in search.recordings)
    word, warnings = disguise_word(search.recording.disguise), len(warnings_of(search))
    said = [*["poor quality"] * poor, *[f"appears {word}"] * bool(word)]
    return said + [counted(warnings, "warning")] * bool(warnings)


def cautions(search: Search) -> list[Flowable]:
    disguise = search.recording.disguise
    lines: list[Flowable] = [Text(STRONG, disguise_sentence(disguise))] * bool(
        disguise_word(disguise)
    )
    return lines + [Text(STRONG, "Warning: ", text) for text in warnings_of(search)]


def title_style(finding: Finding) -> Style:
    colour = PAPER.attention if finding.status in POINTING else PAPER.accent
    return Style(size=11, font=BOLD, colour=colour)


def bears_out(finding: Finding, search: Search) -> bool:
    """Whether the search's outcome is the finding's, so that its error rate applies."""
    return finding.basis in (_SEARCHED if search.outcome is Outcome.LEAD else (None,))


def search_outcome(contents: Contents, finding: Finding) -> list[str]:
    """What the search behind a finding gave, in parts. It names nobody but the finding's person."""
    entry = contents.entry_of(finding)
    search = entry.search
    if finding.strength and finding.basis in _SEARCHED:
        rank, name = _rank(finding, search), finding.person.name if finding.person else "A suspect"
        others = sum(each.lead for each in search.candidates if each.rank != rank)
        then = search.candidates[rank - 1].name
        return [
            *(name, f" ranks {_ORDINALS.get(rank, f'number {rank}')}"),
            f" of {counted(search.gallery_size, 'suspect')}. ",
            f"The threshold is also passed by {counted(others, 'other suspect')}. " * bool(others),
            *(["The name then was ", then, ". "] if entry.since and then != name else []),
            *entry.since,
        ]
    if finding.basis is Basis.HIT:
        return []
    if search.outcome is Outcome.LEAD:
        whom = "an erased suspect" if search.candidates[0].name == ERASED else "a suspect"
        return [f"It gave a lead to {whom}, on which this finding doesn't rest. ", *entry.since]
    if search.outcome is Outcome.RANKED:
        return [f"{title(search)}. {_CLOSED}"]
    if search.outcome is Outcome.CANNOT_ASSESS:
        return [] if finding.status is Status.CANNOT_ASSESS else [explanation(search)]
    if finding.status is Status.KNOWN:
        return ["It gave no lead."]
    return [f"{title(search)}. ", explanation(search)]


def _answer(contents: Contents, finding: Finding) -> Flowable:
    unnamed = finding.status is Status.WORTH_LISTENING and finding.person is None
    if not any(finding.caller in each.speakers for each in contents.casework.findings):
        finding = replace(finding, caller=None)  # all its voices have names, so no table lists it
    in_rows = {strength_sentence(finding), tries_sentence(finding), agreement_sentence(finding)}
    said = [f"{each} " for each in finding_sentences(finding, unnamed) if each not in in_rows]
    if finding.status in (Status.CONFIRMED, Status.KNOWN):
        said = said[1:]  # the first only repeats the headline
    voice = [finding.voice, ". "] if finding.voice else []
    lines = [Text(title_style(finding), *voice, headline(finding, unnamed))]
    lines += [Text(CELL, *said)] if said else []
    return box([*lines, *cautions(contents.entry_of(finding).search)], finding.status in POINTING)


def _speech(finding: Finding, search: Search) -> list[Fact]:
    if not finding.ranges:
        return []
    seconds = sum(end - start for start, end in finding.ranges)
    channel = f" on channel {finding.channel}" if finding.channel else ""
    said = f"{seconds:,.1f} s{channel}, at {turns(finding.ranges, _TURNS)}. "
    return [("Speech", said + quality_in_brief(recordings_of(search)))]


def _evidence(contents: Contents, finding: Finding) -> list[Fact]:
    entry = contents.entry_of(finding)
    search = entry.search
    rows: list[Fact] = []
    if finding.strength:
        label = "Score set aside" if finding.status is Status.REJECTED else "Strength"
        rows.append((label, strength_sentence(finding)))
    if rates := _rates(finding, search):
        rows.append(("Error rates", rates))
    by = [", by ", search.examiner] if search.examiner else []
    made = [f"Record {search.id}, {utc(search.searched_at)}", *by, ". "]
    tried = f"{try_count(finding)} of this voice (finding {finding.number}). "
    tried += tries_sentence(finding).partition(". ")[2]  # the rate, without the count again
    differs = " Another try gave a different answer." * contents.contradicted(search)
    rows.append(("Search", Text(CELL, *made, *search_outcome(contents, finding))))
    rows.append(("Tries", tried.strip() + differs))
    if finding.strength and finding.status in POINTING:
        references = contents.hit_references.get(finding.hit_id or 0, entry.references)
        rulings = dict.fromkeys(text for each in references for text in standing(each))
        rows += [("A reference", paragraphs(text, STRONG)) for text in rulings]
    return rows


def _rates(finding: Finding, search: Search) -> str:
    if finding.strength is None:
        return key_rate(search) if bears_out(finding, search) else ""
    measured = finding.strength.threshold
    imitated = None if finding.basis is Basis.RECOGNITION else measured.imitated_lead_rate
    rates = {
        "a wrong voice passed in {} of searches": measured.measured_false_lead_rate,
        "the right one was missed in {}": measured.miss_rate,
        "an innocent suspect who was imitated passed in {}": imitated,
    }
    known = [text.format(measured_percent(r)) for text, r in rates.items() if r is not None]
    if not known:
        return f"Not measured for this kind of call ({measured.condition}) at this setting."
    calls = counted(measured.measured_calls, "call") if measured.measured_calls else "calls"
    size = measured.measured_gallery_size
    among = f", each searched among {size:,}" if size else ""
    return f"In tests on {calls} of this kind ({measured.condition}){among}: {'; '.join(known)}."


def _reviews(finding: Finding) -> list[Fact]:
    lines = [line for each in finding.reviews for line in paragraphs(review_sentence(each))]
    if agreement := agreement_sentence(finding):
        lines.append(Text(STRONG, agreement))
    return [("Review", lines)] if lines else []


def _rank(finding: Finding, search: Search) -> int:
    """Of the finding's suspect. The score finds them, since a merger changes their id."""
    score = finding.strength.score if finding.strength else None
    return next((each.rank for each in search.candidates if each.score == score), 1)


def _plotted(contents: Contents, finding: Finding) -> Search | None:
    """The search to plot, in which only the finding's suspect and those included have a name."""
    search, strength, person = contents.entry_of(finding).search, finding.strength, finding.person
    if finding.status in (Status.REJECTED, Status.KNOWN):
        return None
    if strength and person and finding.basis is Basis.HIT:
        hit = Candidate(1, person.name, strength.score, person.id, 0, strength.ratio, lead=True)
        rates = strength.threshold
        return replace(search, candidates=(hit,), rates=rates, distributions=None, closed_set=False)
    if not search.candidates or not (strength or (contents.short and finding.basis is None)):
        return None
    names = {each.rank: each.name for each in search.candidates if each.name in contents.included}
    other = finding.also_like
    names |= {c.rank: other.name for c in search.candidates if other and c.suspect_id == other.id}
    names |= {_rank(finding, search): person.name} if strength and person else {}
    ranked = (replace(c, name=names.get(c.rank, f"Rank {c.rank}")) for c in search.candidates)
    return replace(search, candidates=tuple(ranked))
