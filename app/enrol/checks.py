"""What the analyst should know about a new reference. No warning stops an enrolment."""

from app.gallery.confusion import rivals_of
from app.intake import Intake, mostly_within
from app.outcome.disguise import reference_warning
from app.records.rows import to_analysis
from app.workspace import Workspace
from app.workspace.calibrations import calibration_in_use
from database.queries import gallery
from database.session import Session
from models.calibration import Calibration
from models.voiceprint import Voiceprint


def check_reference(
    workspace: Workspace, session: Session, suspect: str, clip: Intake
) -> list[str]:
    """The warnings for a new clip."""
    voiceprint = clip.analysis.voiceprint
    assert voiceprint  # a clip without one isn't enrolled
    warnings = [
        _duplicate_of_another_suspects(session, clip),
        reference_warning(voiceprint.disguise),
    ]
    if in_use := calibration_in_use(workspace, session):
        warnings.append(_like_another(workspace, session, in_use.calibration, suspect, voiceprint))
    return [warning for warning in warnings if warning]


def _duplicate_of_another_suspects(session: Session, clip: Intake) -> str | None:
    parts = gallery.references_from(session, clip.staged.sha256)
    owners = {
        name for name, row in parts if mostly_within(clip.analysis, to_analysis(row.analysis))
    }
    if not owners:
        return None
    names = ", ".join(sorted(owners))
    return f"The clip is a duplicate of a reference of {names}. Check whose voice it is."


def _like_another(
    workspace: Workspace,
    session: Session,
    calibration: Calibration,
    suspect: str,
    voiceprint: Voiceprint,
) -> str | None:
    enrolled = gallery.suspect_named(session, suspect)
    own = enrolled.id if enrolled else None
    rivals = rivals_of(workspace, session, calibration, [voiceprint], own)
    if not rivals:
        return None
    return (
        f"The voice is like that of another suspect, {rivals[0].name} "
        f"(score {rivals[0].score:.3f}). Check that one person isn't enrolled twice."
    )
