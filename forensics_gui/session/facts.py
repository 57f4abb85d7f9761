"""The figures shown beside a result, as names and values."""

from collections.abc import Sequence
from datetime import datetime
from typing import TypeAlias

from app.outcome.disguise import disguise_sentence
from app.outcome.excerpts import choice_sentences, heard_in, named_part
from app.outcome.quality import worst_findings
from app.outcome.rates import (
    calibration_words,
)
from app.records import Comparison, EngineInfo, Recording, Search

Facts: TypeAlias = list[tuple[str, str]]

GRADE_SIGNS = {"good": "", "fair": "⚠ ", "poor": "⚠⚠ "}  # so that colour isn't the only sign


def when(moment: datetime) -> str:
    """The time to the minute, in the analyst's time zone."""
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def quality_facts(recordings: Sequence[Recording]) -> Facts:
    rows = [
        (each.measure, f"{GRADE_SIGNS[each.grade]}{each.value}. {each.meaning}")
        for each in worst_findings(recordings)
    ]
    if rows and len(recordings) == 1 and recordings[0].disguise:
        rows.append(("Disguise", disguise_sentence(recordings[0].disguise)))
    return rows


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


def engine_particulars(engine: EngineInfo) -> Facts:
    bundled = "Bundled" if engine.chosen else "Bundled, as the default"
    hears = "Tells who spoke from whom the voice imitates"
    return [
        ("Source", str(engine.folder or bundled)),
        ("Disguise", hears if engine.hears_disguise else "Can't tell whether a voice is disguised"),
        ("SHA-256", _in_groups(engine.sha256)),
    ]


def _of_choice(result: Search | Comparison) -> Facts:
    parts, chosen = heard_in(result.recording), ""
    if isinstance(result, Search):
        parts = "\n".join(map(named_part, result.pooled)) or parts
        chosen = " ".join(choice_sentences(result))
    return [(name, words) for name, words in (("Heard", parts), ("Chosen", chosen)) if words]


def _of_file(recording: Recording) -> Facts:
    band = ", telephone band" if recording.narrowband else ""
    return [
        ("Audio", f"{recording.codec}, {recording.source_rate / 1000:g} kHz{band}"),
        ("SHA-256", _in_groups(recording.sha256)),
    ]


def _in_groups(sha256: str) -> str:
    return " ".join(sha256[at : at + 8] for at in range(0, len(sha256), 8))
