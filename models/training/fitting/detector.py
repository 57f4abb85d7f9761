"""Fitting the probability of disguise on validation speakers, and cross-validating it."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from models.calibration.ratios import logistic_weights
from models.engines.disguise import CHANGER, DisguiseDetector
from models.engines.encoder import Encoding
from models.trials.lists import PROBE, Entry
from models.trials.metrics import Roc
from models.units import Floats

# The prior is that one call in four is disguised. At even odds, a tenth of natural calls would lose
# their lead.
_PRIOR_LOG_ODDS = float(np.log(1 / 3))
_FOLDS = 5


class Example(NamedTuple):
    entry: Entry
    encoding: Encoding
    kind_logits: Floats | None  # the speech classifier's logits, if the model has one


def fit_detector(families: Sequence[str], examples: Sequence[Example]) -> DisguiseDetector | None:
    """None without both disguised and undisguised examples, which calibrating it needs."""
    disguised = np.array([each.entry.disguised for each in examples])
    if len(set(disguised)) < 2:
        return None
    detector = DisguiseDetector(families)
    changed = np.array([each.entry.condition == CHANGER for each in examples])
    cues = np.array([detector.cues(each.encoding) for each in examples])

    def fit(rows: np.ndarray, positive: np.ndarray) -> list[float] | None:
        if not positive.any():
            return None
        constant, *slopes = logistic_weights(rows, positive).tolist()
        return [constant + _PRIOR_LOG_ODDS, *slopes]

    detector = replace(
        detector, converted=fit(cues[~changed], disguised[~changed]), changed=fit(cues, changed)
    )
    if examples[0].kind_logits is None:
        return detector
    cues = np.array([detector.cues(each.encoding, each.kind_logits) for each in examples])
    return replace(detector, with_classifier=fit(cues[~changed], disguised[~changed]))


def detection_eers(families: Sequence[str], examples: Sequence[Example]) -> dict[str, float | None]:
    """The EER of each disguised condition's probes against all undisguised ones.

    Each probe is scored by a fit that left out its speaker.
    """
    scored = []
    for fold in range(_FOLDS):
        detector = fit_detector(families, [each for each in examples if _fold(each.entry) != fold])
        scored += [
            (entry, detector.detect(encoding, kind_logits).probability)
            for entry, encoding, kind_logits in examples
            if detector and _fold(entry) == fold and entry.role == PROBE
        ]

    def eer(condition: str) -> float | None:
        trials = [
            (p, e.disguised) for e, p in scored if not e.disguised or e.condition == condition
        ]
        return Roc(*map(np.array, zip(*trials, strict=True))).eer()

    return {name: eer(name) for name in sorted({e.condition for e, _ in scored if e.disguised})}


def _fold(entry: Entry) -> int:
    return zlib.crc32(entry.speaker.encode()) % _FOLDS
