"""The voices of a whole recording, from those of each of its legs."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from models.diarisation.clustering import find_voices
from models.diarisation.echoes import is_echo
from models.diarisation.embeddings import BlockEmbeddings
from models.diarisation.known_people import KnownVoice
from models.diarisation.overlap import LIKELY, POSSIBLE, SURE, background_odds
from models.diarisation.timeline import seconds_in
from models.selection import without
from models.signal.speech import LEAST_SPEECH_S
from models.units import Range

_LEAST_SURE_S, _LEAST_SURE_SHARE = 2.0, 0.1  # of overlap, for a lone voice to lose any speech

_Legs = Sequence[Sequence[BlockEmbeddings]]


class LegVoice(NamedTuple):
    leg: int  # an index into the legs that were given
    ranges: tuple[Range, ...]


def diarise(
    legs: _Legs, count: int | None = None, known: Sequence[KnownVoice] = ()
) -> list[LegVoice]:
    """The voices, in the order in which they first speak. `count` asks for that many."""
    if len(legs) == 1:
        voices = [LegVoice(0, ranges) for ranges in find_voices(legs[0], count, known)]
    else:
        voices = _without_echoes(legs, () if count else known)
        if count is not None and count != len(voices):
            voices = _with_count(legs, [voice.leg for voice in voices], count)
    return sorted(voices, key=lambda voice: voice.ranges[0])


def without_overlap(voices: Sequence[LegVoice], legs: _Legs) -> list[LegVoice]:
    """The voices without the speech in which several are heard at once on their leg.

    A voice that would be left with too little to search stays whole.
    """
    several = [_overlap(leg, [v for v in voices if v.leg == k]) for k, leg in enumerate(legs)]
    result = []
    for leg, ranges in voices:
        alone = without(ranges, several[leg])
        result.append(LegVoice(leg, alone if seconds_in(alone) > LEAST_SPEECH_S else ranges))
    return result


def _overlap(leg: Sequence[BlockEmbeddings], voices: Sequence[LegVoice]) -> list[Range]:
    """The stretches of possible overlap in which it becomes likely, or the speaker changes.

    A leg with only one voice has none, unless much of it is surely overlap. Then the overlap is
    probably why its speakers weren't told apart.
    """

    def above(cut_off: float) -> list[Range]:
        found = (block.overlapping(cut_off + background_odds(block.overlap)) for block in leg)
        return [span for spans in found for span in spans]

    turns = [span for voice in voices for span in voice.ranges]
    least_s = max(_LEAST_SURE_S, _LEAST_SURE_SHARE * seconds_in(turns))
    if len(voices) < 2 and seconds_in(above(SURE)) < least_s:
        return []
    changes = {start for start, _ in turns} & {end for _, end in turns}  # those without a pause
    signs = sorted([*changes, *(start for start, _ in above(LIKELY))])
    return [(a, b) for a, b in above(POSSIBLE) if bisect_left(signs, a) < bisect_right(signs, b)]


def _without_echoes(legs: _Legs, known: Sequence[KnownVoice]) -> list[LegVoice]:
    """Every leg's voices. A person on several legs at once stays where they have most speech."""
    voices = [
        LegVoice(k, ranges)
        for k, leg in enumerate(legs)
        for ranges in find_voices(leg, known=known)
    ]
    kept: list[LegVoice] = []
    for voice in sorted(voices, key=lambda voice: -seconds_in(voice.ranges)):
        others = (other for other in kept if other.leg != voice.leg)
        if not any(is_echo(legs[voice.leg], voice.ranges, legs[o.leg], o.ranges) for o in others):
            kept.append(voice)
    return kept


def _with_count(legs: _Legs, found_on: Sequence[int], count: int) -> list[LegVoice]:
    """Share `count` voices among the legs.

    `found_on` has the leg of each voice that was found without a count. Each of those legs keeps
    one voice. The rest go first to legs on which more were found, and among those to the leg with
    the most speech for each voice.
    """
    counts = dict.fromkeys(found_on, 1)
    lengths = [sum(block.length for block in leg) for leg in legs]
    for _ in range(count - len(counts)):
        candidates = [leg for leg in counts if counts[leg] < found_on.count(leg)] or list(counts)
        counts[max(candidates, key=lambda leg: lengths[leg] / counts[leg])] += 1
    return [LegVoice(k, ranges) for k, n in counts.items() for ranges in find_voices(legs[k], n)]
