"""Stage 2: with the cloner frozen, a generator learns an inaudible change that spoils clones."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn import functional as F

from models.engines.ge2e import WINDOW, Ge2e
from models.network.layers import stack_frames
from models.protection.differentiable import bounded, cloner_embeddings, search_cosine, waveforms
from models.protection.generator import Generator
from models.protection.perception import audibility
from models.signal.mel import MelPower, power_of
from models.signal.shifting import HOP, spectrum
from models.signal.vocoder import analyse, excitation, resonances
from models.training.protection.clips import TrainingVoices
from models.training.protection.descent import Descent

_BATCH = 8
_PERCEPTUAL, _MASKING, _DEFENCE = 15.0, 0.1, 5.0  # the paper's weights
_MEL_RANGE = 11.5  # nepers: AutoVC scales its log-mel's 100 dB to 1
# The first 2 dB (0.46 nepers) of mean change are free, or the generator would learn no change.
_FREE_CHANGE = 0.46 / _MEL_RANGE
_LIMIT_DB = 5.0
_BANDS, _WIDTH = 80, 96


class _Discriminator(nn.Module):
    """Scores each frame of a log-mel spectrogram: 1 for untouched speech, and 0 for protected."""

    def __init__(self) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(3 * _BANDS, _WIDTH), nn.Linear(3 * _WIDTH, _WIDTH)
        self.last = nn.Linear(_WIDTH, 1)

    def forward(self, mel: Tensor) -> Tensor:
        x = 4 * (mel - mel.mean(dim=(1, 2), keepdim=True))
        for layer in (self.first, self.second):
            x = F.leaky_relu(layer(stack_frames(x, 3, stride=2)), 0.2)
        return self.last(x)


def train_generator(
    generator: Generator, encoder: Ge2e, voices: TrainingVoices, embeddings: Tensor, steps: int
) -> None:
    generator.cloner.requires_grad_(False)
    encoder.requires_grad_(False)
    discriminator, mel_power, random = _Discriminator(), MelPower(_BANDS), np.random.default_rng(0)
    descent = Descent(generator.perturb, steps, "Generator", adversary=discriminator, rate=1e-3)
    for _ in descent:
        chosen = random.integers(len(voices), size=_BATCH)
        starts = random.integers(voices.envelopes.shape[1] - WINDOW, size=_BATCH)
        spans = list(zip(chosen, starts, strict=True))
        clips = np.stack([voices.samples(k)[at * HOP : (at + WINDOW - 1) * HOP] for k, at in spans])
        envelope = torch.stack([voices.envelopes[k, at : at + WINDOW] for k, at in spans]).float()
        original, own = torch.from_numpy(clips), embeddings[chosen]

        frames = spectrum(original)
        gains_db = bounded(generator(envelope, own), _LIMIT_DB)
        protected = waveforms(frames * 10 ** (gains_db / 20))
        real, fake = ((mel_power(x) + 1e-6).log() / _MEL_RANGE for x in (original, protected))
        mel, masking = F.l1_loss(fake, real), audibility(power_of(frames), gains_db)

        fixed = {name: value.detach() for name, value in discriminator.named_parameters()}
        adversarial = (functional_call(discriminator, fixed, fake) - 1).square().mean()
        discrimination = (discriminator(real) - 1).square() + discriminator(fake.detach()).square()

        # The attacker steals the embedding, and has the clone say another clip's words.
        stolen = cloner_embeddings(encoder, protected)
        clones = _clones(generator, np.roll(clips, 1, axis=0), stolen, random)
        defence = search_cosine(encoder, cloner_embeddings(encoder, clones), own).mean()

        perceptual = _PERCEPTUAL * ((mel - _FREE_CHANGE).relu() + _MASKING * masking / 10)
        loss = perceptual + adversarial + _DEFENCE * defence + discrimination.mean()
        descent.step(loss, mel=mel, masking=masking, adversarial=adversarial, defence=defence)


def _clones(
    generator: Generator, words: np.ndarray, embeddings: Tensor, random: np.random.Generator
) -> Tensor:
    clones = []
    for samples, embedding in zip(words, embeddings, strict=True):
        clone = generator.cloner.imitate(analyse(samples), embedding)
        clones.append(excitation(clone, random) * resonances(clone.envelope))
    return waveforms(torch.stack(clones))
