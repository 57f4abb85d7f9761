"""Speaker embeddings along a block of speech, by GE2E, the frame encoder and Trident."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from models.diarisation.frame_encoder import EMBEDDING_S, bundled_frame_encoder
from models.diarisation.overlap import overlap_odds
from models.diarisation.timeline import divide
from models.engines.ge2e import STEP, WINDOW, Ge2e, WindowEmbeddings
from models.selection import merged
from models.signal.mel import HOP
from models.signal.speech import Speech
from models.units import SAMPLE_RATE, Floats, Range
from models.voiceprint import unit

SEGMENT = 20  # mel frames
SEGMENT_S = SEGMENT * HOP / SAMPLE_RATE
_SEGMENTS_IN_STEP, _SEGMENTS_IN_WINDOW = STEP // SEGMENT, WINDOW // SEGMENT
_LEAST_STEPS = 2  # a prefix with fewer steps says more about the words than about the speaker

TridentSegments: TypeAlias = Callable[[Floats, int], tuple[Floats, Floats]]  # its `by_segment`


@dataclass(frozen=True, eq=False)
class BlockEmbeddings:
    """The embeddings of one block of speech, from which its segments are clustered.

    GE2E reads a window of 1.6 s in steps of 0.4 s, and gives an embedding after each. A *prefix* is
    the window up to the end of one of those steps. The stored embeddings are unit vectors in half
    precision, so that hours of them fit in memory.
    """

    ranges: tuple[Range, ...]  # where the speech lies in the recording
    window_starts: np.ndarray  # (window,), in segments
    prefixes: np.ndarray  # (window, step, dimension): GE2E's embedding of each prefix
    by_frame_encoder: np.ndarray  # (segment, dimension)
    by_trident: np.ndarray  # (segment, dimension): the plain voice of it and its neighbours
    narrowband: bool
    overlap: Floats  # (segment,): the log-odds that several people speak at once

    @classmethod
    def of(
        cls,
        speech: Speech,
        windows: WindowEmbeddings,
        ge2e: Ge2e,
        trident: TridentSegments,
    ) -> "BlockEmbeddings":
        starts = np.round(windows.starts / SEGMENT).astype(int)
        prefixes = ge2e.whiten(windows.embeddings).astype(np.float16)
        length = max(round(speech.seconds / SEGMENT_S), 1)
        in_segment = round(SEGMENT_S / EMBEDDING_S)
        rows = np.arange(length * in_segment).reshape(length, in_segment)
        sums = bundled_frame_encoder().embed(speech.samples).take(rows, 0, mode="clip").sum(axis=1)
        voices, features = (each[:length] for each in trident(speech.samples, SEGMENT))
        embeddings = prefixes, unit(sums).astype(np.float16), voices.astype(np.float16)
        return cls(speech.ranges, starts, *embeddings, speech.narrowband, overlap_odds(features))

    @property
    def length(self) -> int:
        """The number of segments."""
        return len(self.by_frame_encoder)

    @cached_property
    def by_ge2e(self) -> Floats:
        """(segment, dimension): the mean of the prefixes that cover each segment.

        A prefix is weighted by the inverse of its length, so a short one counts more.
        """
        steps = np.arange(1, self.prefixes.shape[1] + 1)
        covers = np.arange(_SEGMENTS_IN_WINDOW)[:, None] < _SEGMENTS_IN_STEP * steps
        shares = (covers / steps).astype(np.float32)
        weighted = shares @ self.prefixes.astype(np.float32)
        sums = np.zeros((self.length + _SEGMENTS_IN_WINDOW, weighted.shape[-1]), np.float32)
        weights = np.zeros((len(sums), 1), np.float32)
        for offset, share in enumerate(shares):  # if two windows start together, only one counts
            sums[self.window_starts + offset] += weighted[:, offset]
            weights[self.window_starts + offset] += share.sum()
        sums /= np.maximum(weights, 1e-6)
        return sums[: self.length]

    def by_network(self) -> list[Floats]:
        """The segments' embeddings. The frame encoder's are the weakest, but blur turns least."""
        return [self.by_ge2e, self.by_frame_encoder.astype("f"), self.by_trident.astype("f")]

    def pauses(self) -> np.ndarray:
        """The seconds of speech before each pause in the recording."""
        return np.cumsum([end - start for start, end in self.ranges[:-1]])

    def overlapping(self, cut_off: float) -> tuple[Range, ...]:
        """Where in the recording the log-odds of several people at once pass the cut-off."""
        several = np.r_[False, self.overlap > cut_off]
        edges = np.flatnonzero(np.diff(several)) * SEGMENT_S
        return merged(span for part in divide(self.ranges, edges.tolist())[1::2] for span in part)

    def exclusive_sums(self, labels: np.ndarray, count: int) -> Floats:
        """(cluster, dimension): sums of GE2E embeddings that heard only that cluster's speech.

        Each window adds its longest prefix that stays within one cluster, weighted by its length.
        """
        segments = self.window_starts[:, None] + np.arange(_SEGMENTS_IN_WINDOW)
        covered = labels.take(segments, mode="clip")
        steps = (covered == covered[:, :1]).cumprod(axis=1).sum(axis=1) // _SEGMENTS_IN_STEP
        longest = self.prefixes[np.arange(len(steps)), steps - 1].astype(np.float32)
        weights = (covered[:, 0] == np.arange(count)[:, None]) * steps * (steps >= _LEAST_STEPS)
        return weights.astype(np.float32) @ longest
