"""The voices of a whole recording, from those of each of its legs."""

from collections.abc import Sequence

from models.diarisation.echoes import is_echo
from models.diarisation.readings import Readings
from models.diarisation.timeline import seconds_in
from models.diarisation.turns import find_voices
from models.units import Range


def voices_of_legs(
    legs: Sequence[Sequence[Readings]], count: int | None = None
) -> list[tuple[int, tuple[Range, ...]]]:
    """Each voice's leg, as an index, and its ranges, in the order in which they first speak."""
    if len(legs) == 1:
        found = [(0, ranges) for ranges in find_voices(legs[0], count)]
    else:
        found = _without_echoes(legs, [find_voices(leg) for leg in legs])
        if count is not None and count != len(found):
            found = _recounted(legs, [index for index, _ in found], count)
    return sorted(found, key=lambda voice: voice[1][0])


def _without_echoes(
    legs: Sequence[Sequence[Readings]], voices: Sequence[Sequence[tuple[Range, ...]]]
) -> list[tuple[int, tuple[Range, ...]]]:
    """A person who is heard on several legs at once stays on the one with most of their speech."""
    every = [(index, ranges) for index, own in enumerate(voices) for ranges in own]
    kept: list[tuple[int, tuple[Range, ...]]] = []
    for index, ranges in sorted(every, key=lambda voice: -seconds_in(voice[1])):
        others = (voice for voice in kept if voice[0] != index)
        if not any(is_echo(legs[index], ranges, legs[other], theirs) for other, theirs in others):
            kept.append((index, ranges))
    return kept


def _recounted(
    legs: Sequence[Sequence[Readings]], owners: Sequence[int], count: int
) -> list[tuple[int, tuple[Range, ...]]]:
    """Each leg that owns a voice keeps one, and the rest go where there is most speech for each."""
    counts = dict.fromkeys(owners, 1)
    cells = [sum(block.length for block in leg) for leg in legs]
    for _ in range(count - len(counts)):
        needy = [index for index in counts if counts[index] < owners.count(index)] or list(counts)
        counts[max(needy, key=lambda index: cells[index] / counts[index])] += 1
    return [
        (index, ranges) for index, n in counts.items() for ranges in find_voices(legs[index], n)
    ]
