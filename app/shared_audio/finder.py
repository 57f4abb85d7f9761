"""Finding and removing shared audio, without holding the database's lock while that takes time."""

import hashlib
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from app.job import Job
from app.records import Recording
from app.worker.process import EngineProcess
from app.workspace import Workspace
from database.errors import WorkspaceError
from database.files.encrypted import EncryptedFile
from database.files.evidence import Staged
from models.analysis import Analysis
from models.errors import AudioError
from models.selection import Selection, overlap, without
from models.signal.speech import LEAST_SPEECH_S
from models.units import Range

if TYPE_CHECKING:
    from models.signal.fingerprints import Fingerprint

_Result = TypeVar("_Result")
_Pair = tuple[Recording, Recording]

_SLIVER_S = 0.4  # speech this short beside a cut is the edge of the shared audio
_KEPT_FINGERPRINTS = 64


@dataclass(frozen=True)
class SharedStretch:
    """Where one recording has the same audio as another."""

    ranges: tuple[Range, ...]
    other: Recording
    other_ranges: tuple[Range, ...]
    reference_id: int | None = None  # if the other is a reference
    suspect: str = ""  # whose reference it is
    search_id: int | None = None  # if the other is the call of an earlier search
    input_id: int | None = None  # which of that search's inputs


class _NotCached(Exception):
    """An attempt needs an answer that `work` computes."""

    def __init__(self, work: Callable[[], object]) -> None:
        self.work = work


class SharedAudioFinder:
    """Finds shared audio for one request, and caches the answers. It stores nothing.

    Which recordings matter is known only inside the request's transaction, but comparing them is
    too slow to hold the lock for. So a question without a cached answer raises, which rolls the
    transaction back. `run` then computes the answer and starts the transaction again.
    """

    def __init__(
        self,
        workspace: Workspace,
        job: Job,
        staged: Iterable[Staged] = (),
        engine: EngineProcess | None = None,
    ) -> None:
        """`engine` analyses what remains of a voice, in place of the workspace's own."""
        self.workspace, self.job, self._engine = workspace, job, engine
        self._staged = {each.sha256: each.source for each in staged}
        self._results: dict[Hashable, Any] = {}
        self._shared: dict[_Pair, SharedStretch | None] = {}
        self._analyses: dict[tuple[Recording, Selection], Analysis] = {}
        self.fingerprint = lru_cache(_KEPT_FINGERPRINTS)(self._take_fingerprint)

    def run(self, attempt: Callable[[], _Result]) -> _Result:
        """Repeat `attempt` until it succeeds. Only it may ask what isn't cached."""
        while True:
            try:
                return attempt()
            except _NotCached as missing:
                work = missing.work
            work()

    def once(self, key: Hashable, work: Callable[[], _Result]) -> _Result:
        """Cache costly work within an attempt, so that the next attempt needn't repeat it."""
        if key not in self._results:
            self._results[key] = work()
        return cast(_Result, self._results[key])

    def between_attempts(self, key: Hashable, work: Callable[[], _Result]) -> _Result:
        """As `once`, but for work that is too slow to do within an attempt."""
        if key not in self._results:
            raise _NotCached(partial(self.once, key, work))
        return cast(_Result, self._results[key])

    def shared_if_readable(self, ours: Recording, theirs: Recording) -> SharedStretch | None:
        """For use between attempts. A lost file, which `verify` reports, stops no other's work."""
        try:
            return self.run(partial(self.shared, [(ours, theirs)]))[0]
        except WorkspaceError:
            return None

    def known_unshared(self, ours: Recording, theirs: Recording) -> bool:
        return _digest((ours, theirs)) in self.workspace.unshared

    def shared(self, pairs: Sequence[_Pair]) -> list[SharedStretch | None]:
        """For each pair, the speech of the first that the second's speech has too."""
        new = (pair for pair in pairs if pair not in self._shared)
        if missing := [pair for pair in new if not self.known_unshared(*pair)]:
            raise _NotCached(partial(self._match, missing))
        return [self._shared.get(pair) for pair in pairs]

    def remainders(
        self, cuts: Sequence[tuple[Recording, Sequence[SharedStretch]]]
    ) -> list[Analysis | None]:
        """Analyse each voice without its shared audio. None where too little remains."""
        return self.remainders_without([(recording, _ranges(shared)) for recording, shared in cuts])

    def remainders_without(
        self, cuts: Sequence[tuple[Recording, Sequence[Range]]]
    ) -> list[Analysis | None]:
        """As `remainders`, from the times of the shared audio in each recording."""
        wanted = [(recording, rest_of(recording, spans)) for recording, spans in cuts]
        if missing := [(r, rest) for r, rest in wanted if rest and (r, rest) not in self._analyses]:
            raise _NotCached(partial(self._analyse, missing))
        found = [self._analyses[recording, rest] if rest else None for recording, rest in wanted]
        return [each if each and each.voiceprint else None for each in found]

    def _match(self, pairs: Sequence[_Pair]) -> None:
        # Imported here, because SciPy is slow to import.
        from models.signal.fingerprints import find_matches, shared_ranges

        for ours, theirs in pairs:
            self.job.report(f"Checking {ours.name} for shared audio")
            matches = find_matches(self.fingerprint(ours), self.fingerprint(theirs), self.job.check)
            # Within one file the times alone show it, however short the stretch.
            same = _same_moments(ours, theirs)
            ranges = overlap([*shared_ranges(matches), *same], ours.speech_ranges)
            other_ranges = overlap([*shared_ranges(matches, True), *same], theirs.speech_ranges)
            self._shared[ours, theirs] = (
                SharedStretch(ranges, theirs, other_ranges) if ranges else None
            )
            if not ranges:
                self.workspace.unshared.add(_digest((ours, theirs)))

    def _analyse(self, wanted: Sequence[tuple[Recording, Selection]]) -> None:
        for recording, selection in wanted:
            source, engine = self._source(recording), self._engine or self.workspace.engine
            try:
                analysis = engine.analyse(source, recording.name, self.job, selection)
            except AudioError as error:
                raise WorkspaceError(f"Shared audio couldn't be left out. {error}") from error
            self._analyses[recording, selection] = replace(analysis, warnings=recording.warnings)

    def _take_fingerprint(self, recording: Recording) -> "Fingerprint":
        from models.audio.file import AudioFile
        from models.signal.fingerprints import fingerprint

        # Decoding here is safe, since the worker has decoded the same bytes, and it may be busy.
        rows = [recording.channel - 1] if recording.channel else slice(None)
        try:
            with self._source(recording).open("rb") as file:
                blocks = AudioFile(file, recording.name, recording.selection.raw).blocks()
                signal = (block[rows].sum(axis=0) for block in blocks)
                return fingerprint(signal, recording.speech_ranges, self.job.check)
        except AudioError as error:
            raise WorkspaceError(f"The check for shared audio failed. {error}") from error

    def _source(self, recording: Recording) -> Path | EncryptedFile:
        evidence = self.workspace.store.evidence
        return self._staged.get(recording.sha256) or evidence.source(
            recording.sha256, recording.name
        )


def remainder(recording: Recording, shared: Sequence[SharedStretch]) -> Selection | None:
    """The voice's speech that isn't shared, or None if that is too little to assess."""
    return rest_of(recording, _ranges(shared))


def _ranges(shared: Sequence[SharedStretch]) -> list[Range]:
    return [span for each in shared for span in each.ranges]


def rest_of(recording: Recording, shared: Sequence[Range]) -> Selection | None:
    """As `remainder`, from the times of the shared audio."""
    rest = unshared_speech(recording, shared)
    if sum(end - start for start, end in rest) < LEAST_SPEECH_S:
        return None
    return Selection(recording.channel, rest, recording.selection.raw)


def unshared_speech(recording: Recording, shared: Sequence[Range]) -> tuple[Range, ...]:
    return tuple(
        (start, end)
        for start, end in without(recording.speech_ranges, shared)
        if end - start >= _SLIVER_S or (start, end) in recording.speech_ranges
    )


def beyond(known: Sequence[SharedStretch], more: Sequence[SharedStretch]) -> list[SharedStretch]:
    """Those of `more` that add to what is known, so that a notice is named once."""
    found = list(known)
    for each in more:
        if not found or adds_to(_ranges(found), each.ranges):
            found.append(each)
    return found[len(known) :]


def adds_to(known: Iterable[Range], more: Sequence[Range]) -> bool:
    """Whether `more` reaches beyond the edges of what is known."""
    return sum(end - start for start, end in without(more, known)) >= _SLIVER_S


def _digest(pair: _Pair) -> bytes:
    sounds = [(each.sha256, each.channel, each.speech_ranges, each.selection.raw) for each in pair]
    return hashlib.sha256(repr(sounds).encode()).digest()


def _same_moments(ours: Recording, theirs: Recording) -> tuple[Range, ...]:
    apart = ours.channel and theirs.channel and ours.channel != theirs.channel
    if apart or ours.sha256 != theirs.sha256:
        return ()
    return overlap(ours.speech_ranges, theirs.speech_ranges)
