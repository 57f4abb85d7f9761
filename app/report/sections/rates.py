"""A search's threshold and its measured error rates, in words."""

from reportlab.platypus import Flowable

from app.outcome import counted
from app.outcome.weight import basis_words, imitation_words, share, threshold_words
from app.records import Comparison, Outcome, Search
from app.report.pdf.blocks import BODY, facts, heading
from app.report.pdf.text import Text
from models.calibration import Threshold

_UNCALIBRATED = "The model is not calibrated, so it has no threshold and no measured error rates."


def rates(search: Search) -> list[Flowable]:
    figures = search.rates
    if figures is None:
        return [*heading("Error rates"), Text(BODY, _UNCALIBRATED)]
    if search.closed_set:
        title = "Error rates"
        rows = [("Threshold", "None: a closed-set search assumes that the caller is enrolled.")]
    else:
        title = "Threshold and error rates"
        rows = _open_set(figures, search.gallery_size)
    rows += [*_ranking(figures, search.gallery_size), ("Kind of call", basis_words(figures))]
    return [*heading(title, room=125), facts(rows)]


def comparison_rates(comparison: Comparison) -> list[Flowable]:
    figures = comparison.threshold
    if figures is None:
        return [*heading("Error rates"), Text(BODY, _UNCALIBRATED)]
    rows = [*_open_set(figures, 1), ("Kind of call", basis_words(figures))]
    return [*heading("Threshold and error rates", room=125), facts(rows)]


def in_brief(search: Search) -> str:
    """The measured rate that bears on this outcome, as a sentence. Empty without a ranking."""
    if search.rates is None:
        return _UNCALIBRATED if search.candidates else ""
    rate, _, event = _telling(search, search.rates)
    if rate is None or search.rates.measured_gallery_size is None:
        return "No error rate was measured for this kind of search."
    gallery = counted(search.rates.measured_gallery_size, "suspect")
    return f"In tests on this kind of call with {gallery}, {event} in {share(rate)} of searches."


def in_a_word(search: Search) -> str:
    """The same, for a table."""
    if search.rates is None:
        return "Not measured" if search.candidates else "–"
    rate, noun, _ = _telling(search, search.rates)
    return "Not measured" if rate is None else f"{share(rate)} {noun}"


def _telling(search: Search, figures: Threshold) -> tuple[float | None, str, str]:
    if search.outcome is Outcome.LEAD:
        event = "a caller who was not enrolled gave a lead"
        return figures.measured_false_lead_rate, "false leads", event
    if search.outcome is Outcome.NO_MATCH:
        return figures.miss_rate, "missed", "an enrolled caller was missed"
    return (
        figures.top1_rate,
        "ranked first",
        "an enrolled caller ranked first",
    )


def _ranking(figures: Threshold, gallery_size: int) -> list[tuple[str, str]]:
    first, five = figures.top1_rate, figures.top5_rate
    if first is None:
        return [("Ranking", "Not measured for this kind of call.")] if gallery_size > 1 else []
    among = "" if five is None else f", and among the first five in {share(five)}"
    return [
        ("Ranking", f"An enrolled caller ranked first in {share(first)} of test searches{among}.")
    ]


def _open_set(figures: Threshold, gallery_size: int) -> list[tuple[str, str]]:
    threshold = threshold_words(figures, gallery_size)
    false_leads = misses = "Not measured for this kind of call at this setting."
    if figures.measured_false_lead_rate is not None:
        rate = share(figures.measured_false_lead_rate)
        false_leads = f"A caller who was not enrolled gave a lead in {rate} of test searches."
    if figures.miss_rate is not None:
        rate = share(figures.miss_rate)
        misses = f"An enrolled caller was missed in {rate} of test searches."
    rows = [("Threshold", threshold), ("False leads", false_leads), ("Misses", misses)]
    return [*rows, ("Imitation", words)] if (words := imitation_words(figures)) else rows
