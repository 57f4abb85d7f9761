"""Searching the archive for a suspect, and the analyst's review of what that finds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from app.cases.archive import callers, embed_archive, recording_of
from app.cases.screened import look_again
from app.cases.stale_hits import dismiss_stale_hits
from app.cases.unshared import unshared_hits
from app.errors import CaseworkError
from app.gallery.expiry import why_expired
from app.gallery.suspects import enrolled_suspect
from app.gallery.templates import complete_gallery
from app.gallery.voiceprints import reference_voiceprints
from app.job import Job
from app.names import clean_examiner, clean_note
from app.outcome.disguise import no_leads_note
from app.outcome.references import waiting
from app.records import ArchiveHit, Outcome, Reference, Review
from app.records.decisions import Decision, calibrated
from app.records.lookup import existing_row
from app.records.rows import to_archived_call, to_reference, to_shared_audio
from app.shared_audio.calls import EarlierCalls
from app.shared_audio.finder import SharedAudioFinder
from app.shared_audio.rows import shared_rows
from app.shared_audio.voices import KnownClip
from app.version import VERSION
from app.workspace import Workspace
from app.workspace.calibrations import calibration_in_use
from database import audit
from database.findings.filing import file_hit_review
from database.findings.settling import settle, settle_suspects
from database.queries import archive, findings, gallery, people, privacy
from database.session import Session
from database.tables.gallery import SuspectRow
from database.tables.results import ArchiveRow, HitRow, ReviewRow
from models.calibration import search_archive
from models.calibration.gallery import sounds_disguised
from models.calibration.screening import near_in_archive

FALSE_HIT_RATE = 0.01  # for one suspect against the whole archive

_UNCALIBRATED = (
    "The archive wasn't searched for this suspect, because the model isn't calibrated. "
    "Once it is, `trident hits --search NAME` does that."
)
_SAME_RECORDING = "is the same recording as a reference or a notice, so it is no hit."
_ONLY_SHARED = "shares audio with a reference or another call. With that left out, it is no hit."


def list_hits(
    workspace: Workspace, review: Review | None = None, case: str | None = None
) -> list[ArchiveHit]:
    """The hits that wait for review, then the rest, each newest first.

    Those on a victim, witness or officer are left out, unless they were reviewed.
    """
    with workspace.store.reading() as session:
        known = findings.hits_on_known_people(session)
        rows = [row for row in archive.hits(session) if row.reviews or row.id not in known]
        hits = to_hits(session, rows)
    wanted = [hit for hit in hits if review in (None, hit.review) and case in (None, hit.call.case)]
    return sorted(wanted, key=lambda hit: hit.review is not Review.WAITING)


def review_hit(
    workspace: Workspace, hit_id: int, review: Review, reviewer: str = "", note: str = ""
) -> ArchiveHit:
    """Record a review, which is its finding's too. The call doesn't become a reference."""
    entry = ReviewRow(verdict=review, reviewer=clean_examiner(reviewer), note=clean_note(note))
    with workspace.store.writing() as session:
        row = existing_row(session, HitRow, hit_id, "hit", "the list of hits")
        suspect = session.get_one(SuspectRow, privacy.survivor(session, row.suspect_id))
        if review == Review.CONFIRMED and (expired := why_expired(session, suspect)):
            raise CaseworkError(f"Hit {hit_id} can't be confirmed. {expired}")
        if (finding := findings.of_entries(session, [row.archive_id])[row.archive_id]).blind:
            raise CaseworkError(
                f"Hit {hit_id} waits for a blind second review. "
                f"Decide on finding {finding.number} of its case instead."
            )
        row.reviews.append(entry)
        session.flush()
        settle(session, [file_hit_review(session, row, entry).id])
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
        return [to_reference(row, hit.gallery_revision) for row in rows]


def search_archive_for(
    workspace: Workspace, suspect_id: int, job: Job | None = None
) -> tuple[list[ArchiveHit], list[str]]:
    """Search the archive for an enrolled suspect. Returns the new hits, and any notes."""
    job = job or Job()
    left_out = embed_archive(workspace, job.part(0, 2))
    finder = SharedAudioFinder(workspace, job)

    def store() -> tuple[list[ArchiveHit], list[str]]:
        with complete_gallery(workspace, [], job.part(1, 2)) as session:
            suspect = enrolled_suspect(session, suspect_id)
            hits, notes = find_hits(workspace, session, suspect, finder)
            if not gallery.references(session, suspect_id):
                notes.append(waiting(suspect.name))
            found = [each.id for each in hits]
            audit.record(session, audit.Action.ARCHIVE_SEARCH, suspect=suspect_id, hits=found)
            return hits, [*left_out, *notes]

    return finder.run(store)


def find_hits(
    workspace: Workspace, session: Session, suspect: SuspectRow, finder: SharedAudioFinder
) -> tuple[list[ArchiveHit], list[str]]:
    """Store and return the suspect's new hits, with notes. Call it within `finder.run`."""
    found = _find_hits(workspace, session, suspect, finder)
    settle_suspects(session, [suspect.id])
    return found


def _find_hits(
    workspace: Workspace, session: Session, suspect: SuspectRow, finder: SharedAudioFinder
) -> tuple[list[ArchiveHit], list[str]]:
    if expired := why_expired(session, suspect):
        return [], [f"The archive wasn't searched. {expired}"]
    references = reference_voiceprints(session, suspect.id, workspace.model)
    if not references:
        return [], []
    if sounds_disguised(references):
        return [], [no_leads_note(references)]
    clips = gallery.references(session, suspect.id)
    own = {row.analysis.excerpt_id for row in clips}
    closed = findings.entries_of_cases(session, people.cases_closed_to(session, suspect.id))
    unknown = [
        replace(each, entry_ids=entries)
        for each in callers(session, workspace.model)
        if each.excerpt_id not in own
        and (entries := [e for e in each.entry_ids if e not in closed])
    ]
    if not unknown:
        return [], []
    in_use = calibration_in_use(workspace, session)
    if in_use is None:
        return [], [_UNCALIBRATED]
    voiceprints = [each.voiceprint for each in unknown]
    near = near_in_archive(in_use.calibration, references, voiceprints, FALSE_HIT_RATE)
    left_out = look_again(finder, (recording_of(session, unknown[call]) for call in near))

    earlier = EarlierCalls(finder, session)
    found, shared, copies = unshared_hits(
        finder,
        session,
        earlier,
        unknown,
        [KnownClip.of(row, suspect.name) for row in clips],
        lambda calls: search_archive(in_use.calibration, references, calls, FALSE_HIT_RATE),
    )
    dismissed = dismiss_stale_hits(finder, session, earlier.found)
    known, revision = archive.entries_hit_by(session, suspect.id), gallery.latest_revision(session)
    rows = [
        HitRow(
            call=session.get_one(ArchiveRow, entry),
            suspect=suspect,
            gallery_revision=revision and revision.id,
            score=hit.score,
            archive_size=len(unknown),
            shared=shared_rows([shared.get(hit.call, ())], []),
            false_hit_rate=FALSE_HIT_RATE,
            decision=calibrated(hit.decision, in_use.info).to_json(),
            model_name=workspace.model.name,
            model_sha256=workspace.model.sha256,
            software_version=VERSION,
        )
        for hit in found
        for entry in unknown[hit.call].entry_ids
        if entry not in known
    ]
    session.add_all(rows)
    session.flush()
    hit_calls = {hit.call for hit in found}
    notes = [
        f"Archived call {entry} {_SAME_RECORDING if call in copies else _ONLY_SHARED}"
        for call in sorted(shared.keys() - hit_calls)
        for entry in unknown[call].entry_ids
    ]
    return to_hits(session, rows), [*left_out, *notes, *dismissed]


def to_hits(session: Session, rows: Sequence[HitRow]) -> list[ArchiveHit]:
    enrolled_as, removed = archive.enrolled_as(session), archive.hits_on_removed_references(session)
    hidden = findings.undecided_entries(session)
    return [_to_hit(row, enrolled_as, row.id in removed, row.archive_id in hidden) for row in rows]


def _to_hit(
    row: HitRow, enrolled_as: Mapping[int, str], reference_removed: bool, undecided: bool
) -> ArchiveHit:
    decision = Decision.from_json(row.decision, Outcome.LEAD, None)
    last = row.reviews[-1] if row.reviews and not undecided else None
    assert decision.threshold and decision.calibration  # only a calibrated model gives hits
    call = to_archived_call(row.call, enrolled_as)
    return ArchiveHit(
        id=row.id,
        call=call,
        suspect_id=row.suspect.id,
        suspect=row.suspect.name,
        found_at=row.found_at,
        score=row.score,
        ratio=decision.ratios[0],
        threshold=decision.threshold,
        archive_size=row.archive_size,
        false_hit_rate=row.false_hit_rate,
        model_name=row.model_name,
        calibration=decision.calibration,
        review=Review(last.verdict) if last else Review.WAITING,
        reviewed_at=last.reviewed_at if last else None,
        reviewer=last.reviewer if last else "",
        note=last.note if last else "",
        reference_removed=reference_removed,
        shared_audio=to_shared_audio(row.shared, [call.recording]),
    )
