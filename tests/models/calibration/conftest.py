"""A calibration written by hand, so that every decision can be worked out on paper."""

import math

import pytest

from models.calibration import Calibration, Distributions
from models.calibration.calibration import MEASURED_AT, Rates
from models.calibration.imitation import ImitationGuard
from models.calibration.impostors import BestImpostor
from models.calibration.ratios import RatioModel

PREDICTORS = (
    *("one", "rivals", "shared_band", "cross_band", "disguise"),
    *("inverse_seconds", "known_inverse_seconds", "inverse_references"),
    *("cohort_score", "known_cohort_score", "degradation", "rivals_squared", "changer"),
)


def fit(size, **centre):
    margins = {"wideband natural long": 0, "narrowband natural long": 1}
    margins |= {"cross-band natural long": 0, "wideband natural brief": 0}
    weights = [centre.get(name, 0) for name in PREDICTORS]
    spread = [math.log(2)] + [0] * (len(PREDICTORS) - 1)
    return BestImpostor(size, weights, spread, [0.5, 0.1, 0.01], [0, 1, 2], 0.5, 1, margins)


def rates(size, top1):
    return Rates(size, 50, 10, [r / 2 for r in MEASURED_AT], [0.25] * len(MEASURED_AT), top1, 1)


@pytest.fixture(scope="session")
def hand():
    line = RatioModel([-2, 0.25, 0, 0], lower=-1, upper=2.5)
    return Calibration(
        model="model",
        sources=["hand"],
        longest_s=12,
        cohort_mean=[],
        best_impostor=[
            fit(1, one=10, disguise=5, inverse_seconds=-10, inverse_references=-3, cross_band=-1),
            fit(100, one=20, rivals=1),
        ],
        two_calls=fit(1, one=7, known_inverse_seconds=10),
        two_disguised_calls=fit(1, one=30),
        guard=ImitationGuard(doubt=0.2, likeness=8),
        lines={"wideband natural long": line, "wideband converted long": line},
        validated={"wideband natural long": 0.2, "wideband converted long": 0.9},
        measured={
            "search": {"wideband natural long": [rates(1, 1.0), rates(100, 0.8)]},
            "archive": {"wideband natural long": [rates(3, None)]},
        },
        distributions={"wideband natural long": Distributions((0, 1), (0, 2), (2, 0))},
        own_floor={"": 3, "wideband natural long": 4},
    )
