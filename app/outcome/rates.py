"""Thresholds and measured error rates in words."""

from collections.abc import Sequence
from typing import NamedTuple

from app.outcome.numbers import counted, measured_percent, percent
from app.records import ArchiveHit, CalibrationInfo, Comparison, Linking, Outcome, Search
from models.calibration import Threshold

_UNCALIBRATED = "The model is not calibrated, so it has no threshold and no measured error rates."
_UNMEASURED = "Not measured for this kind of call at this setting."
_EXTRAPOLATED = (
    " The threshold is extrapolated beyond the calibration's data, so the false-lead rate that it "
    "was set for is unproven."
)


class _Rate(NamedTuple):
    value: float | None  # None if it wasn't measured
    noun: str  # follows the figure in a table
    event: str  # what was counted
    trials: str  # and in what

    @property
    def sentence(self) -> str:
        if self.value is None:
            return _UNMEASURED
        return f"{self.event.capitalize()} in {measured_percent(self.value)} of test {self.trials}."


def error_rates(result: Search | Comparison) -> list[tuple[str, str]]:
    """Every rate that applies to the result, and its threshold, as (label, sentence)."""
    measured = _measured(result)
    if measured is None:
        return [("Error rates", _UNCALIBRATED)]
    rates, rows = _rates(result, measured), []
    if result.threshold:
        rows += [("False leads", rates[Outcome.LEAD].sentence)]
        rows += [("Misses", rates[Outcome.NO_MATCH].sentence)]
        # This rate bears on every lead, since the detector misses some conversions.
        if measured.imitated_lead_rate is not None:
            event = "where a converted call imitated a suspect, that innocent suspect was the lead"
            imitation = rates[Outcome.LEAD]._replace(value=measured.imitated_lead_rate, event=event)
            rows.append(("Imitation", imitation.sentence))
    if isinstance(result, Search) and result.gallery_size > 1:
        ranking = rates[Outcome.RANKED].sentence
        if measured.top1_rate is not None and measured.top5_rate is not None:
            five = measured_percent(measured.top5_rate)
            ranking = f"{ranking[:-1]}, and among the first five in {five}."
        rows.append(("Ranking", ranking))
    return [*rows, ("Kind of call", _basis(measured)), ("Threshold", _threshold(result))]


def key_rate(result: Search | Comparison) -> str:
    """The one rate that bears on this outcome, as a sentence. Empty if nothing was scored."""
    measured = _measured(result)
    if result.outcome is Outcome.CANNOT_ASSESS:
        return ""
    if measured is None:
        return _UNCALIBRATED
    rate, size = _rates(result, measured)[result.outcome], measured.measured_gallery_size
    unproven = _EXTRAPOLATED if result.threshold and result.threshold.extrapolated else ""
    if rate.value is None or size is None:
        return f"No error rate was measured for this kind of call at this setting.{unproven}"
    gallery = f" with {counted(size, 'suspect')}" if isinstance(result, Search) else ""
    return (
        f"In tests on this kind of call{gallery}, {rate.event} in {measured_percent(rate.value)} "
        f"of {rate.trials}.{unproven}"
    )


def key_rate_cell(search: Search) -> str:
    """The rate of `key_rate`, for a table."""
    if search.outcome is Outcome.CANNOT_ASSESS:
        return "–"
    rate = _rates(search, search.rates)[search.outcome] if search.rates else None
    if rate is None or rate.value is None:
        return "Not measured"
    return f"{measured_percent(rate.value)} {rate.noun}"


def expected_false_leads(searches: Sequence[Search]) -> str:
    """How many leads chance alone would give. Empty if no search could give a lead.

    Each voice counts at the rate asked for, or at the measured one if that is higher. Copies of a
    file count once, as they can only repeat its answer.
    """
    voices = [((s.recording.sha256, s.recording.selection), s.threshold) for s in searches]
    open_set = [(voice, threshold) for voice, threshold in voices if threshold]
    distinct = dict(open_set).values()
    if not distinct:
        return ""
    expected = sum(max(t.false_lead_rate, t.measured_false_lead_rate or 0) for t in distinct)
    copies = " (copies count once)" if len(open_set) > len(distinct) else ""
    number = f"{expected:,.0f}" if expected >= 10 else f"{expected:.2g}"
    return (
        f"Expect about {number} false {'lead' if number == '1' else 'leads'} by chance among the "
        f"{counted(len(distinct), 'voice')} searched{copies}, even if no caller is enrolled."
    )


def hit_rates(hit: ArchiveHit) -> str:
    rates = hit.threshold
    figures = _listed({"false hits": rates.measured_false_lead_rate, "misses": rates.miss_rate})
    if not figures or rates.measured_gallery_size is None or rates.measured_calls is None:
        return f"Error rates weren't measured for this search ({rates.condition})."
    calls, size = counted(rates.measured_calls, "call"), rates.measured_gallery_size
    return f"Measured on {calls}, for an archive of {size:,} ({rates.condition}): {figures}."


def link_rates(linking: Linking) -> str:
    asked = (
        f"The thresholds are set for {percent(linking.false_link_rate)} false links for each call, "
        "which is unproven where they are extrapolated."
    )
    rates = {"false links": linking.measured_false_link_rate, "misses": linking.miss_rate}
    if not _listed(rates) or linking.measured_among is None:
        return f"{asked} Error rates weren't measured for this number of calls at this setting."
    among = counted(linking.measured_among, "other call")
    return f"{asked} Measured on calls of all kinds, each among {among}: {_listed(rates)}."


def calibration_words(calibration: CalibrationInfo | None) -> str:
    if calibration is None:
        return "None"
    adopted = f", adopted {calibration.adopted_at:%Y-%m-%d}" if calibration.adopted_at else ""
    return f"{calibration.name}{adopted} ({calibration.sha256[:12]})"


def calibration_in_use_words(calibration: CalibrationInfo | None) -> str:
    consequence = "" if calibration else ", so the engine ranks but gives no leads"
    return calibration_words(calibration) + consequence


def _measured(result: Search | Comparison) -> Threshold | None:
    """A closed-set search has measured rates, though it has no threshold."""
    return result.rates if isinstance(result, Search) else result.threshold


def _rates(result: Search | Comparison, measured: Threshold) -> dict[Outcome, _Rate]:
    """For each outcome, the rate by which a reader should weigh it."""
    if isinstance(result, Search):
        stranger, speaker, trials = (
            "a caller who was not enrolled",
            "an enrolled caller",
            "searches",
        )
    else:
        stranger, speaker, trials = "another speaker", "the same speaker", "comparisons"
    false_leads = measured.measured_false_lead_rate
    return {
        Outcome.LEAD: _Rate(false_leads, "false leads", f"{stranger} gave a lead", trials),
        Outcome.NO_MATCH: _Rate(measured.miss_rate, "missed", f"{speaker} was missed", trials),
        Outcome.RANKED: _Rate(
            measured.top1_rate, "ranked first", f"{speaker} ranked first", trials
        ),
    }


def _threshold(result: Search | Comparison) -> str:
    threshold = result.threshold
    if threshold is None:
        return "None: a closed-set search assumes that the caller is enrolled."
    scope = "in one comparison"
    if isinstance(result, Search):
        scope = f"over the whole search of {counted(result.gallery_size, 'suspect')}"
    return (
        f"{threshold.value:.3f}, set for a false-lead rate of {percent(threshold.false_lead_rate)} "
        f"{scope}.{_EXTRAPOLATED if threshold.extrapolated else ''}"
    )


def _basis(measured: Threshold) -> str:
    """The kind of call that the rates hold for, and how many tests they rest on."""
    kind = f"{measured.condition[:1].upper()}{measured.condition[1:]}."
    if measured.measured_calls is None or measured.measured_gallery_size is None:
        return kind
    calls = counted(measured.measured_calls, "such call")
    gallery = counted(measured.measured_gallery_size, "suspect")
    return f"{kind} The tests used {calls}, against galleries of {gallery}."


def _listed(rates: dict[str, float | None]) -> str:
    known = {name: rate for name, rate in rates.items() if rate is not None}
    return ", ".join(f"{name} {measured_percent(rate)}" for name, rate in known.items())
