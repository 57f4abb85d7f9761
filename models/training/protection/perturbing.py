"""Stage 2: with the cloner frozen, a generator learns a change that spoils a clone unheard."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn import functional as F

from models.engines.ge2e import WINDOW, Ge2e
from models.network.layers import stack_frames
from models.protection.filtering import bounded, likeness, spectra, stolen, waveforms
from models.protection.generator import Generator
from models.protection.hearing import audibility
from models.signal.mel import MelPower, power_of
from models.signal.shifting import HOP
from models.signal.vocoder import analyse, excitation, resonances
from models.training.protection.descent import Descent
from models.training.protection.voices import Voices

_BATCH = 8
_PERCEPTUAL, _MASKING, _DEFENCE = 15.0, 0.1, 5.0  # the paper's weights
_MEL_RANGE = 11.5  # nepers: AutoVC scales its log-mel's 100 dB to 1
# 2 dB of mean change is free. A small change costs more than it defends, so none would be learnt.
_FREE = 0.46 / _MEL_RANGE
_LIMIT_DB = 5.0
_BANDS, _WIDTH = 80, 96


class _Discriminator(nn.Module):
    """Scores each moment of a log-mel spectrogram: 1 for untouched speech, and 0 for protected."""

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
    generator: Generator, encoder: Ge2e, voices: Voices, embeddings: Tensor, steps: int
) -> None:
    generator.cloner.requires_grad_(False)
    encoder.requires_grad_(False)
    discriminator, mel_power, random = _Discriminator(), MelPower(_BANDS), np.random.default_rng(0)
    descent = Descent(generator.perturb, steps, "Generator", rivals=discriminator, rate=1e-3)
    for _ in descent:
        who = random.integers(len(voices), size=_BATCH)
        starts = random.integers(voices.envelopes.shape[1] - WINDOW, size=_BATCH)
        spans = list(zip(who, starts, strict=True))
        clips = np.stack([voices.samples(k)[at * HOP : (at + WINDOW - 1) * HOP] for k, at in spans])
        envelope = torch.stack([voices.envelopes[k, at : at + WINDOW] for k, at in spans]).float()
        original, own = torch.from_numpy(clips), embeddings[who]

        frames = spectra(original)
        gains_db = bounded(generator(envelope, own), _LIMIT_DB)
        protected = waveforms(frames * 10 ** (gains_db / 20))
        real, fake = ((mel_power(x) + 1e-6).log() / _MEL_RANGE for x in (original, protected))
        mel, masking = F.l1_loss(fake, real), audibility(power_of(frames), gains_db)

        fixed = {name: value.detach() for name, value in discriminator.named_parameters()}
        fooling = (functional_call(discriminator, fixed, fake) - 1).square().mean()
        telling = (discriminator(real) - 1).square() + discriminator(fake.detach()).square()

        # The attacker steals the embedding, and has the clone say another clip's words.
        clones = _clones(generator, np.roll(clips, 1, axis=0), stolen(encoder, protected), random)
        defence = likeness(encoder, stolen(encoder, clones), own).mean()

        perceptual = _PERCEPTUAL * ((mel - _FREE).relu() + _MASKING * masking / 10)
        loss = perceptual + fooling + _DEFENCE * defence + telling.mean()
        descent.step(loss, mel=mel, masking=masking, fooling=fooling, defence=defence)


def _clones(
    generator: Generator, words: np.ndarray, embeddings: Tensor, random: np.random.Generator
) -> Tensor:
    clones = []
    for samples, embedding in zip(words, embeddings, strict=True):
        clone = generator.cloner.imitate(analyse(samples), embedding)
        clones.append(excitation(clone, random) * resonances(clone.envelope))
    return waveforms(torch.stack(clones))
