"""The voices of a search or a comparison, without the audio that they share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, permutations

from app.intake import Intake
from app.records import Recording
from app.records.rows import to_recording
from app.shared_audio.calls import EarlierCalls
from app.shared_audio.copies import whole_file
from app.shared_audio.finder import SharedAudioFinder, SharedStretch, adds_to, beyond, remainder
from database.tables.gallery import ReferenceRow
from models.voiceprint import Voiceprint


@dataclass(frozen=True)
class TrimmedVoice:
    """A voice, and the shared audio that has been cut from it."""

    intake: Intake  # what remains; if nothing does, the voice before the last cut
    shared: tuple[SharedStretch, ...] = ()
    wholly_shared: bool = False
    uncut: Intake | None = None  # the voice before the first cut, unless that is `intake`

    @property
    def most_shared(self) -> SharedStretch:
        return max(self.shared, key=lambda each: sum(end - start for start, end in each.ranges))

    @property
    def voiceprint(self) -> Voiceprint | None:
        return None if self.wholly_shared else self.intake.analysis.voiceprint


@dataclass(frozen=True)
class KnownClip:
    """A suspect's reference, against which a voice is checked for shared audio."""

    recording: Recording
    reference_id: int
    suspect: str

    @classmethod
    def of(cls, reference: ReferenceRow, suspect: str) -> "KnownClip":
        return cls(to_recording(reference.analysis, reference.file_name), reference.id, suspect)


def shared_with(
    finder: SharedAudioFinder,
    voices: Sequence[tuple[Recording, Voiceprint]],
    known: Sequence[KnownClip],
    calls: EarlierCalls | None,
) -> list[list[SharedStretch]]:
    """What each voice shares with any of these references, and then with the nearest `calls`."""
    answers = iter(finder.shared([(own, each.recording) for own, _ in voices for each in known]))
    found = [
        [
            replace(shared, reference_id=each.reference_id, suspect=each.suspect)
            for each in known
            if (shared := next(answers))
        ]
        for _ in voices
    ]
    if calls is None:
        return found
    pairs = zip(found, calls.shared_with(voices), strict=True)
    return [[*in_clips, *beyond(in_clips, in_calls)] for in_clips, in_calls in pairs]


def shared_beside(
    finder: SharedAudioFinder,
    voice: Recording,
    shared: Sequence[SharedStretch],
    known: Sequence[KnownClip],
    calls: EarlierCalls,
) -> list[SharedStretch]:
    """What the rest of a voice's file shares with these references, beyond what is `shared`.

    A notice that was diarised as a voice of its own isn't in the caller's speech. It is still in
    the suspect's template, so a lead must hold without it. Call it within `finder.run`.
    """

    def find(clip: KnownClip) -> SharedStretch | None:
        found = finder.shared_if_readable(whole_file(voice), clip.recording)
        if not found or calls.one_call(voice, clip.recording):
            return None
        return replace(found, reference_id=clip.reference_id, suspect=clip.suspect)

    def is_new(found: SharedStretch) -> bool:
        own = (each.other_ranges for each in shared if each.reference_id == found.reference_id)
        return adds_to((span for spans in own for span in spans), found.other_ranges)

    if not (shared or voice.selection.ranges or voice.selection.channel):  # there is no rest
        return []
    answers = [
        finder.between_attempts(("beside", whole_file(voice), clip), partial(find, clip))
        for clip in known
        if clip.recording.sha256 != voice.sha256
        and not finder.known_unshared(whole_file(voice), clip.recording)
    ]
    return [found for found in answers if found and is_new(found)]


def with_shared_beside(
    finder: SharedAudioFinder, voice: TrimmedVoice, known: Sequence[KnownClip], calls: EarlierCalls
) -> TrimmedVoice:
    """The voice, with what `shared_beside` finds among its shared audio."""
    if not voice.voiceprint:
        return voice
    found = shared_beside(finder, voice.intake.recording, voice.shared, known, calls)
    return replace(voice, shared=(*voice.shared, *found))


def without_stored(
    finder: SharedAudioFinder,
    voices: Sequence[TrimmedVoice],
    known: Sequence[KnownClip],
    calls: EarlierCalls | None,
) -> list[TrimmedVoice] | None:
    """Cut what the voices share with these references and calls. None if they share nothing."""
    live = {
        index: (voice.intake.recording, voice.voiceprint)
        for index, voice in enumerate(voices)
        if voice.voiceprint
    }
    found = shared_with(finder, list(live.values()), known, calls)
    return cut(finder, voices, dict(zip(live, found, strict=True))) if any(found) else None


def without_each_other(
    finder: SharedAudioFinder, voices: Sequence[TrimmedVoice]
) -> list[TrimmedVoice]:
    """Cut whatever two of the voices share from both."""
    live = {index: voice.intake.recording for index, voice in enumerate(voices) if voice.voiceprint}
    pairs = list(permutations(live, 2))
    found: dict[int, list[SharedStretch]] = {index: [] for index in live}
    answers = finder.shared([(live[own], live[other]) for own, other in pairs])
    for (own, _), shared in zip(pairs, answers, strict=True):
        found[own] += [shared] if shared else []
    return cut(finder, voices, found)


def repeats(finder: SharedAudioFinder, intakes: Sequence[Intake]) -> dict[int, int]:
    """Map the index of each voice that another contains whole to the index of that other.

    Of two copies, the one with less speech is the repeat, or else the later one.
    """
    live = {index: each.recording for index, each in enumerate(intakes) if each.analysis.voiceprint}
    longest_first = sorted(live, key=lambda index: -round(live[index].net_speech_s))
    pairs = list(combinations(longest_first, 2))
    answers = finder.shared([(live[shorter], live[longer]) for longer, shorter in pairs])
    found: dict[int, int] = {}
    for (longer, shorter), shared in zip(pairs, answers, strict=True):
        if shared and not remainder(live[shorter], [shared]):
            found.setdefault(shorter, longer)
    return found


def cut(
    finder: SharedAudioFinder, voices: Sequence[TrimmedVoice], found: dict[int, list[SharedStretch]]
) -> list[TrimmedVoice]:
    """The voices, without what was `found` for each index. Call it within `finder.run`."""
    found = {index: shared for index, shared in found.items() if shared}
    rests = finder.remainders([(voices[i].intake.recording, found[i]) for i in found])
    result = list(voices)
    for (index, shared), rest in zip(found.items(), rests, strict=True):
        voice = replace(voices[index], shared=(*voices[index].shared, *shared))
        if rest:
            trimmed = replace(voice.intake, analysis=rest, among=None)
            result[index] = replace(voice, intake=trimmed, uncut=voice.uncut or voice.intake)
        else:
            result[index] = replace(voice, wholly_shared=True)
    return result
