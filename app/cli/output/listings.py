"""Suspects, references, cases, archived calls, hits and links as text."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from app.cli.output.tables import table
from app.names import indented
from app.outcome.archive import hit_sentence, link_count, review_sentence
from app.outcome.excerpts import named_part
from app.outcome.rates import hit_rates, link_rates
from app.outcome.references import standing
from app.records import ArchivedCall, ArchiveHit, Case, Linking, Recording, Reference, Suspect


def suspects(records: Sequence[Suspect]) -> list[str]:
    rows = []
    for each in records:
        aside = f" ({each.set_aside_count} set aside)" if each.set_aside_count else ""
        rows.append((_minute(each.enrolled_at), each.reference_count, each.name + aside))
    return table(("Enrolled (UTC)", "References", "Suspect"), rows, {1})


def references(records: Sequence[Reference]) -> list[str]:
    rows = []
    for each in records:
        notes = [*standing(each), *(f"Warning: {warning}" for warning in each.warnings)]
        about = "\n".join([named_part(each.recording), *notes])
        rows.append((each.id, _minute(each.added_at), *_speech_and_hash(each.recording), about))
    return table(("Clip", "Added (UTC)", "Speech", "SHA-256", "File"), rows, {0, 2})


def cases(records: Sequence[Case]) -> list[str]:
    rows = []
    for each in records:
        examiner = f" (examiner: {each.examiner})" if each.examiner else ""
        rows.append((_minute(each.opened_at), each.search_count, each.name + examiner))
    return table(("Opened (UTC)", "Searches", "Case"), rows, {1})


def archive(records: Sequence[ArchivedCall]) -> list[str]:
    rows = []
    for each in records:
        enrolled = f"; now a reference of {each.enrolled_as}" if each.enrolled_as else ""
        about = f"{named_part(each.recording)} (case: {each.case}{enrolled})"
        rows.append((each.id, _minute(each.archived_at), *_speech_and_hash(each.recording), about))
    return table(("Call", "Archived (UTC)", "Speech", "SHA-256", "File"), rows, {0, 2})


def hit(record: ArchiveHit) -> str:
    heading = f"Hit {record.id}: {indented(review_sentence(record))}"
    return "\n  ".join([heading, hit_sentence(record), hit_rates(record)])


def linking(record: Linking) -> Iterator[str]:
    yield f"{link_count(record)}."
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


def _speech_and_hash(recording: Recording) -> tuple[str, str]:
    return f"{recording.net_speech_s:.1f} s", recording.sha256[:12]


def _minute(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M}"
