"""Reading a case's findings."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from app.cases import existing_case
from app.errors import CaseworkError
from app.records import Recording
from app.records.findings import (
    Basis,
    Finding,
    FindingReview,
    Person,
    Role,
    Status,
    Strength,
    Verdict,
)
from app.records.rows import to_recording
from app.workspace import Workspace
from database.findings import speech
from database.findings.former_leads import former_leads
from database.findings.standing import Standing
from database.findings.verdicts import agree
from database.queries import findings, follow_ups, people, privacy
from database.session import Session
from database.tables.cases import CaseRow
from database.tables.findings import FindingReviewRow, FindingRow
from models.calibration import Ratio, Threshold
from models.selection import merged


def list_findings(workspace: Workspace, case: str) -> list[Finding]:
    """One for each voice, by call."""
    with workspace.store.reading() as session:
        ids = findings.ids_of_case(session, existing_case(session, case).id)
        return to_findings(workspace, session, ids)


def waiting_findings(
    workspace: Workspace, case: str, limit: int | None = None, offset: int = 0
) -> list[Finding]:
    """What waits for review: second opinions, then leads, then voices worth listening to."""
    with workspace.store.reading() as session:
        ids = findings.ids_waiting(session, existing_case(session, case).id)
        return to_findings(workspace, session, ids[offset:][:limit])


def get_finding(workspace: Workspace, case: str, number: int) -> Finding:
    with workspace.store.reading() as session:
        row = existing_finding(session, existing_case(session, case), number)
        return to_findings(workspace, session, [row.id])[0]


def finding_recordings(workspace: Workspace, case: str, number: int) -> list[Recording]:
    """The voice, to play, compare or enrol. It is one recording unless it spans channels."""
    with workspace.store.reading() as session:
        row = existing_finding(session, existing_case(session, case), number)
        inputs = findings.speech_inputs(session, row.id)
        return [to_recording(each.analysis, each.file_name) for each in inputs]


def existing_finding(session: Session, case: CaseRow, number: int) -> FindingRow:
    row = findings.numbered(session, case.id, number)
    if row is None:
        raise CaseworkError(f"The case {case.name} has no finding {number}. Check its findings.")
    if row.retired:
        raise CaseworkError(
            f"The speech of finding {number} went to another voice when its call was corrected. "
            "Check the case's findings."
        )
    return row


class Names:
    """The suspects and the other people with these ids, read in two queries."""

    def __init__(
        self, session: Session, suspects: Iterable[int | None], others: Iterable[int | None]
    ) -> None:
        named = people.suspect_names(session, set(filter(None, suspects)))
        self.suspects: dict[int | None, Person] = {
            id_: Person(Role.SUSPECT, id_, name) for id_, name in named
        }
        self.others: dict[int | None, Person] = {
            id_: Person(Role(role), id_, name)
            for id_, role, name in people.names(session, set(filter(None, others)))
        }


def to_findings(workspace: Workspace, session: Session, ids: Sequence[int]) -> list[Finding]:
    """In the order of `ids`."""
    found = {row.id: (row, *context) for row, *context in findings.with_context(session, ids)}
    rows = [each[0] for each in found.values()]
    reviews = defaultdict(list)
    for review in findings.reviews(session, [row.id for row in rows if not row.blind]):
        reviews[review.finding_id].append(review)
    reviewed = [review for each in reviews.values() for review in each]
    suspects = {review.suspect_id for review in reviewed if review.suspect_id}
    survivors = {id_: privacy.survivor(session, id_) for id_ in suspects}
    former = former_leads(session, rows)
    named = [id_ for row in rows for id_ in (row.suspect_id, row.other_id)]
    names = Names(
        session,
        [*named, *survivors.values(), *former.values()],
        [*(row.caller_id for row in rows), *(row.person_id for row in (*rows, *reviewed))],
    )
    names.suspects |= {id_: names.suspects[last] for id_, last in survivors.items()}
    standing, model = Standing(session), workspace.model.sha256
    unchecked = {id_ for id_ in {row.case_id for row in rows} if follow_ups.of_case(session, id_)}
    pools = findings.pooled_among(session, {s for r in rows if is_known(r) for s in r.searches})

    def read(row: FindingRow) -> Finding:
        its_reviews = _to_reviews(row, reviews[row.id], names, standing)
        return replace(
            _to_finding(found[row.id], names, its_reviews),
            outdated=is_outdated(row, model, row.case_id in unchecked),
            spent_pools=tuple(id_ for id_ in row.searches if is_known(row) and id_ in pools),
            former_lead=names.suspects.get(former.get(row.id)),
        )

    return [read(found[id_][0]) for id_ in ids]


def _to_finding(found: Sequence[Any], names: Names, reviews: tuple[FindingReview, ...]) -> Finding:
    row, call, time, file, label, reason = found
    suspect, known = names.suspects.get(row.suspect_id), names.others.get(row.person_id)
    caller = names.others[row.caller_id] if row.linked else None
    person, channels = suspect or known or caller, {channel for channel, _, _ in row.speech}
    return Finding(
        number=row.number,
        call=call,
        file=file,
        time=datetime.fromisoformat(time) if time else None,
        voice=label or "",
        channel=(channels.pop() or None) if len(channels) == 1 else None,
        ranges=merged((start, end) for _, start, end in row.speech),
        status=Status(row.status),
        person=person,
        known_as=known if suspect else None,
        caller=caller,
        also_like=names.suspects.get(row.other_id),
        basis=row.basis and Basis(row.basis),
        strength=row.strength and _to_strength(row.strength),
        reason=reason,
        search_id=row.search_id,
        hit_id=row.hit_id,
        searches=tuple(row.searches),
        rate_of_tries=row.rate_of_tries,
        reviews=reviews,
        agreed_by=() if row.disputed else _agreed_by(reviews, person, row.status),
        waits=row.waits is not None,
        blind=row.blind,
        disputed=row.disputed,
        outdated=row.outdated,
    )


def is_outdated(row: FindingRow, model_sha256: str, unchecked: bool = False) -> bool:
    """`unchecked` says that its case has yet to be checked against changed references."""
    stale = row.outdated or unchecked or row.model_sha256 != model_sha256
    return row.asked_rate is not None and stale


def is_known(row: FindingRow) -> bool:
    """Whether the voice is taken for a victim's, a witness's or an officer's."""
    return row.person_id is not None and row.status != Status.REJECTED


def _to_strength(stored: dict[str, Any]) -> Strength:
    return Strength(stored["score"], Ratio(**stored["ratio"]), Threshold(**stored["threshold"]))


def _to_reviews(
    finding: FindingRow, rows: Sequence[FindingReviewRow], names: Names, standing: Standing
) -> tuple[FindingReview, ...]:
    by_id = {row.id: row for row in rows}
    return tuple(
        FindingReview(
            verdict=Verdict(row.verdict),
            person=names.suspects.get(row.suspect_id) or names.others.get(row.person_id),
            examiner=row.reviewer,
            reason=row.hit_review.note if row.hit_review else row.note,
            reviewed_at=row.reviewed_at,
            agrees=agree(by_id[row.first_id], row, standing) if row.first_id else None,
            lapsed=not speech.same(row.speech, finding.speech),
        )
        for row in rows
    )


def _agreed_by(
    reviews: Sequence[FindingReview], person: Person | None, status: str
) -> tuple[str, ...]:
    if status not in (Status.CONFIRMED, Status.REJECTED, Status.KNOWN):
        return ()
    holds = Verdict.REJECTED if status == Status.REJECTED else Verdict.CONFIRMED
    # Ruling somebody else out takes nothing back.
    bearing = (r for r in reviews if r.person in (person, None) or r.verdict is Verdict.CONFIRMED)
    last = {each.examiner: each for each in bearing if each.examiner and not each.lapsed}
    return tuple(
        who for who, each in last.items() if (each.verdict, each.person) == (holds, person)
    )
