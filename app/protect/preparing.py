"""Finding the voices of a recording, and fitting a filter to each."""

from pathlib import Path

from app.errors import CaseworkError
from app.intake import copy_warnings, source_name, staged_copy, with_raw_options
from app.job import Job
from app.outcome.excerpts import voice_label
from app.protect.formats import format_for
from app.protect.records import ProtectedVoice, Protection
from app.records import Recording
from app.workspace import Workspace
from models.errors import UnknownFormatError
from models.protection.strength import DEFAULT_STRENGTH, Strength
from models.protection.survey import SurveyedVoice
from models.selection import RawFormat
from models.signal.speech import LEAST_SPEECH_S, SHORT_SPEECH_S
from models.units import SAMPLE_RATE


def prepare_protection(
    workspace: Workspace,
    source: Path | Recording,
    strength: Strength = DEFAULT_STRENGTH,
    raw: RawFormat | None = None,
    job: Job | None = None,
    *,
    output: Path | None = None,
) -> Protection:
    """Fit a protective filter to each voice. A `Recording` stands for its whole file.

    Raises `AudioError` if the file can't be read. An `output` whose format can't hold the
    recording is refused before the fitting.
    """
    job, name = job or Job(), source_name(source)
    if isinstance(source, Recording):
        raw = source.selection.raw or raw
    with staged_copy(workspace, source, job) as staged:
        try:
            survey = workspace.engine.survey(staged.source, name, raw, job)
        except UnknownFormatError as error:
            raise UnknownFormatError(with_raw_options(error)) from None
    several = len(survey.voices) > 1
    found = {voice_label(n) if several else "": v for n, v in enumerate(survey.voices, 1)}
    enough = {label: v for label, v in found.items() if _seconds(v) >= LEAST_SPEECH_S}
    if not enough:
        raise CaseworkError(
            f"{name} has no voice with at least {LEAST_SPEECH_S:g} s of speech, so there is "
            "nothing to protect. Check that it is the right recording."
        )
    if output:
        format_for(output).suited_to(output, survey)

    voices = []
    for index, (label, surveyed) in enumerate(enough.items()):
        text = f"Protecting {name}, {label}" if label else f"Protecting {name}"
        part = job.part(index, len(enough))
        fitted = workspace.engine.fit(surveyed.speech, strength, name, text, part)
        after = surveyed.speech + fitted.filter.change(surveyed.speech)
        voices.append(ProtectedVoice(label, surveyed, fitted.filter, fitted.check, after))
    with workspace.store.reading() as session:
        warnings = [*survey.warnings, *copy_warnings(session, staged.sha256)]
    warnings += [_short(*each) for each in found.items() if _seconds(each[1]) < SHORT_SPEECH_S]
    warnings += [_unfitted(f"Channel {channel}") for channel in survey.brief_channels]
    return Protection(
        name, staged.sha256, strength, tuple(warnings), tuple(voices), source, raw, survey
    )


def _seconds(voice: SurveyedVoice) -> float:
    return len(voice.speech) / SAMPLE_RATE


def _short(label: str, voice: SurveyedVoice) -> str:
    who = label or "The recording"
    if _seconds(voice) < LEAST_SPEECH_S:
        return _unfitted(who)
    return f"{who} has under {SHORT_SPEECH_S:g} s of speech, so its clone check is less sure."


def _unfitted(who: str) -> str:
    return f"{who} says too little to be fitted, and got the nearest voice's protection."
