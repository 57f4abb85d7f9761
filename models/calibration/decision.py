"""Deciding a call's search of the gallery."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.calibration.calibration import IMITATION, SEARCH, Calibration, Distributions, Rates
from models.calibration.conditions import Condition
from models.calibration.gallery import Gallery
from models.calibration.impostors import each_of
from models.calibration.pairs import RIVALS, Pairs, Searches, describe_calls, describe_suspects
from models.calibration.scale import NOT_VALIDATED, RESTS_ON_IMITATION, Ratio
from models.voiceprint import Voiceprint

_CROWDED = (
    "Two suspects both score unusually high. Close rivals raise the threshold, so neither is a "
    "lead: check whether one person is enrolled twice."
)
_KNOWN_DISGUISED = (
    "The best match is with a disguised or synthetic voice. The likeness may come from a shared "
    "program, or from the person whom that voice imitates, so it is no lead."
)
_PLOTTED_RATES = 1 / (1 + np.exp(np.linspace(-6, 9.2, 77)))  # from 99.8% down to 0.01%


@dataclass(frozen=True)
class Threshold:
    """Rates are fractions of whole searches, and None where they weren't measured."""

    value: float  # a lead's score is above this
    false_lead_rate: float  # as asked for
    extrapolated: bool  # the rate, the condition or the size lies beyond the calibration's data
    condition: str  # in words
    measured_false_lead_rate: float | None = None  # a lead, though the caller isn't enrolled
    miss_rate: float | None = None  # the caller is enrolled, and isn't the lead
    top1_rate: float | None = None
    top5_rate: float | None = None
    measured_gallery_size: int | None = None  # the measured size nearest to the real one
    measured_calls: int | None = None
    # Of converted calls that imitate a suspect, heard as disguised or not: that suspect is the lead
    imitated_lead_rate: float | None = None


@dataclass(frozen=True)
class ImpostorCdf:
    """How often the best score of a search stays below each score when its caller is a stranger."""

    scores: tuple[float, ...]  # rising
    probabilities: tuple[float, ...]


@dataclass(frozen=True)
class Decision:
    lead: bool  # the suspect with the best score is one
    withheld: str | None  # why not, though that score passes the threshold
    threshold: Threshold
    ratios: tuple[Ratio, ...]  # in the gallery's order
    impostor_cdf: ImpostorCdf
    distributions: Distributions | None  # None where the condition wasn't measured
    warning: str | None = None  # for the analyst
    further_leads: int = 0  # the suspects straight after a lead who pass the same tests
    imitation: bool = False  # it is withheld because the call may imitate that suspect
    caution: str | None = None  # why the best score could be no lead, whether or not it passes


@dataclass(frozen=True)
class Rule:
    """How one task judges its best comparison."""

    task: str
    size: int
    levels: Callable[[np.ndarray], np.ndarray]  # thresholds for false-lead rates
    covered: bool  # by the calibration's data
    barred: bool


def decide(
    calibration: Calibration, voiceprint: Voiceprint, gallery: Gallery, false_lead_rate: float
) -> Decision:
    """A stranger's search of this gallery gives a lead at `false_lead_rate`."""
    check_rate(false_lead_rate)
    pairs = against_gallery(calibration, [voiceprint], gallery)[0]
    search = search_of(pairs, gallery.size)
    rule = Rule(
        SEARCH,
        gallery.size,
        lambda rates: calibration.levels(search, rates)[0],
        calibration.covers(gallery.size, search.best.codes[0], false_lead_rate)
        and not search.best.known["disguised"][0],
        bool(calibration.bars(search.best)[0]),
    )
    decision = conclude(calibration, voiceprint, pairs, rule, false_lead_rate)
    ranked = pairs[np.argsort(-pairs.score, kind="stable")]
    if decision.lead:
        passes = (ranked.score > decision.threshold.value) & ~calibration.bars(ranked)
        return replace(decision, further_leads=int(np.logical_and.accumulate(passes[1:]).sum()))
    if decision.withheld or gallery.size == 1:
        return decision
    two = Searches.one_to_one(ranked[:2])
    crowded = calibration.leads(two, each_of(gallery.size, [false_lead_rate])).all()
    return replace(decision, warning=_CROWDED if crowded else None)


def check_rate(false_lead_rate: float) -> None:
    if not 0 < false_lead_rate < 1:
        raise ValueError(f"a false-lead rate lies between 0 and 1, not at {false_lead_rate}")


def against_gallery(
    calibration: Calibration, voiceprints: Sequence[Voiceprint], gallery: Gallery
) -> Pairs:
    """(call, suspect)"""
    if gallery.size < 1:
        raise ValueError("an empty gallery has no threshold")
    if len(gallery.templates) < min(gallery.size, 1 + RIVALS):
        raise ValueError(f"a threshold needs the search's best {1 + RIVALS} suspects")
    calls = describe_calls(voiceprints, calibration.cohort_mean)
    suspects = describe_suspects(gallery, calibration.cohort_mean)
    # Rehearsals leave this out, since a list's references are known to be natural.
    suspects["disguised"] = suspects["disguise"] = gallery.disguised
    return Pairs.table(voiceprints, calls, gallery.templates, suspects)


def search_of(pairs: Pairs, size: int) -> Searches:
    """The one search that a call's comparisons make up."""
    order = np.argsort(-pairs.score, kind="stable")
    return Searches(size, pairs[order[:1]], pairs.score[None, order[1 : 1 + RIVALS]])


def conclude(
    calibration: Calibration, voiceprint: Voiceprint, pairs: Pairs, rule: Rule, rate: float
) -> Decision:
    best = pairs[pairs.score.argmax()]
    condition = Condition.of(voiceprint, bool(best.known["narrowband"]))
    value, *curve = rule.levels(np.append(rate, _PLOTTED_RATES)).tolist()
    natural = not best.known["disguised"]  # as the known side was wherever rates were measured
    words = (
        condition.words if natural else f"{condition.words}, against a disguised or synthetic voice"
    )
    if voiceprint.net_speech_s > calibration.longest_s:
        words += f" (tested on calls of up to {math.ceil(calibration.longest_s)} s)"
    threshold = Threshold(value, rate, not rule.covered, words)
    if natural and (measured := calibration.rates(rule.task, condition.key, rule.size)):
        threshold = _with_rates(threshold, measured, rule.size)
    if rule.task == SEARCH and (imitations := calibration.rates(IMITATION, "", rule.size)):
        threshold = replace(threshold, imitated_lead_rate=imitations.at(rate)[0])
    passes = float(best.score) > value
    why = _why_withheld(calibration, condition) if natural else _KNOWN_DISGUISED
    return Decision(
        lead=passes and not rule.barred,
        withheld=why if passes and rule.barred else None,
        threshold=threshold,
        ratios=_ratios(calibration, pairs),
        impostor_cdf=ImpostorCdf(tuple(curve), tuple((1 - _PLOTTED_RATES).tolist())),
        distributions=calibration.distributions.get(condition.key) if natural else None,
        imitation=passes and rule.barred and natural,
        caution=why if rule.barred else None,
    )


def _with_rates(threshold: Threshold, rates: Rates, size: int) -> Threshold:
    """Leaves out a rank that nobody can miss."""
    false_leads, misses = rates.at(threshold.false_lead_rate)
    smaller = min(size, rates.gallery_size)
    return replace(
        threshold,
        measured_false_lead_rate=false_leads,
        miss_rate=misses,
        top1_rate=rates.top1 if smaller > 1 else None,
        top5_rate=rates.top5 if smaller > 5 else None,
        measured_gallery_size=rates.gallery_size,
        measured_calls=rates.calls,
    )


def _ratios(calibration: Calibration, pairs: Pairs) -> tuple[Ratio, ...]:
    barred = calibration.validates(pairs) & calibration.guard.bars(pairs)
    found = (array.tolist() for array in (*calibration.log_ratios(pairs), barred))
    return tuple(
        (RESTS_ON_IMITATION if imitated else NOT_VALIDATED)
        if math.isnan(log10)
        else Ratio.of(log10, bounded)
        for log10, bounded, imitated in zip(*found, strict=True)
    )


def _why_withheld(calibration: Calibration, condition: Condition) -> str:
    state = "is disguised" if condition.disguised else "may be disguised"
    if calibration.guard.likeness is None:
        return (
            f"The voice {state}, and the calibration had too few disguised calls to tell "
            "who spoke from whom the voice imitates. So the best score is no lead."
        )
    return (
        f"The voice {state}, and its best match is the person whom it sounds like. "
        "A converter may be imitating that person, so the match is no lead."
    )
