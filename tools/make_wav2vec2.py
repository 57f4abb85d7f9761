"""Write resources/wav2vec2 from the published weights: their first six layers, in int8.

pip install huggingface_hub
python tools/make_wav2vec2.py
"""

from collections.abc import Mapping

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from models.network.int8 import quantised
from models.network.layers import linear_weight
from models.network.wav2vec2 import CHANNELS, DEPTH, KERNELS, WEIGHTS
from models.training.converters.hub import download


def from_pretrained(published: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The state of `Wav2Vec2`, from the `model.safetensors` of facebook/wav2vec2-base-960h."""
    theirs = {name.removeprefix("wav2vec2."): tensor for name, tensor in published.items()}
    state = {"first": theirs["feature_extractor.conv_layers.0.conv.weight"][:, 0]}

    def copy(ours: str, name: str) -> None:
        state.update({f"{ours}.{part}": theirs[f"{name}.{part}"] for part in ("weight", "bias")})

    def quantise(ours: str, weight: Tensor, bias: Tensor) -> None:
        state[f"{ours}.weight"], state[f"{ours}.scale"] = quantised(weight)
        state[f"{ours}.bias"] = bias

    def joined(ours: str, *names: str) -> None:
        parts = (torch.cat([theirs[f"{n}.{part}"] for n in names]) for part in ("weight", "bias"))
        quantise(ours, *parts)

    copy("first_norm", "feature_extractor.conv_layers.0.layer_norm")
    for index in range(len(KERNELS)):
        weight = theirs[f"feature_extractor.conv_layers.{index + 1}.conv.weight"]
        quantise(f"convolutions.{index}", linear_weight(weight), torch.zeros(CHANNELS))
    copy("feature_norm", "feature_projection.layer_norm")
    copy("projection", "feature_projection.projection")
    length, direction = (theirs[f"encoder.pos_conv_embed.conv.weight_{part}"] for part in "gv")
    positions = length * direction / direction.norm(dim=(0, 1), keepdim=True)
    state["positions"], state["position_scale"] = quantised(linear_weight(positions))
    state["position_bias"] = theirs["encoder.pos_conv_embed.conv.bias"]
    copy("norm", "encoder.layer_norm")
    for index in range(DEPTH):
        ours, layer = f"layers.{index}", f"encoder.layers.{index}"
        joined(f"{ours}.qkv", *(f"{layer}.attention.{part}_proj" for part in "qkv"))
        joined(f"{ours}.out", f"{layer}.attention.out_proj")
        joined(f"{ours}.expand", f"{layer}.feed_forward.intermediate_dense")
        joined(f"{ours}.contract", f"{layer}.feed_forward.output_dense")
        copy(f"{ours}.norm", f"{layer}.layer_norm")
        copy(f"{ours}.final_norm", f"{layer}.final_layer_norm")
    return {name: tensor.contiguous() for name, tensor in state.items()}


if __name__ == "__main__":
    published = load_file(download("facebook/wav2vec2-base-960h", "model.safetensors"))
    save_file(from_pretrained(published), WEIGHTS)
