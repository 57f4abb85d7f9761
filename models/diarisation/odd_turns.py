"""The turns of one voice that seem to be someone else's, wherever they stand.

Clustering must not split a single speaker, so it can miss an interviewer's short questions. Here
the speech is split in two at its pauses, as sharply as it can be, and the smaller side is compared
with the rest. Its turns are judged together, since one question that is left in the rest hides
another.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, compress, pairwise

import numpy as np

from models.diarisation.frame_encoder import bundled_frame_encoder
from models.engines.ge2e import Ge2e
from models.signal.speech import Speech
from models.units import SAMPLE_RATE, Floats, Range, Seconds
from models.voiceprint import unit

_LEAST_PAUSE_S = 0.25
_PIECE_S, _LEAST_PIECE_S = 0.7, 0.1
_LEAST_TURN_S = 0.5
_LONGEST_TURN_S = 8.0  # unless it has no pause
_LEAST_JUDGED_S = 4.0  # of speech; in less, the rest is too short to judge a turn by
_KEPT_SETS = 8  # at each step of the search
# The rest were tuned on interviews built from the development lists. They suit the bundled
# networks: run the interview scenes again if those change.
_BREVITY = 0.29  # a few words embed poorly, which lowers their cosine
_NARROWBAND = 0.03  # a telephone line raises everyone's cosines
# Under each likeness, this share of the speech may be taken out. Taking nearly half leaves it open
# who the main speaker is, so that needs clear evidence.
_SHARE_BY_LIKENESS = {0.81: 0.5, 0.87: 0.4}


@dataclass(frozen=True, eq=False)
class Phrase:
    """The speech between two pauses."""

    ranges: tuple[Range, ...]
    seconds: Seconds
    embedding: Floats  # the three networks' unit vectors, joined, and summed over its seconds


def phrases_of(
    speech: Speech, ge2e: Ge2e, plain_voice: Callable[[Floats], Floats]
) -> Iterator[Phrase]:
    """Each is embedded in short pieces of one length, so that short and long phrases compare."""
    ranges = speech.ranges
    ends = np.cumsum([round(end * SAMPLE_RATE) - round(at * SAMPLE_RATE) for at, end in ranges])
    samples = np.split(speech.samples, ends[:-1])
    pauses = [k for k in range(1, len(ranges)) if ranges[k][0] - ranges[k - 1][1] >= _LEAST_PAUSE_S]
    if not pauses:  # a lone phrase has nothing to differ from
        return
    for first, last in pairwise([0, *pauses, len(ranges)]):
        pieces = [
            piece
            for each in samples[first:last]
            if (seconds := len(each) / SAMPLE_RATE) >= _LEAST_PIECE_S
            for piece in np.array_split(each, max(round(seconds / _PIECE_S), 1))
        ]
        if pieces:
            by_frames = [unit(bundled_frame_encoder().embed(piece).sum(axis=0)) for piece in pieces]
            by_trident = [plain_voice(piece) for piece in pieces]
            joined = np.hstack([ge2e.embed_pieces(pieces), by_frames, by_trident])
            lengths = np.array([len(piece) / SAMPLE_RATE for piece in pieces])
            yield Phrase(ranges[first:last], lengths.sum(), lengths @ joined)


def odd_turns(phrases: Sequence[Phrase], narrowband: bool) -> list[Range]:
    """The ranges of the odd turns. Together they hold at most half of the speech."""
    found: list[Range] = []
    total_s = sum(phrase.seconds for phrase in phrases)
    for limit, share in _SHARE_BY_LIKENESS.items():
        while (seconds := np.array([each.seconds for each in phrases])).sum() >= _LEAST_JUDGED_S:
            sums = np.array([phrase.embedding for phrase in phrases])
            odd = _oddest(sums, seconds, seconds.sum() - (1 - share) * total_s)
            if not odd.any() or _likeness(sums, seconds, odd) - _NARROWBAND * narrowband > limit:
                break
            found += [span for phrase in compress(phrases, odd) for span in phrase.ranges]
            phrases = list(compress(phrases, ~odd))  # a third person may be among these
    return sorted(found)


def _oddest(sums: Floats, seconds: np.ndarray, spare_s: Seconds) -> np.ndarray:
    """(phrase,): true for the set of turns, of at most `spare_s`, that differs most from the rest.

    The search adds one turn at a time to the best sets so far, while that raises the variance
    between the set and the rest.
    """
    total_s = seconds.sum()
    centred = sums - np.outer(seconds, sums.sum(axis=0) / total_s)
    products = centred @ centred.T
    sets = turns = _possible_turns(seconds)
    best, most = np.zeros(len(seconds), bool), 0.0
    while len(sets := sets[sets @ seconds <= spare_s]):
        set_s = sets @ seconds
        between = (sets @ products * sets).sum(axis=1) / (set_s * (total_s - set_s))
        leading = np.argsort(-between)[:_KEPT_SETS]
        if between[top := leading[0]] <= most or (sets[top] == best).all():
            break
        best, most = sets[top], between[top]
        sets = (sets[leading, None] | turns).reshape(-1, len(seconds))
    return best


def _likeness(sums: Floats, seconds: np.ndarray, odd: np.ndarray) -> float:
    """The cosine of the odd phrases with the rest, raised by what brevity costs one speaker."""
    sides = np.array([odd, ~odd])
    turns, rest = unit(sides @ sums)
    return float(turns @ rest + _BREVITY * np.sqrt(np.sum(1 / (sides @ seconds))))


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
