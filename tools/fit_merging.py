"""Refits the weights in models/diarisation/merging.py, on built calls of the tuning speakers.

It starts from the present weights, and moves one at a time while that stops the merging at better
steps. Copy what it prints into `WEIGHTS` and run it again, since the weights also order the merges.
Then check them on the other speakers, with measure_voices.py.
"""

import pickle
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import built_calls
import click
import numpy as np
from built_calls import Call
from scipy.optimize import linear_sum_assignment

from models.analyser import Analyser
from models.diarisation.clustering import every_step
from models.diarisation.embeddings import SEGMENT_S, BlockEmbeddings
from models.diarisation.merging import WEIGHTS
from models.model import bundled_model
from models.signal.speech import Speech
from models.trials.lists import Entry, read_list
from models.units import SAMPLE_RATE

_MOST_SPLIT = 0.03  # of single speakers; if more are split already, no more may be
_EXACT = 0.25  # what the right number of voices is worth, where all of a call's speech is worth 1
_LEAST_GAIN = 1.0  # in calls; a smaller gain is taken for chance
_MOVES = (-0.6, -0.3, -0.15, 0.15, 0.3, 0.6)  # log-odds, for a standard deviation of the evidence

_Embedded = tuple[BlockEmbeddings, np.ndarray]  # and (segment, speaker): true where they speak


@click.command(help=__doc__)
@click.argument("lists", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--cache",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder of your own for the calls' embeddings. Empty it when a network changes.",
)
def main(lists: Sequence[Path], cache: Path) -> None:
    cache.mkdir(parents=True, exist_ok=True)
    calls = [Steps.of(*each) for path in lists for each in _embedded(path, cache)]
    present = np.array(list(WEIGHTS.values()))
    fitted = fit(calls, present)
    for name, weights in (("Present", present), ("Fitted", fitted)):
        worth, split = _outcome(calls, weights)
        click.echo(
            f"{name}: {len(calls)} calls are worth {worth:.1f}; {split:.1%} of singles split"
        )
    for name, weight in zip(WEIGHTS, fitted, strict=True):
        click.echo(f'    "{name}": {weight:.2f},')


@dataclass(frozen=True, eq=False)
class Steps:
    """Where the merging of one call could stop, from the most clusters to one."""

    evidence: np.ndarray  # (step, weight): of the merge that follows each step but the last
    worth: np.ndarray  # (step,)
    single: bool  # whether the call has one speaker

    @classmethod
    def of(cls, block: BlockEmbeddings, truth: np.ndarray) -> "Steps":
        evidence: list[list[float]] = []
        worth: list[float] = []
        for (labels,), statistics in every_step([block]):
            if labels.any():
                if statistics.spurious.any():  # the merging never stops before such a step
                    evidence, worth = [], []
                    continue
                found = statistics.evidence()
                evidence.append([found[name] for name in WEIGHTS])
            shared = (labels == np.unique(labels)[:, None]).astype(int) @ truth
            right = shared[linear_sum_assignment(shared, maximize=True)].sum() / truth.sum()
            worth.append(right + _EXACT * (len(shared) == truth.shape[1]))
        return cls(np.reshape(evidence, (-1, len(WEIGHTS))), np.array(worth), truth.shape[1] == 1)


def fit(calls: Sequence[Steps], weights: np.ndarray) -> np.ndarray:
    """The first weight is the constant. It keeps the mean log-odds as another weight moves."""
    last = np.concatenate([call.evidence[-3:] for call in calls])
    directions = np.eye(len(weights))
    directions[1:, 0] = -last.mean(axis=0)[1:]
    varies = last.std(axis=0) > 0
    directions = np.r_[directions[:1], directions[varies] / last.std(axis=0)[varies, None]]
    while True:
        worth, split = _outcome(calls, weights)
        tried = [weights + move * direction for direction in directions for move in _MOVES]
        worths, splits = np.transpose([_outcome(calls, each) for each in tried])
        gains = (worths - worth) * (splits <= max(split, _MOST_SPLIT))
        if gains.max() < _LEAST_GAIN:
            return weights
        weights = tried[gains.argmax()]


def _outcome(calls: Sequence[Steps], weights: np.ndarray) -> tuple[float, float]:
    """What the likeliest steps are worth together, and the share of single speakers split."""
    stops = [(call, np.append(0, call.evidence @ weights).cumsum().argmax()) for call in calls]
    split = [stop < len(call.evidence) for call, stop in stops if call.single]
    return sum(call.worth[stop] for call, stop in stops), float(np.mean(split))


def _embedded(path: Path, cache: Path) -> list[_Embedded]:
    kept = cache / f"{path.stem}.pickle"
    if not kept.exists():
        analyser, found = Analyser(bundled_model("ge2e")), []
        for call in _calls(built_calls.half_of(read_list(path), held_out=False)):
            for block in analyser.embeddings(call.as_file(), "call"):
                middles = ((np.arange(block.length) + 0.5) * SEGMENT_S * SAMPLE_RATE).astype(int)
                who = Speech.cut(call.truth, block.ranges).samples.take(middles, mode="clip")
                found.append((block, who[:, None] == np.arange(len(call.speakers))))
        kept.write_bytes(pickle.dumps(found))
    return pickle.loads(kept.read_bytes())


def _calls(entries: Sequence[Entry]) -> Iterator[Call]:
    clips, random = built_calls.clips_by_speaker(entries), np.random.default_rng(0)
    yield from built_calls.hard_calls(clips, 40, np.random.default_rng(0))
    for size, number in ((2, 16), (3, 8), (4, 4)):
        yield from built_calls.conversations(clips, size, number, random)
    yield from built_calls.successions(clips, 4, random)
    yield from built_calls.questions(clips, 8, random)
    yield from built_calls.joined(clips)
    for entry in entries[::4]:
        samples = built_calls.samples_of(entry.path)
        yield Call(samples, np.zeros(len(samples), np.int8), (entry.speaker,), ())


if __name__ == "__main__":
    main()
