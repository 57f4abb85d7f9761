"""Giving each searched file its call, and each searched voice its finding."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby

from sqlalchemy import delete, select

from database.findings import speech
from database.findings.evidence import AUTOMATIC_REVIEWER
from database.findings.settling import settle
from database.queries import case_calls, findings
from database.session import Session
from database.tables.calls import CallRow
from database.tables.findings import (
    FindingInputRow,
    FindingReviewRow,
    FindingRow,
    LinkKind,
    LinkRow,
    RecognitionRow,
    Verdict,
)
from database.tables.results import ArchiveRow, HitRow, ReviewRow, SearchInputRow, SearchRow

_VERDICTS = {"confirmed": Verdict.CONFIRMED, "dismissed": Verdict.REJECTED}


@dataclass(frozen=True)
class _Voice:
    """What one search took from one file."""

    search: SearchRow
    inputs: list[SearchInputRow]
    speech: speech.Speech
    pooled: bool  # with other files


def file_request(session: Session, searches: Sequence[SearchRow]) -> list[FindingRow]:
    """File the searches of one request, and return the findings of their voices."""
    filed, touched = _file(session, searches)
    settle(session, touched)
    return filed


def file_stored(session: Session) -> None:
    """File whatever an earlier release or a bundle stored without findings."""
    new = SearchInputRow.id.not_in(select(FindingInputRow.input_id))
    query = select(SearchRow).where(SearchRow.id.in_(select(SearchInputRow.search_id).where(new)))
    searches = session.scalars(query.order_by(SearchRow.id)).all()
    touched: set[int] = set()
    for _, request in groupby(searches, lambda row: row.voice.group_id if row.voice else -row.id):
        touched |= _file(session, list(request))[1]
    for _, hit in findings.hits(session, touched):
        for review in hit.reviews:
            if review.reviewer != AUTOMATIC_REVIEWER:
                file_hit_review(session, hit, review)
    settle(session, touched)


def file_hit_review(session: Session, hit: HitRow, review: ReviewRow) -> FindingRow:
    """A hit's review is one of its finding's. Settle that finding afterwards."""
    finding = findings.of_entries(session, [hit.archive_id])[hit.archive_id]
    session.add(
        FindingReviewRow(
            finding_id=finding.id,
            speech=_archived_speech(hit.call),
            verdict=_VERDICTS.get(review.verdict, Verdict.WITHDRAWN),
            suspect_id=hit.suspect_id,
            reviewer=review.reviewer,
            note="",
            hit_review=review,
            reviewed_at=review.reviewed_at,
        )
    )
    return finding


def _archived_speech(entry: ArchiveRow) -> speech.Speech:
    """All that the entry's search took from its file."""
    (part,) = (each for each in entry.search.inputs if each.analysis.excerpt_id == entry.excerpt_id)
    return _speech(_by_file(entry.search)[part.analysis.excerpt.sha256])


def _by_file(search: SearchRow) -> dict[str, list[SearchInputRow]]:
    found = defaultdict(list)
    for each in search.inputs:
        found[each.analysis.excerpt.sha256].append(each)
    return found


def _speech(inputs: Iterable[SearchInputRow]) -> speech.Speech:
    heard = (each.analysis for each in inputs)
    parts = (speech.speech_of(row.details.get("channel"), row.speech_ranges) for row in heard)
    return [span for part in parts for span in part]


def _file(session: Session, searches: Sequence[SearchRow]) -> tuple[list[FindingRow], set[int]]:
    """Returns the voices' findings, and the ids of all that need settling."""
    voices: dict[str, list[_Voice]] = defaultdict(list)
    for search in searches:
        files = _by_file(search)
        for sha256, inputs in files.items():
            voices[sha256].append(_Voice(search, inputs, _speech(inputs), len(files) > 1))
    filed: list[FindingRow] = []
    touched: set[int] = set()
    for sha256, of_file in voices.items():
        filed += _file_call(session, _call_of(session, sha256, of_file[0]), of_file, touched)
    first = searches[0]
    if len(voices) > 1 and not (first.voice and first.voice.group.chosen.get("automatic")):
        # Whoever pools calls by hand says that they have one caller.
        said = {"kind": LinkKind.ADDED, "examiner": first.examiner, "made_at": first.searched_at}
        pairs = combinations(sorted(row.id for row in filed), 2)
        session.add_all(LinkRow(first_id=a, second_id=b, **said) for a, b in pairs)
    session.flush()
    return filed, touched | {row.id for row in filed}


def _call_of(session: Session, sha256: str, voice: _Voice) -> CallRow:
    case_id = voice.search.case_id
    if call := case_calls.of_file(session, case_id, sha256):
        return call
    number = case_calls.next_number(session, case_id, "calls")
    return session.insert(CallRow(case_id=case_id, number=number, input_id=voice.inputs[0].id))


def _file_call(
    session: Session, call: CallRow, voices: Sequence[_Voice], touched: set[int]
) -> list[FindingRow]:
    held = [row for row in findings.of_calls(session, [call.id]) if not row.retired]
    continued, filed = _continued(held, voices), []
    for at, voice in enumerate(voices):
        row = continued.get(at) or _new_finding(session, call, voice)
        if not voice.pooled:
            if not speech.same(row.speech, voice.speech):
                touched |= findings.drop_found_links(session, row.id)
                session.execute(delete(RecognitionRow).filter_by(finding_id=row.id))
                row.compared_sha256 = None
            row.speech, row.voice_search_id = voice.speech, voice.search.id
        session.add_all(FindingInputRow(input_id=i.id, finding_id=row.id) for i in voice.inputs)
        filed.append(row)
    taken = [span for voice in voices if not voice.pooled for span in voice.speech]
    for row in held if taken else ():
        if row not in filed and speech.shared(row.speech, taken) >= speech.seconds(row.speech) / 2:
            row.retired = True
            touched.add(row.id)
    return filed


def _continued(held: Sequence[FindingRow], voices: Sequence[_Voice]) -> dict[int, FindingRow]:
    """The finding that each voice continues, by its index. Most of one must lie in the other."""
    fits = []
    for at, voice in enumerate(voices):
        for row in held:
            shared = speech.shared(voice.speech, row.speech)
            shorter, longer = sorted(map(speech.seconds, (voice.speech, row.speech)))
            if shared > shorter / 2 or not longer:
                fits.append((shared / longer if longer else 1.0, at, row))
    found: dict[int, FindingRow] = {}
    for _, at, row in sorted(fits, key=lambda fit: -fit[0]):
        if at not in found and row not in found.values():
            found[at] = row
    return found


def _new_finding(session: Session, call: CallRow, voice: _Voice) -> FindingRow:
    row = FindingRow(
        case_id=call.case_id,
        number=case_calls.next_number(session, call.case_id, "findings"),
        call_id=call.id,
        voice_search_id=voice.search.id,
        speech=voice.speech,
    )
    return session.insert(row)
