"""Every result in words, once, for the window, the terminal and the PDF.

This module words the outcome. Its siblings word the rates, ratios, disguise and the rest.
"""

from typing import TypeAlias

from app.outcome.disguise import disguise_sentence, disguise_word
from app.outcome.numbers import counted, percent
from app.records import Comparison, Failure, Outcome, Recording, Search
from database.erased import ERASED
from models.calibration import Threshold

TITLES = {
    Outcome.LEAD: "Investigative lead",
    Outcome.NO_MATCH: "No match",
    Outcome.RANKED: "Closed-set ranking",
    Outcome.CANNOT_ASSESS: "Cannot assess",
    Outcome.ERROR: "Error",
}
SHORT_TITLES = {**TITLES, Outcome.LEAD: "Lead", Outcome.RANKED: "Ranked"}
NO_IDENTIFICATION = "A lead is a reason to investigate, not an identification."

Result: TypeAlias = Search | Comparison | Failure


def title(result: Result) -> str:
    if result.outcome is Outcome.RANKED and isinstance(result, Comparison):
        return "Score only"
    return TITLES[result.outcome]


def named_title(result: Search | Comparison) -> str:
    """The title, with the name of whom a lead is for."""
    if result.outcome is not Outcome.LEAD:
        return title(result)
    name = result.candidates[0].name if isinstance(result, Search) else result.against
    return f"{title(result)}: {person(name)}"


def sentence(result: Result) -> str:
    """The outcome as plain text, starting with its title. Escape it before use in markup."""
    return f"{title(result)}: {explanation(result)}"


def explanation(result: Result) -> str:
    """The sentence without its title."""
    if isinstance(result, Failure) or result.outcome is Outcome.CANNOT_ASSESS:
        return result.reason or ""
    return _of_search(result) if isinstance(result, Search) else _of_comparison(result)


def short_answer(search: Search) -> str:
    """A few words, for a tab or a table."""
    lead = search.outcome is Outcome.LEAD
    return f"Lead: {search.candidates[0].name}" if lead else SHORT_TITLES[search.outcome]


def warnings_of(result: Search | Comparison) -> list[str]:
    """The result's stored warnings, and its device's notice."""
    return [*result.warnings, *filter(None, [result.device.notice])]


def cautions(result: Search | Comparison) -> list[str]:
    """The warnings, led by the detector's finding if the voice isn't natural."""
    disguise = result.recording.disguise
    first = [disguise_sentence(disguise)] if disguise_word(disguise) else []
    return list(dict.fromkeys([*first, *warnings_of(result)]))


def recordings_of(result: Search | Comparison) -> tuple[Recording, ...]:
    """The recordings of the unknown voice. A search may pool several."""
    return result.recordings if isinstance(result, Search) else (result.recording,)


def person(name: str) -> str:
    """A suspect's name within a sentence."""
    return "an erased suspect" if name == ERASED else name


def _of_search(search: Search) -> str:
    best = search.candidates[0].name
    best = "An erased suspect" if best == ERASED else best
    gallery = counted(search.gallery_size, "suspect")
    if search.threshold is None:
        return (
            f"{best} ranks first of {gallery}. Someone always comes first, "
            "so this doesn't show that the caller is among them."
        )
    threshold = _threshold(search.threshold)
    if search.outcome is Outcome.NO_MATCH:
        cause = search.reason or f"Nobody in the gallery of {gallery} passes {threshold}."
        known = search.choice and search.choice.known_voices
        kept = "Unless the voice is known in the case, its" if known else "The"
        return f"{cause} That doesn't rule anyone out. {kept} voiceprint is kept in the archive."
    passing = sum(candidate.lead for candidate in search.candidates)
    others = f" So {'does' if passing == 2 else 'do'} {counted(passing - 1, 'other suspect')}."
    return (
        f"{best} ranks first of {gallery} and passes {threshold}.{others if passing > 1 else ''} "
        f"{NO_IDENTIFICATION}"
    )


def _of_comparison(comparison: Comparison) -> str:
    against = person(comparison.suspect) if comparison.suspect else comparison.against
    scored = f"Against {against}, the voice scores {comparison.score:.3f}"
    if comparison.threshold is None:
        return f"{scored}. Without a calibration, that says nothing about who spoke."
    threshold = _threshold(comparison.threshold)
    if comparison.outcome is Outcome.LEAD:
        return f"{scored} and passes {threshold} in one comparison. {NO_IDENTIFICATION}"
    if comparison.reason:
        return f"{scored}. {comparison.reason}"
    return f"{scored} and doesn't pass {threshold}. That doesn't rule out one speaker."


def _threshold(threshold: Threshold) -> str:
    return f"the threshold for a false-lead rate of {percent(threshold.false_lead_rate)}"
