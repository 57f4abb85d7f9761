"""One voice's speech, joined into passages that Whisper can take in at once.

Whisper invents words for silence and music, so it hears nothing but the speech that was found.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from models.audio.file import AudioFile
from models.units import SAMPLE_RATE, Floats, Range, Seconds

LONGEST_S = 28  # Whisper takes 30
_GAP_S = 0.3  # of silence, at most, in place of whatever lay between two pieces
_CUT_WITHIN_S = 8  # an overlong piece is cut at the quietest moment of its last seconds
_FRAME = SAMPLE_RATE // 20
_SHORTEST_WORD_S = 0.08


@dataclass(frozen=True, eq=False)
class Piece:
    """Unbroken speech."""

    start_s: Seconds
    samples: Floats

    @property
    def end_s(self) -> Seconds:
        return self.start_s + len(self.samples) / SAMPLE_RATE


class Passage:
    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.pieces = pieces
        parts: list[Floats] = []
        starts = []
        for before, piece in zip([pieces[0], *pieces], pieces, strict=False):
            gap_s = min(max(piece.start_s - before.end_s, 0), _GAP_S)
            parts.append(np.zeros(round(gap_s * SAMPLE_RATE), np.float32))
            starts.append(sum(map(len, parts)) / SAMPLE_RATE)
            parts.append(piece.samples)
        joined = np.concatenate(parts)
        self.samples = joined * (0.5 / max(float(np.abs(joined).max()), 1e-6))
        self.duration_s = len(joined) / SAMPLE_RATE
        self._starts = np.array(starts)
        self._ends = self._starts + [piece.end_s - piece.start_s for piece in pieces]

    def in_recording(self, start_s: Seconds, end_s: Seconds) -> Range:
        """A word's time in the recording, kept within the piece that has most of it."""
        at = int(np.argmax(np.minimum(self._ends, end_s) - np.maximum(self._starts, start_s)))
        piece = self.pieces[at]
        shift = piece.start_s - float(self._starts[at])
        start = max(min(start_s + shift, piece.end_s - _SHORTEST_WORD_S), piece.start_s)
        end = min(max(end_s + shift, start + _SHORTEST_WORD_S), piece.end_s)
        return round(start, 3), round(end, 3)


def passages(audio: AudioFile, channel: int | None, ranges: Sequence[Range]) -> Iterator[Passage]:
    """`channel` counts from 1. None is all of them together."""
    held: list[Piece] = []
    length_s = 0.0
    for piece in _pieces(audio, channel, ranges):
        own_s = piece.end_s - piece.start_s + _GAP_S
        if held and length_s + own_s > LONGEST_S:
            yield Passage(held)
            held, length_s = [], 0.0
        held.append(piece)
        length_s += own_s
    if held:
        yield Passage(held)


def _pieces(audio: AudioFile, channel: int | None, ranges: Sequence[Range]) -> Iterator[Piece]:
    longest, earliest = LONGEST_S * SAMPLE_RATE, (LONGEST_S - _CUT_WITHIN_S) * SAMPLE_RATE
    for index, blocks in groupby(audio.pieces(ranges), lambda each: each[0]):
        mono = [block[channel - 1] if channel else block.mean(axis=0) for _, block in blocks]
        start_s, samples = ranges[index][0], np.concatenate(mono)
        while len(samples) > longest:
            levels = samples[earliest:longest].reshape(-1, _FRAME).std(axis=1)
            cut = earliest + int(levels.argmin()) * _FRAME + _FRAME // 2
            yield Piece(start_s, samples[:cut])
            start_s, samples = start_s + cut / SAMPLE_RATE, samples[cut:]
        if len(samples):
            yield Piece(start_s, samples)
