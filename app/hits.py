"""Searching the archive for a suspect, and the analyst's review of what that finds."""

from collections.abc import Mapping, Sequence

from sqlalchemy.orm import Session

from app.archive import callers, embed_archive
from app.calibrations import calibration_in_use
from app.errors import CaseworkError
from app.excerpts import shared_speech
from app.grounds import from_stored, to_stored
from app.job import Job
from app.names import clean_examiner, clean_note
from app.privacy.expiry import why_expired
from app.records import Hit, Reference, Review
from app.reference_checks import seems_a_copy
from app.rows import to_analysis, to_archived_call, to_reference
from app.suspects import enrolled_suspect
from app.templates import reference_voiceprints, whole_gallery
from app.version import VERSION
from app.workspace import Workspace
from database import archive, audit, gallery, imports, privacy
from database.tables import ArchiveRow, HitRow, ReviewRow, SuspectRow
from models.calibration import search_archive
from models.calibration.gallery import sounds_disguised

FALSE_HIT_RATE = 0.01  # for one suspect against the whole archive

_UNCALIBRATED = (
    "The archive wasn't searched for this suspect, because the model isn't calibrated. "
    "Once it is, `trident hits --search NAME` does that."
)
_DISGUISED = (
    "The suspect's references sound disguised, so the suspect is ranked but gives no leads or "
    "hits. Add natural speech, or look among the linked calls for more by this caller."
)


def list_hits(
    workspace: Workspace, review: Review | None = None, case: str | None = None
) -> list[Hit]:
    """Those that wait, then the rest, newest first. A removed suspect's hits no longer wait."""
    with workspace.store.reading() as session:
        listed = imports.imported_people(session) | privacy.merged_into_enrolled(session)
        rows = [
            row
            for row in archive.hits(session)
            if row.reviews or row.suspect.removed_in is None or row.suspect_id in listed
        ]
        hits = to_hits(session, rows)
    wanted = [hit for hit in hits if review in (None, hit.review) and case in (None, hit.call.case)]
    return sorted(wanted, key=lambda hit: hit.review is not Review.WAITING)


def review_hit(
    workspace: Workspace, hit_id: int, review: Review, reviewer: str = "", note: str = ""
) -> Hit:
    """Every review is kept, and the last one holds. The call doesn't become a reference."""
    entry = ReviewRow(verdict=review, reviewer=clean_examiner(reviewer), note=clean_note(note))
    with workspace.store.writing() as session:
        row = session.get(HitRow, hit_id)
        if row is None:
            raise CaseworkError(f"There is no hit {hit_id}. Check the list of hits.")
        suspect = session.get_one(SuspectRow, privacy.survivor(session, row.suspect_id))
        if review == Review.CONFIRMED and (expired := why_expired(session, suspect)):
            raise CaseworkError(f"Hit {hit_id} can't be confirmed. {expired}")
        row.reviews.append(entry)
        audit.record(
            session,
            audit.Action.REVIEW,
            examiner=entry.reviewer,
            case_id=row.call.case_id,
            what=review,
            hit=row.id,
            suspect=row.suspect_id,
        )
        session.flush()
        return to_hits(session, [row])[0]


def hit_references(workspace: Workspace, hit_id: int) -> list[Reference]:
    """The references behind a hit's score, whatever has happened to the suspect since."""
    with workspace.store.reading() as session:
        hit = session.get_one(HitRow, hit_id)
        rows = gallery.references_at(session, hit.suspect_id, hit.gallery_revision)
        return [to_reference(row) for row in rows]


def search_archive_for(
    workspace: Workspace, suspect_id: int, job: Job | None = None
) -> tuple[list[Hit], list[str]]:
    """As enrolment does, for a suspect who was enrolled before: the new hits, and any notes."""
    job = job or Job()
    left_out = embed_archive(workspace, job.part(0, 2))
    with whole_gallery(workspace, [], job.part(1, 2)) as session:
        hits, notes = find_hits(workspace, session, enrolled_suspect(session, suspect_id))
        found = [each.id for each in hits]
        audit.record(session, audit.Action.ARCHIVE_SEARCH, suspect=suspect_id, hits=found)
        return hits, [*left_out, *notes]


def find_hits(
    workspace: Workspace, session: Session, suspect: SuspectRow
) -> tuple[list[Hit], list[str]]:
    """Store the suspect's new hits. One that was found before isn't raised again."""
    if expired := why_expired(session, suspect):
        return [], [f"The archive wasn't searched. {expired}"]
    references = reference_voiceprints(session, suspect.id, workspace.model)
    if sounds_disguised(references):
        return [], [_DISGUISED]
    own = _own_speech(session, suspect)
    unknown = [each for each in callers(session, workspace.model) if each.excerpt_id not in own]
    if not unknown:
        return [], []
    in_use = calibration_in_use(workspace, session)
    if in_use is None:
        return [], [_UNCALIBRATED]

    calls = [each.voiceprint for each in unknown]
    found = search_archive(in_use.calibration, references, calls, FALSE_HIT_RATE)
    copies = {h.call for h in found if any(seems_a_copy(calls[h.call], r) for r in references)}
    known, revision = archive.entries_hit_by(session, suspect.id), gallery.latest_revision(session)
    rows = [
        HitRow(
            call=session.get_one(ArchiveRow, entry),
            suspect=suspect,
            gallery_revision=revision and revision.id,
            score=hit.score,
            archive_size=len(calls),
            false_hit_rate=FALSE_HIT_RATE,
            grounds=to_stored(hit.decision, in_use.info, leads=1),
            model_name=workspace.model.name,
            model_sha256=workspace.model.sha256,
            software_version=VERSION,
        )
        for hit in found
        if hit.call not in copies
        for entry in unknown[hit.call].entry_ids
        if entry not in known
    ]
    session.add_all(rows)
    session.flush()
    notes = [
        f"Archived call {entry} seems to be one of the references, saved another way. "
        "Its score proves nothing, so it is no hit."
        for call in sorted(copies)
        for entry in unknown[call].entry_ids
    ]
    return to_hits(session, rows), notes


def _own_speech(session: Session, suspect: SuspectRow) -> set[int]:
    """The archived excerpts that share speech with a reference, and so prove nothing."""
    enrolled = [row.analysis for row in gallery.references(session, suspect.id)]
    entries = archive.entries_from(session, {row.excerpt.sha256 for row in enrolled})
    return {row.excerpt_id for row in enrolled} | {
        call.analysis.excerpt_id
        for entry in entries
        for call in entry.search.inputs
        for row in enrolled
        if call.analysis.excerpt.sha256 == row.excerpt.sha256
        and shared_speech(to_analysis(call.analysis), to_analysis(row))
    }


def to_hits(session: Session, rows: Sequence[HitRow]) -> list[Hit]:
    enrolled_as, removed = archive.enrolled_as(session), archive.hits_on_removed_references(session)
    return [_to_hit(row, enrolled_as, row.id in removed) for row in rows]


def _to_hit(row: HitRow, enrolled_as: Mapping[int, str], reference_removed: bool) -> Hit:
    grounds, last = from_stored(row.grounds), row.reviews[-1] if row.reviews else None
    assert grounds.threshold and grounds.calibration  # only a calibrated model gives hits
    return Hit(
        id=row.id,
        call=to_archived_call(row.call, enrolled_as),
        suspect_id=row.suspect.id,
        suspect=row.suspect.name,
        found_at=row.found_at,
        score=row.score,
        ratio=grounds.ratios[0],
        threshold=grounds.threshold,
        archive_size=row.archive_size,
        false_hit_rate=row.false_hit_rate,
        model_name=row.model_name,
        calibration=grounds.calibration,
        review=Review(last.verdict) if last else Review.WAITING,
        reviewed_at=last.reviewed_at if last else None,
        reviewer=last.reviewer if last else "",
        note=last.note if last else "",
        reference_removed=reference_removed,
    )
