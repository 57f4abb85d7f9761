"""Shared audio as the rows that a result stores."""

from collections.abc import Sequence

from app.shared_audio.finder import SharedStretch
from database.tables.results import SharedAudioRow, SharedCallRow


def shared_rows(
    shared: Sequence[Sequence[SharedStretch]], inputs: Sequence[str]
) -> list[SharedAudioRow]:
    """`shared` has the stretches of each of a result's first inputs, and `inputs` every input's
    hash.
    """

    def place_of(other: str, own: int) -> int | None:
        return next((at for at, sha256 in enumerate(inputs) if sha256 == other and at != own), None)

    return [
        SharedAudioRow(
            position=position,
            ranges=[list(span) for span in each.ranges],
            reference_id=each.reference_id,
            other_position=None if each.input_id else place_of(each.other.sha256, position),
            call=SharedCallRow(input_id=each.input_id) if each.input_id else None,
            other_ranges=[list(span) for span in each.other_ranges],
        )
        for position, own in enumerate(shared)
        for each in own
    ]
