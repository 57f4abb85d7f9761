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
from models.voiceprint import SYNTHETIC, Disguise

CHANGER, UNKNOWN_FAMILY = "changer", "unknown"

_FAMILY_SCALE = 10.0  # below SCALE, which makes the network surer of a family than it should be
_LEAST_SHIFT = 3  # semitones of pitch; less is within one voice's own range
_CLEAR_FAMILY = 0.7  # the share that one family needs to be named
_log_sum = np.logaddexp.reduce  # SciPy's logsumexp takes a hundred times as long on so few numbers


@dataclass(frozen=True)
class DisguiseDetector:
    """Logistic regressions on `cues`, with their prior odds in them; None if unfitted."""

    families: Sequence[str]  # of each class after the genuine one; a family may have several
    converted: Sequence[float] | None = None  # against undisguised speech
    changed: Sequence[float] | None = None  # a signal changer, against all other speech
    with_classifier: Sequence[float] | None = None  # as `converted`, with the classifier's cue too

    def cues(self, encoding: Encoding, kinds: Floats | None = None) -> np.ndarray:
        """1, then log-odds: of artefacts, of a converter, of a changer, and of a shifted voice.

        Given the classifier's logits, its log-odds against natural speech come last.
        """
        odds = SCALE * (encoding.methods[1:] - encoding.methods[0])
        changer = np.array(self.families) == CHANGER
        classes = [_log_sum(odds[kind]) if kind.any() else 0.0 for kind in (~changer, changer)]
        moved = np.abs(SHIFTS) >= _LEAST_SHIFT
        shifted = _log_sum(encoding.shifts[0, moved]) - _log_sum(encoding.shifts[0, ~moved])
        detected = [] if kinds is None else [_log_sum(kinds[LEAKING:]) - kinds[NATURAL]]
        return np.array([1.0, encoding.artefacts, *classes, shifted, *detected])

    def detect(self, encoding: Encoding, kinds: Floats | None = None) -> Disguise:
        """Without the classifier's logits, by the three-branch network alone."""
        cues = self.cues(encoding)
        converted, changed = (
            0.0 if weights is None else float(expit(cues @ weights))
            for weights in (self.converted, self.changed)
        )
        if kinds is not None and self.with_classifier is not None:
            converted = float(expit(self.cues(encoding, kinds) @ self.with_classifier))
            synthetic = float(softmax(kinds)[classifier.SYNTHETIC])
            if synthetic >= max(0.5, changed):
                return Disguise(max(synthetic, converted), SYNTHETIC)
        probability = max(converted, changed)
        if changed >= 0.5:
            return Disguise(probability, CHANGER)
        return Disguise(probability, self._family(encoding) if converted >= 0.5 else UNKNOWN_FAMILY)

    def _family(self, encoding: Encoding) -> str:
        shares: Counter = Counter()
        classes = softmax(_FAMILY_SCALE * encoding.methods[1:])
        for family, share in zip(self.families, classes, strict=True):
            shares[family] += share
        family, share = shares.most_common(1)[0]
        return family if share >= _CLEAR_FAMILY and family != CHANGER else UNKNOWN_FAMILY
