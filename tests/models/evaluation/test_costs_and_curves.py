from math import log2
from pathlib import Path

import numpy as np
import pytest

from models.evaluation.curves import Curves
from models.evaluation.figures import evaluate
from models.trials.lists import Entry
from models.trials.scores import Trials


@pytest.fixture
def trials():
    probes = [Entry(Path(s), s, "probe", c) for s, c in zip("ab", ("near", "far"), strict=True)]
    scores = np.array([[6.0, 1, 2], [4, 3, 5]])
    ratios = np.array([[1, -1, -1], [np.nan] * 3])
    return Trials(tuple("abc"), tuple(probes), scores, None, ratios=ratios)


def test_trials_that_are_not_validated_are_in_no_cllr(trials):
    result = evaluate(trials)
    assert (result.overall.cost.rated, result.overall.cost.cllr_min) == (0.5, 0)
    assert result.overall.cost.cllr == pytest.approx(log2(1.1))
    assert vars(result.conditions["far"].cost) == {"rated": 0, "cllr": None, "cllr_min": 1}


def test_curves_pass_through_the_counted_points(trials):
    curves = Curves.of(trials)
    assert curves.det.x.tolist() == [1, 0.75, 0.5, 0.5, 0.25, 0, 0]
    assert curves.det.y.tolist() == [0, 0, 0, 0.5, 0.5, 0.5, 1]
    assert curves.ranks.y.tolist() == [0.5, 0.5, 1]
    assert (curves.scores.same.x.tolist(), curves.scores.same.y.tolist()) == ([3, 6], [0.5, 1])
    assert (curves.ratios.other.x.tolist(), curves.ratios.other.y.tolist()) == ([-1], [1])
