"""The three-branch network of "Expose Your Disguise", section 4 and Table 8, in any size."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from models.network import whisper
from models.network.layers import AttentivePooling, SeRes2Blocks, Tdnn, statistics
from models.signal.mel import MelPower, centred_decibels

BANDS = 80
SCALE = 30.0  # turns a head's cosines into logits
SHIFTS = tuple(range(-12, 13))  # semitones that the shift head tells apart


@dataclass(frozen=True)
class Size:
    channels: int
    scale: int  # the number of groups in a Res2 block
    squeeze: int  # the width of a block's squeeze-and-excitation layer
    attention: int  # the width of the pooling's hidden layer
    stem_kernel: int
    whisper_depth: int | None = None  # layers of Whisper before the stem; None for plain log-mel
    stride: int = 1  # frames averaged into one before the differential block, the costly part
    embedding: int = 192
    method_embedding: int = 32
    method_branch: bool = True  # False only in an ablation
    target_branch: bool = True
    # Floors and padding are SpeechBrain's, and the engine hears speech unbroken and in float32, so
    # that the network can start as their ECAPA. A model folder that doesn't say so has none of it.
    speechbrain: bool = False

    @property
    def features(self) -> int:
        return BANDS if self.whisper_depth is None else (self.whisper_depth + 1) * whisper.WIDTH

    def mel(self) -> MelPower:
        """The filter bank that gives the network's input."""
        return MelPower(BANDS, htk=self.whisper_depth is None)


SIZES = {
    "paper": Size(
        channels=1024, scale=8, squeeze=128, attention=128, stem_kernel=5, speechbrain=True
    ),
    "compact": Size(
        channels=256, scale=4, squeeze=64, attention=64, stem_kernel=1, whisper_depth=2, stride=2
    ),
}


class Outputs(NamedTuple):
    """Each is (batch, its dimension), or None if its branch is off."""

    source: Tensor  # who spoke
    target: Tensor | None  # whom the voice sounds like
    method: Tensor | None  # how it was converted
    shifts: Tensor | None  # (batch, 2, shift): logits of a changer's pitch and formant shift


class Head(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = nn.Linear(inputs, outputs)
        self.norm = nn.BatchNorm1d(outputs)

    def forward(self, pooled: Tensor) -> Tensor:
        return self.norm(self.linear(pooled).float())


class Trident(nn.Module):
    def __init__(self, size: Size) -> None:
        super().__init__()
        self.size = size
        wide, inputs = 3 * size.channels, size.features
        if size.whisper_depth is not None:
            self.whisper = whisper.WhisperLayers(size.whisper_depth)
            self.whisper_norm = nn.BatchNorm1d(inputs, affine=False)
        self.stem = Tdnn(inputs, size.channels, size.stem_kernel, speechbrain=size.speechbrain)
        self.blocks = SeRes2Blocks(size.channels, size.scale, size.squeeze, size.speechbrain)
        self.differential = Tdnn(wide, wide)
        self.mixing = Tdnn(wide, wide)
        self.source_pooling = AttentivePooling(wide, size.attention, size.speechbrain)
        self.source_head = Head((4 if size.method_branch else 2) * wide, size.embedding)
        if size.method_branch:
            self.method_pooling = AttentivePooling(wide, size.attention, size.speechbrain)
            self.method_head = Head(2 * wide, size.method_embedding)
            self.shift_head = nn.Linear(2 * wide, 2 * len(SHIFTS))  # ours, not the paper's
        if size.target_branch:
            self.target_pooling = AttentivePooling(wide, size.attention, size.speechbrain)
            self.target_head = Head(2 * wide, size.embedding)

    def forward(self, power: Tensor, auxiliary: Tensor | None = None) -> Outputs:
        """From mel power, (batch, frame, band), to the branches' outputs.

        In training, `auxiliary` gives for each clip the row of this batch that holds a genuine clip
        of the speaker it imitates, or −1. Sharing the batch saves a second pass.
        """
        return self.branches(self.trunk(self.features(power), auxiliary))

    def features(self, power: Tensor) -> Tensor:
        """What the stem is given: Whisper's layers side by side, or log-mel bands."""
        if self.size.whisper_depth is None:
            return centred_decibels(power, self.size.speechbrain)
        return torch.cat(self.whisper(power), dim=-1)

    def trunk(self, features: Tensor, auxiliary: Tensor | None = None) -> Tensor:
        """The layers that the branches share. Gives (batch, frame, channel)."""
        h = self._latent(features)
        difference = h
        # The differential block sees what is left once the imitated speaker's clip is subtracted.
        if auxiliary is not None:
            difference = h - h.detach()[auxiliary] * (auxiliary >= 0)[:, None, None]
        return self.mixing(h + self.differential(difference))

    def context(self, frames: Tensor) -> Tensor:
        """The statistics of the trunk's frames, which each branch's pooling is given."""
        return statistics(frames, 1 / frames.shape[1], self.size.speechbrain)

    def branches(self, frames: Tensor) -> Outputs:
        context = self.context(frames)
        pooled = self.source_pooling(frames, context)
        target = method = shifts = None
        if self.size.method_branch:
            method_pooled, method, shifts = self.method_branch(frames, context)
            pooled = torch.cat([method_pooled, pooled], dim=-1)
        if self.size.target_branch:
            target = self.target_head(self.target_pooling(frames, context))
        return Outputs(self.source_head(pooled), target, method, shifts)

    def method_branch(self, frames: Tensor, context: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The pooled frames, the method embedding, and the logits of pitch and formant shifts."""
        method_pooled = self.method_pooling(frames, context)
        return (
            method_pooled,
            self.method_head(method_pooled),
            self.shift_head(method_pooled).float().unflatten(-1, (2, -1)),
        )

    def _latent(self, x: Tensor) -> Tensor:
        """The stem and the Res2 blocks, with the blocks' outputs joined."""
        if self.size.whisper_depth is not None:
            x = self.whisper_norm(x.flatten(0, 1)).view_as(x)
        h, stride = self.blocks(self.stem(x)), self.size.stride
        return h[:, : h.shape[1] // stride * stride].unflatten(1, (-1, stride)).mean(dim=2)


def cosines(embeddings: Tensor, centres: Tensor) -> Tensor:
    """(batch, class), in full precision, because margins are small."""
    with torch.autocast(embeddings.device.type, enabled=False):
        return F.normalize(embeddings.float()) @ F.normalize(centres).T
