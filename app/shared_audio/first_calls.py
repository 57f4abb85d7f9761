"""Audio that was found to be shared only after its call had been searched.

Nothing shows that the first call with a notice holds one. Its search never changes, so whatever
uses that call's voice later asks here what the calls since have shown.
"""

from collections.abc import Mapping, Sequence

from app.records import Recording
from app.shared_audio.finder import adds_to
from models.selection import overlap
from models.units import Range


def shared_speech(voice: Recording, shared: Mapping[str, Sequence[Range]]) -> tuple[Range, ...]:
    """The voice's speech within `shared`, which has the times for each file's hash."""
    ranges = overlap(shared.get(voice.sha256, ()), voice.speech_ranges)
    return ranges if adds_to((), ranges) else ()
