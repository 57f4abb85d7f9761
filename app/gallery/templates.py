"""Keeping a template of the workspace's model for every suspect, so that none is overlooked."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from app.gallery.set_aside import set_aside_outliers, unchecked_references
from app.gallery.voiceprints import reference_voiceprints, voiceprint_of
from app.intake import too_little_speech
from app.job import Job
from app.records.rows import store_analysis, to_analysis
from app.shared_audio.finder import SharedAudioFinder
from app.workspace import Workspace
from database import audit
from database.errors import WorkspaceError
from database.files.evidence import Staged
from database.findings.settling import settle_suspects
from database.queries import gallery, recordings
from database.session import Session
from database.tables.gallery import ReferenceRow, RevisionRow, SuspectRow
from database.tables.recordings import ExcerptRow
from models.calibration.gallery import sounds_disguised
from models.errors import AudioError
from models.model import Model
from models.selection import Selection
from models.voiceprint import template


@contextmanager
def complete_gallery(
    workspace: Workspace, evidence: Sequence[Staged], job: Job
) -> Iterator[Session]:
    """A write transaction in which the index holds every suspect, re-embedded if need be."""
    while True:
        _re_embed(workspace, job)
        job.check()
        with workspace.store.writing(evidence, routine=True) as session:
            # A process with another model may have changed a suspect a moment ago.
            if workspace.index.is_complete(session):
                yield session
                job.check()
                return


def renew_template(
    session: Session, revision: RevisionRow, suspect: SuspectRow, model: Model
) -> None:
    """Store the suspect's template. If a reference isn't embedded yet, the next search does it."""
    voiceprints = reference_voiceprints(session, suspect.id, model)
    if voiceprints and len(voiceprints) == len(gallery.references(session, suspect.id)):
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
    """Embed the references that this model lacks. Each is stored at once, so a rerun resumes."""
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


def embed_clips(workspace: Workspace, clips: Iterable[ReferenceRow], job: Job) -> None:
    """Embed each clip that has no voiceprint of the workspace's model. Raises if one fails."""
    with workspace.store.reading() as session:
        waiting = [row for row in clips if not voiceprint_of(session, row, workspace.model)]
    for row in waiting:
        try:
            embed_again(workspace, row.analysis.excerpt, row.file_name, job)
        except AudioError as error:
            raise WorkspaceError(f"A clip can't be re-embedded. {error} Or remove it.") from error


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
                    return  # it was removed meanwhile, perhaps by an erasure
            raise WorkspaceError(
                f"{name} can't be re-embedded with the new model. {error} "
                f"Or remove that reference, or {name}, from the gallery."
            ) from error
    finder = SharedAudioFinder(workspace, job)
    finder.run(lambda: _store_template(workspace, finder, suspect_id))


def _store_template(workspace: Workspace, finder: SharedAudioFinder, suspect_id: int) -> None:
    with workspace.store.writing() as session:
        if suspect := gallery.suspect_by_id(session, suspect_id):
            revision, new = gallery.new_revision(session), unchecked_references(session, suspect_id)
            aside = [
                row.id for row in set_aside_outliers(finder, session, revision, suspect_id, new)
            ]
            renew_template(session, revision, suspect, workspace.model)
            if aside:
                settle_suspects(session, [suspect_id])
            _log_embedding(session, workspace.model, suspect=suspect_id, set_aside=aside or None)


def embed_again(
    workspace: Workspace, excerpt: ExcerptRow, name: str, job: Job, warnings: Sequence[str] = ()
) -> None:
    """Store this model's full voiceprint of an excerpt, or raise `AudioError`.

    `warnings` are those of an earlier analysis, which may have read more of the file.
    """
    try:
        path = workspace.store.evidence.source(excerpt.sha256, name)
    except WorkspaceError as error:
        raise AudioError(str(error)) from error
    analysis = workspace.engine.analyse(path, name, job, Selection.from_text(excerpt.selection))
    if analysis.voiceprint is None:
        raise AudioError(too_little_speech(name, analysis))
    analysis = replace(analysis, warnings=tuple(warnings) or analysis.warnings)
    with workspace.store.writing() as session:
        if not recordings.needs_voiceprint(session, excerpt.id):
            return  # removed meanwhile, or erased: its voiceprint must not come back
        row = store_analysis(
            session, session.get_one(ExcerptRow, excerpt.id), workspace.model, analysis
        )
        if row.voiceprint is None:  # an earlier version found less speech in it, as a call
            raise AudioError(too_little_speech(name, to_analysis(row)))
        _log_embedding(session, workspace.model, excerpt=excerpt.id)


def _log_embedding(session: Session, model: Model, **subject: Any) -> None:
    audit.record(session, audit.Action.EMBEDDING, model=model.sha256, **subject)
