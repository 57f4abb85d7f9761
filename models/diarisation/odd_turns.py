"""The turns of one voice that seem to be someone else's, wherever they stand.

Clustering must not split a single speaker, so it can miss an interviewer's short questions. A fixed
threshold on likeness misses them too if the two voices are alike, which is just when they cause a
false lead. So the recording is its own yardstick: the turns must differ from the rest by more than
its pieces differ among themselves. They are judged together, since one question that is left in
the rest hides another.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, compress, pairwise

import numpy as np

from models.diarisation.frame_encoder import bundled_frame_encoder
from models.engines.ge2e import Ge2e
from models.signal.speech import Speech
from models.units import SAMPLE_RATE, Floats, Range
from models.voiceprint import unit

_LEAST_PAUSE_S = 0.25
_PIECE_S, _LEAST_PIECE_S = 0.7, 0.1
_LEAST_TURN_S = 0.5
_LONGEST_TURN_S = 8.0  # unless it has no pause
_LEAST_JUDGED_S = 4.0  # of speech; in less, the rest is too short to judge a turn by
_KEPT_SETS = 8  # at each step of the search
# Each F ratio, and the share of the speech that may be taken out on it. Taking nearly half leaves
# it open who the main speaker is, so that needs clear evidence.
_SHARE_BY_F_RATIO = {3.0: 0.5, 1.6: 0.4}
_LEAST_DISTANCE = 0.45  # in a long clip, even a slight change of tone gives a large F ratio


@dataclass(frozen=True, eq=False)
class Phrase:
    """The speech between two pauses, embedded in short pieces that share no sound."""

    ranges: tuple[Range, ...]
    seconds: np.ndarray  # (piece,)
    embeddings: Floats  # (piece, dimension): GE2E's and the frame encoder's unit vectors, joined


def phrases_of(speech: Speech, ge2e: Ge2e) -> Iterator[Phrase]:
    ranges = speech.ranges
    ends = np.cumsum([round(end * SAMPLE_RATE) - round(at * SAMPLE_RATE) for at, end in ranges])
    samples = np.split(speech.samples, ends[:-1])
    pauses = (k for k in range(1, len(ranges)) if ranges[k][0] - ranges[k - 1][1] >= _LEAST_PAUSE_S)
    for first, last in pairwise([0, *pauses, len(ranges)]):
        pieces = [
            piece
            for each in samples[first:last]
            if (seconds := len(each) / SAMPLE_RATE) >= _LEAST_PIECE_S
            for piece in np.array_split(each, max(round(seconds / _PIECE_S), 1))
        ]
        if pieces:
            by_frames = [unit(bundled_frame_encoder().embed(piece).sum(axis=0)) for piece in pieces]
            yield Phrase(
                ranges[first:last],
                np.array([len(piece) / SAMPLE_RATE for piece in pieces]),
                np.hstack([ge2e.embed_pieces(pieces), by_frames]),
            )


def odd_turns(phrases: Sequence[Phrase]) -> list[Range]:
    """The ranges of the odd turns. Together they hold at most half of the speech."""
    found: list[Range] = []
    total_s = _seconds(phrases).sum()
    for least_ratio, share in _SHARE_BY_F_RATIO.items():
        while (rest_s := _seconds(phrases).sum()) >= _LEAST_JUDGED_S:
            odd = _oddest(phrases, rest_s - (1 - share) * total_s, least_ratio)
            if not odd.any():
                break
            found += [span for phrase in compress(phrases, odd) for span in phrase.ranges]
            phrases = list(compress(phrases, ~odd))  # a third person may be among these
    return sorted(found)


def _oddest(phrases: Sequence[Phrase], spare_s: float, least_ratio: float) -> np.ndarray:
    """(phrase,): true for the set of turns that differs most from the rest, if it differs enough.

    The F ratio is the variance between the set and the rest, over the variance within them. The
    search adds one turn at a time to the best sets so far, while that raises the ratio.
    """
    seconds = _seconds(phrases)
    total_s, pieces = seconds.sum(), sum(len(each.seconds) for each in phrases)
    sums = np.array([each.seconds @ each.embeddings for each in phrases])
    mean = sums.sum(axis=0) / total_s
    scatter = sum(each.seconds @ np.square(each.embeddings - mean).sum(axis=1) for each in phrases)
    centred = sums - np.outer(seconds, mean)
    products = centred @ centred.T

    sets = turns = _possible_turns(seconds)
    best, ratio, distance = np.zeros(len(phrases), bool), 0.0, 0.0
    while len(sets := sets[sets @ seconds <= spare_s]):
        inverse_s = 1 / (sets @ seconds) + 1 / (total_s - sets @ seconds)
        between = (sets @ products * sets).sum(axis=1) * inverse_s
        ratios = between * (pieces - 2) / np.maximum(scatter - between, 1e-9)
        leading = np.argsort(-ratios)[:_KEPT_SETS]
        if ratios[top := leading[0]] <= ratio or (sets[top] == best).all():
            break
        best, ratio = sets[top], ratios[top]
        # The squared distance of the two means, beyond chance, in units of a piece's variance.
        distance = (ratio - 1) * _PIECE_S * inverse_s[top]
        sets = (sets[leading, None] | turns).reshape(-1, len(phrases))
    return best & (ratio > least_ratio and distance > _LEAST_DISTANCE)


def _possible_turns(seconds: np.ndarray) -> np.ndarray:
    """(turn, phrase): each run of phrases that is as long as a turn may be."""
    spoken, index = np.r_[0, np.cumsum(seconds)], np.arange(len(seconds))
    runs = [
        (first <= index) & (index < last)
        for first, last in combinations(range(len(spoken)), 2)
        if (length := spoken[last] - spoken[first]) >= _LEAST_TURN_S
        and (length <= _LONGEST_TURN_S or last == first + 1)
    ]
    return np.array(runs, bool).reshape(-1, len(seconds))


def _seconds(phrases: Sequence[Phrase]) -> np.ndarray:
    return np.array([phrase.seconds.sum() for phrase in phrases])
