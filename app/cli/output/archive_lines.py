"""Hits and links, as text and as JSON."""

from collections.abc import Iterator

from app.names import indented
from app.outcome import counted, json_lines, percent
from app.outcome.excerpts import named_part
from app.outcome.json_lines import Json
from app.outcome.weight import hit_rates, hit_sentence, link_rates, review_sentence
from app.records import Hit, Linking


def hit(record: Hit) -> str:
    heading = f"Hit {record.id}: {indented(review_sentence(record))}"
    return "\n  ".join([heading, hit_sentence(record), hit_rates(record)])


def hit_json(record: Hit) -> Json:
    return {
        "hit": record.id,
        "suspect": record.suspect,
        "call": json_lines.archived_call(record.call),
        "score": record.score,
        "likelihood_ratio": json_lines.ratio(record.ratio),
        "threshold": record.threshold.value,
        "extrapolated": record.threshold.extrapolated,
        "false_hit_rate": record.false_hit_rate,
        "archive_size": record.archive_size,
        "rates": json_lines.rates(record.threshold, record.threshold),
        "reference_removed": record.reference_removed,
        "shared_audio": [json_lines.shared_audio(each) for each in record.shared_audio],
        "calibration": json_lines.calibration(record.calibration),
        "found_at": json_lines.time(record.found_at),
        "review": record.review,
        "reviewer": record.reviewer or None,
        "reviewed_at": json_lines.time(record.reviewed_at),
        "note": record.note or None,
    }


def linking(record: Linking) -> Iterator[str]:
    groups, calls = counted(len(record.groups), "group"), counted(record.compared, "archived call")
    rate = percent(record.false_link_rate)
    yield f"{groups} among {calls}, with thresholds set for {rate} false links for each call."
    yield link_rates(record)
    for number, group in enumerate(record.groups, 1):
        yield f"Group {number}"
        for call in group.calls:
            yield f"  Call {call.id}: {named_part(call.recording)} (case: {call.case})"
        for link in group.links:
            flags = ", extrapolated" * link.extrapolated + ", both disguised" * link.disguised
            yield (
                f"  Calls {link.first.id} and {link.second.id}: score {link.score:.3f}, "
                f"threshold {link.threshold:.3f}{flags}"
            )
    yield from (f"Warning: {warning}" for warning in record.warnings)


def linking_json(record: Linking) -> Json:
    groups = [
        {
            "calls": [json_lines.archived_call(call) for call in group.calls],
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
