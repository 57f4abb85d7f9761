"""Fresh conversions: crops that are converted as they are drawn, so that none repeats."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from models.drafts import replacing
from models.network.precision import mixed_precision
from models.training.converters.spectral import SpectralConverter
from models.training.converters.targets import whisper_weights
from models.training.data.batches import Batch, Batches, loaded
from models.training.learning.optimisers import descend
from models.training.recipe import Recipe, Stage

_LEARNING_RATE = 3e-3
_FROZEN = "whisper."  # begins the names of the weights that needn't be stored


def fit_converter(
    recipe: Recipe, batches: Batches, path: Path, device: torch.device, workers: int = 0
) -> None:
    """Teach a converter to rebuild these batches' crops, and write it to `path`."""
    converter = _untrained(recipe).to(device)
    schedule = Stage(recipe.fresh_converter.steps, {"*": 1}, learning_rate=_LEARNING_RATE)
    drawn = loaded(batches, range(schedule.steps), device, workers)

    def loss(batch: Batch) -> torch.Tensor:
        with mixed_precision(device):
            return converter.loss(batch.power)

    descend(converter, map(loss, drawn), schedule, most_norm=1.0)
    own = {k: v.half() for k, v in converter.state_dict().items() if not k.startswith(_FROZEN)}
    with replacing(path) as draft:
        save_file(own, draft)


def load_converter(recipe: Recipe, path: Path, device: torch.device) -> SpectralConverter:
    converter = _untrained(recipe)
    converter.load_state_dict(converter.state_dict() | load_file(path))
    return converter.to(device).eval()


def _untrained(recipe: Recipe) -> SpectralConverter:
    converter = SpectralConverter(recipe.fresh_converter.width, recipe.size.mel())
    converter.whisper.load_pretrained(whisper_weights())
    return converter


def converted(batch: Batch, converter: SpectralConverter) -> Batch:
    """The batch with the conversions that its labels promise."""
    rows, lenders, codes = batch.fresh.T
    if not len(rows):
        return batch
    with mixed_precision(batch.power.device):
        power = converter(batch.power[rows], batch.power[lenders], codes)
    return batch._replace(power=batch.power.index_copy(0, rows, power))
