"""A reference may hold someone else's turns, such as an interviewer's questions.

Diarisation often misses a turn of a second or two, since it must not split a single speaker.
Cutting a turn from a reference costs little, so weaker evidence is enough here.
"""

from collections.abc import Sequence
from dataclasses import replace

from app.gallery.consistency import alike
from app.intake import Intake
from app.job import Job
from app.outcome.excerpts import turns
from app.records import Failure
from app.workspace import Workspace
from app.workspace.calibrations import calibration_in_use
from models.analysis import Analysis
from models.calibration import Calibration
from models.errors import AudioError
from models.selection import merged, without
from models.units import Range

# How often another person's turn may pass for the suspect's. At a lower rate, many of the suspect's
# own short turns would fail too.
_STRANGER_RATE = 0.1
_LEAST_SHARE = 0.05  # of the speech; less hardly moves a voiceprint
_MOST_SHARE = 0.45  # with more, the turns may be the suspect's, and the rest someone else's
_LEAST_CLIP_S = 4.0  # of speech; in less, the rest is too short to judge a turn by
_NAMED = 12  # turns

_Turn = tuple[Range, ...]


def without_other_turns(workspace: Workspace, intake: Intake, job: Job) -> Intake | Failure:
    """The clip as it is or, with a warning, without the turns that are unlike the rest."""
    with workspace.store.reading() as session:
        in_use = calibration_in_use(workspace, session)
    if in_use is None or intake.analysis.net_speech_s < _LEAST_CLIP_S:
        return intake
    try:
        return _trimmed(workspace, in_use.calibration, intake, job)
    except AudioError as error:
        return Failure(intake.name, str(error), intake.staged.sha256)


def _trimmed(
    workspace: Workspace, calibration: Calibration, intake: Intake, job: Job
) -> Intake | Failure:
    whole, engine, source = intake.analysis, workspace.engine, intake.staged.source
    voice = replace(whole.selection, channel=whole.channel, ranges=whole.speech_ranges)

    def analysed(ranges: _Turn) -> Analysis:
        return engine.analyse(source, intake.name, job, replace(voice, ranges=ranges))

    def rest_without(cut: Sequence[_Turn]) -> Analysis:
        return analysed(without(whole.speech_ranges, _joined(cut)))

    def share(cut: Sequence[_Turn]) -> float:
        return sum(end - start for start, end in _joined(cut)) / whole.net_speech_s

    odd = engine.odd_turns(source, intake.name, job, voice)
    if share(odd) < _LEAST_SHARE or not (rest := rest_without(odd)).voiceprint:
        return intake
    unlike = [
        turn
        for turn in odd
        if (voiceprint := analysed(turn).voiceprint)
        and not alike(calibration, voiceprint, [rest.voiceprint], _STRANGER_RATE)
    ]
    if share(unlike) < _LEAST_SHARE:
        return intake
    times = turns(_joined(unlike), _NAMED)
    if share(unlike) > _MOST_SHARE:
        reason = (
            f"{intake.name} seems to hold two voices, and nothing shows which is the suspect: the "
            f"speech at {times} is unlike the rest. Listen, and pick the suspect's turns: in the "
            "window, or with --range. If it is all one person, say so with --one-voice."
        )
        return Failure(intake.name, reason, intake.staged.sha256)
    rest = rest if unlike == odd else rest_without(unlike)
    warning = (
        f"The speech at {times} may be a second voice, and was left out. "
        "The rest is the reference: check that it is the suspect."
    )
    return replace(intake, analysis=replace(rest, warnings=(*whole.warnings, warning)), among=None)


def _joined(cut: Sequence[_Turn]) -> tuple[Range, ...]:
    return merged(span for turn in cut for span in turn)
