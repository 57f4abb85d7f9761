"""The paper's losses (equations 6 to 13), and ours for a changer's shift."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from models.network.trident import SCALE, SHIFTS, Outputs, Size, cosines
from models.training.data.batches import UNKNOWN, Batch, Classes
from models.training.recipe import Stage

_SHIFT_WEIGHT = 0.5
_SHIFT_BLUR = 0.6  # semitones: the deviation of the Gaussian that smooths a shift's label


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum() / mask.sum().clamp(min=1)


def margin_loss(cosine: Tensor, labels: Tensor, margin: float) -> Tensor:
    """Additive angular margin loss over the rows whose label is known."""
    rows = labels.clamp(min=0)[:, None]
    angle = cosine.gather(1, rows).clamp(-1 + 1e-6, 1 - 1e-6).acos()
    logits = SCALE * cosine.scatter(1, rows, (angle + margin).clamp(max=torch.pi).cos())
    return masked_mean(F.cross_entropy(logits, rows[:, 0], reduction="none"), labels != UNKNOWN)


def favour_imitated(cosine: Tensor, batch: Batch, margin: float) -> Tensor:
    """Add `margin` to a converted clip's cosine with its target, as a hard negative."""
    imitated = batch.target % cosine.shape[1]  # the speaker, at whatever speed
    imitates = (batch.method != 0) & (batch.target != UNKNOWN) & (imitated != batch.source)
    columns = (imitated * imitates)[:, None]
    return cosine.scatter_add(1, columns, margin * imitates[:, None].to(cosine.dtype))


def cosine_loss(source: Tensor, target: Tensor, converted: Tensor) -> Tensor:
    """Push a converted clip's two embeddings apart, and pull a genuine clip's together."""
    similarity = F.cosine_similarity(source, target)
    return masked_mean(similarity, converted) - masked_mean(similarity, ~converted)


def shift_loss(logits: Tensor, semitones: Tensor) -> Tensor:
    """Cross-entropy against a smoothed label, over the shifts that are known (not NaN)."""
    shifts = torch.arange(SHIFTS[0], SHIFTS[-1] + 1, device=logits.device)
    distance = semitones.nan_to_num()[..., None] - shifts
    wanted = (-0.5 * (distance / _SHIFT_BLUR).square()).softmax(dim=-1)
    return masked_mean(-(wanted * logits.log_softmax(dim=-1)).sum(-1), ~semitones.isnan())


class Losses(nn.Module):
    """Holds the class centres.

    The source and the target head share a speaker's centre. With centres of their own they learn
    unrelated spaces, in which the cosine loss has no effect.
    """

    def __init__(self, size: Size, classes: Classes) -> None:
        super().__init__()

        def centres(count: int, dimension: int, used: bool) -> nn.Parameter:
            return nn.Parameter(0.02 * torch.randn(count, dimension), requires_grad=used)

        self._speakers = len(classes.speakers)  # the first centres; the rest are for other speeds
        self.voices = centres(classes.voice_count, size.embedding, True)
        self.methods = centres(len(classes.methods), size.method_embedding, size.method_branch)

    def forward(
        self, outputs: Outputs, batch: Batch, stage: Stage, margin: float
    ) -> dict[str, Tensor]:
        """The terms, already weighted. `margin` is the stage's at this step."""
        sources = cosines(outputs.source, self.voices[: self._speakers])
        sources = favour_imitated(sources, batch, stage.imitated_margin)
        terms = {"source": margin_loss(sources, batch.source, margin)}
        if outputs.method is not None and outputs.shifts is not None:
            terms["method"] = margin_loss(
                cosines(outputs.method, self.methods), batch.method, margin
            )
            terms["shift"] = _SHIFT_WEIGHT * shift_loss(outputs.shifts, batch.shifts)
        if outputs.target is not None:
            terms["target"] = margin_loss(
                cosines(outputs.target, self.voices), batch.target, margin
            )
            converted = batch.target != batch.source  # a change of speed makes another voice too
            terms["cosine"] = stage.cosine_weight * cosine_loss(
                outputs.source, outputs.target, converted
            )
        return terms
