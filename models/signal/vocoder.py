"""A source-filter vocoder, hundreds of times faster than real time.

Converters change the spectral envelope and the pitch, and this vocoder turns those into sound. The
harmonics come from a pulse train, so they stay as sharp as a real converter's even if a briefly
trained network has blurred the envelope.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from models.signal.mel import band_edges, power_of
from models.signal.shifting import FFT, HOP, read_at, spectrum, waveform
from models.signal.speech import LEVEL_DBFS, at_level
from models.units import SAMPLE_RATE, Floats

BANDS = 64
CENTRES_HZ = torch.tensor(band_edges(BANDS)[1:-1], dtype=torch.float32)

_BIN_HZ = SAMPLE_RATE / FFT
_HERTZ = torch.arange(FFT // 2 + 1) * _BIN_HZ
_BAND_OF_BIN = torch.tensor(np.interp(_HERTZ, CENTRES_HZ, np.arange(BANDS)), dtype=torch.float32)
_PITCH_WINDOW, _LOWEST_HZ, _HIGHEST_HZ = 720, 65, 450
_VOICED = 0.45  # the normalised autocorrelation above which a frame is voiced


@dataclass(frozen=True, eq=False)
class Parameters:
    """Speech at 100 frames a second."""

    envelope: Tensor  # (frame, band): natural log of power
    pitch: Tensor  # (frame,): hertz, carried on through unvoiced frames
    voiced: Tensor  # (frame,)


def track_pitch(samples: Tensor) -> tuple[Tensor, Tensor]:
    """Pitch and voicing by Boersma's windowed autocorrelation, held near the clip's median."""

    def autocorrelation(frames: Tensor) -> Tensor:
        power = power_of(torch.fft.rfft(frames, 1024))
        values = torch.fft.irfft(power)[..., : SAMPLE_RATE // _LOWEST_HZ]
        return values / values[..., :1].clamp(min=1e-12)

    window = torch.hann_window(_PITCH_WINDOW)
    frames = F.pad(samples, (_PITCH_WINDOW // 2,) * 2).unfold(0, _PITCH_WINDOW, HOP)
    shortest = SAMPLE_RATE // _HIGHEST_HZ
    strength = (autocorrelation(frames * window) / autocorrelation(window))[:, shortest:]
    octaves = torch.arange(shortest, shortest + strength.shape[1]).log2()
    # A first pass, with a small cost for each octave down, finds the clip's usual period. The
    # second charges for the distance from that period, which prevents octave errors.
    best, lag = (strength - 0.04 * (octaves - octaves[0])).max(dim=1)
    usual = octaves[lag[best >= best.median()]].median()
    lag = (strength - 0.25 * (octaves - usual).square()).argmax(dim=1)
    voiced = _median(strength.gather(1, lag[:, None])[:, 0]) > _VOICED
    voiced[best.argmax()] = True
    known = voiced.nonzero()[:, 0]
    periods = np.interp(np.arange(len(lag)), known, _median(lag.float())[known] + shortest)
    return SAMPLE_RATE / smooth(torch.tensor(periods, dtype=torch.float32), 3), voiced


def _neighbours(values: Tensor, width: int) -> Tensor:
    return F.pad(values[None], (width // 2,) * 2, "replicate")[0].unfold(0, width, 1)


def _median(values: Tensor) -> Tensor:
    return _neighbours(values, 5).median(dim=1).values


def smooth(values: Tensor, width: int) -> Tensor:
    """A moving mean of odd width."""
    return _neighbours(values, width).mean(dim=1)


def analyse(samples: Floats) -> Parameters:
    signal = torch.from_numpy(at_level(samples, LEVEL_DBFS))
    pitch, voiced = track_pitch(signal)
    # Averaging the power over one harmonic's spacing removes the harmonics.
    power = power_of(spectrum(signal))
    running = F.pad(power.double().cumsum(dim=1), (1, 0))
    spacing = torch.where(voiced, pitch, 120.0)[:, None]
    width = torch.maximum(spacing, torch.gradient(CENTRES_HZ)[0]) / _BIN_HZ
    centre = (torch.maximum(CENTRES_HZ, spacing * voiced[:, None]) / _BIN_HZ + 0.5).double()
    total = read_at(running, centre + width / 2) - read_at(running, centre - width / 2)
    return Parameters((total / width + 1e-6).log().float(), pitch, voiced)


def synthesise(parameters: Parameters, random: np.random.Generator) -> Floats:
    shaped = excitation(parameters, random) * resonances(parameters.envelope)
    return at_level(waveform(shaped, (len(parameters.pitch) - 1) * HOP), LEVEL_DBFS)


def resonances(envelope: Tensor) -> Tensor:
    """(..., band) to the gain of each frequency."""
    return (across_bins(envelope) / 2).exp() * (_HERTZ / 90).clamp(max=1) ** 2


def across_bins(bands: Tensor) -> Tensor:
    """(..., band) to (..., frequency)."""
    return read_at(bands, _BAND_OF_BIN)


def excitation(parameters: Parameters, random: np.random.Generator) -> Tensor:
    """(frame, frequency): the spectra of a pulse train mixed with noise.

    Breathiness and jitter are random, so that a detector can't learn one vocoder's settings.
    """
    frames = len(parameters.pitch)
    length = (frames - 1) * HOP
    jitter = 1 + random.uniform(0, 0.012) * random.standard_normal(frames)
    times = np.arange(length) / HOP
    pitch = np.interp(times, np.arange(frames), parameters.pitch.numpy() * jitter)
    phase = torch.from_numpy((np.cumsum(pitch / SAMPLE_RATE) % 1 * 2 * np.pi).astype(np.float32))
    phase = phase.clamp(1e-3, 2 * np.pi - 1e-3)
    count = torch.from_numpy((0.49 * SAMPLE_RATE / pitch).astype(np.float32)).floor()
    pulses = (((count + 0.5) * phase).sin() / (2 * (phase / 2).sin()) - 0.5) * (2 / count).sqrt()
    noise = torch.from_numpy(random.standard_normal(length, np.float32))

    breath = ((_HERTZ - random.uniform(2000, 6500)) / random.uniform(500, 1100)).sigmoid()
    breath = (breath + 10 ** random.uniform(-2.8, -1.5)).clamp(max=1)
    harmonic = smooth(parameters.voiced.float(), 3)[:, None] * (1 - breath)
    return spectrum(pulses) * harmonic.sqrt() + spectrum(noise) * (1 - harmonic).sqrt()
