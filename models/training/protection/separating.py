"""Stage 1: an autoencoder learns to take what is said from its input, and the voice from an
embedding."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from models.protection.cloning.cloner import Cloner
from models.signal.shifting import read_at
from models.signal.vocoder import CENTRES_HZ
from models.training.protection.descent import Descent
from models.training.protection.voices import Voices

_BATCH, _CROP = 24, 128  # frames
_CONSISTENCY, _ENTROPY = 1.0, 0.01  # the paper's weights
_CONSISTENT_CLIPS = 6  # of a batch: encoding all again would take a quarter of the time
_WARP = 0.18  # the most, as a natural log, by which the input's formants are moved


def train_cloner(cloner: Cloner, voices: Voices, embeddings: Tensor, steps: int) -> None:
    means = voices.envelopes.mean(dim=1, keepdim=True).float()
    cloner.centre.copy_(embeddings.mean(dim=0))
    cloner.spread.copy_((embeddings - cloner.centre).std())
    cloner.usual.copy_(means.mean(dim=(0, 1)))
    width = cloner.autoencoder.bottleneck.width
    classifier = nn.Linear(width * _CROP // 2, int(voices.speakers.max()) + 1)
    descent = Descent(cloner.train(), steps, "Cloner", rivals=classifier)
    for _ in descent:
        who = torch.randint(len(voices), (_BATCH,))
        starts = torch.randint(voices.envelopes.shape[1] - _CROP, (_BATCH, 1))
        envelope = voices.envelopes[who[:, None], starts + torch.arange(_CROP)].float()
        code = cloner.encode(_warped(envelope))
        relative, mean, pitch = cloner.decode(code, embeddings[who])

        error = relative - (envelope - means[who])
        rebuilt = error.abs().mean() + error.diff(dim=-1).abs().mean()  # the slopes hold formants
        traits = F.l1_loss(mean, means[who]) + 2 * F.l1_loss(pitch, voices.pitches[who])
        again = cloner.encode(relative[:_CONSISTENT_CLIPS])
        consistency = F.l1_loss(again, code[:_CONSISTENT_CLIPS].detach())
        # The classifier learns the speaker from the code; the code learns to leave it guessing.
        guesses = F.linear(code.flatten(1), classifier.weight.detach(), classifier.bias.detach())
        entropy = -(guesses.softmax(-1) * guesses.log_softmax(-1)).sum(-1).mean()
        named = F.cross_entropy(classifier(code.detach().flatten(1)), voices.speakers[who])
        loss = rebuilt + traits + _CONSISTENCY * consistency - _ENTROPY * entropy + named
        descent.step(loss, rebuilt=rebuilt, traits=traits, consistency=consistency, named=named)
    cloner.eval()


def _warped(envelope: Tensor) -> Tensor:
    """As by another vocal tract, so that the decoder can't trust the code for the formants."""
    wanted = CENTRES_HZ * (_WARP * (2 * torch.rand(len(envelope), 1, 1) - 1)).exp()
    above = torch.searchsorted(CENTRES_HZ, wanted).clamp(1, len(CENTRES_HZ) - 1)
    low, high = CENTRES_HZ[above - 1], CENTRES_HZ[above]
    return read_at(envelope, above - 1 + (wanted - low) / (high - low))
