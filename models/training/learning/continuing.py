"""Going on from a finished Trident model, whose checkpoints are gone or were never ours."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F
from tqdm import tqdm

from models.engines.trident import load_networks
from models.errors import TrainingError
from models.model import Model
from models.network.precision import mixed_precision
from models.network.trident import Outputs, Size
from models.training.data.batches import UNKNOWN, Batches, loaded
from models.training.learning.loop import Learner

_CROPS_FOR_A_CLASS, _LEAST_BATCHES = 2, 8


def require_continuable(model: Model, size: Size, output: Path) -> None:
    if model.engine != "trident":
        raise TrainingError(f"{model.name} has no three-branch network. Choose another --from.")
    if model.adapted:
        raise TrainingError(f"{model.name} is adapted. Start from the model that it was made of.")
    own = vars(Size(**model.settings["size"]))
    if name := next((name for name, value in vars(size).items() if value != own[name]), None):
        raise TrainingError(
            f"{model.name} doesn't fit this recipe: its network's {name} is {own[name]}, and the "
            f"recipe's is {getattr(size, name)}. Extend the recipe that it was trained with."
        )
    if output.resolve() == model.folder.resolve():
        raise TrainingError(f"{output} holds the model to start from. Choose another --output.")


def start_from_model(learner: Learner, model: Model) -> None:
    learner.network.load_state_dict(load_networks(model)[0].network.state_dict())


@torch.no_grad()
def place_centres(
    learner: Learner, batches: Batches, size: int, device: torch.device, workers: int = 0
) -> None:
    """Move each class's centre to where the network already puts its clips.

    A model doesn't store the speakers' centres, and random ones would undo what it has learnt. A
    class that none of these batches of `size` clips holds keeps its random centre.
    """
    network, losses = learner.to(device).eval().network, learner.losses
    voices, methods = torch.zeros_like(losses.voices), torch.zeros_like(losses.methods)
    steps = range(max(_CROPS_FOR_A_CLASS * len(voices) // size, _LEAST_BATCHES))
    drawn = loaded(batches, steps, device, workers)
    for batch in tqdm(drawn, "Class centres", len(steps), mininterval=5):
        with mixed_precision(device):
            outputs: Outputs = network(batch.power, batch.auxiliary)
        _add(voices, batch.source, outputs.source)
        _add(voices, batch.target, outputs.target)
        _add(methods, batch.method, outputs.method)
    for centres, sums in ((losses.voices, voices), (losses.methods, methods)):
        heard = sums.any(dim=1)
        # Each keeps its length, which sets how fast the optimiser turns it.
        centres[heard] = F.normalize(sums[heard]) * centres[heard].norm(dim=1, keepdim=True)


def _add(sums: Tensor, classes: Tensor, embeddings: Tensor | None) -> None:
    if embeddings is not None:
        known = classes != UNKNOWN
        sums.index_add_(0, classes[known], F.normalize(embeddings[known].float()))
