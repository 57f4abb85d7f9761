"""Noise, clipping and bandwidth of speech, measured without a clean copy."""

import numpy as np

from models.signal.band import FRAME, frame_power, sampled_frames
from models.signal.levels import Mask, widened
from models.signal.speech import Speech
from models.units import SAMPLE_RATE, Floats

_HIGHEST_SNR_DB = 60.0
_PAUSE_STEPS = 10  # the noise is measured in the speech and this many steps to either side
_FRAMES = 4000  # about this many frames are sampled for a measure
_BAND_DEPTH_DB = 50.0  # the spectrum ends where it has fallen this far below its peak


def snr_db(power: Floats, spoken: Mask) -> float:
    """The power of the speech against that of the quietest steps in and around it.

    Digital silence is left out, since it is no measure of the noise.
    """
    around = power[widened(spoken, _PAUSE_STEPS)]
    speech = float(power[spoken].mean(dtype=np.float64))
    live = around[around > speech * 1e-7]
    noise = float(np.quantile(live, 0.08)) if len(live) else speech
    ratio = max(speech - noise, 0.1 * noise, 1e-30) / max(noise, 1e-30)
    return round(min(10 * float(np.log10(ratio)), _HIGHEST_SNR_DB), 1)


def clipping(samples: Floats) -> float:
    """The share of samples piled up at a limit, where speech's amplitudes should thin out.

    Looking for the pile, not for full scale, finds clipping that was later scaled or resampled.
    """
    values = sampled_frames(samples, _FRAMES).ravel()
    return round(
        sum(_piled(side.compress(side > 0)) for side in (values, -values)) / len(values), 5
    )


def _piled(amplitudes: Floats) -> int:
    """How many of these positive amplitudes are clipped.

    In a histogram of 16 bins, clipping shows as a bin in the upper ten that holds clearly more than
    the emptiest of the four below it: twice as many, plus five standard deviations of the count.
    """
    if len(amplitudes) < 100:
        return 0
    bins = (amplitudes / amplitudes.max() * 16).astype(int)  # several times as fast as `histogram`
    counts = np.bincount(bins.clip(max=15))
    for top in 6 + np.argsort(-counts[6:]):
        dip = counts[top - 4 : top].min()
        if counts[top] > 2 * dip + 5 * np.sqrt(dip + 4) and dip > 0:
            return int(np.maximum(counts[top - 1 :] - dip / 2, 0).sum())
    flat = int((amplitudes > 0.999 * amplitudes.max()).sum())  # clipping too rare to form a pile
    return flat if flat >= 20 else 0


def bandwidth_hz(speech: Speech) -> float:
    """Where the speech's spectrum ends, steady hiss aside. It agrees with `Speech.narrowband`."""
    frames = sampled_frames(speech.samples, _FRAMES)
    power = np.sort(frame_power(frames).T.copy())  # sorting is faster than `quantile`
    floor = power[:, round(0.2 * (power.shape[1] - 1))]
    varying = power.mean(axis=1) - 8 * floor  # steady noise's mean is only 4.5 times its floor
    smooth = np.convolve(varying, np.ones(5), "same")
    present = np.flatnonzero(smooth > smooth.max() * 10 ** (-_BAND_DEPTH_DB / 10))
    edge = round(float(present.max(initial=0)) * SAMPLE_RATE / FRAME, -2)
    return min(edge, 4000.0) if speech.narrowband else max(edge, 4400.0)
