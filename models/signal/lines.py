"""Lines: what lies between a voice and its recording, such as codecs, rooms and denoisers.

Each use of a line draws its own settings, so that no two calls share a room. Training and
calibration use the same kinds of line with different seeds.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.random import Generator
from scipy import signal

from models.signal import codecs
from models.signal.speech import LEVEL_DBFS, at_level, below_full_scale
from models.units import SAMPLE_RATE, Floats

Line: TypeAlias = Callable[[Floats, Generator], Floats]

_FRAME = 512  # samples


def room_response(random: Generator) -> np.ndarray:
    """A direct sound, a few early echoes, and a tail whose high tones die first."""
    decay_s, direct_db = random.uniform(0.2, 0.9), random.uniform(-4, 10)
    times = np.arange(round(decay_s * SAMPLE_RATE)) / SAMPLE_RATE
    noise = random.standard_normal(len(times))
    low = signal.sosfilt(_filter(1, random.uniform(1000, 4000), "lowpass"), noise)
    tail = low * 1e-3 ** (times / decay_s)
    tail += (noise - low) * 1e-3 ** (times / (decay_s * random.uniform(0.4, 1)))
    tail[: random.integers(20, 160)] = 0
    tail[random.integers(30, 600, 6)] += random.normal(0, 5, 6)
    tail *= 10 ** (-direct_db / 20) / np.linalg.norm(tail)
    tail[0] = 1
    return tail


def room(samples: Floats, random: Generator) -> Floats:
    return signal.fftconvolve(samples, room_response(random))[: len(samples)].astype(np.float32)


def background(length: int, random: Generator) -> Floats:
    """Noise with a random spectrum, whose level drifts."""
    spectrum = np.fft.rfft(random.standard_normal(length))
    hertz = np.fft.rfftfreq(length, 1 / SAMPLE_RATE).clip(min=60)
    octaves = np.log2(hertz / 60)
    gain_db = np.interp(octaves, np.arange(8), random.normal(0, 4, 8))
    gain_db -= random.uniform(0, 6) * octaves
    knots = random.normal(0, random.uniform(0, 4), length // SAMPLE_RATE + 2)
    drift_db = np.interp(np.arange(length) / SAMPLE_RATE, np.arange(len(knots)), knots)
    noise = np.fft.irfft(spectrum * 10 ** (gain_db / 20), length) * 10 ** (drift_db / 20)
    return noise.astype(np.float32)


def noisy(samples: Floats, random: Generator) -> Floats:
    noise = background(len(samples), random)
    return at_level(samples, LEVEL_DBFS) + at_level(noise, LEVEL_DBFS - random.uniform(8, 22))


def with_babble(
    samples: Floats, talkers: Sequence[Floats], snr_db: float, random: Generator
) -> Floats:
    """The speech over other people's, who all talk at once."""
    turned = (np.roll(at_level(each, LEVEL_DBFS), random.integers(len(each))) for each in talkers)
    babble = np.sum([np.resize(each, len(samples)) for each in turned], axis=0)
    return below_full_scale(at_level(samples, LEVEL_DBFS) + at_level(babble, LEVEL_DBFS - snr_db))


def denoised(samples: Floats, random: Generator) -> Floats:
    """Noise, and then the spectral subtraction with which phones and editors remove it."""
    noise = at_level(background(len(samples), random), LEVEL_DBFS - random.uniform(8, 25))
    mixed = signal.stft(at_level(samples, LEVEL_DBFS) + noise, nperseg=_FRAME)[2]
    floor = np.mean(np.abs(signal.stft(noise, nperseg=_FRAME)[2]) ** 2, axis=1, keepdims=True)
    kept = 1 - random.uniform(1, 4) * floor / (np.abs(mixed) ** 2 + 1e-12)
    gain = kept.clip(min=10 ** (-random.uniform(10, 35) / 10)) ** random.uniform(0.5, 1)
    return signal.istft(mixed * gain, nperseg=_FRAME)[1][: len(samples)].astype(np.float32)


def speakerphone(samples: Floats, random: Generator) -> Floats:
    """A telephone call, played by a small loudspeaker that distorts, and recorded in a room."""
    call = codecs.telephone(samples, "GSM610" if random.random() < 0.5 else "ULAW")
    thin = signal.sosfilt(_filter(2, random.uniform(250, 600), "highpass"), call)
    resonance = signal.iirpeak(random.uniform(800, 3000), random.uniform(1, 5), SAMPLE_RATE)
    played = thin + random.uniform(0, 2) * signal.lfilter(*resonance, thin)
    recorded = room(np.tanh(at_level(played, random.uniform(-22, -8))), random)
    noise = at_level(background(len(recorded), random), LEVEL_DBFS - random.uniform(20, 40))
    return at_level(recorded, LEVEL_DBFS) + noise


def _filter(order: int, hertz: float, kind: str) -> np.ndarray:
    return signal.butter(order, hertz, kind, fs=SAMPLE_RATE, output="sos")


LINES: dict[str, Line] = {
    "Opus 24k": lambda samples, _: codecs.opus(samples),
    "MP3 32k": lambda samples, _: codecs.mp3(samples),
    "G.711": lambda samples, _: codecs.telephone(samples, "ULAW"),
    "GSM-FR": lambda samples, _: codecs.telephone(samples, "GSM610"),
    "AMR 12.2": lambda samples, _: codecs.amr(samples),
    "AMR 4.75": lambda samples, _: codecs.amr(samples, mode=0),
    "G.723.1": lambda samples, _: codecs.g723_1(samples),
    "Opus 8k": lambda samples, _: codecs.opus(samples, 8000, "voip"),
    "MP3 8k": lambda samples, _: codecs.mp3(samples, 8000, rate=8000),
    "Codec 2": lambda samples, random: codecs.codec2(samples, random.choice(["3200", "1300"])),
    "room": room,
    "noise": noisy,
    "denoiser": denoised,
    "speakerphone": speakerphone,
}

PHONE_LINES = ("G.711", "GSM-FR", "AMR 12.2", "AMR 4.75", "Opus 8k")  # those of ordinary calls


def through(line: str, samples: Floats, random: Generator) -> Floats:
    """`line` is a key of `LINES`, or several joined by "+", in their order."""
    for name in line.split("+"):
        samples = LINES[name](below_full_scale(samples), random)
    return below_full_scale(samples)


def through_together(line: str, clips: Sequence[Floats], random: Generator) -> list[Floats]:
    """Send the clips through one line with one set of settings, so that they share a room."""
    joined = through(line, np.concatenate([at_level(clip, LEVEL_DBFS) for clip in clips]), random)
    return np.split(joined, np.cumsum([len(clip) for clip in clips[:-1]]))
