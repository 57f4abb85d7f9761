"""The likelihood ratios that casework would print for a list's trials."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from models.calibration import Calibration, Gallery, decide
from models.trials.corpus import Corpus
from models.trials.scores import Trials

_FALSE_LEAD_RATE = 0.01  # a decision needs one, but its ratios don't depend on it


def rated_trials(
    corpus: Corpus, calibration: Calibration | None, check: Callable[[], None] = lambda: None
) -> Trials:
    """Each probe is decided as a search of the list's gallery. `check` may raise to stop that."""
    trials = Trials.of(corpus)
    if calibration is None:
        return trials
    gallery = Gallery.of([[v for _, v in clips] for clips in corpus.suspects.values()])
    ratios = np.empty(trials.scores.shape)
    for row, (_, voiceprint) in enumerate(corpus.probes):
        check()
        decision = decide(calibration, voiceprint, gallery, _FALSE_LEAD_RATE)
        ratios[row] = [np.nan if r.value is None else r.value for r in decision.ratios]
    return replace(trials, ratios=np.log10(ratios))
