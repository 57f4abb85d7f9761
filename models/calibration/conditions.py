"""The kinds of call whose error rates are measured apart."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import product

from models.signal.speech import SHORT_SPEECH_S
from models.voiceprint import ADAPTED, Voiceprint

LEAST_SPEAKERS = 8  # for anything to be fitted to a condition
LEAST_CALLS = 20  # for a figure to be stated for it

_BANDS = {
    "wideband": "wideband speech",
    "cross-band": "telephone-band speech against wideband references",
    "narrowband": "telephone-band speech",
}
_NATURAL_STATES = ("natural", "poor-line", "very-poor-line")
# The `Voiceprint.degradation` from which a line is poor, and very poor.
_DEGRADATIONS = (0.05, 0.125)
_STATES = {
    "natural": "no disguise heard",
    "poor-line": "poor line, no disguise heard",
    "very-poor-line": "very poor line, no disguise heard",
    "changer": "voice changer",
    "converted": "disguised",
    ADAPTED: "the converter that the model was adapted to",
}
_BRIEF_S, _EXTENDED_S = 2.5, 15.0
_LENGTHS = {
    "brief": f"under {_BRIEF_S:g} s",
    "short": f"{_BRIEF_S:g} to {SHORT_SPEECH_S:g} s",
    "long": f"{SHORT_SPEECH_S:g} to {_EXTENDED_S:g} s",
    "extended": f"{_EXTENDED_S:g} s or more",
}

# Every `Condition.key`. A condition's `code` is its index here.
KEYS = tuple(map(" ".join, product(_BANDS, _STATES, _LENGTHS)))
KINDS = tuple(key.rpartition(" ")[0] for key in KEYS)  # the same keys without their length
DISGUISED_KEYS = frozenset(key for key in KEYS if key.split()[1] not in _NATURAL_STATES)
ADAPTED_KEYS = frozenset(key for key in KEYS if key.split()[1] == ADAPTED)


@dataclass(frozen=True)
class Condition:
    """What can be told of a comparison without knowing the history of its recordings."""

    band: str
    state: str | None  # a key of `_STATES`; None if the engine can't detect disguise
    length: str

    @classmethod
    def of(cls, voiceprint: Voiceprint, narrowband_suspect: bool = True) -> "Condition":
        band = "narrowband" if narrowband_suspect else "cross-band"
        state, disguise = None, voiceprint.disguise
        if disguise and disguise.detected:
            state = disguise.family if disguise.family in ("changer", ADAPTED) else "converted"
        elif disguise:
            state = _NATURAL_STATES[bisect_right(_DEGRADATIONS, voiceprint.degradation)]
        length = bisect_right((_BRIEF_S, SHORT_SPEECH_S, _EXTENDED_S), voiceprint.net_speech_s)
        return cls(band if voiceprint.narrowband else "wideband", state, list(_LENGTHS)[length])

    @property
    def disguised(self) -> bool | None:
        return None if self.state is None else self.state not in _NATURAL_STATES

    @property
    def key(self) -> str:
        return f"{self.band} {self.state or 'natural'} {self.length}"

    @property
    def code(self) -> int:
        return KEYS.index(self.key)

    @property
    def words(self) -> str:
        state = _STATES[self.state] if self.state else "assumed undisguised"
        return f"{_BANDS[self.band]}, {_LENGTHS[self.length]}, {state}"
