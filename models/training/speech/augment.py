"""Rooms, noise, equalisation and dropped frames.

Most training speakers were recorded once, so without these the network learns their microphones.
Real codecs are too slow to run on every crop, so the `coded` shard has been through them already.
We don't use torchaudio, whose wheel doesn't import beside the CPU-only torch.
"""

from dataclasses import dataclass

import numpy as np
import scipy.signal

from models.signal import lines
from models.signal.mel import band_edges
from models.signal.speech import LEVEL_DBFS, at_level
from models.training.speech.shard import Shard
from models.units import SAMPLE_RATE, Floats

_LONGEST_ECHO = SAMPLE_RATE // 2


@dataclass(frozen=True)
class Augmentation:
    """The share of crops that gets each kind of augmentation."""

    speed: float = 0.3
    room: float = 0.2
    noise: float = 0.3
    equalise: float = 0.7
    telephone_band: float = 0.1
    drop: float = 0.3


def in_room(samples: Floats, rooms: Shard | None, random: np.random.Generator) -> Floats:
    """A recorded room or, since those are few, a simulated one."""
    if not rooms or random.random() < 0.5:
        return lines.room(samples, random)
    response = rooms.read(rooms.takes[random.integers(len(rooms.takes))])
    response = response[np.abs(response).argmax() :][:_LONGEST_ECHO]
    # A random fade makes many rooms, mostly drier ones, out of each response.
    fade = np.exp(-np.arange(len(response), dtype=np.float32) / random.uniform(200, 4000))
    wet = scipy.signal.fftconvolve(samples, (response * fade).astype(np.float32))[: len(samples)]
    return at_level(wet, LEVEL_DBFS) + samples * np.float32(random.uniform(0, 2))


def with_noise(samples: Floats, noises: Shard | None, random: np.random.Generator) -> Floats:
    if noises and random.random() < 0.7:
        noise = noises.crop(noises.takes[random.integers(len(noises.takes))], len(samples), random)
    else:
        noise = random.standard_normal(len(samples), np.float32)
    signal_to_noise = random.uniform(8, 35)
    return at_level(samples, LEVEL_DBFS) + at_level(noise, LEVEL_DBFS - signal_to_noise)


def colour(power: Floats, chances: Augmentation, random: np.random.Generator) -> Floats:
    """Apply a random gain, equaliser, band limit and dropout to a crop's (frame, band) power."""
    frames, bands = power.shape
    gain_db = np.full(bands, random.uniform(-4, 4))
    if random.random() < chances.equalise:
        knots = random.integers(3, 10)
        curve = random.normal(0, random.uniform(1, 5), knots)
        gain_db += np.interp(np.linspace(0, knots - 1, bands), np.arange(knots), curve)
    hertz = band_edges(bands)[1:-1]
    if random.random() < chances.telephone_band:
        gain_db -= np.clip((hertz - random.uniform(3300, 3800)) / 5, 0, 90)
        gain_db -= np.clip((random.uniform(0, 350) - hertz) / 7, 0, 40)
    elif random.random() < chances.equalise / 4:  # a recorder's or codec's own upper limit
        gain_db -= np.clip((hertz - random.uniform(5500, 7800)) / 10, 0, 60)
    power = power * (10 ** (gain_db / 10)).astype(np.float32)
    if random.random() < chances.drop:
        start = random.integers(frames)
        power[start : start + random.integers(2, 12)] *= 1e-4
    return power
