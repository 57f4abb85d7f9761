"""The weight of a result in words: likelihood ratios, their scale and the measured rates."""

from app.outcome import counted, percent
from app.outcome.excerpts import named_part, turns
from app.records import CalibrationInfo, Hit, Linking, Review
from models.calibration import VERBAL_SCALE, Ratio, Threshold
from models.selection import merged

RATIO_NOTE = (
    "A likelihood ratio says how many times more probable the score is if the suspect spoke than "
    "if someone else did. It is not the probability that the suspect spoke, and it takes no "
    "account of how many suspects were searched. A ratio under 1, such as 1/40, supports "
    "different speakers as strongly as its inverse supports the same speaker."
)


def ratio_number(ratio: Ratio) -> str:
    return "–" if ratio.value is None else ratio.text


def ratio_words(ratio: Ratio) -> str:
    return ratio.words


def ratio_in_full(ratio: Ratio) -> str:
    return ratio.words if ratio.value is None else f"{ratio.text}, {ratio.words}"


def ratio_sentence(ratio: Ratio) -> str:
    return f"Likelihood ratio: {ratio_in_full(ratio)}."


def scale() -> list[tuple[str, str]]:
    """Each range of ratios, with its words."""
    return list(VERBAL_SCALE)


def share(rate: float) -> str:
    """Rounding never turns a few errors into none."""
    if 0 < rate < 0.001:
        return "under 0.1%"
    return "over 99.9%" if 0.999 < rate < 1 else f"{rate:.1%}"


def measured_rates(rates: Threshold, closed_set: bool = False) -> str:
    named = {"right suspect first": rates.top1_rate}
    if closed_set:
        named["in the first five"] = rates.top5_rate
    else:
        named = {"false leads": rates.measured_false_lead_rate, "misses": rates.miss_rate} | named
    figures = _listed(named)
    if not figures or rates.measured_gallery_size is None or rates.measured_calls is None:
        return _unmeasured(rates)
    calls, gallery = counted(rates.measured_calls, "call"), rates.measured_gallery_size
    return f"Measured on {calls} with {counted(gallery, 'suspect')} ({rates.condition}): {figures}."


def imitation_words(rates: Threshold) -> str:
    """Empty if it wasn't measured. It bears on every lead, since some conversions go unheard."""
    if rates.imitated_lead_rate is None:
        return ""
    return (
        "Where a converted call imitated a suspect, that innocent suspect was the lead in "
        f"{share(rates.imitated_lead_rate)} of test searches."
    )


def link_rates(linking: Linking) -> str:
    figures = _listed(
        {"false links": linking.measured_false_link_rate, "misses": linking.miss_rate}
    )
    if not figures or linking.measured_among is None:
        return "Error rates weren't measured for this number of calls at this setting."
    among = counted(linking.measured_among, "other call")
    return f"Measured on calls of all kinds, each among {among}: {figures}."


def threshold_words(figures: Threshold, gallery_size: int) -> str:
    threshold = (
        f"{figures.value:.3f}, set for a false-lead rate of {percent(figures.false_lead_rate)} "
        f"over the whole search of {counted(gallery_size, 'suspect')}."
    )
    if figures.extrapolated:
        threshold += " It is extrapolated beyond the calibration's data, so that rate is unproven."
    return threshold


def basis_words(figures: Threshold) -> str:
    """The kind of call that the rates hold for, and how many tests they rest on."""
    kind = f"{figures.condition[:1].upper()}{figures.condition[1:]}."
    if figures.measured_calls is None or figures.measured_gallery_size is None:
        return kind
    calls = counted(figures.measured_calls, "such call")
    gallery = counted(figures.measured_gallery_size, "suspect")
    return f"{kind} The tests used {calls}, against galleries of {gallery}."


def calibration_words(calibration: CalibrationInfo | None) -> str:
    if calibration is None:
        return "None"
    adopted = f", adopted {calibration.adopted_at:%Y-%m-%d}" if calibration.adopted_at else ""
    return f"{calibration.name}{adopted} ({calibration.sha256[:12]})"


def hit_sentence(hit: Hit) -> str:
    extrapolated = ", extrapolated" if hit.threshold.extrapolated else ""
    removed = " A reference behind this score has since been removed." * hit.reference_removed
    cut = merged(span for each in hit.shared_audio for span in each.ranges)
    shared = f" Audio that it shares with a reference was left out: {turns(cut)}." * bool(cut)
    return (
        f"{named_part(hit.call.recording)}, of the case {hit.call.case}, "
        f"scores {hit.score:.3f} against {hit.suspect}. "
        f"The threshold is {hit.threshold.value:.3f}{extrapolated}, for "
        f"{percent(hit.false_hit_rate)} false hits in a search of "
        f"{counted(hit.archive_size, 'archived call')}. {ratio_sentence(hit.ratio)}"
        f"{shared}{removed}"
    )


def hit_rates(hit: Hit) -> str:
    rates = hit.threshold
    figures = _listed({"false hits": rates.measured_false_lead_rate, "misses": rates.miss_rate})
    if not figures or rates.measured_gallery_size is None or rates.measured_calls is None:
        return _unmeasured(rates)
    calls, size = counted(rates.measured_calls, "call"), rates.measured_gallery_size
    return f"Measured on {calls}, for an archive of {size:,} ({rates.condition}): {figures}."


def _listed(named: dict[str, float | None]) -> str:
    return ", ".join(f"{name} {share(rate)}" for name, rate in named.items() if rate is not None)


def _unmeasured(rates: Threshold) -> str:
    return f"Error rates weren't measured for this search ({rates.condition})."


def review_sentence(hit: Hit) -> str:
    if hit.review is Review.WAITING or hit.reviewed_at is None:
        return "Waiting for review."
    by = f" by {hit.reviewer}" if hit.reviewer else ""
    note = f" Note: {hit.note}" if hit.note else ""
    return f"{hit.review.capitalize()}{by} on {hit.reviewed_at:%Y-%m-%d}.{note}"
