"""Deciding a call's search of the gallery."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.calibration.calibration import IMITATION, SEARCH, Calibration, Distributions, Rates
from models.calibration.conditions import Condition
from models.calibration.gallery import Gallery
from models.calibration.impostors import per_search_rates
from models.calibration.pairs import RIVALS, Pairs, Searches, describe_calls, describe_suspects
from models.calibration.scale import NOT_VALIDATED, RESTS_ON_IMITATION, Ratio
from models.voiceprint import ADAPTED, Voiceprint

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
    # How often a converted call makes the suspect whom it imitates the lead, detected or not.
    imitated_lead_rate: float | None = None


@dataclass(frozen=True)
class ImpostorCdf:
    """How often the best score of a search stays below each score when its caller is a stranger."""

    scores: tuple[float, ...]  # rising
    probabilities: tuple[float, ...]


@dataclass(frozen=True)
class Decision:
    lead: bool  # whether the suspect with the best score is a lead
    withheld: str | None  # why there is no lead, although the best score passes the threshold
    threshold: Threshold
    ratios: tuple[Ratio, ...]  # in the gallery's order
    impostor_cdf: ImpostorCdf
    distributions: Distributions | None  # None where the condition wasn't measured
    warning: str | None = None  # for the analyst
    further_leads: int = 0  # how many suspects ranked straight after the lead would be leads too
    imitation: bool = False  # the lead is withheld because the call may imitate that suspect
    # Why the best match can't be a lead, whether or not its score passes.
    caution: str | None = None


@dataclass(frozen=True)
class TaskRule:
    """What differs between deciding a search, an archive hit and a comparison of two calls."""

    task: str  # `SEARCH`, `ARCHIVE` or `RECORDINGS`
    size: int  # how many comparisons share the false-lead rate
    thresholds: Callable[[np.ndarray], np.ndarray]  # from false-lead rates to their thresholds
    covered: bool  # False if the threshold is extrapolated beyond the calibration's data
    withheld: bool  # True if the best pair can't be a lead, however high its score


def decide(
    calibration: Calibration, voiceprint: Voiceprint, gallery: Gallery, false_lead_rate: float
) -> Decision:
    """Decide a search, at a threshold that a stranger's search passes at `false_lead_rate`."""
    check_rate(false_lead_rate)
    pairs = against_gallery(calibration, [voiceprint], gallery)[0]
    search = search_of(pairs, gallery.size)
    rule = TaskRule(
        SEARCH,
        gallery.size,
        lambda rates: calibration.thresholds(search, rates)[0],
        calibration.covers(gallery.size, search.best.codes[0], false_lead_rate)
        and not search.best.known["disguised"][0],
        bool(calibration.withholds(search.best)[0]),
    )
    decision = apply_rule(calibration, voiceprint, pairs, rule, false_lead_rate)
    ranked = pairs[np.argsort(-pairs.score, kind="stable")]
    if decision.lead:
        passes = (ranked.score > decision.threshold.value) & ~calibration.withholds(ranked)
        return replace(decision, further_leads=int(np.logical_and.accumulate(passes[1:]).sum()))
    if decision.withheld or gallery.size == 1:
        return decision
    # Warn if the best two would each be a lead without the other as a rival.
    two = Searches.one_to_one(ranked[:2])
    crowded = calibration.leads(two, per_search_rates(gallery.size, [false_lead_rate])).all()
    return replace(decision, warning=_CROWDED if crowded else None)


def check_rate(false_lead_rate: float) -> None:
    if not 0 < false_lead_rate < 1:
        raise ValueError(f"a false-lead rate lies between 0 and 1, not at {false_lead_rate}")


def against_gallery(
    calibration: Calibration, voiceprints: Sequence[Voiceprint], gallery: Gallery
) -> Pairs:
    """Every call paired with every suspect: (call, suspect)."""
    if gallery.size < 1:
        raise ValueError("an empty gallery has no threshold")
    if len(gallery.templates) < min(gallery.size, 1 + RIVALS):
        raise ValueError(f"a threshold needs the search's best {1 + RIVALS} suspects")
    calls = describe_calls(voiceprints, calibration.cohort_mean)
    suspects = describe_suspects(gallery, calibration.cohort_mean)
    # Simulated searches leave this step out, since a list's references are known to be natural.
    suspects["disguised"] = suspects["disguise"] = gallery.disguised
    return Pairs.table(voiceprints, calls, gallery.templates, suspects)


def search_of(pairs: Pairs, size: int) -> Searches:
    """One call's comparisons as a single search of a gallery of `size`."""
    order = np.argsort(-pairs.score, kind="stable")
    return Searches(size, pairs[order[:1]], pairs.score[None, order[1 : 1 + RIVALS]])


def apply_rule(
    calibration: Calibration, voiceprint: Voiceprint, pairs: Pairs, rule: TaskRule, rate: float
) -> Decision:
    """The decision on the best of a call's `pairs`, with the ratios of all of them."""
    best = pairs[pairs.score.argmax()]
    condition = Condition.of(voiceprint, bool(best.known["narrowband"]))
    value, *curve = rule.thresholds(np.append(rate, _PLOTTED_RATES)).tolist()
    # Error rates were measured only against natural known voices.
    natural = not best.known["disguised"]
    words = (
        condition.words if natural else f"{condition.words}, against a disguised or synthetic voice"
    )
    tested = calibration.fitted_for(condition.key)
    if voiceprint.net_speech_s > tested.longest_s:
        words += f" (tested on calls of up to {math.ceil(tested.longest_s)} s)"
    threshold = Threshold(value, rate, not rule.covered, words)
    if natural and (measured := calibration.rates(rule.task, condition.key, rule.size)):
        threshold = _with_rates(threshold, measured, rule.size)
    converter = ADAPTED if condition.state == ADAPTED else ""
    if rule.task == SEARCH and (imitations := calibration.rates(IMITATION, converter, rule.size)):
        threshold = replace(threshold, imitated_lead_rate=imitations.at(rate)[0])
    passes = float(best.score) > value
    reason = _why_withheld(calibration, condition) if natural else _KNOWN_DISGUISED
    return Decision(
        lead=passes and not (rule.withheld or voiceprint.screened),
        withheld=reason if passes and rule.withheld else None,
        threshold=threshold,
        ratios=_ratios(calibration, pairs),
        impostor_cdf=ImpostorCdf(tuple(curve), tuple((1 - _PLOTTED_RATES).tolist())),
        distributions=calibration.distributions.get(condition.key) if natural else None,
        imitation=passes and rule.withheld and natural,
        caution=reason if rule.withheld else None,
    )


def _with_rates(threshold: Threshold, rates: Rates, size: int) -> Threshold:
    """Add the measured rates. Top-k is left out if the gallery is too small to miss it."""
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
    withheld = calibration.ratio_validated(pairs) & calibration.guard.may_imitate(pairs)
    found = (array.tolist() for array in (*calibration.log_ratios(pairs), withheld))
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
