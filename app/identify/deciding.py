"""Step 2: decide whether a ranking gives a lead, and with which ratios and error rates."""

from collections.abc import Sequence

from app.gallery.expiry import ALL_EXPIRED
from app.intake import too_little_speech
from app.names import printable
from app.outcome.disguise import synthetic_speech
from app.outcome.references import ALL_WAITING
from app.records import Outcome
from app.records.decisions import Decision, calibrated
from app.records.rows import to_gallery
from app.shared_audio.voices import TrimmedVoice
from app.shared_audio.wording import same_recording
from app.workspace import Workspace
from app.workspace.calibrations import NamedCalibration
from database.findings.claims import REAL_SUPPORT
from database.queries import gallery
from database.ranking import Ranking
from database.session import Session
from models import calibration
from models.analysis import Analysis
from models.calibration import Gallery
from models.calibration.pairs import RIVALS
from models.calibration.screening import near_in_gallery
from models.voiceprint import Voiceprint

UNCALIBRATED = Decision(
    Outcome.RANKED, warning="The model isn't calibrated, so it gives scores but no lead."
)
_NONE_OF_THE_LIMIT = (
    "None of the suspects to whom the case is limited can be searched for. Change its limit."
)


def decide(
    by: NamedCalibration | None,
    voiceprint: Voiceprint,
    suspects: Gallery,
    false_lead_rate: float,
    closed_set: bool = False,
) -> Decision:
    """`suspects` holds the best templates of a ranking, in its order."""
    if by is None:
        return UNCALIBRATED
    found = calibration.decide(by.calibration, voiceprint, suspects, false_lead_rate)
    return calibrated(found, by.info, closed_set)


def near_a_suspect(
    session: Session, by: NamedCalibration, voiceprint: Voiceprint, ranking: Ranking, rate: float
) -> bool:
    """Whether a second look may make a screened voice's first rank a lead or worth listening to."""
    if not ranking.gallery_size:
        return False
    best = to_gallery(session, ranking.entries[: 1 + RIVALS], ranking.gallery_size)
    return near_in_gallery(by.calibration, voiceprint, best, rate, REAL_SUPPORT)


def unassessable(
    voices: Sequence[TrimmedVoice], analyses: Sequence[tuple[str, Analysis]]
) -> Decision | None:
    """The decision for recordings that can't be scored, or None. `analyses` have file names."""
    reasons = [same_recording(each) for each in voices if each.wholly_shared]
    reasons += [too_little_speech(name, each) for name, each in analyses if not each.voiceprint]
    reasons += [
        synthetic_speech(name)
        for name, each in analyses
        if each.voiceprint and each.voiceprint.synthetic
    ]
    return Decision(Outcome.CANNOT_ASSESS, reasons[0]) if reasons else None


def nobody_to_rank(workspace: Workspace, session: Session, limited: bool = False) -> Decision:
    """The decision for an empty gallery, which says why it is empty."""
    if limited:
        return Decision(Outcome.CANNOT_ASSESS, _NONE_OF_THE_LIMIT)
    if gallery.count_searched(session):
        return Decision(Outcome.CANNOT_ASSESS, ALL_EXPIRED)
    if gallery.count_suspects(session):
        return Decision(Outcome.CANNOT_ASSESS, ALL_WAITING)
    return Decision(
        Outcome.CANNOT_ASSESS,
        f"Nobody is enrolled in the workspace {printable(str(workspace.folder))}. "
        "Enrol a suspect, then search again.",
    )
