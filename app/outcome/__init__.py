"""A result in plain words: the same in the window, on the command line and in the PDF."""

from typing import TypeAlias

from app.records import Comparison, Failure, Outcome, Search
from database.queries.privacy import ERASED
from models.calibration import Threshold
from models.voiceprint import DISGUISED_FROM, Disguise

TITLES = {
    Outcome.LEAD: "Investigative lead",
    Outcome.NO_MATCH: "No match",
    Outcome.RANKED: "Closed-set ranking",
    Outcome.CANNOT_ASSESS: "Cannot assess",
    Outcome.ERROR: "Error",
}
WHO_SPOKE = "Who spoke"
WHOM_IMITATED = "Whom the voice imitates"
IMITATED_NOTE = (
    "These suspects sound most like the disguised voice. That is no lead: someone always comes "
    "first, and a person who was imitated may be a victim."
)

_NO_IDENTIFICATION = "A lead is a reason to investigate, not an identification."

Result: TypeAlias = Search | Comparison | Failure


def title(result: Result) -> str:
    if result.outcome is Outcome.RANKED and isinstance(result, Comparison):
        return "Score only"
    return TITLES[result.outcome]


def sentence(result: Result) -> str:
    """The outcome as plain text, starting with its title. Escape it before use in markup."""
    return f"{title(result)}: {explanation(result)}"


def explanation(result: Result) -> str:
    """The sentence without its title."""
    if isinstance(result, Failure) or result.outcome is Outcome.CANNOT_ASSESS:
        return result.reason or ""
    return _of_search(result) if isinstance(result, Search) else _of_comparison(result)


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
        return f"{cause} That doesn't rule anyone out. The voiceprint is kept in the archive."
    passing = sum(candidate.lead for candidate in search.candidates)
    others = f" So {'does' if passing == 2 else 'do'} {counted(passing - 1, 'other suspect')}."
    return (
        f"{best} ranks first of {gallery} and passes {threshold}.{others if passing > 1 else ''} "
        f"{_NO_IDENTIFICATION}"
    )


def _of_comparison(comparison: Comparison) -> str:
    against = "an erased suspect" if comparison.suspect == ERASED else comparison.against
    scored = f"Against {against}, the voice scores {comparison.score:.3f}"
    if comparison.threshold is None:
        return f"{scored}. Without a calibration, that says nothing about who spoke."
    threshold = _threshold(comparison.threshold)
    if comparison.outcome is Outcome.LEAD:
        return f"{scored} and passes {threshold} in one comparison. {_NO_IDENTIFICATION}"
    if comparison.reason:
        return f"{scored}. {comparison.reason}"
    return f"{scored} and doesn't pass {threshold}. That doesn't rule out one speaker."


def _threshold(threshold: Threshold) -> str:
    return f"the threshold for a false-lead rate of {percent(threshold.false_lead_rate)}"


def disguise_sentence(disguise: Disguise) -> str:
    shown = f"{disguise.probability:.2f}"
    shown = {"0.00": "under 0.01", "1.00": "over 0.99"}.get(shown, shown)  # it is never certain
    chance = f"probability of disguise {shown}"
    if disguise.synthetic:
        return f"The speech appears to be synthetic: made from text (probability {shown})."
    if disguise.probability < DISGUISED_FROM:
        return f"No disguise was detected ({chance})."
    return f"The voice appears to be disguised ({chance}; family: {disguise.family})."


def synthetic_speech(name: str) -> str:
    """Why a recording that the engine hears as synthetic can't be assessed."""
    return (
        f"The speech in {name} is synthetic: a program made it from text. "
        "Nobody spoke it, so it identifies nobody."
    )


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def percent(rate: float) -> str:
    return f"{100 * rate:g}%"
