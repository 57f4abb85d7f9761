"""Audio that a voice shares with the calls that were searched before it, such as a notice.

Shared audio makes voiceprints alike, so only the few nearest calls are read.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from app.intake import Intake
from app.records import Recording
from app.records.rows import to_analysis, to_recording
from app.shared_audio.copies import same_call, whole_file
from app.shared_audio.finder import SharedAudioFinder, SharedStretch
from app.workspace import Workspace
from database.queries import archive, calls, recordings
from database.session import Session
from models.calibration.nearest import StoredCall, by_timbre
from models.selection import merged
from models.units import Range
from models.voiceprint import Voiceprint

_NEAREST = 5  # calls, besides the copies and parts of the voice's own
_MOST_READ = 20  # files, with those

_Voice: TypeAlias = tuple[Recording, Voiceprint]
_Call: TypeAlias = tuple[Recording, int, int]  # with the ids of its first input and of that search


class EarlierCalls:
    """The searched calls, for one attempt. `taken` are its own voices, which aren't stored yet."""

    def __init__(
        self, finder: SharedAudioFinder, session: Session, taken: Iterable[Intake] = ()
    ) -> None:
        self._finder, self._workspace, self._session = finder, finder.workspace, session
        self._taken = list(taken)
        self._only_with_hits = False
        # By file's hash, the times of all that `shared_with` has found, in both calls.
        self.found: dict[str, list[Range]] = defaultdict(list)

    def with_hits(self) -> "EarlierCalls | None":
        """Only the calls that have a standing hit, if any may. What they share is `found` too."""
        narrowed = copy(self)
        narrowed._only_with_hits = True
        return narrowed if archive.any_hit(self._session) else None

    def shared_with(self, voices: Sequence[_Voice]) -> list[list[SharedStretch]]:
        """What each voice shares with other calls. Call it within `finder.run`."""
        finder, own = self._finder, tuple(recording for recording, _ in voices)
        nearest = finder.once(("nearest calls", own), partial(self._nearest_to, voices))
        if self._only_with_hits:
            hashes = {call.sha256 for near in nearest for call, _, _ in near}
            hashes = archive.files_with_hits(self._session, hashes)
            nearest = [[each for each in near if each[0].sha256 in hashes] for near in nearest]
        pairs = list(zip(own, nearest, strict=True))
        if all(
            finder.known_unshared(voice, whole_file(call))
            for voice, near in pairs
            for call, _, _ in near[:_NEAREST]
        ):
            return [[] for _ in voices]
        key = ("shared with calls", own, self._only_with_hits)
        found = finder.between_attempts(key, lambda: [self._check(*pair) for pair in pairs])
        for voice, stretches in zip(own, found, strict=True):
            for each in stretches:
                self.found[voice.sha256] += each.ranges
                self.found[each.other.sha256] += each.other_ranges
        return found

    def one_call(self, first: Recording, second: Recording) -> bool:
        """Whether two voices' files are copies or parts of one call. Ask it between attempts."""
        return same_call(self._finder, self._with_all_speech(first), self._with_all_speech(second))

    def _nearest_to(self, voices: Sequence[_Voice]) -> list[list[_Call]]:
        if not voices:
            return []
        workspace, session = self._workspace, self._session
        files = calls.voices(session, workspace.model.sha256)
        stored = stored_calls(workspace, session, files)
        workspace.stored_calls = dict(zip(files, stored, strict=True))  # without erased voices
        return [_nearest(session, list(files.values()), stored, *voice) for voice in voices]

    def _check(self, own: Recording, nearest: Sequence[_Call]) -> list[SharedStretch]:
        found: list[SharedStretch] = []
        others = 0
        for call, input_id, search_id in nearest:
            if shared := self._finder.shared_if_readable(own, whole_file(call)):
                if self.one_call(own, call):
                    continue
                found.append(replace(shared, input_id=input_id, search_id=search_id))
            if (others := others + 1) == _NEAREST:
                break
        return found

    def _with_all_speech(self, voice: Recording) -> Recording:
        """With every voice that is known in its file, since a notice may be a voice by itself."""
        with self._workspace.store.reading(routine=True) as session:
            heard = [to_analysis(row) for row in recordings.analyses_of(session, voice.sha256)]
        for each in self._taken:
            if each.staged.sha256 == voice.sha256:
                heard += each.among.voices if each.among else [each.analysis]
        read_alike = (each for each in heard if each.selection.raw == voice.selection.raw)
        spans = (span for each in read_alike for span in each.speech_ranges)
        return replace(voice, speech_ranges=merged([*voice.speech_ranges, *spans]))


def stored_calls(workspace: Workspace, session: Session, ids: Collection[int]) -> list[StoredCall]:
    """Those of these analyses. Only new ones are read, for speed in a batch."""
    known = workspace.stored_calls
    workspace.stored_calls = known = known | {
        id_: StoredCall.of(Voiceprint.from_bytes(voiceprint))
        for id_, voiceprint in calls.voiceprints(session, set(ids) - known.keys())
    }
    return [known[id_] for id_ in ids]


def _nearest(
    session: Session,
    files: Sequence[str],
    stored: Sequence[StoredCall],
    own: Recording,
    voiceprint: Voiceprint,
) -> list[_Call]:
    """The other files, nearest first."""
    order = by_timbre(voiceprint, stored)
    hashes = dict.fromkeys(files[index] for index in order if files[index] != own.sha256)
    rows = calls.first_inputs(session, list(hashes)[:_MOST_READ])
    return [(to_recording(row.analysis, row.file_name), row.id, row.search_id) for row in rows]
