"""What an examiner can rule on a reference. Each ruling is logged, and reports state it."""

from dataclasses import dataclass, replace

from app.cases.archive import embed_archive
from app.cases.hits import find_hits
from app.errors import CaseworkError
from app.gallery.suspects import enrolled_reference, enrolled_suspect
from app.gallery.templates import complete_gallery, embed_clips, renew_template
from app.identify.updating import after_new_references
from app.job import Job
from app.names import clean_examiner, clean_note
from app.records import ArchiveHit, Reference
from app.records.rows import to_reference
from app.shared_audio.finder import SharedAudioFinder
from app.workspace import Workspace
from database import audit
from database.queries import follow_ups, gallery, rulings
from database.queries.rulings import RulingKind
from database.session import Session
from database.tables.gallery import ReferenceRow

_LOGGED = {
    RulingKind.ACCEPTED: "accepted, though unlike the other clips",
    RulingKind.NATURAL: "disguise detector overruled",
    RulingKind.DETECTOR: "overruling of the disguise detector withdrawn",
}


@dataclass(frozen=True)
class RulingResult:
    reference: Reference
    hits: tuple[ArchiveHit, ...]  # archived calls that the changed template finds
    notes: tuple[str, ...]  # why the archive, or a part of it, wasn't searched


def accept_reference(
    workspace: Workspace,
    reference_id: int,
    examiner: str = "",
    reason: str = "",
    job: Job | None = None,
) -> RulingResult:
    """Let a clip that was set aside into its suspect's template."""
    return _rule(workspace, reference_id, RulingKind.ACCEPTED, examiner, reason, job or Job())


def overrule_disguise(
    workspace: Workspace, reference_id: int, examiner: str, reason: str, job: Job | None = None
) -> RulingResult:
    """Count a reference as natural speech, whatever the detector says. `reason` says why."""
    if not (clean_examiner(examiner) and clean_note(reason)):
        raise CaseworkError(
            "Overruling the disguise detector needs the examiner's name and a reason. "
            "Say how the recording is known to be natural speech."
        )
    return _rule(workspace, reference_id, RulingKind.NATURAL, examiner, reason, job or Job())


def withdraw_overruling(
    workspace: Workspace,
    reference_id: int,
    examiner: str = "",
    reason: str = "",
    job: Job | None = None,
) -> RulingResult:
    """Let the detector decide again. Earlier results keep the ruling that they were made under."""
    return _rule(workspace, reference_id, RulingKind.DETECTOR, examiner, reason, job or Job())


def _rule(
    workspace: Workspace, reference_id: int, kind: RulingKind, examiner: str, reason: str, job: Job
) -> RulingResult:
    examiner, reason = clean_examiner(examiner) or workspace.store.examiner, clean_note(reason)
    with workspace.store.reading() as session:
        clip = _checked_reference(session, reference_id, kind)
    embed_clips(workspace, [clip], job)  # a change of model passes over a clip that is set aside
    left_out, finder = embed_archive(workspace, job), SharedAudioFinder(workspace, job)

    def store() -> RulingResult:
        with complete_gallery(workspace, [], job) as session:
            reference = _checked_reference(session, reference_id, kind)
            suspect = enrolled_suspect(session, reference.suspect_id)
            revision = gallery.new_revision(session)
            gallery.add_ruling(session, revision, reference, kind, examiner, reason)
            renew_template(session, revision, suspect, workspace.model)
            follow_ups.mark(session, suspect.id, revision.id)
            hits, notes = find_hits(workspace, session, suspect, finder)
            audit.record(
                session,
                audit.Action.RULING,
                examiner=examiner,
                what=_LOGGED[kind],
                suspect=suspect.id,
                reference=reference.id,
                hits=[each.id for each in hits] or None,
            )
            return RulingResult(to_reference(reference), tuple(hits), (*left_out, *notes))

    result = finder.run(store)
    notes = after_new_references(workspace, clip.suspect_id, job)
    return replace(result, notes=(*result.notes, *notes))


def _checked_reference(session: Session, reference_id: int, kind: RulingKind) -> ReferenceRow:
    """The reference, unless this kind of ruling makes no sense for it now."""
    reference = enrolled_reference(session, reference_id)
    name, overruled = reference.file_name, rulings.overruling(reference.rulings)
    if kind is RulingKind.ACCEPTED and not rulings.is_set_aside(reference.rulings):
        raise CaseworkError(f"{name} isn't set aside: it is in the template already.")
    if kind is RulingKind.NATURAL and overruled:
        raise CaseworkError(f"The disguise detector is already overruled on {name}.")
    if kind is RulingKind.DETECTOR and not overruled:
        raise CaseworkError(f"The disguise detector isn't overruled on {name}.")
    return reference
