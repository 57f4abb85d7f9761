"""What the sweeps do to a probe's speech. The levels are those of the Trident paper, section 5."""

import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.signal import butter, sosfilt

from models.signal import codecs
from models.signal.speech import below_full_scale
from models.units import SAMPLE_RATE, Floats

_LOW_PASS_ORDER = 8


@dataclass(frozen=True)
class Treatment:
    sweep: str
    level: str
    change: Callable[[Floats], Floats | None]  # None where the level doesn't fit the speech

    @property
    def key(self) -> str:
        """The name of this treatment's folder in a cache."""
        return re.sub(r"\W+", "-", f"{self.sweep} {self.level}", flags=re.ASCII).strip("-")

    def applied_to(self, samples: Floats) -> Floats | None:
        changed = self.change(below_full_scale(samples))
        return None if changed is None else changed.astype(np.float32)


def white_noise(samples: Floats, snr_db: float) -> Floats:
    noise = _random(samples).standard_normal(len(samples), np.float32)
    return samples + noise * (samples.std() / noise.std() * 10 ** (-snr_db / 20))


def low_pass(samples: Floats, hertz: float) -> Floats:
    return sosfilt(butter(_LOW_PASS_ORDER, hertz, fs=SAMPLE_RATE, output="sos"), samples)


def first_seconds(samples: Floats, seconds: int) -> Floats | None:
    return samples[: seconds * SAMPLE_RATE] if len(samples) >= seconds * SAMPLE_RATE else None


def _changer(samples: Floats) -> Floats:
    from models.signal.changers import change  # imports torch

    return change(samples, _random(samples)).samples


def _random(samples: Floats) -> np.random.Generator:
    """A generator seeded by the speech, so that neither a list's order nor the cache matters."""
    return np.random.default_rng(zlib.crc32(samples.tobytes()))


SECOND_CONVERSION = Treatment("twice", "then a changer", _changer)
TREATMENTS = (
    Treatment("codecs", "G.711 mu-law", partial(codecs.telephone, subtype="ULAW")),
    Treatment("codecs", "G.711 A-law", partial(codecs.telephone, subtype="ALAW")),
    Treatment("codecs", "GSM-FR", partial(codecs.telephone, subtype="GSM610")),
    Treatment("codecs", "AMR-NB 12.2", codecs.amr),
    *(
        Treatment("noise", f"{db} dB", partial(white_noise, snr_db=db))
        for db in (30, 25, 20, 15, 10)
    ),
    # The paper's 8 kHz removes nothing at our sample rate.
    *(Treatment("lowpass", f"{k} kHz", partial(low_pass, hertz=1000 * k)) for k in (6, 4, 3, 2)),
    *(
        Treatment("mp3", f"{k} kbit/s", partial(codecs.mp3, bit_rate=1000 * k))
        for k in (128, 96, 64, 48, 32)
    ),
    *(Treatment("seconds", f"{s} s", partial(first_seconds, seconds=s)) for s in (8, 5, 3, 2, 1)),
    SECOND_CONVERSION,
)
