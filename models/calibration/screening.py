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

_MARGIN = 0.04  # hardly any score rises further at a second look


def near_in_gallery(
    calibration: Calibration, call: Voiceprint, gallery: Gallery, rate: float, ratio: float = np.inf
) -> bool:
    """Whether the call's best match may become a lead, or reach this likelihood ratio."""
    search = search_of(against_gallery(calibration, [call], gallery)[0], gallery.size)
    best = replace(search.best, score=search.best.score + _MARGIN)
    passes = best.score[0] > calibration.thresholds(search, [rate])[0, 0]
    return bool(passes or log_ratios(calibration.lines, best)[0][0] >= np.log10(ratio))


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

    A converted call is linked largely by pronunciation, so any screened call may get one with it.
    """
    if len(calls) < 2 or not any(call.screened for call in calls):
        return []
    each, near = per_search_rates(len(calls) - 1, [rate]), set()
    for pairs, ends in pairs_of_calls(calibration, calls):
        passes = pairs.score + _MARGIN > calibration.call_thresholds(pairs, each)[:, 0]
        converted = pairs.call["disguised"] & ~pairs.call["changer"]
        near.update(np.unique(ends[(passes | converted) & ~pairs.call["synthetic"]]).tolist())
    return [index for index in sorted(near) if calls[index].screened]
