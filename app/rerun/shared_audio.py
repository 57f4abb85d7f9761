"""Finding a stored search's shared audio again, for a rerun."""

from dataclasses import replace
from functools import partial

from app.outcome.excerpts import turns
from app.records import Recording, Search
from app.shared_audio.copies import whole_file
from app.shared_audio.finder import SharedAudioFinder
from models.selection import merged, overlap
from models.units import Range

_FOUND_AGAIN = 0.8  # of a stretch; its edges may move by a frame or a faint word


def recheck(finder: SharedAudioFinder, search: Search) -> tuple[list[str], list[str]]:
    """The differences, and a note for each stretch whose other recording is gone."""
    differences, notes = [], []
    for shared in search.shared_audio:
        what = f"audio at {turns(shared.ranges)} of {shared.recording.name}"
        if shared.other is None or shared.other.erased:
            notes.append(f"The shared {what} can't be checked: the other recording isn't here.")
            continue
        other = whole_file(shared.other) if shared.search_id else _uncut(shared.other, search)
        pair = _uncut(shared.recording, search), other
        (again,) = finder.run(partial(finder.shared, [pair]))
        found = overlap(again.ranges, shared.ranges) if again else ()
        if _seconds(found) < _FOUND_AGAIN * _seconds(shared.ranges):
            differences.append(f"The {what} was left out as shared, and is no longer found so.")
    return differences, notes


def _uncut(recording: Recording, search: Search) -> Recording:
    cut = [span for s in search.shared_audio if s.recording == recording for span in s.ranges]
    return replace(recording, speech_ranges=merged([*recording.speech_ranges, *cut]))


def _seconds(ranges: tuple[Range, ...]) -> float:
    return sum(end - start for start, end in ranges)
