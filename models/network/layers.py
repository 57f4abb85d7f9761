"""ECAPA-TDNN's building blocks (Desplanques et al.), with channels last.

Convolutions are `Linear` layers over stacked frames, which a CPU runs several times faster in
bfloat16 than `Conv1d`.

With `speechbrain`, a layer computes as SpeechBrain's does, so that it can take its weights: a
convolution reflects the clip at its ends, and a deviation has almost no floor.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def stack_frames(
    x: Tensor, kernel: int, dilation: int = 1, stride: int = 1, reflect: bool = False
) -> Tensor:
    """Each frame beside its neighbours, earliest first: `kernel` times the channels."""
    if kernel == 1:
        return x[:, ::stride]
    reach, frames = dilation * (kernel // 2), x.shape[1]
    padded = F.pad(x, (0, 0, reach, reach), "reflect" if reflect else "constant")
    taps = range(0, kernel * dilation, dilation)
    return torch.cat([padded[:, tap : tap + frames : stride] for tap in taps], dim=-1)


def linear_weight(convolution: Tensor) -> Tensor:
    """A `Conv1d` weight, (out, in, tap), as the weight of a `Linear` over stacked frames."""
    return convolution.mT.flatten(1)


class Tdnn(nn.Module):
    """Convolution, ReLU, batch normalisation."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: int = 1,
        dilation: int = 1,
        speechbrain: bool = False,
    ) -> None:
        super().__init__()
        self.kernel, self.dilation, self._reflect = kernel, dilation, speechbrain
        self.linear = nn.Linear(inputs * kernel, outputs)
        self.norm = nn.BatchNorm1d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        stacked = stack_frames(x, self.kernel, self.dilation, reflect=self._reflect)
        return self.finish(self.linear(stacked))

    def finish(self, x: Tensor) -> Tensor:
        """The ReLU and the normalisation, without the convolution."""
        return self.norm(x.relu().flatten(0, 1)).view_as(x)


class SeRes2Block(nn.Module):
    def __init__(
        self, channels: int, dilation: int, scale: int, squeeze: int, speechbrain: bool
    ) -> None:
        super().__init__()
        width = channels // scale
        self.before = Tdnn(channels, channels)
        self.res2 = nn.ModuleList(
            Tdnn(width, width, 3, dilation, speechbrain) for _ in range(scale - 1)
        )
        self.after = Tdnn(channels, channels)
        self.squeeze = nn.Linear(channels, squeeze)
        self.excite = nn.Linear(squeeze, channels)

    def forward(self, x: Tensor) -> Tensor:
        first, *groups = self.before(x).chunk(len(self.res2) + 1, dim=-1)
        outputs = [first]
        for layer, group in zip(self.res2, groups, strict=True):
            outputs.append(layer(group if len(outputs) == 1 else group + outputs[-1]))
        y = self.after(torch.cat(outputs, dim=-1))
        return x + y * self.excite(self.squeeze(y.mean(1, keepdim=True)).relu()).sigmoid()


class SeRes2Blocks(nn.ModuleList):
    """The three blocks in a row. Their outputs are joined: three times the channels."""

    def __init__(self, channels: int, scale: int, squeeze: int, speechbrain: bool) -> None:
        super().__init__(
            SeRes2Block(channels, dilation, scale, squeeze, speechbrain) for dilation in (2, 3, 4)
        )

    def forward(self, x: Tensor) -> Tensor:
        outputs = []
        for block in self:
            x = block(x)
            outputs.append(x)
        return torch.cat(outputs, dim=-1)


def statistics(x: Tensor, weights: Tensor | float, speechbrain: bool = False) -> Tensor:
    """The weighted mean and deviation over frames, joined: (batch, 2 × channel)."""
    x = x.float()
    weighted = x * weights
    mean = weighted.sum(1)
    if speechbrain:  # so low a floor needs the slower sum, in which nothing cancels
        variance = ((x - mean[:, None]).square() * weights).sum(1).clamp(min=1e-12)
    else:
        variance = ((weighted * x).sum(1) - mean.square()).clamp(min=1e-4)
    return torch.cat([mean, variance.sqrt()], dim=-1)


class AttentivePooling(nn.Module):
    """Attentive statistics pooling.

    Its attention also sees the `context`: the clip's statistics.
    """

    def __init__(self, channels: int, attention: int, speechbrain: bool = False) -> None:
        super().__init__()
        self._speechbrain = speechbrain
        self.hidden = Tdnn(3 * channels, attention)
        self.weigh = nn.Linear(attention, channels)
        self.norm = nn.BatchNorm1d(2 * channels)

    def forward(self, x: Tensor, context: Tensor) -> Tensor:
        # The context is the same for every frame, so its share of the product is taken once.
        layer, channels = self.hidden.linear, x.shape[-1]
        local = F.linear(x, layer.weight[:, :channels])
        overall = F.linear(context, layer.weight[:, channels:], layer.bias)
        hidden = self.hidden.finish(local + overall[:, None]).tanh()
        weights = self.weigh(hidden).float().softmax(dim=1)
        return self.norm(statistics(x, weights, self._speechbrain))
