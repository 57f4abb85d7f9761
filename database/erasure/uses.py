"""Which suspects and cases each recording is kept for."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from sqlalchemy import func, null, select

from database.erased import ERASED
from database.queries import cases, findings, templates
from database.session import Session
from database.tables.cases import ExhibitRow
from database.tables.findings import FindingInputRow, FindingRow
from database.tables.gallery import ReferenceRow
from database.tables.people import PersonReferenceRow, PersonRow
from database.tables.recordings import AnalysisRow, ExcerptRow
from database.tables.results import (
    ArchiveRow,
    ComparisonInputRow,
    ComparisonRow,
    HitRow,
    SearchInputRow,
)

UsingRow: TypeAlias = (
    ReferenceRow | PersonReferenceRow | SearchInputRow | ComparisonInputRow | ExhibitRow
)


@dataclass(frozen=True)
class Use:
    """A row that rests on a recording which hasn't been erased."""

    table: type[UsingRow]
    id: int
    sha256: str
    name: str
    analysis_id: int | None  # None for an entry in a case's list of exhibits
    suspect_id: int | None  # whose reference it is, or was in that comparison
    case_id: int | None


def all_uses(session: Session) -> Iterator[Use]:
    def rows(table: Any, *owners: Any) -> Any:
        """The leading fields of a `Use`, and then the `owners`."""
        query = select(table.id, ExcerptRow.sha256, table.file_name, table.analysis_id, *owners)
        query = query.select_from(table).join(table.analysis).join(AnalysisRow.excerpt)
        return query.where(~ExcerptRow.sha256.startswith(ERASED))

    for row in session.execute(rows(ReferenceRow, ReferenceRow.suspect_id, null())):
        yield Use(ReferenceRow, *row)
    known = rows(PersonReferenceRow, null(), PersonRow.case_id)
    for row in session.execute(known.join(PersonRow, PersonRow.id == PersonReferenceRow.person_id)):
        yield Use(PersonReferenceRow, *row)
    # A call that has been moved belongs to its finding's case, and no longer to its search's.
    searched = rows(SearchInputRow, null(), FindingRow.case_id)
    searched = searched.join(FindingInputRow, FindingInputRow.input_id == SearchInputRow.id)
    for row in session.execute(
        searched.join(FindingRow, FindingRow.id == FindingInputRow.finding_id)
    ):
        yield Use(SearchInputRow, *row)

    # A comparison's first input belongs to its case, and the others to its suspect, if it has one.
    side = ComparisonInputRow
    questioned = set(session.scalars(select(func.min(side.id)).group_by(side.comparison_id)))
    compared = rows(side, ComparisonRow.suspect_id, ComparisonRow.case_id)
    for row in session.execute(
        compared.join(ComparisonRow, ComparisonRow.id == side.comparison_id)
    ):
        use = Use(side, *row)
        of_suspect = use.suspect_id is not None and use.id not in questioned
        yield replace(use, case_id=None) if of_suspect else replace(use, suspect_id=None)

    for each in session.scalars(select(ExhibitRow).where(~ExhibitRow.sha256.startswith(ERASED))):
        assert each.sha256
        yield Use(ExhibitRow, each.id, each.sha256, each.label, None, None, each.case_id)


def by_file(session: Session) -> defaultdict[str, list[Use]]:
    found = defaultdict(list)
    for use in all_uses(session):
        found[use.sha256].append(use)
    return found


def pointed_to(session: Session, case_id: int) -> set[int]:
    """The suspects who are a lead, first in a closed set, a hit or compared in this case."""
    hits = select(HitRow.suspect_id).join(ArchiveRow).where(ArchiveRow.case_id == case_id)
    first = [
        template
        for search in cases.rankings(session, case_id)
        if search.outcome in ("lead", "ranked")
        for template in search.speakers[: search.leads or 1]
    ]
    ranked = (owner.suspect_id for owner in templates.owners(session, first))
    named = findings.named_suspects(session, case_id)
    return {*named, *session.scalars(hits), *cases.compared_suspects(session, case_id), *ranked}
