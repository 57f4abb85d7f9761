"""Voice changers by signal processing, as in voice-changer apps and McAdams anonymisation."""

from dataclasses import dataclass

import numpy as np
import scipy.signal
import torch

from models.signal.shifting import FFT, HOP, move_formants, play_faster, warp_envelope
from models.signal.vocoder import track_pitch
from models.units import SAMPLE_RATE, Floats


@dataclass(frozen=True, eq=False)
class Changed:
    samples: Floats
    pitch: float = 0.0  # semitones; both are zero where the change isn't a shift
    formants: float = 0.0


def stretch_by_overlap(samples: Floats, factor: float, segment: int) -> Floats:
    """WSOLA: lay segments end to end, each cut where it best continues the one before."""
    overlap, search = min(192, segment // 2), 240
    fade = np.linspace(0, 1, overlap, dtype=np.float32)
    length, step = round(len(samples) * factor), segment - overlap
    padded = np.pad(samples, (0, 3 * segment + search))
    out = np.zeros(length + segment, np.float32)
    for at in range(0, length, step):
        near = round(at / factor)
        tail = out[at : at + overlap]
        start = near + np.correlate(padded[near : near + search + overlap], tail).argmax()
        piece = padded[start : start + segment].copy()
        piece[:overlap] = piece[:overlap] * fade + tail * (1 - fade)
        out[at : at + segment] = piece
    return out[:length]


def stretch_by_phase(samples: Floats, factor: float, size: int) -> Floats:
    """A phase vocoder whose bins are locked to the nearest spectral peak."""
    hop, window = size // 4, torch.hann_window(size)
    length = round(len(samples) * factor)
    starts = (torch.arange(length // hop + 1) * hop / factor).round().long()
    padded = torch.from_numpy(np.pad(samples, (size // 2, 2 * size)))
    now, later = (
        torch.fft.rfft(padded[(starts + lag)[:, None] + torch.arange(size)] * window)
        for lag in (0, hop)
    )
    slip = (later[:-1] * now[1:].conj()).angle().numpy()
    peaks = torch.max_pool1d_with_indices(now.abs(), 5, 1, 2)[1].numpy()
    turn = np.zeros(now.shape, np.float32)
    for frame in range(1, len(now)):
        turn[frame] = (turn[frame - 1] + slip[frame - 1])[peaks[frame]]
    frames = now * torch.polar(torch.ones(()), torch.from_numpy(turn))
    return torch.istft(frames.T, size, hop, window=window, length=length).numpy()


def psola(samples: Floats, pitch_ratio: float, factor: float) -> Floats:
    """Respace the voice's periods, which moves the pitch and leaves the formants."""
    pitch, voiced = (x.numpy() for x in track_pitch(torch.from_numpy(samples)))
    periods = np.where(voiced, SAMPLE_RATE / pitch, HOP).round().astype(int)
    margin = 2 * int(periods.max())
    padded, marks = np.pad(samples, margin), [0]
    smooth = scipy.signal.lfilter([1], [1, -0.9], padded)
    while marks[-1] + margin < len(samples):
        period = periods[marks[-1] // HOP]
        first = marks[-1] + period - period // 8
        marks.append(first + int(smooth[margin + first :][: period // 4].argmax()))
    length, at, places = round(len(samples) * factor), 0.0, np.array(marks)
    out = np.zeros(length + 2 * margin, np.float32)
    while at < length:
        mark = places[np.abs(places - at / factor).argmin()]
        period = periods[mark // HOP]
        grain = padded[margin + mark - period :][: 2 * period] * np.hanning(2 * period)
        out[margin + round(at) - period :][: 2 * period] += grain
        at += period / pitch_ratio if voiced[mark // HOP] else period
    return out[margin : margin + length]


def change(samples: Floats, random: np.random.Generator) -> Changed:
    """Apply one random changer, with settings such as its users choose."""
    # The kinds are 0: WSOLA, 1: a phase vocoder, 2: PSOLA, 3: resampling and 4: McAdams.
    kind = random.choice(5, p=[0.3, 0.3, 0.28, 0.06, 0.06])
    pitch = float(random.choice([-1, 1]) * random.uniform(2.5, 8))
    if kind == 4:  # McAdams: each resonance's angle is raised to a power
        angles = torch.linspace(0, torch.pi, FFT // 2 + 1)
        origins = angles ** (1 / random.uniform(0.7, 0.9)) / torch.pi * (FFT // 2)
        return Changed(warp_envelope(samples, origins))
    if kind == 3:
        return Changed(play_faster(samples, pitch), pitch, pitch)
    if kind == 2:  # a change of sex: low voices mostly go up, and high ones down
        own = float(track_pitch(torch.from_numpy(samples))[0].median())
        sign = (1 if own < 160 else -1) * (1 if random.random() < 0.8 else -1)
        wanted = own * 2 ** (sign * random.uniform(3, 12) / 12)
        pitch = float(12 * np.log2(np.clip(wanted, 70, 330) / own))
        formants = float(sign * random.uniform(1.5, 4.5))
        faster = play_faster(samples, formants)
        shifted = psola(faster, 2 ** ((pitch - formants) / 12), len(samples) / len(faster))
        return Changed(shifted, pitch, formants)
    # Many apps can preserve the formants, above all those with a phase vocoder. Some move them
    # against the shift beforehand, by a plain cepstral envelope; others move them back afterwards.
    preserves = random.random() < (0.1, 0.4)[kind]
    beforehand = preserves and random.random() < 0.6
    if beforehand:
        samples = move_formants(samples, -pitch, rounds=1)
    factor = 2 ** (pitch / 12)
    if kind == 0:
        stretched = stretch_by_overlap(samples, factor, int(random.integers(500, 1400)))
    else:
        stretched = stretch_by_phase(samples, factor, int(random.choice([512, 768, 1024])))
    shifted = play_faster(stretched, pitch)
    if preserves and not beforehand:
        shifted = move_formants(shifted, -pitch)
    return Changed(shifted, pitch, 0.0 if preserves else pitch)
