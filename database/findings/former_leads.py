"""Leads that an earlier engine gave, and the latest doesn't. None may vanish without a word."""

from collections.abc import Iterator, Sequence

from database.findings import speech
from database.findings.evidence import Evidence, read_evidence
from database.findings.standing import Standing
from database.findings.verdicts import dismissed_by_engine, verdicts_on
from database.queries import findings
from database.session import Session
from database.tables.findings import FindingRow, Status
from database.tables.people import Role


def former_leads(session: Session, rows: Sequence[FindingRow]) -> dict[int, int]:
    """The suspect's id, by the finding's. The examiner's verdict on that suspect ends it."""
    again = [row.id for row in rows if len(row.searches) > 1]
    ids = findings.tried_by_other_models(session, again) if again else ()
    if not ids:
        return {}
    evidence, standing, found = read_evidence(session, ids), Standing(session), {}
    for row in (row for row in rows if row.id in evidence):
        verdicts = verdicts_on(row, evidence[row.id], standing)
        told = {id_ for role, id_ in verdicts.rejected if role == Role.SUSPECT}
        if row.status in (Status.LEAD, Status.CONFIRMED) and row.suspect_id:
            told |= {row.suspect_id, row.other_id or 0}
        elif row.status == Status.KNOWN:
            told.add(row.other_id or 0)
        for earlier in _earlier_leads(row, evidence[row.id]):
            if (suspect_id := standing.searched(earlier, row.case_id)) and suspect_id not in told:
                found[row.id] = suspect_id
    return found


def _earlier_leads(row: FindingRow, evidence: Evidence) -> Iterator[int]:
    """The suspects to whom other models led from this speech, oldest first."""
    same = {t.search_id: t for t in evidence.tries if speech.same(t.speech, row.speech)}
    for each in same.values():
        if each.leads and each.model_sha256 != row.model_sha256:
            yield each.ranks[0][0]
    for hit in evidence.hits:
        other = hit.model_sha256 != row.model_sha256
        if other and hit.call.search_id in same and not dismissed_by_engine(hit):
            yield hit.suspect_id
