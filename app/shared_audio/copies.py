"""Whether two files that share audio are one call, or two calls that hold one notice."""

from bisect import bisect
from dataclasses import replace
from itertools import groupby

from app.records import Recording
from app.shared_audio.finder import SharedAudioFinder, unshared_speech
from models.selection import Selection, overlap
from models.signal.speech import LEAST_SPEECH_S
from models.units import Range, Seconds

# The fingerprints' mean cosine at the right offset. Unrelated speech gives about 0, and a copy
# gives more than this even where it is too poor for a match to be found.
_COPY_LIKENESS = 0.12


def whole_file(recording: Recording) -> Recording:
    """All that the file holds, whichever part of it was analysed or cut."""
    everything, raw = ((0.0, recording.duration_s),), recording.selection.raw
    return replace(recording, speech_ranges=everything, channel=None, selection=Selection(raw=raw))


def same_call(finder: SharedAudioFinder, first: Recording, second: Recording) -> bool:
    """True of copies, of a call and a part of it, and of two parts that overlap.

    Two different calls each have speech that the other lacks. Some of it also lies where the other
    file, lined up by the shared audio, is still running. It is slow, so ask it between attempts.
    """
    own, in_conflict = zip(
        _own_speech(finder, first, second), _own_speech(finder, second, first), strict=True
    )
    return min(own) < LEAST_SPEECH_S or sum(in_conflict) < LEAST_SPEECH_S


def _own_speech(
    finder: SharedAudioFinder, ours: Recording, theirs: Recording
) -> tuple[Seconds, Seconds]:
    """How much of our speech their file lacks, and how much of that falls within its length."""
    from models.signal.fingerprints import find_matches, likeness, shared_ranges  # slow to import

    pair = finder.fingerprint(whole_file(ours)), finder.fingerprint(whole_file(theirs))
    matches = find_matches(*pair, finder.job.check)
    starts, own, in_conflict = [each.start for each in matches], 0.0, 0.0
    unmatched = unshared_speech(ours, shared_ranges(matches)) if matches else ()
    for place, spans in groupby(unmatched, lambda span: bisect(starts, span[0])):
        gap, neighbours = tuple(spans), matches[max(place - 1, 0) : place + 1]
        within = {
            each.offset_s: overlap(gap, [(-each.offset_s, theirs.duration_s - each.offset_s)])
            for each in neighbours
        }
        if all(likeness(*pair, part, offset) < _COPY_LIKENESS for offset, part in within.items()):
            own += _seconds(gap)
            in_conflict += max(map(_seconds, within.values()))
    return own, in_conflict


def _seconds(ranges: tuple[Range, ...]) -> Seconds:
    return sum(end - start for start, end in ranges)
