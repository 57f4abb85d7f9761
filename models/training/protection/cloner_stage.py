"""Stage 1: an autoencoder learns to take the content from its input, and the voice from an
embedding."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from models.protection.cloning.cloner import Cloner
from models.signal.shifting import read_at
from models.signal.vocoder import CENTRES_HZ
from models.training.protection.clips import TrainingVoices
from models.training.protection.descent import Descent

_BATCH = 24
_CROP = 128  # frames
_CONSISTENCY, _ENTROPY = 1.0, 0.01  # the paper's weights
# Only so many of a batch get the consistency loss, which for all would take a quarter of the time.
_CONSISTENT_CLIPS = 6
_WARP = 0.18  # the most, as a natural log, by which the input's formants are moved


def train_cloner(cloner: Cloner, voices: TrainingVoices, embeddings: Tensor, steps: int) -> None:
    means = voices.envelopes.mean(dim=1, keepdim=True).float()
    cloner.centre.copy_(embeddings.mean(dim=0))
    cloner.spread.copy_((embeddings - cloner.centre).std())
    cloner.usual.copy_(means.mean(dim=(0, 1)))
    width = cloner.autoencoder.bottleneck.width
    classifier = nn.Linear(width * _CROP // 2, int(voices.speakers.max()) + 1)
    descent = Descent(cloner.train(), steps, "Cloner", adversary=classifier)
    for _ in descent:
        chosen = torch.randint(len(voices), (_BATCH,))
        starts = torch.randint(voices.envelopes.shape[1] - _CROP, (_BATCH, 1))
        envelope = voices.envelopes[chosen[:, None], starts + torch.arange(_CROP)].float()
        code = cloner.encode(_warped(envelope))
        relative, mean, pitch = cloner.decode(code, embeddings[chosen])

        error = relative - (envelope - means[chosen])
        # The error's slope across the bands counts too, which keeps the formants sharp.
        reconstruction = error.abs().mean() + error.diff(dim=-1).abs().mean()
        traits = F.l1_loss(mean, means[chosen]) + 2 * F.l1_loss(pitch, voices.pitches[chosen])
        again = cloner.encode(relative[:_CONSISTENT_CLIPS])
        consistency = F.l1_loss(again, code[:_CONSISTENT_CLIPS].detach())
        # The classifier learns the speaker from the code; the code learns to leave it guessing.
        logits = F.linear(code.flatten(1), classifier.weight.detach(), classifier.bias.detach())
        entropy = -(logits.softmax(-1) * logits.log_softmax(-1)).sum(-1).mean()
        classification = F.cross_entropy(
            classifier(code.detach().flatten(1)), voices.speakers[chosen]
        )
        loss = (
            reconstruction
            + traits
            + _CONSISTENCY * consistency
            - _ENTROPY * entropy
            + classification
        )
        descent.step(
            loss,
            reconstruction=reconstruction,
            traits=traits,
            consistency=consistency,
            classification=classification,
        )
    cloner.eval()


def _warped(envelope: Tensor) -> Tensor:
    """Shift the formants at random, so that the decoder must take them from the embedding."""
    wanted = CENTRES_HZ * (_WARP * (2 * torch.rand(len(envelope), 1, 1) - 1)).exp()
    above = torch.searchsorted(CENTRES_HZ, wanted).clamp(1, len(CENTRES_HZ) - 1)
    low, high = CENTRES_HZ[above - 1], CENTRES_HZ[above]
    return read_at(envelope, above - 1 + (wanted - low) / (high - low))
