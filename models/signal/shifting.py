"""Moving a voice's pitch and formants, to undo a voice changer or to simulate one in training."""

import soxr
import torch
from torch import Tensor

from models.units import SAMPLE_RATE, Floats

FFT, HOP = 512, 160
_LIFTER = 30  # cepstral coefficients that hold the formants but not the harmonics
_ROUNDS = 3
_LARGEST_GAIN = 3.5  # nepers, about 30 dB


def spectrum(samples: Tensor) -> Tensor:
    """(..., time) to (..., frame, frequency), with frame k centred on sample k × HOP."""
    window = torch.hann_window(FFT)
    return torch.stft(samples, FFT, HOP, window=window, pad_mode="constant", return_complex=True).mT


def waveform(frames: Tensor, length: int) -> Floats:
    return torch.istft(frames.T, FFT, HOP, window=torch.hann_window(FFT), length=length).numpy()


def read_at(values: Tensor, positions: Tensor) -> Tensor:
    """Interpolate along the last axis, holding the ends."""
    positions = positions.clamp(0, values.shape[-1] - 1.001).expand(*values.shape[:-1], -1)
    below = positions.long()
    return torch.lerp(values.gather(-1, below), values.gather(-1, below + 1), positions - below)


def play_faster(samples: Floats, semitones: float) -> Floats:
    """Raise pitch, formants and tempo together, as a tape does."""
    return soxr.resample(samples, SAMPLE_RATE * 2 ** (semitones / 12), SAMPLE_RATE)


def move_formants(samples: Floats, semitones: float, rounds: int = _ROUNDS) -> Floats:
    """Raise the formants and leave pitch and tempo."""
    return warp_envelope(samples, torch.arange(FFT // 2 + 1) * 2 ** (-semitones / 12), rounds)


def warp_envelope(samples: Floats, origins: Tensor, rounds: int = _ROUNDS) -> Floats:
    """Filter so that frequency bin k gets the spectral envelope that lay at `origins[k]`.

    One round gives the plain cepstral envelope. Each further one lifts it from between the
    harmonics towards their peaks.
    """
    frames = spectrum(torch.from_numpy(samples))
    level = frames.abs().add(1e-5).log()
    envelope = level
    for _ in range(rounds):
        cepstrum = torch.fft.irfft(torch.maximum(envelope, level))
        cepstrum[:, _LIFTER:-_LIFTER] = 0
        envelope = torch.fft.rfft(cepstrum).real
    gain = (read_at(envelope, origins) - envelope).clamp(max=_LARGEST_GAIN).exp()
    return waveform(frames * gain, len(samples))
