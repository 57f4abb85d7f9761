"""Which kept reports an erasure reaches. A PDF can't be edited, so its copy goes whole."""

from collections.abc import Collection, Iterable

from sqlalchemy import func, select

from database.erasure import scrubbing, uses
from database.erasure.scope import Scope
from database.queries import cases, privacy, templates
from database.session import Session
from database.tables.cases import ReportCopyRow, ReportRow
from database.tables.people import PersonRow
from database.texts import Change


def kept(session: Session, case_id: int | None = None) -> list[tuple[ReportRow, ReportCopyRow]]:
    """The reports whose PDF is still here, of one case or of all, oldest first."""
    query = select(ReportRow, ReportCopyRow).join(ReportCopyRow)
    query = query.where(func.length(ReportCopyRow.pdf) > 0).order_by(ReportRow.id)
    if case_id is not None:
        query = query.where(ReportRow.case_id == case_id)
    return [(report, copy) for report, copy in session.execute(query)]


def in_scope(session: Session, scope: Scope) -> list[ReportRow]:
    """The kept reports that name one of the scope's suspects, people or recordings."""
    shared = privacy.shared_names(session, scope.suspects)
    anywhere = {*privacy.names_of(session, scope.suspects), *scope.files} - shared.keys()
    people = [session.get_one(PersonRow, id_) for id_ in scope.people]
    found = []
    for report, copy in kept(session):
        # A file that stays for another case goes only from the reports of this one.
        here = {use.sha256 for use in scope.uses if use.case_id == report.case_id}
        namesakes = {id_ for name in shared.keys() & copy.quoted for id_ in shared[name]}
        if (
            report.case_id == scope.case_id
            # A person may have had another name then.
            or any(p.case_id == report.case_id and p.added_at < report.issued_at for p in people)
            or not (anywhere | here).isdisjoint(copy.quoted)
            or (namesakes and _may_name(session, report.case_id, scope.suspects, namesakes))
        ):
            found.append(report)
    return found


def _may_name(session: Session, case_id: int, suspects: set[int], namesakes: set[int]) -> bool:
    """Whether a shared name in a report of this case may mean these suspects."""
    pointed = uses.pointed_to(session, case_id)
    if pointed & (suspects | namesakes):
        return bool(pointed & suspects)
    ranked = {id_ for s in cases.rankings(session, case_id) for id_ in (*s.speakers, *s.imitated)}
    return any(each.suspect_id in suspects for each in templates.owners(session, list(ranked)))


def quoting(session: Session, changes: Collection[Change]) -> list[ReportRow]:
    """The kept reports that quote a text which these changes would replace."""
    copies, found = kept(session), {}
    for change in changes if copies else ():
        texts = scrubbing.texts_before(session, change)
        owners = scrubbing.owners_in(session, "cases", [(change.column.table, change.row)])
        # A report lists other cases' tries of its recordings, by the name of the case and file.
        anywhere = not owners or change.column.table == "cases" or change.column.name == "file_name"
        for report, copy in copies:
            if (anywhere or report.case_id in owners) and not texts.isdisjoint(copy.quoted):
                found[report.id] = report
    return list(found.values())


def erase(session: Session, reports: Iterable[ReportRow]) -> None:
    for report in reports:
        copy = session.get_one(ReportCopyRow, report.id)
        copy.pdf, copy.quoted, copy.outdated = b"", [], []
    session.flush()


def note_outdated(session: Session, case_id: int, texts: Collection[str]) -> None:
    """Note texts that the case is losing but its reports quote, so that erasure finds them."""
    for _, copy in kept(session, case_id):
        if lost := set(texts).intersection(copy.quoted).difference(copy.outdated):
            copy.outdated = [*copy.outdated, *sorted(lost)]
