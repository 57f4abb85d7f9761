"""Starting from a lab's ECAPA-TDNN, as SpeechBrain saves it."""

from pathlib import Path

import torch
from torch.nn import functional as F

from models.errors import ModelError, TrainingError
from models.network.ecapa import Ecapa, ecapa_file, load_ecapa, read_ecapa
from models.network.trident import Size, Trident


def checked_ecapa(path: Path, size: Size) -> Path:
    """The weights' file, given it or its folder. Weights that don't fit this size are refused."""
    start_from_ecapa(Trident(size), path)
    return ecapa_file(path)


def start_from_ecapa(network: Trident, path: Path) -> None:
    """Load ECAPA's layers and zero the new ones, so that both voices start as its embedding."""
    size = network.size
    if not size.speechbrain or size.whisper_depth is not None or size.stride != 1:
        raise TrainingError(
            "This recipe's network can't start as an ECAPA-TDNN. Use the size 'paper', with its "
            "own speechbrain, whisper_depth and stride."
        )
    own = network.state_dict()
    for name, tensor in _load(path).state_dict().items():
        for place in filter(own.__contains__, _places(name)):
            start = tensor
            if place == "source_head.linear.weight" and size.method_branch:
                start = F.pad(tensor, (tensor.shape[1], 0))  # the method's half comes first
            if start.shape != own[place].shape:
                raise TrainingError(
                    f"{path} doesn't fit this network: {place} is {tuple(start.shape)} there and "
                    f"{tuple(own[place].shape)} here. Give the recipe's `network` the same widths."
                )
            own[place] = start
    own["differential.norm.weight"] = torch.zeros_like(own["differential.norm.weight"])
    network.load_state_dict(own)


def _load(path: Path) -> Ecapa:
    try:
        return load_ecapa(read_ecapa(path))
    except ModelError as error:
        raise TrainingError(f"Can't start from {path}. {error}") from None


def _places(name: str) -> list[str]:
    """Where one of ECAPA's tensors goes. Every branch starts from its one pooling."""
    layer, _, rest = name.partition(".")
    if layer == "pooling":
        return [f"{branch}_{name}" for branch in ("source", "method", "target")]
    if layer == "head":
        return [f"{branch}_head.linear.{rest}" for branch in ("source", "target")]
    return [name]
