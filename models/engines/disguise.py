"""From the networks' outputs to a probability of disguise and a likely family."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from models.engines.encoder import Encoding
from models.network import classifier
from models.network.classifier import LEAKING, NATURAL
from models.network.trident import SCALE, SHIFTS
from models.units import Floats
from models.voiceprint import DISGUISED_FROM, SYNTHETIC, UNKNOWN_FAMILY, Disguise

CHANGER = "changer"

_FAMILY_SCALE = 10.0  # turns cosines into logits. Training's `SCALE` would be overconfident
_LEAST_SHIFT = 3  # semitones of pitch; a smaller shift is within one voice's own range
_CLEAR_FAMILY = 0.7  # the probability that a family needs in order to be named
# Speech is plainly natural under this probability of disguise and these log-odds of synthesis.
_PLAIN_BELOW, _SPOKEN_BELOW = 0.1, -0.5
# Restored speech counts as converted from this probability. It is above a half because a voice
# changer's own artefacts remain after it is undone.
_CONVERTED_BENEATH_FROM = 0.8
_log_sum = np.logaddexp.reduce  # SciPy's logsumexp takes a hundred times as long on so few numbers


def _against_natural(kind_logits: Floats) -> float:
    """The speech classifier's log-odds that the speech is converted or synthetic."""
    return float(_log_sum(kind_logits[LEAKING:]) - kind_logits[NATURAL])


@dataclass(frozen=True)
class DisguiseDetector:
    """Logistic regressions on `cues`.

    Each is a list of weights, or None if it wasn't fitted. The first weight is the intercept, which
    includes the prior odds of disguise.
    """

    # The family of each of the method branch's classes after the genuine one.
    families: Sequence[str]
    converted: Sequence[float] | None = None  # converted against undisguised speech
    changed: Sequence[float] | None = None  # a voice changer against all other speech
    # As `converted`, with the speech classifier's cue too.
    with_classifier: Sequence[float] | None = None

    def cues(self, encoding: Encoding, kind_logits: Floats | None = None) -> np.ndarray:
        """The regressions' inputs: the constant 1, and then four or five log-odds.

        They are the artefact detector's; the method branch's for a converter, and for a voice
        changer; the shift head's for a shifted pitch; and, given the speech classifier's logits,
        its log-odds against natural speech.
        """
        odds = SCALE * (encoding.methods[1:] - encoding.methods[0])
        changer = np.array(self.families) == CHANGER
        classes = [_log_sum(odds[kind]) if kind.any() else 0.0 for kind in (~changer, changer)]
        moved = np.abs(SHIFTS) >= _LEAST_SHIFT
        shifted = _log_sum(encoding.shifts[0, moved]) - _log_sum(encoding.shifts[0, ~moved])
        detected = [] if kind_logits is None else [_against_natural(kind_logits)]
        return np.array([1.0, encoding.artefacts, *classes, shifted, *detected])

    def detect(self, encoding: Encoding, kind_logits: Floats | None = None) -> Disguise:
        """Without the speech classifier's `kind_logits`, only the encoding is used."""
        cues = self.cues(encoding)
        converted, changed = (
            0.0 if weights is None else float(expit(cues @ weights))
            for weights in (self.converted, self.changed)
        )
        if kind_logits is not None and self.with_classifier is not None:
            converted = float(expit(self.cues(encoding, kind_logits) @ self.with_classifier))
            synthetic = float(softmax(kind_logits)[classifier.SYNTHETIC])
            if synthetic >= max(0.5, changed):
                return Disguise(max(synthetic, converted), SYNTHETIC)
        probability = max(converted, changed)
        if changed >= 0.5:
            return Disguise(probability, CHANGER)
        return Disguise(probability, self._family(encoding) if converted >= 0.5 else UNKNOWN_FAMILY)

    def beneath_changer(self, restored: Encoding, kind_logits: Floats | None) -> Disguise | None:
        """The conversion that a voice changer was laid over, or None if there seems to be none.

        `kind_logits` are of the speech as recorded. The speech classifier learnt voice changers as
        natural speech, so it hears a converter through one.
        """
        found = self.detect(restored)
        if found.family != CHANGER and found.probability >= _CONVERTED_BENEATH_FROM:
            return found
        if kind_logits is None or self.with_classifier is None:
            return None
        odds = _against_natural(kind_logits)
        return Disguise(float(expit(odds)), UNKNOWN_FAMILY) if odds > 0 else None

    def screen(
        self, encoding: Encoding, by_window: Sequence[float], phase_logits: Floats
    ) -> Disguise | None:
        """The disguise of plainly natural speech, or None if there is any doubt.

        `by_window` holds each window's probability of disguise. A good synthetic voice passes the
        encoding's detectors, so the phase classifier is asked about that.
        """
        probability = self.detect(encoding).probability
        synthetic = phase_logits[classifier.SYNTHETIC] - phase_logits[NATURAL]
        if (
            probability >= _PLAIN_BELOW
            or max(by_window, default=0) >= DISGUISED_FROM
            or (self.with_classifier is not None and synthetic >= _SPOKEN_BELOW)
        ):
            return None
        return Disguise(probability, UNKNOWN_FAMILY, screened=True)

    def _family(self, encoding: Encoding) -> str:
        shares: Counter = Counter()
        classes = softmax(_FAMILY_SCALE * encoding.methods[1:])
        for family, share in zip(self.families, classes, strict=True):
            shares[family] += share
        family, share = shares.most_common(1)[0]
        return family if share >= _CLEAR_FAMILY and family != CHANGER else UNKNOWN_FAMILY
