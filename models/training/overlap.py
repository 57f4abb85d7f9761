"""Trains the overlap detector on a manifest's training speakers, and replaces its weights.

It reads the bundled Trident network's features, so train it again when those weights change.
"""

from pathlib import Path

import click
import numpy as np
import torch
from safetensors.torch import save_file
from torch import nn
from torch.nn import functional as F

from models.diarisation.embeddings import SEGMENT, SEGMENT_S, TridentSegments
from models.diarisation.overlap import WEIGHTS, OverlapDetector
from models.engines.trident import TridentEngine
from models.model import bundled_model
from models.signal import lines
from models.training.timbre import training_speech
from models.trials.rows import ListError
from models.units import SAMPLE_RATE, Floats

_SAMPLES = round(SEGMENT_S * SAMPLE_RATE)  # of a segment
_SEGMENTS = 40  # of an example
_ROOMS = ("", "", "room+", "room+noise+", "noise+")
_CODECS = ("G.711", "GSM-FR", "Opus 24k", "Opus 24k")
_PAUSE_DB = -18  # below its speaker's level, a segment holds nothing of them
_EPOCHS, _BATCH = 5, 128


@click.command(help=__doc__)
@click.argument("manifest", type=click.Path(exists=True, path_type=Path))
@click.option("--examples", default=700, show_default=True, help="Of eight seconds each.")
def main(manifest: Path, examples: int) -> None:
    try:
        network = trained(manifest, examples, TridentEngine(bundled_model("trident")).by_segment)
    except ListError as error:
        raise click.ClickException(str(error)) from None
    save_file(network.state_dict(), WEIGHTS)


def trained(manifest: Path, examples: int, by_segment: TridentSegments) -> nn.Module:
    random = np.random.default_rng(0)
    speakers = list(training_speech(manifest, random, examples))
    if len(speakers) < 2:
        raise ListError(f"{manifest} needs at least two training speakers.")
    made = [_example(speakers, random) for _ in range(examples)]
    features = torch.from_numpy(
        np.concatenate([by_segment(x, SEGMENT)[1][:_SEGMENTS] for x, _ in made])
    )
    targets = torch.from_numpy(np.concatenate([truth for _, truth in made])).float()
    torch.manual_seed(0)
    network = OverlapDetector(features.shape[-1])
    optimiser = torch.optim.AdamW(network.parameters(), lr=1e-3, weight_decay=0.1)
    batches = -(-len(targets) // _BATCH)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.01, _EPOCHS * batches)
    for _ in range(_EPOCHS):
        for rows in torch.randperm(len(targets)).tensor_split(batches):
            optimiser.zero_grad()
            odds = network(features[rows])
            F.binary_cross_entropy_with_logits(odds, targets[rows]).backward()
            optimiser.step()
            schedule.step()
    return network


def _example(speakers: list[Floats], random: np.random.Generator) -> tuple[Floats, np.ndarray]:
    """Two people who speak alone and together, over one line, and the segments that hold both."""
    states = np.repeat(random.integers(0, 3, _SEGMENTS), random.integers(2, 9, _SEGMENTS))
    mixed, both = np.zeros((_SEGMENTS, _SAMPLES), np.float32), np.ones(_SEGMENTS, bool)
    for silent_in, who in enumerate(random.choice(len(speakers), 2, replace=False)):
        start = random.integers(len(speakers[who]))
        own = speakers[who].take(np.arange(start, start + mixed.size), mode="wrap")
        own = own.reshape(mixed.shape) * (states[:_SEGMENTS, None] != silent_in)
        both &= own.var(axis=1) > speakers[who].var() * 10 ** (_PAUSE_DB / 10)
        mixed += own * 10 ** (random.uniform(-4, 4) / 20)
    line = random.choice(_ROOMS) + random.choice(_CODECS)
    sent = lines.through(line, np.pad(mixed.ravel(), (0, _SAMPLES)), random)
    return sent[: mixed.size - 1], both


if __name__ == "__main__":
    main()
