"""Shared audio in words, and as the rows that a result stores."""

from collections.abc import Sequence

from app.outcome.excerpts import turns
from app.shared_audio.screen import Shared
from app.shared_audio.voices import Screened
from database.tables.results import SharedAudioRow

_NAMED = 3  # other recordings, for one voice
_TURNS = 8


def left_out(voices: Sequence[Screened]) -> list[str]:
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


def same_recording(voice: Screened) -> str:
    """Why a voice that is wholly shared has no score."""
    most = max(voice.shared, key=lambda each: sum(end - start for start, end in each.ranges))
    return (
        f"This voice in {voice.intake.name} is the same recording as {_other(most)}. "
        "A recording always matches itself, so there is no lead and no ratio. "
        "Use speech that was recorded separately."
    )


def to_rows(shared: Sequence[Sequence[Shared]], inputs: Sequence[str]) -> list[SharedAudioRow]:
    """From what each of a result's first inputs shares. `inputs` has the hash of every one."""

    def place_of(other: str, own: int) -> int | None:
        return next((at for at, sha256 in enumerate(inputs) if sha256 == other and at != own), None)

    return [
        SharedAudioRow(
            position=position,
            ranges=[list(span) for span in each.ranges],
            reference_id=each.reference_id,
            other_position=place_of(each.other.sha256, position),
            other_ranges=[list(span) for span in each.other_ranges],
        )
        for position, own in enumerate(shared)
        for each in own
    ]


def _other(shared: Shared) -> str:
    """A reference's file name is left out, because an erasure of the suspect couldn't reach it."""
    if shared.reference_id is None:
        return shared.other.name
    return f"reference clip {shared.reference_id} of {shared.suspect}"
