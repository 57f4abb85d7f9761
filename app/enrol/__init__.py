"""Enrol suspects from reference clips."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from app.cases.archive import callers_speech, embed_archive
from app.cases.hits import find_hits
from app.enrol.checks import check_reference
from app.enrol.clips import sort_out, take_clip
from app.enrol.repeats import without_repeats
from app.errors import CaseworkError
from app.gallery.set_aside import set_aside_outliers
from app.gallery.templates import complete_gallery, renew_template
from app.identify.updating import after_new_references
from app.intake import (
    Excerpt,
    Intake,
    Source,
    recording_warnings,
)
from app.intake.files import entries_of, files_below
from app.job import Job
from app.names import clean_name, file_name, printable
from app.outcome.references import SET_ASIDE, waiting
from app.records import Enrolment, Failure, Suspect
from app.records.rows import to_reference, to_suspect
from app.shared_audio.finder import SharedAudioFinder
from app.shared_audio.wording import left_out
from app.workspace import Workspace
from database import audit
from database.queries import follow_ups, gallery
from database.session import Session
from models.selection import WHOLE, Selection


def enrol(
    workspace: Workspace, name: str, clips: Sequence[Source], job: Job | None = None
) -> Enrolment:
    """Enrol a suspect, or add clips to the one of that name.

    A clip that can't be used is reported and stops no other: one with several voices, with the
    voices to pick from. The rest are stored together, so a cancelled enrolment stores none. One
    that is unlike the suspect's others is set aside. The archive is then searched for the suspect,
    and every case's findings are brought up to date.
    """
    job = job or Job()
    name = clean_name(name, "suspect")
    if not clips:
        raise CaseworkError(f"{name} needs at least one reference clip.")
    with ExitStack() as staging:
        taken = [
            staging.enter_context(take_clip(workspace, clip, job.part(index, len(clips))))
            for index, clip in enumerate(clips)
        ]
        usable, failures = sort_out(taken)
        if not usable:
            with workspace.store.reading() as session:
                return Enrolment(name, _suspect(session, name), (), (), failures)
        unsearched = embed_archive(workspace, job)
        staged = [intake.staged for intake in usable]
        finder = SharedAudioFinder(workspace, job, staged)

        def store() -> Enrolment:
            with complete_gallery(workspace, staged, job) as session:
                enrolment = _add_references(workspace, finder, session, name, usable, failures)
                suspect = gallery.suspect_named(session, name)
                if not (suspect and enrolment.added):
                    return enrolment
                hits, notes = find_hits(workspace, session, suspect, finder)
                audit.record(
                    session,
                    audit.Action.ENROLMENT,
                    suspect=suspect.id,
                    references=[each.id for each in enrolment.added],
                    set_aside=[each.id for each in enrolment.added if each.set_aside] or None,
                    hits=[each.id for each in hits] or None,
                )
                notes = [*enrolment.notes, *unsearched, *notes]
                return replace(enrolment, hits=tuple(hits), notes=tuple(notes))

        enrolment = finder.run(store)
    if not (enrolment.suspect and enrolment.added):
        return enrolment
    notes = after_new_references(workspace, enrolment.suspect.id, job)
    return replace(enrolment, notes=(*enrolment.notes, *notes))


def enrol_archived(
    workspace: Workspace, name: str, call_ids: Sequence[int], job: Job | None = None
) -> Enrolment:
    """Make archived calls the references of a suspect, new or not. They stay in the archive."""
    calls = [callers_speech(workspace, call_id) for call_id in call_ids]
    return enrol(workspace, name, calls, job)


def enrol_folder(
    workspace: Workspace, folder: Path, job: Job | None = None, selection: Selection = WHOLE
) -> Iterator[Enrolment]:
    """One suspect for each subfolder, named after it, from the files anywhere below it.

    Each is stored as it is yielded, so a cancelled run keeps the suspects that it finished.
    """
    job = job or Job()
    workspace.store.check_writable()
    entries = entries_of(folder)
    if not any(entry.is_dir() for entry in entries):
        raise CaseworkError(
            f"{printable(str(folder))} has no subfolders. "
            "Put each suspect's clips in a folder named after that suspect."
        )
    for index, entry in enumerate(entries):
        try:
            if not entry.is_dir():
                raise CaseworkError(
                    f"{file_name(entry)} is in no suspect's subfolder. Move it into one."
                )
            clips = [Excerpt(path, selection) for path in files_below(entry)]
            yield enrol(workspace, entry.name, clips, job.part(index, len(entries)))
        except CaseworkError as error:
            name = file_name(entry)
            yield Enrolment(name, None, (), (), (Failure(name, str(error)),))


def _add_references(
    workspace: Workspace,
    finder: SharedAudioFinder,
    session: Session,
    name: str,
    usable: Sequence[Intake],
    failures: tuple[Failure, ...],
) -> Enrolment:
    suspect = gallery.suspect_named(session, name)
    held = gallery.clips(session, suspect.id) if suspect else []
    new, duplicates = without_repeats(finder, held, usable)

    checked = []
    for voice in new:
        warnings = [*left_out([voice]), *recording_warnings(voice.intake.analysis)]
        warnings += check_reference(workspace, session, name, voice.intake)
        checked.append((voice.intake, warnings))

    added = []
    if checked:
        revision = gallery.new_revision(session)
        suspect = suspect or gallery.add_suspect(session, revision, name)
        for intake, warnings in checked:
            analysis = intake.store(session)
            added.append(
                gallery.add_reference(session, revision, suspect, analysis, intake.name, warnings)
            )
        set_aside_outliers(finder, session, revision, suspect.id, added)
        renew_template(session, revision, suspect, workspace.model)
        follow_ups.mark(session, suspect.id, revision.id)
    references = tuple(to_reference(row) for row in added)
    enrolled = _suspect(session, name)
    notes = [f"{each.recording.name}: {SET_ASIDE}" for each in references if each.set_aside]
    if enrolled and not enrolled.reference_count:
        notes.append(waiting(name))
    return Enrolment(name, enrolled, references, tuple(duplicates), failures, notes=tuple(notes))


def _suspect(session: Session, name: str) -> Suspect | None:
    row = gallery.suspect_named(session, name)
    return to_suspect(session, row) if row else None
