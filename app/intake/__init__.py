"""Taking a file in: copy it, hash it and analyse the copy. Nothing is stored yet."""

import stat
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import TypeAlias

from app.errors import CaseworkError
from app.intake.known_speech import known_speech
from app.job import Job
from app.names import file_name
from app.outcome.excerpts import listed
from app.outcome.numbers import counted
from app.records import Failure, Recording
from app.records.rows import describe, store_analysis, to_analysis
from app.worker.process import EngineProcess
from app.workspace import Workspace
from database.files.chunks import read_chunks
from database.files.encrypted import EncryptedFile
from database.files.evidence import Staged
from database.queries import recordings, settings
from database.session import Session
from database.tables.recordings import AnalysisRow
from models.analysis import Analysis
from models.audio.source import MAX_BYTES
from models.errors import AudioError, UnknownFormatError
from models.model import Model
from models.selection import MOST_SPEAKERS, WHOLE, Selection, overlap
from models.signal.speech import LEAST_SPEECH_S, SHORT_SPEECH_S
from models.units import Seconds

_RAW_OPTIONS = "The command line takes them as --raw-format and --raw-rate."
_PROTECTED_COPY = (
    "This file is a protected copy that was exported from this workspace, so its sound was "
    "altered. Use the original, which the audit log names."
)
_PICK_ONE = (
    "Listen, and pick one: in the window, or with --voice N, --channel or --range. "
    "If it is all one person, say so with --one-voice."
)


@dataclass(frozen=True)
class Excerpt:
    """A chosen part of a file. A `Recording` here stands for its whole evidence file."""

    source: Path | Recording
    selection: Selection = WHOLE
    voice: int | None = None  # of the voices found in the selection, counted from 1
    one_voice: bool = False  # the selection is known to be one person, so look for no more
    speakers: int | None = None  # how many people speak in the selection, if the analyst knows

    def __post_init__(self) -> None:
        if self.speakers is not None and not 1 <= self.speakers <= MOST_SPEAKERS:
            raise CaseworkError(f"The number of speakers must be from 1 to {MOST_SPEAKERS}.")
        if self.speakers and self.one_voice:
            raise CaseworkError("Give either the number of speakers, or say that it is one voice.")


# A file, a voice in evidence that the workspace holds, or a part of either.
Source: TypeAlias = Path | Recording | Excerpt


@dataclass(frozen=True)
class FoundVoices:
    """All the voices in a selection. They are stored, so that the next search skips diarisation."""

    selection: Selection
    voices: Sequence[Analysis]


@dataclass(frozen=True)
class Intake:
    """One voice in a staged file."""

    name: str
    staged: Staged
    model: Model
    analysis: Analysis
    among: FoundVoices | None = None  # all the file's voices, if that list isn't stored yet

    @property
    def recording(self) -> Recording:
        return describe(self.analysis, self.name, self.staged.sha256, self.staged.size_bytes)

    def store(self, session: Session) -> AnalysisRow:
        """Store the analysis. The transaction must have been given `staged`, to keep the file."""
        excerpt_of = cache(partial(recordings.add_excerpt, session, self.staged))

        def stored(analysis: Analysis) -> AnalysisRow:
            excerpt = excerpt_of(analysis.selection.text)
            return store_analysis(session, excerpt, self.model, analysis)

        if self.among:
            whole = excerpt_of(self.among.selection.text)
            if not recordings.found_voices(session, whole.id, self.model.sha256):
                rows = [stored(voice) for voice in self.among.voices]
                recordings.add_found_voices(session, whole, rows)
                for voice, row in zip(self.among.voices, rows, strict=True):
                    if voice is self.analysis:
                        return row
        return stored(self.analysis)


@contextmanager
def take_in(workspace: Workspace, source: Source, job: Job) -> Iterator[Intake | Failure]:
    """The one voice in a source. Several give a `Failure` that lists them."""
    with take_voices(workspace, source, job) as voices:
        if isinstance(voices, Failure):
            yield voices
        elif len(audible := [each for each in voices if each.analysis.voiceprint]) > 1:
            yield _refusal(voices, ", which must not be mixed", _PICK_ONE)
        else:
            yield (audible or voices)[0]


@contextmanager
def take_voices(
    workspace: Workspace,
    source: Source,
    job: Job,
    count: int | None = None,
    parts: Sequence[Selection] = (),
    engine: EngineProcess | None = None,
    case: str | None = None,
    screen: bool = False,
) -> Iterator[list[Intake] | Failure]:
    """Stage and analyse a source, and yield at least one voice, or a `Failure`.

    These are the voices that diarisation finds, or exactly `count` voices, or one for each of
    `parts`. `engine` replaces the workspace's own, and must run the same model.

    The known people of `case` help to find a file's voices the first time. Those voices are stored
    and stand in every case, so that a voice's number always means the same speech. Voices of a
    given `count` aren't stored, and so get no help.

    With `screen`, a voice that diarisation finds may be only screened.
    """
    engine = engine or workspace.engine
    name, excerpt = source_name(source), as_excerpt(source)
    count = count or excerpt.speakers
    with ExitStack() as stack:
        staged = None
        result: list[Intake] | Failure
        try:
            staged = stack.enter_context(staged_copy(workspace, excerpt.source, job))
            if parts or (excerpt.one_voice and not count):
                selections = parts or [excerpt.selection]
                result = [
                    _analyse_as_one(workspace, engine, staged, name, s, job) for s in selections
                ]
            else:
                result = _find_voices(
                    workspace, engine, staged, name, excerpt.selection, count, case, job, screen
                )
                result = _picked(result, excerpt.voice)
                if isinstance(result, list) and not screen:
                    result = [in_full(engine, each, job) for each in result]
        except AudioError as error:
            headerless = isinstance(error, UnknownFormatError)
            reason = with_raw_options(error) if headerless else str(error)
            result = Failure(name, reason, staged.sha256 if staged else None, headerless)
        yield result


def in_full(engine: EngineProcess, voice: Intake, job: Job) -> Intake:
    """The voice after a second look, if it was only screened. Raises `AudioError`."""
    screened = voice.analysis
    if not screened.screened:
        return voice
    full = engine.analyse(voice.staged.source, voice.name, job, screened.selection)
    full = replace(full, warnings=screened.warnings)
    among = voice.among and replace(
        voice.among, voices=[full if each is screened else each for each in voice.among.voices]
    )
    return replace(voice, analysis=full, among=among)


def staged_copy(
    workspace: Workspace, source: Path | Recording, job: Job
) -> AbstractContextManager[Staged]:
    """Copy the whole file into the workspace's staging folder. Raises `AudioError`."""
    workspace.store.check_writable()
    evidence, name = workspace.store.evidence, source_name(source)
    path = source if isinstance(source, Path) else evidence.source(source.sha256, name)
    job.report(f"Reading {name}")
    return evidence.stage(_read(path, name, job), wait=False)


def with_raw_options(error: AudioError) -> str:
    return f"{error} {_RAW_OPTIONS}"


def copy_warnings(session: Session, sha256: str) -> tuple[str, ...]:
    return (_PROTECTED_COPY,) if settings.is_protected_copy(session, sha256) else ()


def as_excerpt(source: Source) -> Excerpt:
    if isinstance(source, Recording):
        # Without a quality it was analysed before voices were told apart, and may hold several.
        return Excerpt(source, source.selection, one_voice=source.quality is not None)
    return Excerpt(source) if isinstance(source, Path) else source


def source_name(source: Source) -> str:
    whole = as_excerpt(source).source
    return file_name(whole) if isinstance(whole, Path) else whole.name


def too_little_speech(name: str, analysis: Analysis) -> str:
    """Why an analysis has no voiceprint."""
    chosen = analysis.selection
    if chosen.channel or chosen.ranges:
        name = f"{name} ({replace(chosen, raw=None)})"
    if analysis.net_speech_s == 0:
        return (
            f"No speech was found in {name}. Silence, tones and music can't be assessed. "
            "Check that it is the right recording."
        )
    return (
        f"{name} has only {_seconds(analysis)} of speech, and at least {LEAST_SPEECH_S:g} s is "
        "needed. Use a longer recording."
    )


def recording_warnings(analysis: Analysis) -> list[str]:
    """The warnings that apply to a recording whether it is a call or a reference."""
    warnings = list(analysis.warnings)
    if analysis.voiceprint and analysis.net_speech_s < SHORT_SPEECH_S:
        warnings.append(
            f"The recording is short: {_seconds(analysis)} of speech. "
            f"Errors are more frequent under {SHORT_SPEECH_S:g} s."
        )
    return warnings


def _seconds(analysis: Analysis) -> str:
    """The net speech, rounded down so that a value under a limit never reads as the limit."""
    return f"{int(analysis.net_speech_s * 10) / 10:.1f} s"


def _analyse_as_one(
    workspace: Workspace,
    engine: EngineProcess,
    staged: Staged,
    name: str,
    selection: Selection,
    job: Job,
) -> Intake:
    model = workspace.model
    with workspace.store.reading(routine=True) as session:
        stored = _stored_in_full(session, staged, selection, model)
        warnings = copy_warnings(session, staged.sha256)
    analysis = stored or _warned(engine.analyse(staged.source, name, job, selection), warnings)
    return Intake(name, staged, model, analysis)


def _stored_in_full(
    session: Session, staged: Staged, selection: Selection, model: Model
) -> Analysis | None:
    excerpt = recordings.find_excerpt(session, staged.sha256, selection.text)
    row = excerpt and recordings.current_analysis(session, excerpt.id, model.sha256)
    return to_analysis(row) if row else None


def _best(session: Session, staged: Staged, voice: Analysis, model: Model) -> Analysis:
    """A screened voice gives way to its full analysis, if that is stored."""
    full = _stored_in_full(session, staged, voice.selection, model) if voice.screened else None
    return full or voice


def _find_voices(
    workspace: Workspace,
    engine: EngineProcess,
    staged: Staged,
    name: str,
    selection: Selection,
    count: int | None,
    case: str | None,
    job: Job,
    screen: bool,
) -> list[Intake]:
    model = workspace.model
    with workspace.store.reading(routine=True) as session:
        excerpt = None if count else recordings.find_excerpt(session, staged.sha256, selection.text)
        if excerpt and (rows := recordings.found_voices(session, excerpt.id, model.sha256)):
            voices = [_best(session, staged, to_analysis(row), model) for row in rows]
            return [Intake(name, staged, model, voice) for voice in voices]
        warnings = copy_warnings(session, staged.sha256)
    known = known_speech(workspace, case) if case and not count else ()
    found = engine.voices(staged.source, name, job, selection, count, known, screen)
    with workspace.store.reading(routine=True) as session:
        voices = [_best(session, staged, _warned(voice, warnings), model) for voice in found]
    among = None if count else FoundVoices(selection, voices)
    return [Intake(name, staged, model, voice, among) for voice in voices]


def _warned(analysis: Analysis, warnings: Sequence[str]) -> Analysis:
    return replace(analysis, warnings=(*analysis.warnings, *warnings))


def _picked(voices: list[Intake], number: int | None) -> list[Intake] | Failure:
    if number is None:
        return voices
    if not 1 <= number <= len(voices):
        return _refusal(voices, f", so there is no voice {number}", "Pick one that it has.")
    return [voices[number - 1]]


def _refusal(voices: Sequence[Intake], cause: str, advice: str) -> Failure:
    first, found = voices[0], tuple(each.recording for each in voices)
    reason = f"{first.name} holds {counted(len(found), 'voice')}{cause}. {listed(found)} {advice}"
    return Failure(first.name, reason, first.staged.sha256, voices=found)


def _check_file(path: Path, name: str) -> None:
    facts = path.stat()
    if stat.S_ISDIR(facts.st_mode):
        raise AudioError(f"{name} is a folder. Choose the recordings in it.")
    if not stat.S_ISREG(facts.st_mode):
        raise AudioError(f"{name} is a pipe or a device. Save the recording as a file first.")
    if facts.st_size > MAX_BYTES:
        limit = f"{MAX_BYTES // 1024**3} GB"
        raise AudioError(f"{name} is larger than the limit of {limit}. Split it first.")


def _read(path: Path | EncryptedFile, name: str, job: Job) -> Iterator[bytes]:
    try:
        if isinstance(path, Path):
            _check_file(path, name)
        with path.open("rb") as file:
            yield from read_chunks(file, job.check)
    except FileNotFoundError:
        raise AudioError(f"{name} does not exist. Check the path.") from None
    except OSError as error:
        raise AudioError(
            f"{name} can't be read: {error.strerror}. Check the path and its permissions."
        ) from None


def shared_speech(first: Analysis, second: Analysis) -> Seconds:
    """How much speech two analyses of one file have in common."""
    if first.channel and second.channel and first.channel != second.channel:
        return 0.0
    return sum(end - start for start, end in overlap(first.speech_ranges, second.speech_ranges))


def mostly_within(part: Analysis, other: Analysis) -> bool:
    """Whether most of the speech of one analysis is in another analysis of the same file."""
    return shared_speech(part, other) > part.net_speech_s / 2
