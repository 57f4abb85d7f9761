"""Keeping a template of the workspace's model for every suspect, so that none is overlooked."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy.orm import Session

from app.intake import too_little_speech
from app.job import Job
from app.rows import store_analysis, to_analysis
from app.workspace import Workspace
from database import audit, gallery, recordings, uses
from database.errors import WorkspaceError
from database.evidence import Staged
from database.tables import AnalysisRow, ExcerptRow, ReferenceRow, RevisionRow, SuspectRow
from models.calibration.gallery import sounds_disguised
from models.errors import AudioError
from models.model import Model
from models.selection import Selection
from models.voiceprint import Voiceprint, template


@contextmanager
def whole_gallery(workspace: Workspace, evidence: Sequence[Staged], job: Job) -> Iterator[Session]:
    """A write transaction in which the index holds every suspect, re-embedded if need be."""
    while True:
        _re_embed(workspace, job)
        job.check()
        with workspace.store.writing(evidence, routine=True) as session:
            # It isn't if a process with another model changed a suspect a moment ago.
            if workspace.index.is_complete(session):
                yield session
                job.check()
                return


def analysis_of(session: Session, reference: ReferenceRow, model: Model) -> AnalysisRow | None:
    """The one that was enrolled, or else this model's of the same excerpt."""
    if reference.analysis.model_sha256 == model.sha256:
        return reference.analysis
    return recordings.find_analysis(session, reference.analysis.excerpt_id, model.sha256)


def voiceprint_of(session: Session, reference: ReferenceRow, model: Model) -> Voiceprint | None:
    """None until this model has embedded the reference."""
    row = analysis_of(session, reference, model)
    return Voiceprint.from_bytes(row.voiceprint) if row and row.voiceprint else None


def reference_voiceprints(session: Session, suspect_id: int, model: Model) -> list[Voiceprint]:
    """Of the suspect's references, those that this model has embedded."""
    found = (voiceprint_of(session, row, model) for row in gallery.references(session, suspect_id))
    return [voiceprint for voiceprint in found if voiceprint]


def renew_template(
    session: Session, revision: RevisionRow, suspect: SuspectRow, model: Model
) -> None:
    """If a reference has no voiceprint of this model yet, the next search sees to it."""
    voiceprints = reference_voiceprints(session, suspect.id, model)
    if len(voiceprints) == len(gallery.references(session, suspect.id)):
        flags = any(v.narrowband for v in voiceprints), sounds_disguised(voiceprints)
        gallery.set_template(
            session,
            revision,
            suspect,
            model.sha256,
            template(voiceprints),
            len(voiceprints),
            *flags,
        )


def _re_embed(workspace: Workspace, job: Job) -> None:
    """Each voiceprint is stored as soon as it is made, so an interrupted run resumes."""
    with workspace.store.reading(routine=True) as session:
        if workspace.index.is_complete(session):
            return
        waiting = gallery.suspects_without_template(session, workspace.model.sha256)
    if not waiting:
        raise WorkspaceError(
            f"The workspace {workspace.folder} has a gallery that doesn't match its suspects. "
            "Restore it from a backup."
        )
    for done, suspect_id in enumerate(waiting):
        part = job.part(done, len(waiting))
        part.report(f"Re-embedding suspect {done + 1:,} of {len(waiting):,} with the new model")
        _re_embed_suspect(workspace, suspect_id, part.silent())


def _re_embed_suspect(workspace: Workspace, suspect_id: int, job: Job) -> None:
    with workspace.store.reading() as session:
        name = session.get_one(SuspectRow, suspect_id).name
        references = gallery.references(session, suspect_id)
        waiting = [r for r in references if not voiceprint_of(session, r, workspace.model)]
    for reference in waiting:
        try:
            embed_again(workspace, reference.analysis.excerpt, reference.file_name, job)
        except AudioError as error:
            with workspace.store.reading() as session:
                if session.get_one(ReferenceRow, reference.id).removed_in is not None:
                    return  # meanwhile, perhaps by an erasure that took the file
            raise WorkspaceError(
                f"{name} can't be re-embedded with the new model. {error} "
                f"Or remove that reference, or {name}, from the gallery."
            ) from error
    with workspace.store.writing() as session:
        if suspect := gallery.suspect_by_id(session, suspect_id):
            renew_template(session, gallery.new_revision(session), suspect, workspace.model)
            _log_embedding(session, workspace.model, suspect=suspect_id)


def embed_again(workspace: Workspace, excerpt: ExcerptRow, name: str, job: Job) -> None:
    """Store this model's voiceprint of an excerpt, or raise `AudioError`."""
    try:
        path = workspace.store.evidence.source(excerpt.sha256, name)
    except WorkspaceError as error:
        raise AudioError(str(error)) from error
    analysis = workspace.engine.analyse(path, name, job, Selection.from_text(excerpt.selection))
    if analysis.voiceprint is None:
        raise AudioError(too_little_speech(name, analysis))
    with workspace.store.writing() as session:
        if not uses.needs_voiceprint(session, excerpt.id):
            return  # removed meanwhile, or erased: its voiceprint must not come back
        row = store_analysis(
            session, session.get_one(ExcerptRow, excerpt.id), workspace.model, analysis
        )
        if row.voiceprint is None:  # an earlier version found less speech in it, as a call
            raise AudioError(too_little_speech(name, to_analysis(row)))
        _log_embedding(session, workspace.model, excerpt=excerpt.id)


def _log_embedding(session: Session, model: Model, **subject: Any) -> None:
    audit.record(session, audit.Action.EMBEDDING, model=model.sha256, **subject)
