"""Dismissing the hits that a later call shows to rest on shared audio."""

from collections.abc import Mapping, Sequence

from app.gallery.voiceprints import reference_voiceprints
from app.outcome.excerpts import turns
from app.records import Review
from app.records.rows import to_archived_call
from app.shared_audio.finder import SharedAudioFinder
from app.shared_audio.first_calls import shared_speech
from app.workspace.calibrations import calibration_in_use
from database import audit
from database.findings.evidence import AUTOMATIC_REVIEWER
from database.findings.settling import settle
from database.queries import archive, findings, privacy
from database.session import Session
from database.tables.results import HitRow, ReviewRow
from models.calibration import search_archive
from models.calibration.impostors import per_search_rates
from models.selection import without
from models.units import Range


def dismiss_stale_hits(
    finder: SharedAudioFinder, session: Session, shared: Mapping[str, Sequence[Range]]
) -> list[str]:
    """Score hits again without the `shared` times of each file, and dismiss those that fail.

    Returns a warning for each. Call it within `finder.run`.
    """
    warnings = []
    for hit in archive.hits_on_files(session, shared) if shared else ():
        ranges = shared_speech(to_archived_call(hit.call, {}).recording, shared)
        if ranges and _open(hit) and not _holds(finder, session, hit, ranges):
            warnings.append(_dismiss(session, hit, ranges))
    return warnings


def _open(hit: HitRow) -> bool:
    """A hit is dismissed only once, so that an analyst's answer to that stands."""
    dismissed = hit.reviews and hit.reviews[-1].verdict == Review.DISMISSED
    return not (dismissed or any(each.reviewer == AUTOMATIC_REVIEWER for each in hit.reviews))


def _dismiss(session: Session, hit: HitRow, ranges: Sequence[Range]) -> str:
    """Record a review, as an analyst would. Returns a warning, which names nobody."""
    note = (
        f"The audio at {turns(ranges)} is in another call too. "
        "With that left out, the call is no hit."
    )
    hit.reviews.append(ReviewRow(verdict=Review.DISMISSED, reviewer=AUTOMATIC_REVIEWER, note=note))
    audit.record(
        session,
        audit.Action.REVIEW,
        examiner=AUTOMATIC_REVIEWER,
        case_id=hit.call.case_id,
        what=Review.DISMISSED,
        hit=hit.id,
        suspect=hit.suspect_id,
    )
    settle(session, [findings.of_entries(session, [hit.archive_id])[hit.archive_id].id])
    return f"Hit {hit.id} rested on shared audio, and has been dismissed."


def _holds(
    finder: SharedAudioFinder, session: Session, hit: HitRow, ranges: Sequence[Range]
) -> bool:
    """True too of a hit that was scored without that audio, or can't be scored now."""
    cut = [(start, end) for each in hit.shared for start, end in each.ranges]
    suspect_id = privacy.survivor(session, hit.suspect_id)
    references = reference_voiceprints(session, suspect_id, finder.workspace.model)
    in_use = calibration_in_use(finder.workspace, session)
    if not (references and in_use and without(ranges, cut)):
        return True
    call = to_archived_call(hit.call, {}).recording
    (rest,) = finder.remainders_without([(call, [*cut, *ranges])])
    voiceprints = [rest.voiceprint] if rest and rest.voiceprint else []
    (rate,) = per_search_rates(hit.archive_size, [hit.false_hit_rate])
    return bool(search_archive(in_use.calibration, references, voiceprints, rate))
