import numpy as np
import pytest

from models.calibration.fitting.regression import _regress


def test_one_outlying_search_does_not_overflow_the_fit():
    """The optimiser's first step makes that search's spread absurdly small."""
    side = np.resize([-1.0, 1.0], 100_000)
    best = np.random.default_rng(0).normal(0.3, np.where(side > 0, 0.02, 0.1))
    side[1] = 150
    predictors = np.column_stack([np.ones(len(side)), *[side] * 6])
    centre, _ = _regress(predictors, best, 0.0)
    assert centre[0] == pytest.approx(0.3, abs=0.01)
