"""Starting from a lab's ECAPA-TDNN, as SpeechBrain saves it (`embedding_model.ckpt`)."""

import pickle
import re
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from models.errors import TrainingError
from models.network.layers import linear_weight
from models.network.trident import Trident

# Their names to ours. Every branch starts from their one pooling.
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
    (r"^fc\.conv\.", "head.linear."),
    (r"\.conv\.conv\.", ".linear."),
    (r"\.norm\.norm\.", ".norm."),
)


def start_from_ecapa(network: Trident, path: Path) -> None:
    """Load ECAPA's layers and zero the new ones, so that the network starts as that ECAPA."""
    own, theirs = network.state_dict(), _renamed(_read(path))
    for branch in ("source", "method", "target"):
        for name, tensor in theirs.items():
            shared = name if name in own else f"{branch}_{name}"
            if shared in own and not shared.startswith("method_head"):
                if shared == "source_head.linear.weight":  # the method's half comes first
                    missing = own[shared].shape[1] - tensor.shape[1]
                    tensor = torch.nn.functional.pad(tensor, (max(missing, 0), 0))
                if tensor.shape != own[shared].shape:
                    raise TrainingError(
                        f"{path} doesn't fit this network: {shared} is {tuple(tensor.shape)} "
                        f"there and {tuple(own[shared].shape)} here. Use the size 'paper', or "
                        "set its channels in the recipe."
                    )
                own[shared] = tensor
    needed = (name for name in own if name.startswith(("stem.", "blocks.", "mixing.")))
    if absent := next((name for name in needed if name not in theirs), None):
        raise TrainingError(f"{path} isn't a SpeechBrain ECAPA-TDNN: nothing in it gives {absent}.")
    own["differential.norm.weight"] = torch.zeros_like(own["differential.norm.weight"])
    network.load_state_dict(own)


def _read(path: Path) -> dict[str, Tensor]:
    try:
        if path.suffix == ".safetensors":
            return load_file(path)
        return dict(torch.load(path, "cpu", weights_only=True))
    except (SafetensorError, pickle.UnpicklingError, RuntimeError, EOFError, TypeError, ValueError):
        raise TrainingError(f"{path} isn't a file of plain weights.") from None


def _renamed(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    renamed = {}
    for name, tensor in weights.items():
        for pattern, replacement in _RENAMES:
            name = re.sub(pattern, replacement, name)
        if isinstance(tensor, Tensor):
            renamed[name] = linear_weight(tensor) if tensor.ndim == 3 else tensor
    return renamed
