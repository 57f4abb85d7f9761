"""Turning decoded pieces of any length and rate into blocks of one length and rate."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import soxr

from models.units import SAMPLE_RATE, Floats

BLOCK = 1 << 18  # samples, about 16 s
_AT_ONCE = 1 << 16  # samples to resample in one call


def to_blocks(pieces: Iterable[tuple[int, Floats]], rate: int = SAMPLE_RATE) -> Iterator[Floats]:
    """Pieces are a rate and (time, channel). Blocks are (channel, time); only the last is short."""
    block, filled = np.zeros((0, BLOCK), np.float32), 0
    for piece in _resampled(pieces, rate):
        while len(piece):
            part, piece = piece[: BLOCK - filled], piece[BLOCK - filled :]
            block = padded(block, max(len(block), part.shape[1]), BLOCK)
            block[: part.shape[1], filled : filled + len(part)] = part.T
            filled += len(part)
            if filled == BLOCK:
                yield block
                block, filled = block[:0], 0
    if filled:
        yield block[:, :filled].copy()


def side_by_side(tracks: Sequence[Iterator[Floats]], counts: Sequence[int]) -> Iterator[Floats]:
    """Stack the channels of several tracks' blocks. `counts` has each track's number of them."""
    for blocks in itertools.zip_longest(*tracks, fillvalue=np.zeros((0, 0), np.float32)):
        length = max(block.shape[1] for block in blocks)
        pairs = zip(blocks, counts, strict=True)
        yield np.concatenate([padded(block[:count], count, length) for block, count in pairs])


def padded(block: Floats, channels: int, length: int) -> Floats:
    if block.shape == (channels, length):
        return block
    return np.pad(block, ((0, channels - len(block)), (0, length - block.shape[1])))


def _resampled(pieces: Iterable[tuple[int, Floats]], target: int) -> Iterator[Floats]:
    for (rate, count), run in itertools.groupby(pieces, lambda p: (p[0], p[1].shape[1])):
        resampler = soxr.ResampleStream(rate, target, count)
        for samples in _gathered(piece for _, piece in run):
            samples[~(np.abs(samples) <= 2**31)] = 0  # damaged floats: NaN, or absurdly large
            yield resampler.resample_chunk(np.ascontiguousarray(samples))
        yield resampler.resample_chunk(np.zeros((0, count), np.float32), last=True)


def _gathered(pieces: Iterator[Floats]) -> Iterator[Floats]:
    some, length = [], 0
    for piece in pieces:
        some.append(piece)
        length += len(piece)
        if length >= _AT_ONCE:
            yield np.concatenate(some)
            some, length = [], 0
    if some:
        yield np.concatenate(some)
