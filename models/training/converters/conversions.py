"""One source through a converter: the files that it is given, and the files that are kept."""

import io
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import soundfile
import soxr

from models.audio.channels import read_samples, to_signal
from models.audio.decode import decode
from models.errors import AudioError, TrainingError
from models.signal import codecs
from models.signal.band import is_narrowband
from models.signal.speech import LEVEL_DBFS, at_level
from models.training.converters.faults import fault_of, is_silent
from models.training.converters.output_folder import OutputFolder
from models.training.converters.sources import Row, Sources
from models.units import SAMPLE_RATE, Floats, Seconds

# Takes the source, the target and the output. It raises `TrainingError` with the cause.
Convert = Callable[[Path, Path | None, Path], None]

_TELEPHONE_RATE = 8000


@dataclass(frozen=True, eq=False)
class Target:
    row: Row  # the speaker's first, for their labels
    samples: Floats


@dataclass(frozen=True)
class Conversions:
    sources: Sources
    folder: OutputFolder
    convert: Convert
    name: str
    takes_target: bool
    each: int  # conversions of each source
    target_s: Seconds

    def files(self, source: Row) -> list[Path]:
        """The genuine recording, and then its conversions."""
        return [self.folder.audio(source.line, number) for number in range(self.each + 1)]

    def is_done(self, source: Row) -> bool:
        return all(path.exists() for path in (*self.files(source), self._note(source)))

    def imitated(self, source: Row) -> list[str]:
        """Whom each stored conversion imitates, in the form for comparing, or else nothing."""
        return self._note(source).read_text("utf-8").split("\n")

    def make(self, source: Row) -> None:
        """Raises `AudioError` if the list's audio is at fault, `TrainingError` if the converter."""
        audio = decode(source.path, str(source.path))
        samples = to_signal(audio).samples
        if is_silent(samples):
            raise AudioError(f"{source.path} is silent, or too short.")
        targets = self._targets(source)
        made, rates = [samples], [audio.source_rate, SAMPLE_RATE]
        for target in targets:
            output, rate = self._converted(samples, target)
            if any(np.array_equal(output, earlier) for earlier in made):
                cause = "ignores {target}" if target else "needs no --each"
                raise TrainingError(f"The converter gave the same output twice, so it {cause}.")
            made.append(output)
            rates.append(rate)
        if any(map(is_narrowband, made)):  # a telephone call is often saved at a higher rate
            rates.append(_TELEPHONE_RATE)
        self._store(source, made, min(rates), [t.row.speaker if t else "" for t in targets])

    def try_on(self, source: Row) -> None:
        """Convert a stored source again, and keep nothing."""
        self._converted(read_samples(self.files(source)[0]), self._targets(source)[0])

    def speech_of(self, speaker: str) -> Floats | None:
        """A speaker's usable recordings, joined, up to `target_s`."""
        pieces: list[Floats] = []
        wanted = round(self.target_s * SAMPLE_RATE)
        for samples in _usable(self.sources.files_of(speaker)):
            pieces.append(samples)
            if sum(map(len, pieces)) >= wanted:
                break
        return np.concatenate(pieces)[:wanted] if pieces else None

    def _targets(self, source: Row) -> Sequence[Target | None]:
        if not self.takes_target:
            return [None] * self.each
        rows = self.sources.targets(source, self.each, self.name)
        usable = (Target(r, s) for r in rows if (s := self.speech_of(r.speaker)) is not None)
        if len(targets := list(islice(usable, self.each))) < self.each:
            raise AudioError(f"Too few other speakers can be read to be targets of {source.path}.")
        return targets

    def _converted(self, source: Floats, target: Target | None) -> tuple[Floats, int]:
        """The output and the rate it was written at. The converter sees only copies, as WAV."""
        with tempfile.TemporaryDirectory(
            dir=self.folder.scratch, ignore_cleanup_errors=True
        ) as scratch:
            output = Path(scratch, "output.wav")
            given = _write(Path(scratch, "target.wav"), target.samples) if target else None
            self.convert(_write(Path(scratch, "source.wav"), source), given, output)
            try:
                audio = decode(output, "its output")
            except AudioError as error:
                raise TrainingError(f"The converter wrote no usable audio: {error}") from None
        if any("cut short" in warning for warning in audio.warnings):
            raise TrainingError("The converter wrote a file that is cut short or damaged.")
        samples = to_signal(audio).samples
        if fault := fault_of(samples, source, target.samples if target else None):
            raise TrainingError(f"The converter {fault}.")
        return samples, audio.source_rate

    def _store(self, source: Row, made: list[Floats], rate: int, imitated: list[str]) -> None:
        """The note of the targets goes last, so a source that was interrupted isn't done.

        Genuine and converted speech get the same rate, level and codec, or a detector would learn
        those. The rate is the lowest that any of them has had.
        """
        note, files = self._note(source), self.files(source)
        note.parent.mkdir(parents=True, exist_ok=True)
        note.unlink(missing_ok=True)
        for path, samples in zip(files, made, strict=True):
            narrow = soxr.resample(soxr.resample(samples, SAMPLE_RATE, rate), rate, SAMPLE_RATE)
            _write(path, codecs.opus(_unclipped(at_level(narrow, LEVEL_DBFS))))
        draft = self.folder.scratch / note.name
        draft.write_text("\n".join(imitated), "utf-8")
        draft.replace(note)

    def _note(self, source: Row) -> Path:
        return self.folder.audio(source.line).with_suffix(".txt")


def _usable(paths: Sequence[Path]) -> Iterator[Floats]:
    for path in paths:
        try:
            if not is_silent(samples := read_samples(path)):
                yield samples
        except AudioError:
            continue


def _unclipped(samples: Floats) -> Floats:
    return samples / max(np.abs(samples).max(), 1)


def _write(path: Path, samples: Floats) -> Path:
    """Python writes the file, so that a full disk raises the usual `OSError`."""
    content = io.BytesIO()
    soundfile.write(content, _unclipped(samples), SAMPLE_RATE, "PCM_16", format=path.suffix[1:])
    path.write_bytes(content.getvalue())
    return path
