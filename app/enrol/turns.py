"""A reference may hold someone else's turns, such as an interviewer's questions.

Diarisation often misses a turn of a second or two, since it must not split a single speaker.
Cutting a turn from a reference costs little, so weaker evidence is enough here.
"""

from dataclasses import replace

from app.intake import Intake
from app.job import Job
from app.outcome.excerpts import turns
from app.records import Failure
from app.workspace import Workspace
from models.errors import AudioError
from models.selection import without

_LEAST_SHARE = 0.05  # of the speech; less hardly moves a voiceprint
_MOST_SHARE = 0.45  # with more, the turns may be the suspect's, and the rest someone else's
_NAMED = 12  # turns


def without_other_turns(workspace: Workspace, intake: Intake, job: Job) -> Intake | Failure:
    """The clip as it is or, with a warning, without the turns that are unlike the rest."""
    if not intake.analysis.voiceprint:
        return intake
    try:
        return _trimmed(workspace, intake, job)
    except AudioError as error:
        return Failure(intake.name, str(error), intake.staged.sha256)


def _trimmed(workspace: Workspace, intake: Intake, job: Job) -> Intake | Failure:
    whole, engine, source = intake.analysis, workspace.engine, intake.staged.source
    voice = replace(whole.selection, channel=whole.channel, ranges=whole.speech_ranges)
    odd = engine.odd_turns(source, intake.name, job, voice)
    share = sum(end - start for start, end in odd) / whole.net_speech_s
    if share < _LEAST_SHARE:
        return intake
    times = turns(odd, _NAMED)
    if share > _MOST_SHARE:
        reason = (
            f"{intake.name} seems to hold two voices, and nothing shows which is the suspect: the "
            f"speech at {times} is unlike the rest. Listen, and pick the suspect's turns: in the "
            "window, or with --range. If it is all one person, say so with --one-voice."
        )
        return Failure(intake.name, reason, intake.staged.sha256)
    kept = replace(voice, ranges=without(whole.speech_ranges, odd))
    rest = engine.analyse(source, intake.name, job, kept)
    warning = (
        f"The speech at {times} may be a second voice, and was left out. "
        "The rest is the reference: check that it is the suspect."
    )
    return replace(intake, analysis=replace(rest, warnings=(*whole.warnings, warning)), among=None)
