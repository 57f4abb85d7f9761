"""Findings, calls and people as lines of JSON. docs/command-line.md lists the fields."""

from app.outcome import json_lines
from app.outcome.findings import finding_sentences
from app.outcome.json_lines import Json
from app.records.findings import (
    Call,
    CallNote,
    Finding,
    FindingReview,
    Overview,
    Person,
    PersonEnrolment,
    Version,
    VoiceLink,
)


def finding(record: Finding) -> Json:
    strength = record.strength
    return {
        "finding": record.number,
        "call": record.call,
        "file": record.file,
        "time": record.time and record.time.isoformat(),
        "voice": record.voice or None,
        "channel": record.channel,
        "ranges": [[round(start, 3), round(end, 3)] for start, end in record.ranges],
        "person": _name(record.person),
        "role": record.person and record.person.role,
        "status": record.status,
        "known_as": _name(record.known_as),
        "caller": _name(record.caller),
        "also_like": _name(record.also_like),
        "also_passes": record.also_passes,
        "former_lead": _name(record.former_lead),
        "basis": record.basis,
        "score": strength and strength.score,
        "threshold": strength and strength.threshold.value,
        "false_lead_rate": strength and strength.threshold.false_lead_rate,
        "likelihood_ratio": strength and json_lines.ratio(strength.ratio),
        "searches": record.searches,
        "hit": record.hit_id,
        "rate_of_tries": record.rate_of_tries,
        "reviews": [_review(each) for each in record.reviews],
        "agreed_by": record.agreed_by,
        "blind": record.blind,
        "disputed": record.disputed,
        "outdated": record.outdated,
        "summary": " ".join(finding_sentences(record)),
    }


def link(record: VoiceLink) -> Json:
    return {
        "findings": record.findings,
        "calls": record.calls,
        "kind": record.kind,
        "score": record.score,
        "threshold": record.threshold,
        "both_disguised": record.disguised,
        "examiner": record.examiner or None,
        "note": record.reason or None,
    }


def call(record: Call, notes: list[CallNote]) -> Json:
    details = record.details
    return {
        "call": record.number,
        "file": record.file,
        "sha256": record.sha256,
        "duration_s": round(record.duration_s, 3),
        "time": details.time and details.time.isoformat(),
        "from": details.from_number or None,
        "to": details.to_number or None,
        "exhibit": details.exhibit or None,
        "findings": [each.number for each in record.findings],
        "notes": [
            {"id": each.id, "at_s": each.at_s, "versions": [*map(_version, each.versions)]}
            for each in notes
        ],
    }


def overview(record: Overview) -> Json:
    return {
        "conclusion": record.conclusion and _version(record.conclusion),
        "people": [
            {"name": each.person.name, "role": each.person.role, "calls": each.calls}
            for each in record.people
        ],
        "only": [each.name for each in record.limited_to] or None,
    }


def enrolment(record: PersonEnrolment) -> Json:
    return {
        "name": record.name,
        "role": record.person and record.person.role,
        "references": record.reference_count,
        "added": [
            json_lines.recording(each.recording) | {"clip": each.id} for each in record.added
        ],
        "warnings": record.warnings,
        "errors": [json_lines.error(each) for each in record.failures],
        "hits": [],
        "calls": record.calls,
    }


def _name(person: Person | None) -> str | None:
    return person.name if person else None


def _review(record: FindingReview) -> Json:
    return {
        "verdict": record.verdict,
        "person": _name(record.person),
        "examiner": record.examiner or None,
        "note": record.reason,
        "reviewed_at": json_lines.time(record.reviewed_at),
        "agrees": record.agrees,
        "lapsed": record.lapsed,
    }


def _version(record: Version) -> Json:
    written_at = json_lines.time(record.written_at)
    return {"text": record.text, "examiner": record.examiner or None, "written_at": written_at}
