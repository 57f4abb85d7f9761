"""Trains the frame encoder on a manifest's training speakers, and replaces its weights."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
import soundfile
import soxr
import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional as F

from models.diarisation.frame_encoder import (
    BANDS,
    DIMENSION,
    HOP,
    WEIGHTS,
    FrameEncoder,
    filter_bank,
    spectra,
)
from models.network.precision import mixed_precision
from models.signal import codecs
from models.signal.mel import band_edges
from models.signal.speech import LEVEL_DBFS, at_level
from models.trials.lists import known_role
from models.trials.rows import ListError, cell_path, read_rows
from models.units import SAMPLE_RATE, Floats

_LEAST_S, _MOST_S = 7, 22  # of each speaker
_CLIP_S = 6  # read from the start of each clip
_WARPS = (0.9, 1.0, 1.1)  # a speaker under each frequency warp counts as another speaker
_BATCH = 128
_CROP, _LEAST_FRAMES = 40, 145  # frames
_MARGIN, _SCALE = 0.1, 20  # of the additive margin softmax
_HERTZ = torch.tensor(band_edges(BANDS)[1:-1], dtype=torch.float32)
# Cosines across the bands, whose random sums make smooth equaliser curves.
_RIPPLES = torch.cos(torch.arange(7)[:, None] * torch.linspace(0, torch.pi, BANDS))


@click.command(help=__doc__)
@click.argument("manifest", type=click.Path(exists=True, path_type=Path))
@click.option("--steps", default=1400, show_default=True)
def main(manifest: Path, steps: int) -> None:
    try:
        speakers = _speakers(manifest)
    except ListError as error:
        raise click.ClickException(str(error)) from None
    save_file(_trained(speakers, steps).state_dict(), WEIGHTS)


def _speakers(manifest: Path) -> list[Tensor]:
    """The band powers, (frame, band), of each speaker under each warp.

    The first third of each speaker's speech goes through GSM.
    """
    banks, found = [filter_bank(warp) for warp in _WARPS], []
    for samples in training_speech(manifest, np.random.default_rng(0)):
        third = len(samples) // 3
        coded = codecs.telephone(samples[: third + 2], "GSM610")[:third]
        power = spectra(np.concatenate([coded, samples[third:]]))
        if len(power) >= _LEAST_FRAMES:
            found += [(power @ one).bfloat16() for one in banks]
    if not found:
        raise ListError(f"{manifest} has no training speaker with {_LEAST_S} s of speech.")
    return found


def training_speech(
    manifest: Path, random: np.random.Generator, about: int | None = None
) -> Iterator[Floats]:
    """Each training speaker's speech without its pauses, or that of `about` so many speakers."""
    rows = defaultdict(list)
    for line, row in read_rows(manifest, ("path", "speaker", "role", "seconds")):
        if known_role(manifest, line, row["role"]) == "train":
            rows[row["speaker"]].append(row)
    enough = [own for own in rows.values() if sum(float(row["seconds"]) for row in own) >= _LEAST_S]
    for own in enough[:: max(len(enough) // about, 1) if about else 1]:
        paths = [cell_path(manifest, own[k]["path"]) for k in random.permutation(len(own))]
        yield np.concatenate(list(_clips(paths)))


def _clips(paths: list[Path]) -> Iterator[Floats]:
    """The start of each clip without its pauses, until `_MOST_S` have been read."""
    seconds = 0.0
    for path in paths:
        with soundfile.SoundFile(path) as file:
            samples = file.read(_CLIP_S * file.samplerate, "float32", always_2d=True)[:, 0]
            samples = soxr.resample(samples, file.samplerate, SAMPLE_RATE)
        hops = samples[: len(samples) // HOP * HOP].reshape(-1, HOP)
        power = hops.var(axis=1)
        loud = np.convolve(power > 0.01 * np.quantile(power, 0.95), np.ones(9), "same") > 0
        if loud.any():
            yield at_level(hops[loud].ravel(), LEVEL_DBFS)
        if (seconds := seconds + len(samples) / SAMPLE_RATE) >= _MOST_S:
            return


def _augmented(bands: Tensor) -> Tensor:
    """Add noise, a random microphone and, to four clips in ten, the telephone band."""

    def curves(depth: float) -> Tensor:
        return (depth * torch.randn(len(bands), 1, len(_RIPPLES)) @ _RIPPLES).exp()

    def draw() -> Tensor:
        return torch.rand(len(bands), 1, 1)

    noise = curves(0.7) * 10 ** (4 * draw() - 4.5) * (0.3 + torch.rand(1, _CROP, BANDS))
    line = 1 / (1 + (_HERTZ / (3300 + 500 * draw())).clamp(max=1.5) ** 80)
    line = line / (1 + (300 * draw() / _HERTZ) ** 6)
    return (bands + noise) * (curves(0.35) * torch.where(draw() < 0.4, line, 1))


def _trained(speakers: list[Tensor], steps: int) -> FrameEncoder:
    torch.manual_seed(0)
    lengths = torch.tensor([len(own) for own in speakers])
    frames, firsts = torch.cat(speakers), lengths.cumsum(0) - lengths
    network, centres = FrameEncoder(), nn.Parameter(0.05 * torch.randn(len(speakers), DIMENSION))
    matrices = [p for p in network.parameters() if p.ndim == 2]
    others = [centres, *(p for p in network.parameters() if p.ndim == 1)]
    optimisers = [
        torch.optim.Muon(matrices, lr=0.02, weight_decay=0.03, ns_steps=3),
        torch.optim.Adam(others, lr=0.01, fused=True),
    ]
    schedules = [torch.optim.lr_scheduler.LinearLR(one, 1, 0.01, steps) for one in optimisers]
    for step in range(steps):
        labels = torch.multinomial(lengths.float(), _BATCH, replacement=len(speakers) < _BATCH)
        starts = firsts[labels] + (torch.rand(_BATCH) * (lengths[labels] - _CROP)).long()
        bands = _augmented(frames[starts[:, None] + torch.arange(_CROP)].float())
        with mixed_precision(bands.device):
            embeddings = network.last(network(bands).mean(dim=1))
            cosines = (F.normalize(embeddings) @ F.normalize(centres).T).float()
        cosines[torch.arange(_BATCH), labels] -= _MARGIN
        loss = F.cross_entropy(_SCALE * cosines, labels)
        loss.backward()
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        if step % 200 == 0:
            click.echo(f"step {step}: loss {loss.item():.2f}")
    return network


if __name__ == "__main__":
    main()
