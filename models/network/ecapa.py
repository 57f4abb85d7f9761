"""An ECAPA-TDNN from the weights that SpeechBrain saves, built of the Trident network's layers.

The weights give its widths. The rest is taken to be as in SpeechBrain's VoxCeleb recipe: 16 kHz,
each band's mean removed over the clip, and dilations of 2, 3 and 4.
"""

import pickle
import re
from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from models.errors import ModelError
from models.network.layers import AttentivePooling, SeRes2Blocks, Tdnn, linear_weight, statistics
from models.signal.mel import MelPower, centred_decibels

WEIGHTS = "embedding_model.ckpt"  # their name in a SpeechBrain repository

# Their names to ours.
_RENAMES = (
    (r"^blocks\.0\.", "stem."),
    (r"^blocks\.(\d)\.", lambda match: f"blocks.{int(match[1]) - 1}."),
    (r"\.tdnn1\.", ".before."),
    (r"\.tdnn2\.", ".after."),
    (r"\.res2net_block\.blocks\.", ".res2."),
    (r"\.se_block\.conv1\.conv\.", ".squeeze."),
    (r"\.se_block\.conv2\.conv\.", ".excite."),
    (r"^mfa\.", "mixing."),
    (r"^asp\.tdnn\.", "pooling.hidden."),
    (r"^asp\.conv\.conv\.", "pooling.weigh."),
    (r"^asp_bn\.", "pooling.norm."),
    (r"^fc\.conv\.", "head."),
    (r"\.conv\.conv\.", ".linear."),
    (r"\.norm\.norm\.", ".norm."),
)
_FOREIGN = "These aren't the weights of a SpeechBrain ECAPA-TDNN"


class Ecapa(nn.Module):
    """It has the widths of `weights`. `load_ecapa` also gives it their values."""

    def __init__(self, weights: Mapping[str, Tensor]) -> None:
        super().__init__()
        channels, bands, kernel = _shape(weights, "blocks.0.conv")
        group = _shape(weights, "blocks.1.res2net_block.blocks.0.conv")[0]
        squeeze = _shape(weights, "blocks.1.se_block.conv1")[0]
        wide, attention, _ = _shape(weights, "asp.conv")
        self.dimension = _shape(weights, "fc")[0]
        self.mel = MelPower(bands, htk=True)
        self.stem = Tdnn(bands, channels, kernel, speechbrain=True)
        self.blocks = SeRes2Blocks(channels, max(channels // group, 1), squeeze, speechbrain=True)
        self.mixing = Tdnn(3 * channels, wide)
        self.pooling = AttentivePooling(wide, attention, speechbrain=True)
        self.head = nn.Linear(2 * wide, self.dimension)

    def forward(self, samples: Tensor) -> Tensor:
        """From 16 kHz samples, (time,), to what `EncoderClassifier.encode_batch` gives for them.

        The embedding is (dimension,), and not of unit length. Memory grows with the clip.
        """
        features = centred_decibels(self.mel(samples[None]), speechbrain=True)
        frames = self.mixing(self.blocks(self.stem(features)))
        context = statistics(frames, 1 / frames.shape[1], speechbrain=True)
        return self.head(self.pooling(frames, context))[0]


def load_ecapa(weights: Mapping[str, Tensor]) -> Ecapa:
    """A frozen network from SpeechBrain's state dict. Other weights raise `ModelError`."""
    network = Ecapa(weights)
    own, theirs = network.state_dict(), _renamed(weights)
    if odd := sorted(own.keys() ^ theirs.keys()):
        raise ModelError(f"{_FOREIGN}: {odd[0]} is {'missing' if odd[0] in own else 'extra'}.")
    for name, tensor in theirs.items():
        if tensor.shape != own[name].shape:
            shapes = f"{tuple(tensor.shape)}, not {tuple(own[name].shape)}"
            raise ModelError(f"{_FOREIGN}: {name} is {shapes}.")
        if not tensor.isfinite().all():
            raise ModelError(f"The ECAPA-TDNN is damaged: {name} holds numbers that aren't finite.")
    network.load_state_dict(theirs)
    return network.requires_grad_(False).eval()


def ecapa_file(path: Path) -> Path:
    """The weights' file, given that file or the folder of a SpeechBrain repository."""
    return path / WEIGHTS if path.is_dir() else path


def read_ecapa(path: Path) -> dict[str, Tensor]:
    """The tensors of `ecapa_file(path)`. No code in the file is run."""
    path = ecapa_file(path)
    if not path.is_file():
        raise ModelError(f"{path} is missing. A SpeechBrain ECAPA-TDNN keeps its weights there.")
    try:
        if path.suffix == ".safetensors":
            return load_file(path)
        found = torch.load(path, "cpu", weights_only=True)
    # The unpickler raises whichever error the first wrong byte leads to.
    except (
        SafetensorError,
        pickle.UnpicklingError,
        RuntimeError,
        EOFError,
        LookupError,
        ValueError,
        OSError,
    ):
        found = None
    if not isinstance(found, dict) or not all(
        isinstance(name, str) and isinstance(tensor, Tensor) for name, tensor in found.items()
    ):
        raise ModelError(
            f"{path} isn't a readable file of plain weights. Download it again: a clone made "
            "without Git LFS holds only a note of where the weights are."
        )
    return dict(found)


def _shape(weights: Mapping[str, Tensor], convolution: str) -> tuple[int, ...]:
    """(out, in, tap)"""
    name = f"{convolution}.conv.weight"
    if name not in weights or weights[name].ndim != 3 or not weights[name].numel():
        raise ModelError(f"{_FOREIGN}: they have no convolution {name}.")
    return tuple(weights[name].shape)


def _renamed(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    renamed = {}
    for name, tensor in weights.items():
        for pattern, replacement in _RENAMES:
            name = re.sub(pattern, replacement, name)
        renamed[name] = linear_weight(tensor) if tensor.ndim == 3 else tensor
    return renamed
