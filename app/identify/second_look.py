"""Whether a new call may be screened, and whether a screened one needs wav2vec2 after all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from app.cases.linking import near_a_voice
from app.cases.recognition import KnownPeople
from app.gallery.current import CurrentGallery
from app.identify.deciding import near_a_suspect
from app.identify.ranking import rank
from app.intake import Intake
from app.job import Job
from app.shared_audio.calls import EarlierCalls
from app.shared_audio.finder import SharedAudioFinder
from app.workspace import Workspace
from app.workspace.calibrations import NamedCalibration, calibration_in_use
from database.queries import cases, gallery, people
from database.ranking import Ranking
from database.session import Session
from models.calibration.pairs import RIVALS
from models.voiceprint import Voiceprint

_MOST_SUSPECTS = 1000  # among more, nearly every call is near someone, and would be ranked twice


def may_screen(workspace: Workspace, closed_set: bool) -> bool:
    """In a closed set, or without a calibration, the first rank is the answer: all is heard."""
    if closed_set:
        return False
    with workspace.store.reading(routine=True) as session:
        few = gallery.count_searched(session) <= _MOST_SUSPECTS
        return few and calibration_in_use(workspace, session) is not None


@dataclass(frozen=True)
class SecondLook:
    """Whom a case's new voice is compared with. `rate` is the whole call's false-lead rate."""

    workspace: Workspace
    session: Session
    case_id: int
    by: NamedCalibration | None
    rate: float
    known_people: KnownPeople
    rank: Callable[[Voiceprint], Ranking]

    def is_due(self, voice: Intake) -> bool:
        """Without a calibration it always is, since the result is then a ranking."""
        session, voiceprint = self.session, voice.analysis.voiceprint
        if not (voiceprint and voiceprint.screened):
            return False
        return (
            self.by is None
            or near_a_suspect(session, self.by, voiceprint, self.rank(voiceprint), self.rate)
            or self.known_people.is_near(voiceprint)
            or near_a_voice(
                self.workspace,
                session,
                self.by.calibration,
                self.case_id,
                (voice.recording, voiceprint),
            )
        )


def due_as_things_stand(
    workspace: Workspace, voices: Sequence[Intake], case: str, rate: float
) -> list[bool]:
    """`SecondLook.is_due` of each voice, ahead of its search."""
    with workspace.store.reading(routine=True) as session:
        if not (
            any(v.analysis.screened for v in voices) and (row := cases.case_named(session, case))
        ):
            return [False] * len(voices)
        finder = SharedAudioFinder(workspace, Job())
        suspects = CurrentGallery(workspace, session, people.limit_of(session, row.id))
        second_look = SecondLook(
            workspace,
            session,
            row.id,
            calibration_in_use(workspace, session),
            rate,
            KnownPeople(finder, session, row.id, EarlierCalls(finder, session)),
            lambda voiceprint: rank(suspects, voiceprint, 1 + RIVALS).speaker,
        )
        return [second_look.is_due(voice) for voice in voices]
