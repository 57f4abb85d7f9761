"""Fitting the probability of disguise on validation speakers, and measuring it fairly."""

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

# Of disguise: one call in four. At even odds a tenth of natural calls would lose their lead.
_PRIOR_LOG_ODDS = float(np.log(1 / 3))
_FOLDS = 5


class Example(NamedTuple):
    entry: Entry
    encoding: Encoding
    kinds: Floats | None  # the speech classifier's logits, if the model has one


def fit_detector(families: Sequence[str], examples: Sequence[Example]) -> DisguiseDetector | None:
    """None without examples of both kinds: an uncalibrated probability isn't shown to anyone."""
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
    if examples[0].kinds is None:
        return detector
    cues = np.array([detector.cues(each.encoding, each.kinds) for each in examples])
    return replace(detector, with_classifier=fit(cues[~changed], disguised[~changed]))


def detection_eers(families: Sequence[str], examples: Sequence[Example]) -> dict[str, float | None]:
    """Each disguised condition's probes against all undisguised ones.

    A probe is judged by a fit that never heard its speaker.
    """
    judged = []
    for fold in range(_FOLDS):
        detector = fit_detector(families, [each for each in examples if _fold(each.entry) != fold])
        judged += [
            (entry, detector.detect(encoding, kinds).probability)
            for entry, encoding, kinds in examples
            if detector and _fold(entry) == fold and entry.role == PROBE
        ]

    def eer(condition: str) -> float | None:
        trials = [
            (p, e.disguised) for e, p in judged if not e.disguised or e.condition == condition
        ]
        return Roc(*map(np.array, zip(*trials, strict=True))).eer()

    return {name: eer(name) for name in sorted({e.condition for e, _ in judged if e.disguised})}


def _fold(entry: Entry) -> int:
    return zlib.crc32(entry.speaker.encode()) % _FOLDS
