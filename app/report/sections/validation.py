"""The section on the models and calibrations used, and their measured error rates."""

from collections.abc import Sequence

from reportlab.platypus import Flowable

from app.outcome.numbers import measured_percent, percent
from app.records import CalibrationInfo, Outcome
from app.report.contents import Contents
from app.report.contents.tries import Result
from app.report.pdf.blocks import Fact, facts, hash_text, heading, listing
from app.report.pdf.text import BODY, CELL, NOTE, NUMBER, Text
from app.version import EARLIER_MODELS, VERSION
from models.calibration import Calibration
from models.calibration.calibration import SEARCH
from models.calibration.conditions import Condition
from models.model import BUNDLED, bundled_model

_METHOD = (
    "A calibration turns a model's scores into thresholds and likelihood ratios. It is fitted to "
    "test recordings whose speakers are known. Its error rates are cross-validated: each test "
    "search was judged by a fit that had not seen its caller. They hold for this case only as far "
    "as its recordings resemble the test recordings, which the examiner has to judge."
)
_SUPPLIED = (
    "It came with the model. It was not adopted from a validation that the laboratory made on its "
    "own recordings."
)
_WITH_OWN_MODEL = "It came with the model, which is not one that Trident supplies."
_UNCALIBRATED = "None was used, so these results have no threshold, ratio or error rate."
_GONE = (
    "The workspace no longer holds this calibration. The rates are those stored with the results."
)
_RATES = (
    "False leads: a caller who was not enrolled gave a lead. Misses: an enrolled caller was not "
    "the lead. First: an enrolled caller ranked first. A dash was not measured, or doesn't apply."
)
_CLLR = (
    "Cllr is the cost of the ratios in the tests: 0 is perfect, and 1 is no better than giving "
    "none. These kinds of call were chosen on the same tests, so a Cllr just under 1 may be luck. "
    "No other kind gets a ratio."
)


def versions(contents: Contents) -> list[Flowable]:
    """Each model and calibration that was used."""
    story: list[Flowable] = []
    for (_, sha256), results in _by_method(contents).items():
        story += heading("Model: ", results[0].model_name, room=100)
        story.append(_versions(results, contents.calibrations.get(sha256)))
    return story


def validation_page(contents: Contents) -> list[Flowable]:
    story: list[Flowable] = [Text(BODY, _METHOD)]
    for (_, sha256), results in _by_method(contents).items():
        story += heading(results[0].model_name, f", calibration {sha256[:12] or 'none'}", room=150)
        story += [*_rates(results), *_ratios(contents.calibrations.get(sha256))]
    return story


def _by_method(contents: Contents) -> dict[tuple[str, str], list[Result]]:
    """The results, by the SHA-256 of their model and their calibration."""
    by_method: dict[tuple[str, str], list[Result]] = {}
    # What couldn't be assessed used no calibration, though its model may have one.
    scored = {result.model_sha256 for result in contents.results if _is_scored(result)}
    for result in contents.results:
        if result.model_sha256 in scored and not _is_scored(result):
            continue
        sha256 = result.calibration.sha256 if result.calibration else ""
        by_method.setdefault((result.model_sha256, sha256), []).append(result)
    return by_method


def _is_scored(result: Result) -> bool:
    return result.outcome is not Outcome.CANNOT_ASSESS


def _versions(results: Sequence[Result], calibration: Calibration | None) -> Flowable:
    versions = ", ".join(dict.fromkeys(result.software_version for result in results))
    devices = ", ".join(dict.fromkeys(result.device.name for result in results))
    return facts(
        [
            ("Software", f"Trident {versions}. Trident {VERSION} wrote this report."),
            ("Device", devices),
            ("Model SHA-256", hash_text(results[0].model_sha256)),
            *_calibration(results[0].model_sha256, results[0].calibration, calibration),
        ]
    )


def _calibration(
    model: str, info: CalibrationInfo | None, calibration: Calibration | None
) -> list[Fact]:
    if info is None:
        return [("Calibration", _UNCALIBRATED)]
    ours = model in {*EARLIER_MODELS, *(bundled_model(name).sha256 for name in BUNDLED)}
    source: str | Text = _SUPPLIED if ours else _WITH_OWN_MODEL
    if info.adopted_at:
        source = Text(
            CELL, info.name, f", which the laboratory adopted on {info.adopted_at:%Y-%m-%d}."
        )
    fitted = _GONE
    if calibration:
        fitted = f"The {_lists(calibration)}."
        if adapted := calibration.adapted:
            fitted += (
                " The figures for the converter that the model was adapted to come from the "
                f"{_lists(adapted)}."
            )
        if lender := calibration.for_disguised:
            start = "Other" if lender.adapted else "Those held too few imitations. So all"
            fitted += (
                f" {start} figures for disguised calls, and the check for "
                f"an imitated person, come from the {_lists(lender)}."
            )
        tested = calibration.measured.get(SEARCH, {}).values()
        if speakers := [rates.speakers for by_size in tested for rates in by_size]:
            fitted += f" A kind of call was tested on {min(speakers)} to {max(speakers)} speakers."
    return [("Calibration", source), ("Its SHA-256", hash_text(info.sha256)), ("Fitted to", fitted)]


def _lists(calibration: Calibration) -> str:
    names = ", ".join(calibration.sources)
    return f"lists {names}, with up to {calibration.longest_s:.0f} s of speech in a call"


def _rates(results: Sequence[Result]) -> list[Flowable]:
    """The rates of the open-set results. A closed-set search has its own on its page."""
    measured = {
        (
            figures.condition[:1].upper() + figures.condition[1:],
            *(
                f"{n:,}" if n else "–"
                for n in (figures.measured_calls, figures.measured_gallery_size)
            ),
            percent(figures.false_lead_rate),
            *(
                "–" if rate is None else measured_percent(rate)
                for rate in (figures.measured_false_lead_rate, figures.miss_rate, figures.top1_rate)
            ),
        )
        for result in results
        if (figures := result.threshold)
    }
    if not measured:
        return []
    rows = [
        [Text(CELL, kind), *(Text(NUMBER, figure) for figure in figures)]
        for kind, *figures in sorted(measured)
    ]
    columns = [("Kind of call", None), ("Calls", 36), ("Suspects", 46), ("Set for", 46)]
    columns += [("False leads", 56), ("Misses", 44), ("First", 44)]
    return [
        *heading("Error rates in tests, for the kinds of call in this report"),
        listing(columns, rows, range(1, len(columns))),
        Text(NOTE, _RATES),
    ]


def _ratios(calibration: Calibration | None) -> list[Flowable]:
    if calibration is None:
        return []
    story = heading("Kinds of call with validated likelihood ratios")
    if not calibration.validated:
        return [*story, Text(BODY, "None, so this calibration gives no ratios.")]
    rows = [
        [Text(CELL, Condition(*key.split()).words.capitalize()), Text(NUMBER, f"{cllr:.2f}")]
        for key, cllr in calibration.validated.items()
    ]
    return [*story, listing([("Kind of call", None), ("Cllr", 44)], rows, {1}), Text(NOTE, _CLLR)]
