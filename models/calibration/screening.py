"""Which screened calls need a second look: those that wav2vec2 might bring over a threshold.

Each function asks its task's own question, with a margin added to the scores.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.calibration.calibration import Calibration
from models.calibration.comparisons import pairs_of_calls
from models.calibration.decision import against_gallery, search_of
from models.calibration.gallery import Gallery
from models.calibration.impostors import per_search_rates
from models.calibration.pairs import Searches
from models.calibration.ratios import log_ratios
from models.voiceprint import Voiceprint

_MARGIN = 0.04  # few of a screened call's own scores rise further at a second look
_MOST_ALIKE = 0.7  # hardly any two calls have a higher cosine of pronunciation


def margin_against_screened(call: Voiceprint) -> float:
    """How far this call's score against a screened one may rise at a second look.

    Nothing stands in for the pronunciation that the screened call's template lacks.
    """
    weight = 0.0 if call.screened else float((call.queries @ call.pronunciation).max())
    return max(_MARGIN, _MOST_ALIKE * weight)


def near_in_gallery(
    calibration: Calibration, call: Voiceprint, gallery: Gallery, rate: float, ratio: float = np.inf
) -> bool:
    """Whether the call's best match may become a lead, or any match reach this likelihood ratio."""
    pairs = against_gallery(calibration, [call], gallery)[0]
    threshold = calibration.thresholds(search_of(pairs, gallery.size), [rate])[0, 0]
    raised = replace(pairs, score=pairs.score + _MARGIN)
    supported = log_ratios(calibration.lines, raised)[0] >= np.log10(ratio)
    return bool(raised.score.max() > threshold or supported.any())


def near_in_archive(
    calibration: Calibration,
    references: Sequence[Voiceprint],
    calls: Sequence[Voiceprint],
    rate: float,
) -> list[int]:
    """The indices of the screened calls that may become hits."""
    pairs = against_gallery(calibration, calls, Gallery.of([references]))[:, 0]
    each = per_search_rates(len(calls), [rate])
    passes = pairs.score + _MARGIN > calibration.thresholds(Searches.one_to_one(pairs), each)[:, 0]
    return np.flatnonzero(passes & pairs.call["screened"]).tolist()


def near_each_other(
    calibration: Calibration, calls: Sequence[Voiceprint], rate: float
) -> list[int]:
    """The indices of the screened calls that may get a link.

    A second look can change which call of a pair is the questioned one, so both ways are tried.
    """
    if len(calls) < 2 or not any(call.screened for call in calls):
        return []
    each, near = per_search_rates(len(calls) - 1, [rate]), set()
    margins = np.array([margin_against_screened(call) for call in calls])
    for pairs, ends in pairs_of_calls(calibration, calls, both_ways=True):
        raised = pairs.score + margins[ends[:, 0]]
        passes = raised > calibration.call_thresholds(pairs, each)[:, 0]
        spoken = ~(pairs.call["synthetic"] | pairs.known["synthetic"])
        near.update(np.unique(ends[passes & spoken]).tolist())
    return [index for index in sorted(near) if calls[index].screened]
