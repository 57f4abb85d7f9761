"""Writing a part of a recording, or its turns, and entering the file in the audit log."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from app.errors import CaseworkError
from app.extracts.turn_formats import to_rttm, to_textgrid
from app.extracts.voices import without_victim
from app.job import Job
from app.names import file_name
from app.output.atomic import Content
from app.output.exports import Export, ExportKind, hash_of
from app.records import Recording, Voice
from app.workspace import Workspace
from database.queries.recordings import analyses_of
from models.selection import Selection
from models.units import Floats

LISTEN_FIRST = "Listen before you pass it on: words that were given to another voice remain."
_LARGEST_WAV = 2**32 - 1024  # bytes


@dataclass(frozen=True)
class Extract:
    """A file to be made from a recording."""

    workspace: Workspace
    case: str | None
    recording: Recording
    path: Path
    overwrite: bool = False

    def save_turns(self, voices: Sequence[Voice]) -> None:
        """As RTTM or as a TextGrid, by the path's suffix."""
        if not voices:
            raise CaseworkError("The recording has no turns to save.")
        if self.path.suffix.lower() == ".textgrid":
            self._write("TextGrid", to_textgrid(self.recording.duration_s, voices).encode())
            return
        try:
            text = to_rttm(self.recording.name, voices)
        except ValueError as error:
            raise CaseworkError(f"The turns can't be saved as RTTM: {error}.") from error
        self._write("RTTM", text.encode())

    def save_parts(self, parts: Sequence[Selection], job: Job) -> None:
        """The parts one straight after the other, with only their channels."""
        self._write("WAV", lambda file: self._fill(file, parts, False, job), parts, "extract")

    def save_without_victim(self, voices: Sequence[Voice], job: Job) -> None:
        """Every channel at its full length, silent but for the other voices' turns."""
        parts = without_victim(self.workspace, self.case, self.recording, voices, job)
        what = "copy without the victim"
        self._write("WAV", lambda file: self._fill(file, parts, True, job), parts, what)

    def _write(
        self, kind: str, content: Content, parts: Sequence[Selection] = (), what: str = "of turns"
    ) -> None:
        self.workspace.store.check_writable()  # or the file couldn't be logged
        if self.path.suffix.lower() != f".{kind.lower()}":
            raise CaseworkError(f"The name {file_name(self.path)} must end in .{kind}.")
        what = f"{kind} {what}"
        export = Export(
            self.workspace, ExportKind(what, (what,)), self.case, self.path, self.overwrite
        )
        replaced = hash_of(self.path) if export.target.check() else ""
        with self.workspace.store.reading() as session:
            if analyses_of(session, replaced):
                raise CaseworkError(f"{file_name(self.path)} is evidence. Choose another name.")
            original = [each.excerpt_id for each in analyses_of(session, self.recording.sha256)]
        if not original:
            raise CaseworkError("The recording has been erased.")
        kept = {"keeping": [*map(str, parts)]} if parts else {}
        export.write(content, what, original=original[0], **kept)

    def _blocks(self, job: Job) -> Iterator[Floats]:
        from models.audio.reader import Reader

        held = self.recording
        with self.workspace.store.evidence.source(held.sha256, held.name).open("rb") as file:
            for block in Reader(file, held.name, held.selection.raw, held.source_rate):
                job.check()
                yield block

    def _fill(self, file: BinaryIO, parts: Sequence[Selection], whole: bool, job: Job) -> None:
        """At the recording's own rate, in 24 bits, and lowered only if it would clip."""
        import numpy as np
        import soundfile

        from models.audio.blocks import padded

        rate, count, peak, written = self.recording.source_rate, 0, 1.0, 0
        for block in self._blocks(job):
            count, peak = max(count, len(block)), max(peak, float(np.abs(block).max()))
        rows = [n for n in range(count) if whole or any(p.channel in (None, n + 1) for p in parts)]
        if not (rows and parts):
            raise CaseworkError("That leaves nothing of the recording to save.")
        large = 3 * len(rows) * rate * self.recording.duration_s > _LARGEST_WAV
        form = "w", rate, len(rows), "PCM_24", None, "RF64" if large else "WAV", False
        try:
            with soundfile.SoundFile(file.fileno(), *form) as sound:
                start = 0
                for block in self._blocks(job):
                    kept = np.zeros((count, block.shape[1]), bool)
                    for part in parts:
                        on = slice(part.channel - 1, part.channel) if part.channel else slice(None)
                        for span in part.ranges or [(0, self.recording.duration_s + 1)]:
                            first, last = (max(round(time * rate) - start, 0) for time in span)
                            kept[on, first:last] = True
                    frames = (padded(block, *kept.shape) * kept)[rows].T / peak
                    sound.write(frames if whole else frames[kept.any(axis=0)])
                    start, written = start + block.shape[1], written + int(kept.sum())
        except (soundfile.LibsndfileError, AssertionError) as error:  # soundfile's short write
            raise OSError(None, "the disk didn't take all of it") from error
        if not written:
            raise CaseworkError("That part lies after the recording's end.")
