"""Records as the JSON of docs/command-line.md. Scripts rely on it: add fields, change none."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any, TypeAlias

from app.outcome import sentence, warnings_of
from app.records import (
    ArchivedCall,
    ArchiveHit,
    CalibrationInfo,
    Candidate,
    Case,
    Choice,
    Comparison,
    EngineInfo,
    Enrolment,
    Failure,
    Linking,
    Recording,
    Reference,
    Ruling,
    Search,
    SearchGroup,
    SharedAudio,
    Suspect,
)
from models.calibration import Ratio, Threshold
from models.selection import Selection
from models.signal.quality import Quality
from models.units import Range

Json: TypeAlias = dict[str, Any]

_OF_ANYTHING_STORED = (
    *("duration_s", "net_speech_s", "threshold", "disguise", "case", "examiner"),
    *("false_lead_rate", "rates", "calibration", "model", "device", "version"),
    *("channel", "ranges", "selection", "quality"),
)
_OF_A_SEARCH = ("imitated", "search", "searched_at", "gallery_size", "voice", "chosen")
_OF_A_COMPARISON = ("comparison", "compared_at", "suspect", "against", "score", "likelihood_ratio")


def group(file: str, found: SearchGroup | Failure, top: int) -> Json:
    """The group's best search and, if there are several voices, each one's in `speakers`."""
    if isinstance(found, Failure):
        return result(file, found, top)
    line = result(file, found.best, top)
    if len(found.searches) > 1:
        line["speakers"] = [result(file, each, top) for each in found.searches]
    if found.best.choice and found.best.choice.together:
        line["recordings"] = [recording(each) for each in found.best.recordings]
        line["errors"] = [error(each) for each in found.left_out]
    return line


def result(file: str, found: Search | Failure, top: int) -> Json:
    """A failure has every field that a search has, as null or empty."""
    if isinstance(found, Failure):
        return _failure(file, found) | {"candidates": []} | dict.fromkeys(_OF_A_SEARCH)
    return (
        _stored(file, found)
        | _pooled(found)
        | {
            "voice": found.label or None,
            "chosen": found.choice and _choice(found.choice),
            "candidates": [
                _candidate(each) | {"lead": each.lead, "likelihood_ratio": ratio(each.ratio)}
                for each in found.candidates[: top or None]
            ],
            "imitated": [_candidate(each) for each in found.imitated[: top or None]] or None,
            "search": found.id,
            "searched_at": time(found.searched_at),
            "gallery_size": found.gallery_size,
            "rates": found.rates and rates(found.rates, found.threshold),
        }
    )


def comparison(file: str, found: Comparison | Failure) -> Json:
    if isinstance(found, Failure):
        return _failure(file, found) | dict.fromkeys(_OF_A_COMPARISON)
    return _stored(file, found) | {
        "comparison": found.id,
        "compared_at": time(found.compared_at),
        "suspect": found.suspect,
        "against": [recording(each) for each in found.known],
        "score": found.score,
        "likelihood_ratio": None if found.score is None else ratio(found.ratio),
        "rates": found.threshold and rates(found.threshold, found.threshold),
    }


def _pooled(found: Search) -> Json:
    files = {each.sha256: each.duration_s for each in found.recordings}
    sums = {"duration_s": sum(files.values()), "net_speech_s": found.net_speech_s}
    return {key: round(seconds, 3) for key, seconds in sums.items()}


def _choice(choice: Choice) -> Json:
    excluded = [
        {"voice": each.label, "selections": [_selection(part) for part in each.selections]}
        for each in choice.excluded
    ]
    return _selection(choice.selection) | {
        "voices": choice.voice_count,
        "false_lead_rate": choice.false_lead_rate,
        "by_analyst": choice.by_analyst,
        "speakers": choice.speakers,
        "together": choice.together,
        "excluded": excluded,
    }


def _selection(chosen: Selection) -> Json:
    raw = chosen.raw and asdict(chosen.raw)
    return {"channel": chosen.channel, "ranges": _ranges(chosen.ranges) or None, "raw": raw}


def _ranges(ranges: Sequence[Range]) -> list[list[float]]:
    return [[round(start, 3), round(end, 3)] for start, end in ranges]


def _quality(quality: Quality) -> Json:
    findings = [asdict(each) for each in quality.findings]
    return asdict(quality) | {"grade": quality.grade, "findings": findings}


def error(failure: Failure) -> Json:
    return {"file": failure.name, "reason": failure.reason} | _voices(failure)


def _voices(failure: Failure) -> Json:
    voices = [{"voice": n} | _speech(each) for n, each in enumerate(failure.voices, 1)]
    return {"voices": voices} if voices else {}


def _outcome(file: str, sha256: str | None, found: Search | Comparison | Failure) -> Json:
    quality = None if isinstance(found, Failure) else found.recording.quality
    return {
        "file": file,
        "sha256": sha256,
        "quality": quality and _quality(quality),
        "outcome": found.outcome,
        "reason": found.reason,
        "summary": sentence(found),
    }


def _failure(file: str, found: Failure) -> Json:
    empty: Json = {"warnings": [], "shared_audio": []} | dict.fromkeys(_OF_ANYTHING_STORED)
    return _outcome(file, found.sha256, found) | empty | _voices(found)


def _stored(file: str, found: Search | Comparison) -> Json:
    threshold = found.threshold
    return {
        **_outcome(file, found.recording.sha256, found),
        **_speech(found.recording),
        "warnings": warnings_of(found),
        "shared_audio": [shared_audio(each) for each in found.shared_audio],
        "threshold": threshold and threshold.value,
        "false_lead_rate": threshold and threshold.false_lead_rate,
        "case": found.case,
        "examiner": found.examiner or None,
        "calibration": calibration(found.calibration),
        "model": {"name": found.model_name, "sha256": found.model_sha256},
        "device": found.device.name,
        "version": found.software_version,
    }


def shared_audio(record: SharedAudio) -> Json:
    other = record.other
    return {
        "file": record.recording.name,
        "channel": record.recording.channel,
        "ranges": _ranges(record.ranges),
        "other": {
            "file": None if record.search_id else other and other.name,  # of another case, maybe
            "sha256": other and other.sha256,
            "clip": record.reference_id,
            "search": record.search_id,
            "ranges": _ranges(record.other_ranges),
        },
    }


def _candidate(record: Candidate) -> Json:
    return {"rank": record.rank, "name": record.name, "score": record.score}


def rates(record: Threshold, threshold: Threshold | None) -> Json:
    return {
        "condition": record.condition,
        "extrapolated": threshold and threshold.extrapolated,
        "false_lead": threshold and threshold.measured_false_lead_rate,
        "miss": threshold and threshold.miss_rate,
        "imitated_lead": threshold and threshold.imitated_lead_rate,
        "top1": record.top1_rate,
        "top5": record.top5_rate,
        "gallery_size": record.measured_gallery_size,
        "calls": record.measured_calls,
    }


def ratio(record: Ratio) -> Json:
    return {"value": record.value, "words": record.words, "bounded": record.bounded}


def calibration(record: CalibrationInfo | None) -> Json | None:
    if record is None:
        return None
    return {"name": record.name, "sha256": record.sha256, "adopted_at": time(record.adopted_at)}


def time(moment: datetime | None) -> str | None:
    return moment.isoformat(timespec="seconds") if moment else None


def engine(record: EngineInfo) -> Json:
    return {
        "name": record.name,
        "sha256": record.sha256,
        "folder": record.folder and str(record.folder),
        "chosen": record.chosen,
        "hears_disguise": record.hears_disguise,
        "calibration": calibration(record.calibration),
        "warnings": [record.notice] if record.notice else [],
    }


def enrolment(record: Enrolment) -> Json:
    return {
        "name": record.name,
        "references": record.suspect.reference_count if record.suspect else 0,
        "added": [reference(each) for each in record.added],
        "warnings": record.warnings,
        "errors": [error(each) for each in record.failures],
        "hits": [hit(each) for each in record.hits],
    }


def suspect(record: Suspect) -> Json:
    return {
        "name": record.name,
        "references": record.reference_count,
        "set_aside": record.set_aside_count,
        "enrolled_at": time(record.enrolled_at),
    }


def reference(record: Reference) -> Json:
    return recording(record.recording) | {
        "clip": record.id,
        "added_at": time(record.added_at),
        "warnings": record.warnings,
        "set_aside": record.set_aside,
        "accepted": record.accepted and _ruling(record.accepted),
        "natural": record.natural and _ruling(record.natural),
    }


def _ruling(record: Ruling) -> Json:
    return {
        "examiner": record.examiner or None,
        "made_at": time(record.made_at),
        "reason": record.reason or None,
    }


def case(record: Case) -> Json:
    return {
        "name": record.name,
        "examiner": record.examiner or None,
        "opened_at": time(record.opened_at),
        "searches": record.search_count,
        "comparisons": record.comparison_count,
    }


def archived_call(record: ArchivedCall) -> Json:
    return recording(record.recording) | {
        "call": record.id,
        "enrolled_as": record.enrolled_as,
        "case": record.case,
        "search": record.search_id,
        "archived_at": time(record.archived_at),
    }


def hit(record: ArchiveHit) -> Json:
    return {
        "hit": record.id,
        "suspect": record.suspect,
        "call": archived_call(record.call),
        "score": record.score,
        "likelihood_ratio": ratio(record.ratio),
        "threshold": record.threshold.value,
        "extrapolated": record.threshold.extrapolated,
        "false_hit_rate": record.false_hit_rate,
        "archive_size": record.archive_size,
        "rates": rates(record.threshold, record.threshold),
        "reference_removed": record.reference_removed,
        "shared_audio": [shared_audio(each) for each in record.shared_audio],
        "calibration": calibration(record.calibration),
        "found_at": time(record.found_at),
        "review": record.review,
        "reviewer": record.reviewer or None,
        "reviewed_at": time(record.reviewed_at),
        "note": record.note or None,
    }


def linking(record: Linking) -> Json:
    groups = [
        {
            "calls": [archived_call(call) for call in group.calls],
            "links": [
                {
                    "calls": [link.first.id, link.second.id],
                    "score": link.score,
                    "threshold": link.threshold,
                    "extrapolated": link.extrapolated,
                    "both_disguised": link.disguised,
                }
                for link in group.links
            ],
        }
        for group in record.groups
    ]
    return {
        "compared": record.compared,
        "false_link_rate": record.false_link_rate,
        "rates": {
            "false_link": record.measured_false_link_rate,
            "miss": record.miss_rate,
            "among": record.measured_among,
        },
        "groups": groups,
        "warnings": record.warnings,
    }


def recording(recording: Recording) -> Json:
    return {"file": recording.name, "sha256": recording.sha256} | _speech(recording)


def _speech(recording: Recording) -> Json:
    return {
        "duration_s": round(recording.duration_s, 3),
        "net_speech_s": round(recording.net_speech_s, 3),
        "disguise": recording.disguise and asdict(recording.disguise),
        "channel": recording.channel,
        "ranges": _ranges(recording.speech_ranges),
        "selection": _selection(recording.selection),
        "quality": recording.quality and _quality(recording.quality),
    }
