"""The kinds of call whose error rates are measured apart."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import product

from models.signal.speech import SHORT_SPEECH_S
from models.voiceprint import DISGUISED_FROM, Voiceprint

LEAST_SPEAKERS = 8  # for anything to be fitted to a condition
LEAST_CALLS = 20  # for a figure to be stated for it

_BRIEF_S = 2.5
_BANDS = {
    "wideband": "wideband speech",
    "cross-band": "telephone-band speech against wideband references",
    "narrowband": "telephone-band speech",
}
_DISGUISES = {"natural": "no disguise heard", "changer": "voice changer", "converted": "disguised"}
_LENGTHS = {
    "brief": f"under {_BRIEF_S:g} s",
    "short": f"{_BRIEF_S:g} to {SHORT_SPEECH_S:g} s",
    "long": f"{SHORT_SPEECH_S:g} s or more",
}

# By `Condition.code`
KEYS = tuple(map(" ".join, product(_BANDS, _DISGUISES, _LENGTHS)))
KINDS = tuple(key.rpartition(" ")[0] for key in KEYS)  # without the length


@dataclass(frozen=True)
class Condition:
    """What can be told of a comparison without knowing the history of its recordings."""

    band: str
    disguise: str | None  # None where the engine can't tell
    length: str

    @classmethod
    def of(cls, voiceprint: Voiceprint, narrowband_suspect: bool = True) -> "Condition":
        band = "narrowband" if narrowband_suspect else "cross-band"
        disguise = None
        if heard := voiceprint.disguise:
            family = "changer" if heard.family == "changer" else "converted"
            disguise = family if heard.probability >= DISGUISED_FROM else "natural"
        length = bisect_right((_BRIEF_S, SHORT_SPEECH_S), voiceprint.net_speech_s)
        return cls(band if voiceprint.narrowband else "wideband", disguise, list(_LENGTHS)[length])

    @property
    def disguised(self) -> bool | None:
        return None if self.disguise is None else self.disguise != "natural"

    @property
    def key(self) -> str:
        return f"{self.band} {self.disguise or 'natural'} {self.length}"

    @property
    def code(self) -> int:
        return KEYS.index(self.key)

    @property
    def words(self) -> str:
        disguise = _DISGUISES[self.disguise] if self.disguise else "assumed undisguised"
        return f"{_BANDS[self.band]}, {_LENGTHS[self.length]}, {disguise}"
