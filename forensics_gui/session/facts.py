"""The figures shown beside a result, as names and values."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import TypeAlias

from app.outcome import TITLES, disguise_sentence
from app.outcome.excerpts import choice_sentences, heard_in, named_part
from app.outcome.weight import (
    basis_words,
    calibration_words,
    hit_rates,
    imitation_words,
    share,
    threshold_words,
)
from app.records import Comparison, EngineInfo, Hit, Outcome, Recording, Search
from models.signal.quality import Finding
from models.voiceprint import DISGUISED_FROM

Facts: TypeAlias = list[tuple[str, str]]

SHORT_TITLES = {**TITLES, Outcome.LEAD: "Lead", Outcome.RANKED: "Ranked"}
GRADE_SIGNS = {"good": "", "fair": "⚠ ", "poor": "⚠⚠ "}  # so that colour isn't the only sign


def when(moment: datetime) -> str:
    """In the analyst's time zone."""
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def brief_answer(search: Search) -> str:
    lead = search.outcome is Outcome.LEAD
    return f"Lead: {search.candidates[0].name}" if lead else SHORT_TITLES[search.outcome]


def result_warnings(result: Search | Comparison) -> list[str]:
    disguise = result.recording.disguise
    disguised = disguise is not None and disguise.probability >= DISGUISED_FROM
    first = [disguise_sentence(disguise)] if disguise and disguised else []
    last = [result.device.notice] if result.device.notice else []
    return list(dict.fromkeys([*first, *result.warnings, *last]))


def worst_findings(recordings: Sequence[Recording]) -> list[Finding]:
    """Of recordings that are pooled, the speech adds up, and each other measure is the worst."""
    speech_s = sum(each.net_speech_s for each in recordings)
    qualities = [replace(r.quality, net_speech_s=speech_s) for r in recordings if r.quality]
    worst: dict[str, Finding] = {}
    for finding in (finding for quality in qualities for finding in quality.findings):
        rivals = worst.get(finding.measure, finding), finding
        worst[finding.measure] = max(rivals, key=lambda each: len(GRADE_SIGNS[each.grade]))
    return list(worst.values())


def quality_facts(recordings: Sequence[Recording]) -> Facts:
    rows = [
        (each.measure, f"{GRADE_SIGNS[each.grade]}{each.value}. {each.meaning}")
        for each in worst_findings(recordings)
    ]
    if rows and len(recordings) == 1 and recordings[0].disguise:
        rows.append(("Disguise", _disguise(recordings[0])))
    return rows


def error_rates(result: Search | Comparison) -> Facts:
    rates = result.rates if isinstance(result, Search) else result.threshold
    disguise = ("Disguise", _disguise(result.recording))
    if rates is None:
        return [
            ("All", "Not measured. Until it is calibrated, this engine gives no leads."),
            disguise,
        ]
    size = result.gallery_size if isinstance(result, Search) else 1
    true = "enrolled callers" if isinstance(result, Search) else "same-speaker pairs"
    rows: Facts = []
    if result.threshold is not None:
        rows += [
            ("False leads", _measured(rates.measured_false_lead_rate, "of strangers get a lead")),
            ("Misses", _measured(rates.miss_rate, f"of {true}")),
        ]
        if imitation := imitation_words(rates):
            rows.append(("Imitation", imitation))
    for ranks, words in {1: "rank first", 5: "rank in the first five"}.items():
        if size > ranks and (ranks == 1 or result.threshold is None):
            rate = rates.top1_rate if ranks == 1 else rates.top5_rate
            rows.append((f"Top-{ranks}", _measured(rate, f"of enrolled callers {words}")))
    rows += [("Condition", basis_words(rates)), disguise]
    return [*rows, ("Threshold", threshold_words(rates, size))] if result.threshold else rows


def particulars(result: Search | Comparison) -> Facts:
    made = result.searched_at if isinstance(result, Search) else result.compared_at
    return [
        ("Case", result.case),
        ("Examiner", result.examiner or "Not named"),
        ("Made", when(made)),
        ("Engine", f"{result.model_name} on {result.device.name}"),
        ("Calibration", calibration_words(result.calibration)),
        *_of_choice(result),
        *_of_file(result.recording),
    ]


def hit_particulars(hit: Hit) -> Facts:
    return [
        ("Error rates", hit_rates(hit)),
        ("Disguise", _disguise(hit.call.recording)),
        ("Case", hit.call.case),
        ("Archived", when(hit.call.archived_at)),
        ("Found", when(hit.found_at)),
        ("Engine", hit.model_name),
        ("Calibration", calibration_words(hit.calibration)),
        *_of_file(hit.call.recording),
    ]


def engine_particulars(engine: EngineInfo) -> Facts:
    bundled = "Bundled" if engine.chosen else "Bundled, as the default"
    hears = "Tells who spoke from whom the voice imitates"
    return [
        ("Source", str(engine.folder or bundled)),
        ("Disguise", hears if engine.hears_disguise else "Can't tell whether a voice is disguised"),
        ("SHA-256", _in_groups(engine.sha256)),
    ]


def _of_choice(result: Search | Comparison) -> Facts:
    heard, chosen = heard_in(result.recording), ""
    if isinstance(result, Search):
        heard = "\n".join(map(named_part, result.pooled)) or heard
        chosen = " ".join(choice_sentences(result))
    return [(name, words) for name, words in (("Heard", heard), ("Chosen", chosen)) if words]


def _of_file(recording: Recording) -> Facts:
    band = ", telephone band" if recording.narrowband else ""
    return [
        ("Audio", f"{recording.codec}, {recording.source_rate / 1000:g} kHz{band}"),
        ("SHA-256", _in_groups(recording.sha256)),
    ]


def _disguise(recording: Recording) -> str:
    return (
        disguise_sentence(recording.disguise) if recording.disguise else "This engine can't tell."
    )


def _measured(rate: float | None, words: str) -> str:
    return "Not measured" if rate is None else f"{share(rate)} {words}"


def _in_groups(sha256: str) -> str:
    return " ".join(sha256[at : at + 8] for at in range(0, len(sha256), 8))
