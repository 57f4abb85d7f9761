"""The tasks of transcription, for `run_once`. They write nothing to the workspace."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from app.job import Progress
from app.worker.once import Report
from database.files.encrypted import EncryptedFile
from models.selection import RawFormat
from models.transcription import folders
from models.transcription.words import TimedText
from models.units import Range


@dataclass(frozen=True)
class VoiceRequest:
    """The speech of one voice on one channel."""

    path: Path | EncryptedFile
    name: str
    raw: RawFormat | None
    channel: int | None
    ranges: tuple[Range, ...]
    language: str  # empty to detect it


@dataclass(frozen=True)
class VoiceText:
    lines: tuple[TimedText, ...]
    language: str
    model_sha256: str


def download(name: str, report: Report) -> None:
    folders.download(name)


def transcribe(folder: Path, voices: Sequence[VoiceRequest], report: Report) -> list[VoiceText]:
    """One answer for each voice. A voice's language is detected once, from its first passage."""
    os.environ["HF_HUB_OFFLINE"] = "1"
    from models.audio.file import AudioFile
    from models.transcription.passages import passages
    from models.transcription.whisper import Whisper  # torch, which the parent never imports

    whisper, answers, done_s = Whisper(folder), [], 0.0
    whole_s = sum(end - start for voice in voices for start, end in voice.ranges)
    for (path, name, raw), of_file in groupby(voices, lambda v: (v.path, v.name, v.raw)):
        with nullcontext(path) if isinstance(path, Path) else path.open() as source:
            audio = AudioFile(source, name, raw)
            for voice in of_file:
                lines: list[TimedText] = []
                language = voice.language and whisper.language_code(voice.language)
                for passage in passages(audio, voice.channel, voice.ranges):
                    report(Progress(f"Transcribing {name}", done_s / whole_s))
                    more, language = whisper.transcribe(passage, language)
                    lines += more
                    done_s += sum(piece.end_s - piece.start_s for piece in passage.pieces)
                answers.append(VoiceText(tuple(lines), language, whisper.sha256))
    return answers
