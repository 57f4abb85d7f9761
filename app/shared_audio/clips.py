"""The audio that a suspect's clips share with each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from app.records import Recording
from app.shared_audio.copies import same_call, whole_file
from app.shared_audio.finder import SharedAudioFinder, SharedStretch, beyond


@dataclass(frozen=True)
class ClipSharing:
    """How one new clip stands to the suspect's others."""

    shared: Sequence[SharedStretch]  # what to cut from it
    call: int  # the same number for copies and parts of one call


def sharing_among(
    finder: SharedAudioFinder, held: Sequence[Recording], new: Sequence[Recording]
) -> list[ClipSharing]:
    """For each of the `new` clips. Call it within `finder.run`.

    A notice is cut from every new clip. Speech that two clips of one call both have is the
    caller's, so it stays in the held clip, or else in the longer.
    """
    if len(held) + len(new) < 2 or not new:
        return [ClipSharing((), 0) for _ in new]
    return finder.between_attempts((tuple(held), tuple(new)), partial(_find, finder, held, new))


def _find(
    finder: SharedAudioFinder, held: Sequence[Recording], new: Sequence[Recording]
) -> list[ClipSharing]:
    clips, indices = [*held, *new], range(len(held), len(held) + len(new))
    order = [*range(len(held)), *sorted(indices, key=lambda at: -round(clips[at].net_speech_s))]
    calls = list(range(len(clips)))
    cuts: dict[int, list[SharedStretch]] = {index: [] for index in indices}
    for index in indices:
        own, before = clips[index], order[: order.index(index)]
        for at, other in ((at, clips[at]) for at in order if at != index):
            one_file = own.sha256 == other.sha256
            shared = None if one_file else finder.shared_if_readable(own, whole_file(other))
            if one_file or (shared and same_call(finder, own, other)):
                calls = [calls[index] if each == calls[at] else each for each in calls]
                shared = finder.shared_if_readable(own, other) if at in before else None
            cuts[index] += [shared] if shared else []
    return [ClipSharing(beyond((), cuts[index]), calls[index]) for index in indices]
