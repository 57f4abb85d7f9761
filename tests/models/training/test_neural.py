"""The neural converters, on frames of three sounds and a vocoder that only notes its input."""

import numpy as np
import pytest
import torch

from models.network import wav2vec2
from models.training.converters.neural import VoiceFrames, latent_matching, latent_regression
from models.training.converters.tts import PIPER_HOP, PIPER_RATE

LATENTS = np.array([[4, 0], [0, 4], [2, 2]], np.float32) + 10  # the voice's, for each sound
HELD = 20  # frames for which each sound lasts
LATENTS_PER_FRAME = PIPER_RATE / PIPER_HOP / 50  # wav2vec2 has 50 frames a second


class NotingVocoder:
    def vocode(self, latents, random, semitones):
        self.latents = latents
        return np.zeros(1, np.float32)


def features(sounds, timbre=0.0):
    """Each sound is one channel, and the timbre is a constant that is added to the first."""
    frames = torch.eye(3)[np.repeat(sounds, HELD)]
    frames[:, 0] += timbre
    return frames


@pytest.fixture
def voice(monkeypatch):
    monkeypatch.setattr(wav2vec2, "WIDTH", 3)
    sounds = [0, 1, 2, 1, 0, 2]
    times = np.arange(round(len(sounds) * HELD * LATENTS_PER_FRAME)) / (HELD * LATENTS_PER_FRAME)
    latents = LATENTS[np.take(sounds, times.astype(int))]
    return VoiceFrames.of(NotingVocoder(), [(latents, features(sounds))])


def spoken(convert, voice, sounds, timbre=0.0):
    """The latent frame that reaches the vocoder in the middle of each sound."""
    convert(voice, features(sounds, timbre), np.random.default_rng(0))
    latents = voice.voice.latents
    assert len(latents) == round(len(sounds) * HELD * LATENTS_PER_FRAME)
    return latents[((np.arange(len(sounds)) + 0.5) * HELD * LATENTS_PER_FRAME).astype(int)]


def test_matching_says_each_sound_with_the_voices_own_frames(voice):
    assert spoken(latent_matching, voice, [2, 0, 1]) == pytest.approx(LATENTS[[2, 0, 1]], abs=1e-4)


def test_regression_predicts_each_sounds_frame_a_little_further_from_the_mean(voice):
    """The ridge shrinks a prediction to about 0.95, and sharpening scales it by 1.25."""
    expected = 12 + 1.19 * (LATENTS[[2, 0, 1]] - 12)
    assert spoken(latent_regression, voice, [2, 0, 1]) == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize("convert", [latent_matching, latent_regression])
def test_a_constant_timbre_does_not_reach_the_vocoder(voice, convert):
    own, other = (spoken(convert, voice, [1, 2, 0], timbre) for timbre in (0.0, 50.0))
    assert other == pytest.approx(own, abs=1e-4)
