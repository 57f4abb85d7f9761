"""The links between a case's voices, as the examiner reads, adds and cuts them."""

from app.cases import acting_examiner, existing_case
from app.cases.findings import existing_finding
from app.errors import CaseworkError
from app.names import clean_note
from app.records.findings import LinkKind, Status, VoiceLink
from app.workspace import Workspace
from database import audit
from database.findings.evidence import read_evidence
from database.findings.settling import lapsed, settle
from database.queries import findings
from database.tables.findings import FindingRow, LinkRow


def list_links(workspace: Workspace, case: str, finding: int | None = None) -> list[VoiceLink]:
    """The links of the case, or of one finding, best first.

    A near link is listed only while its voices are different callers' and neither is known.
    """
    with workspace.store.reading() as session:
        row = existing_case(session, case)
        ids = findings.ids_of_case(session, row.id)
        own = ids if finding is None else [existing_finding(session, row, finding).id]
        links = findings.links(session, own)
        ends = {end for link in links for end in (link.first_id, link.second_id)} & set(ids)
        voices = {each[0].id: each[:2] for each in findings.with_context(session, ends)}
        links = [link for link in links if {link.first_id, link.second_id} <= ends]
        added = {e for k in links if k.kind == LinkKind.ADDED for e in (k.first_id, k.second_id)}
        rows, evidence = {id_: voices[id_][0] for id_ in added}, read_evidence(session, added)
    found = []
    for link in sorted(links, key=lambda link: -(link.score or 0)):
        (first, its_call), (second, other_call) = voices[link.first_id], voices[link.second_id]
        if link.kind != LinkKind.NEAR or _open_question(first, second):
            found.append(
                VoiceLink(
                    findings=(first.number, second.number),
                    calls=(its_call, other_call),
                    kind=LinkKind.LAPSED if lapsed(link, rows, evidence) else LinkKind(link.kind),
                    score=link.score,
                    threshold=link.threshold,
                    disguised=link.disguised,
                    examiner=link.examiner,
                    reason=link.note,
                    made_at=link.made_at,
                )
            )
    return found


def add_link(
    workspace: Workspace, case: str, first: int, second: int, reason: str = "", examiner: str = ""
) -> None:
    """Say that two findings have one caller. Call `update_case` next, which pools their calls."""
    _decide(workspace, case, (first, second), LinkKind.ADDED, reason, examiner)


def cut_link(
    workspace: Workspace, case: str, first: int, second: int, reason: str = "", examiner: str = ""
) -> None:
    """Say that two findings have different callers, whatever chain of links joins them."""
    _decide(workspace, case, (first, second), LinkKind.CUT, reason, examiner)


def _one_caller(first: FindingRow, second: FindingRow) -> bool:
    return first.linked and second.linked and first.caller_id == second.caller_id


def _open_question(first: FindingRow, second: FindingRow) -> bool:
    return not (_one_caller(first, second) or Status.KNOWN in (first.status, second.status))


def _decide(
    workspace: Workspace,
    case: str,
    numbers: tuple[int, int],
    kind: LinkKind,
    reason: str,
    examiner: str,
) -> None:
    with workspace.store.writing() as session:
        row = existing_case(session, case)
        first, second = (existing_finding(session, row, number) for number in numbers)
        if first.call_id == second.call_id:
            raise CaseworkError(
                "A link joins the voices of two calls. Within one call, correct its voices instead."
            )
        low, high = sorted((first.id, second.id))
        who, note = acting_examiner(workspace, row, examiner), clean_note(reason)
        session.add(LinkRow(first_id=low, second_id=high, kind=kind, examiner=who, note=note))
        settle(session, [low, high])
        if kind is LinkKind.ADDED and not _one_caller(first, second):
            raise CaseworkError(
                f"Findings {first.number} and {second.number} can't be linked: one is a known "
                "person's, or a cut or a rejection keeps their callers apart. Undo that first."
            )
        what, both = f"link {kind}", list(numbers)
        audit.record(
            session, audit.Action.FINDING, examiner=who, case_id=row.id, what=what, findings=both
        )
