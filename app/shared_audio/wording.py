"""Shared audio in words."""

from collections.abc import Sequence

from app.outcome.excerpts import turns
from app.shared_audio.finder import SharedStretch
from app.shared_audio.voices import TrimmedVoice
from models.calibration import Ratio

LEAD_WITHHELD = (
    "The call shares audio with a reference of the best match. The score passes the threshold "
    "only while that audio is in the reference, so it is no lead."
)
RESTS_ON_SHARED_AUDIO = Ratio(None, "no ratio: the score rests on shared audio")

_NAMED = 3  # other recordings, for one voice
_TURNS = 8


def left_out(voices: Sequence[TrimmedVoice]) -> list[str]:
    """A warning for each stretch that was cut. An erasure knows them by their first words."""
    warnings = []
    for voice in voices:
        name, more = voice.intake.name, len(voice.shared) - _NAMED
        warnings += [
            f"Left out: shared audio at {turns(each.ranges, _TURNS)} of {name}, which is the same "
            f"sound as {turns(each.other_ranges, _TURNS)} of {_other(each)}."
            for each in voice.shared[:_NAMED]
        ]
        if more > 0:
            warnings.append(f"Left out: audio that {name} shares with {more:,} more recordings.")
    return warnings


def same_recording(voice: TrimmedVoice) -> str:
    """Why a voice that is wholly shared has no score."""
    most = voice.most_shared
    other = f"a part of {_other(most)}" if most.search_id else _other(most)
    return (
        f"This voice in {voice.intake.name} is the same recording as {other}. "
        "A recording always matches itself, so there is no lead and no ratio. "
        "Use speech that was recorded separately."
    )


def _other(shared: SharedStretch) -> str:
    """Name the other recording. A stored one goes by its number, so that it stays erasable."""
    if shared.search_id:
        return f"the call of record {shared.search_id}"
    if shared.reference_id is None:
        return shared.other.name
    return f"reference clip {shared.reference_id} of {shared.suspect}"
