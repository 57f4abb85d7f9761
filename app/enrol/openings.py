"""A telephone reference may open with someone else's words, such as an interviewer's question.

Diarisation often misses a turn of a second or two, since it must not split a single speaker.
Cutting the opening from a reference costs almost nothing, so weaker evidence is enough here.
"""

from dataclasses import replace
from itertools import accumulate, pairwise

from app.gallery.consistency import consistent_clips
from app.intake import Intake
from app.job import Job
from app.outcome.excerpts import turns
from app.records import Failure
from app.workspace import Workspace
from app.workspace.calibrations import calibration_in_use
from models.analysis import Analysis
from models.errors import AudioError
from models.signal.speech import LEAST_SPEECH_S
from models.units import Range

_LONGEST_OPENING_S, _LEAST_PAUSE_S = 4.0, 0.3
_LEAST_REST_S = 3.0


def without_opening(workspace: Workspace, intake: Intake, job: Job) -> Intake | Failure:
    """The clip as it is or, with a warning, without an opening that is unlike the rest."""
    whole = intake.analysis
    cut = _end_of_opening(whole) if whole.voiceprint and whole.voiceprint.narrowband else None
    if cut is None:
        return intake
    with workspace.store.reading() as session:
        in_use = calibration_in_use(workspace, session)
    if in_use is None:
        return intake

    def analysed(ranges: tuple[Range, ...]) -> Analysis:
        part = replace(whole.selection, channel=whole.channel, ranges=ranges)
        return workspace.engine.analyse(intake.staged.source, intake.name, job, part)

    try:
        opening, rest = analysed(whole.speech_ranges[:cut]), analysed(whole.speech_ranges[cut:])
    except AudioError as error:
        return Failure(intake.name, str(error), intake.staged.sha256)
    if not (opening.voiceprint and rest.voiceprint):
        return intake
    if consistent_clips(in_use.calibration, [opening.voiceprint], [rest.voiceprint]):
        return intake
    warning = (
        f"The opening, {turns(opening.speech_ranges)}, may be a second voice, and was left out. "
        "The rest is the reference: check that it is the suspect."
    )
    return replace(intake, analysis=replace(rest, warnings=(*whole.warnings, warning)), among=None)


def _end_of_opening(analysis: Analysis) -> int | None:
    """How many of the speech's ranges come before the longest early pause."""
    ranges = analysis.speech_ranges
    spoken = accumulate(end - start for start, end in ranges)
    gaps = (after[0] - before[1] for before, after in pairwise(ranges))
    pauses = [
        (gap, count)
        for count, (gap, seconds) in enumerate(zip(gaps, spoken, strict=False), 1)
        if LEAST_SPEECH_S <= seconds <= _LONGEST_OPENING_S
        and analysis.net_speech_s - seconds >= max(seconds, _LEAST_REST_S)
    ]
    pause_s, count = max(pauses, default=(0, None))
    return count if pause_s >= _LEAST_PAUSE_S else None
