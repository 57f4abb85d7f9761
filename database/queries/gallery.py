"""Queries on suspects, references and templates. Every change goes through a new revision."""

import secrets
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

import numpy as np
from sqlalchemy import bindparam, func, select, update

from database.queries import rulings
from database.queries.templates import VECTOR
from database.session import Session
from database.tables.gallery import (
    FormerNameRow,
    MergeRow,
    ReferenceRow,
    RevisionRow,
    RulingRow,
    SuspectRow,
    TemplateRow,
)
from database.tables.recordings import AnalysisRow, ExcerptRow

_ENROLLED = SuspectRow.removed_in.is_(None)
_KEPT = ReferenceRow.removed_in.is_(None)
_IN_USE = _KEPT & ~rulings.set_aside(ReferenceRow.id.expression)
_CURRENT = TemplateRow.removed_in.is_(None)

# What every search asks is built once, since building a query takes longer than running it.
_LATEST = select(RevisionRow).order_by(RevisionRow.id.desc()).limit(1)
_CLIPS = (
    select(ReferenceRow)
    .where(ReferenceRow.suspect_id == bindparam("suspect"), _KEPT)
    .order_by(ReferenceRow.id)
)
_REFERENCES = _CLIPS.where(_IN_USE)
_REFERENCES_FROM = (
    select(SuspectRow.name, ReferenceRow)
    .select_from(ReferenceRow)
    .join(SuspectRow)
    .join(AnalysisRow)
    .join(ExcerptRow)
    .where(ExcerptRow.sha256 == bindparam("file"), _IN_USE)
)


def latest_revision(session: Session) -> RevisionRow | None:
    return session.scalar(_LATEST)


def count_suspects(session: Session) -> int:
    """Everyone who is enrolled, whether or not they have a reference in use."""
    return count_searched(session) + len(rulings.waiting_suspects(session))


def count_searched(session: Session) -> int:
    revision = latest_revision(session)
    return revision.suspect_count if revision else 0


def new_revision(session: Session) -> RevisionRow:
    count = count_searched(session)
    return session.insert(RevisionRow(token=secrets.token_hex(8), suspect_count=count))


def suspect_named(session: Session, name: str) -> SuspectRow | None:
    return session.scalar(select(SuspectRow).where(SuspectRow.name == name, _ENROLLED))


def suspect_by_id(session: Session, suspect_id: int) -> SuspectRow | None:
    return session.scalar(select(SuspectRow).where(SuspectRow.id == suspect_id, _ENROLLED))


def list_suspects(
    session: Session, containing: str, limit: int | None, offset: int
) -> Sequence[tuple[int, str, datetime, int]]:
    """(id, name, time of enrolment, number of clips) for each enrolled suspect, by name."""
    count = select(func.count()).where(ReferenceRow.suspect_id == SuspectRow.id, _KEPT)
    query = (
        select(SuspectRow.id, SuspectRow.name, SuspectRow.enrolled_at, count.scalar_subquery())
        .where(_ENROLLED, SuspectRow.folded_name.contains(fold(containing), autoescape=True))
        .order_by(SuspectRow.folded_name, SuspectRow.id)
    )
    return session.connection().execute(query.limit(limit).offset(offset)).all()


def references_from(session: Session, sha256: str) -> list[tuple[str, ReferenceRow]]:
    """The parts of this file that are references in use, each with its suspect's name."""
    rows = session.execute(_REFERENCES_FROM, {"file": sha256})
    return [(name, reference) for name, reference in rows]


def suspects_without_template(session: Session, model_sha256: str) -> Sequence[int]:
    template = select(TemplateRow.id).where(
        TemplateRow.suspect_id == SuspectRow.id, TemplateRow.model_sha256 == model_sha256, _CURRENT
    )
    without = session.scalars(select(SuspectRow.id).where(_ENROLLED, ~template.exists())).all()
    waiting = rulings.waiting_suspects(session)
    return [each for each in without if each not in waiting]


def add_suspect(session: Session, revision: RevisionRow, name: str) -> SuspectRow:
    revision.suspect_count += 1
    return session.insert(SuspectRow(name=name, folded_name=fold(name)))


def remove_suspect(session: Session, revision: RevisionRow, suspect: SuspectRow) -> None:
    suspect.removed_in = revision.id
    revision.suspect_count -= 1
    with _changing_clips(session, revision, suspect.id):
        for reference in clips(session, suspect.id):
            reference.removed_in = revision.id


def rename_suspect(session: Session, revision: RevisionRow, suspect: SuspectRow, name: str) -> None:
    """Rename a suspect and store new templates, so that earlier searches keep the old name."""
    session.add(FormerNameRow(suspect_id=suspect.id, name=suspect.name))
    suspect.name, suspect.folded_name = name, fold(name)
    current = select(TemplateRow).where(TemplateRow.suspect_id == suspect.id, _CURRENT)
    outdated = session.scalars(current).all()
    _remove_templates(session, revision, suspect.id)
    for old in outdated:
        vector, facts = np.frombuffer(old.vector, VECTOR), (old.narrowband, old.disguised)
        set_template(
            session, revision, suspect, old.model_sha256, vector, old.reference_count, *facts
        )


def merge_suspect(
    session: Session,
    revision: RevisionRow,
    suspect: SuspectRow,
    into: SuspectRow,
    moved: Sequence[ReferenceRow],
) -> list[ReferenceRow]:
    """Remove `suspect`, and give `into` copies of the `moved` clips. Returns the copies.

    Earlier searches keep the old rows. Only a ruling on disguise is copied, since the other rulings
    compared a clip with the removed suspect's.
    """
    remove_suspect(session, revision, suspect)
    added = []
    for old in moved:
        new = add_reference(session, revision, into, old.analysis, old.file_name, old.warnings)
        new.added_at = old.added_at
        if ruled := rulings.overruling(old.rulings):
            copy = add_ruling(session, revision, new, ruled.kind, ruled.examiner, ruled.note)
            copy.made_at = ruled.made_at
        added.append(new)
    session.execute(update(MergeRow).filter_by(into_id=suspect.id).values(into_id=into.id))
    session.add(MergeRow(suspect_id=suspect.id, into_id=into.id))
    return added


def clips(session: Session, suspect_id: int) -> Sequence[ReferenceRow]:
    """The suspect's references in use, and those that are set aside."""
    return session.scalars(_CLIPS, {"suspect": suspect_id}).all()


def references(session: Session, suspect_id: int) -> Sequence[ReferenceRow]:
    """The suspect's references in use, of which the template is made."""
    return session.scalars(_REFERENCES, {"suspect": suspect_id}).all()


def count_enrolments(session: Session, after: int, until: int) -> int:
    """How often a suspect got references between two revisions, the second included."""
    query = select(ReferenceRow.suspect_id, ReferenceRow.added_in).distinct()
    query = query.where(ReferenceRow.added_in > after, ReferenceRow.added_in <= until)
    return session.execute(select(func.count()).select_from(query.subquery())).scalar_one()


def references_at(session: Session, suspect_id: int, revision_id: int) -> Sequence[ReferenceRow]:
    query = select(ReferenceRow).where(
        ReferenceRow.suspect_id == suspect_id,
        ReferenceRow.added_in <= revision_id,
        _KEPT | (ReferenceRow.removed_in > revision_id),
        ~rulings.set_aside(ReferenceRow.id.expression, revision_id),
    )
    return session.scalars(query.order_by(ReferenceRow.id)).all()


def add_reference(
    session: Session,
    revision: RevisionRow,
    suspect: SuspectRow,
    analysis: AnalysisRow,
    file_name: str,
    warnings: Sequence[str],
) -> ReferenceRow:
    reference = ReferenceRow(
        suspect_id=suspect.id,
        analysis=analysis,
        file_name=file_name,
        warnings=list(warnings),
        added_in=revision.id,
    )
    with _changing_clips(session, revision, suspect.id):
        session.add(reference)
    return reference


def remove_reference(session: Session, revision: RevisionRow, reference: ReferenceRow) -> None:
    with _changing_clips(session, revision, reference.suspect_id):
        reference.removed_in = revision.id


def add_ruling(
    session: Session,
    revision: RevisionRow,
    reference: ReferenceRow,
    kind: str,
    examiner: str = "",
    note: str = "",
) -> RulingRow:
    ruling = RulingRow(revision_id=revision.id, kind=kind, examiner=examiner, note=note)
    if kind == rulings.RulingKind.CHECKED:  # which leaves the templates as they are
        reference.rulings.append(ruling)
    else:
        with _changing_clips(session, revision, reference.suspect_id):
            reference.rulings.append(ruling)
    return ruling


@contextmanager
def _changing_clips(session: Session, revision: RevisionRow, suspect_id: int) -> Iterator[None]:
    """Retires the suspect's templates, and counts them as searched only with a clip in use."""
    waited = suspect_id in rulings.waiting_suspects(session)
    yield
    revision.suspect_count += waited - (suspect_id in rulings.waiting_suspects(session))
    _remove_templates(session, revision, suspect_id)


def _remove_templates(session: Session, revision: RevisionRow, suspect_id: int) -> None:
    """Retire the suspect's templates of every model, since their references have changed."""
    outdated = update(TemplateRow).where(TemplateRow.suspect_id == suspect_id, _CURRENT)
    session.execute(outdated.values(removed_in=revision.id))


def set_template(
    session: Session,
    revision: RevisionRow,
    suspect: SuspectRow,
    model_sha256: str,
    vector: np.ndarray,
    reference_count: int,
    narrowband: bool,
    disguised: bool = False,
) -> None:
    """Add a template, unless the suspect already has a current one of this model."""
    key = {"suspect_id": suspect.id, "model_sha256": model_sha256}
    if session.scalar(select(TemplateRow.id).filter_by(**key).where(_CURRENT)) is None:
        row = TemplateRow(
            **key,
            suspect_name=suspect.name,
            reference_count=reference_count,
            narrowband=narrowband,
            disguised=disguised,
            vector=vector.astype(VECTOR).tobytes(),
            added_in=revision.id,
        )
        session.add(row)


def fold(name: str) -> str:
    """The form in which names are compared, so that letter case and width make no difference."""
    return unicodedata.normalize("NFKC", name).casefold()


def owners_of_file(session: Session, sha256: str) -> set[int]:
    """The suspects who have, or once had, a part of this file as a reference."""
    query = select(ReferenceRow.suspect_id).join(AnalysisRow).join(ExcerptRow)
    return set(session.scalars(query.where(ExcerptRow.sha256 == sha256)))
