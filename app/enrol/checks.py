"""What the analyst should know about a new reference. No warning stops an enrolment."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.gallery.confusion import rivals_of
from app.intake import mostly_within
from app.outcome.disguise import reference_warning
from app.records.rows import to_analysis
from app.workspace import Workspace
from app.workspace.calibrations import calibration_in_use
from database.queries import gallery
from database.session import Session
from models.analysis import Analysis
from models.calibration import Calibration
from models.voiceprint import Voiceprint, template, unit

# One recording saved twice. Separate recordings of a voice don't agree this closely in both.
_COPY_COSINE = 0.99
_COPY_SPEECH_S = 0.1


@dataclass(frozen=True, eq=False)
class Clip:
    """A reference, stored or about to be."""

    name: str
    sha256: str
    voiceprint: Voiceprint
    analysis: Analysis

    def repeats(self, sha256: str, analysis: Analysis) -> bool:
        """Whether most of this clip's speech is in that part of that file."""
        return sha256 == self.sha256 and mostly_within(self.analysis, analysis)


def check_reference(
    workspace: Workspace, session: Session, suspect: str, clip: Clip, others: Sequence[Clip]
) -> list[str]:
    """The warnings for a new clip. `others` are the suspect's other references."""
    warnings = [
        _duplicate_of_another_suspects(session, clip),
        _copy_of_own(clip, others),
        reference_warning(clip.voiceprint.disguise),
    ]
    if in_use := calibration_in_use(workspace, session):
        warnings.append(
            _like_another(workspace, session, in_use.calibration, suspect, clip.voiceprint)
        )
    return [warning for warning in warnings if warning]


def seems_a_copy(first: Voiceprint, second: Voiceprint) -> bool:
    cosine = float(unit(template([first])) @ unit(template([second])))
    return cosine > _COPY_COSINE and abs(first.net_speech_s - second.net_speech_s) < _COPY_SPEECH_S


def _duplicate_of_another_suspects(session: Session, clip: Clip) -> str | None:
    parts = gallery.references_from(session, clip.sha256)
    owners = {name for name, row in parts if clip.repeats(clip.sha256, to_analysis(row.analysis))}
    if not owners:
        return None
    names = ", ".join(sorted(owners))
    return f"The clip is a duplicate of a reference of {names}. Check whose voice it is."


def _copy_of_own(clip: Clip, others: Sequence[Clip]) -> str | None:
    for other in others:
        if seems_a_copy(clip.voiceprint, other.voiceprint):
            return (
                f"The clip seems to be a duplicate of {other.name}, saved another way. "
                "Remove one, or that recording counts twice."
            )
    return None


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
