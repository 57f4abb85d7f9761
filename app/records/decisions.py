"""What a calibration said of a search, comparison or hit, in the form in which it is stored."""

from dataclasses import asdict, dataclass
from datetime import datetime
from itertools import groupby
from typing import Any

from app.records import CalibrationInfo
from models.calibration import Decision, Distributions, Ratio, Threshold


@dataclass(frozen=True)
class Grounds:
    """The defaults stand for a model that isn't calibrated."""

    calibration: CalibrationInfo | None = None
    threshold: Threshold | None = None
    ratios: tuple[Ratio, ...] = ()  # by rank
    leads: int = 0  # how many of the first ranks are
    impostor_cdf: tuple[tuple[float, float], ...] = ()
    distributions: Distributions | None = None


def to_stored(decision: Decision, calibration: CalibrationInfo, leads: int) -> dict[str, Any]:
    cdf, curves, adopted_at = decision.impostor_cdf, decision.distributions, calibration.adopted_at
    return {
        "calibration": asdict(calibration) | {"adopted_at": adopted_at and adopted_at.isoformat()},
        "threshold": asdict(decision.threshold),
        # In runs, since most of a long ranking stands at the lower bound.
        "ratios": [[len(list(run)), dict(vars(ratio))] for ratio, run in groupby(decision.ratios)],
        "leads": leads,
        "impostor_cdf": [*map(list, zip(cdf.scores, cdf.probabilities, strict=True))],
        "distributions": curves and dict(vars(curves)),  # `asdict` would copy number by number
    }


def from_stored(stored: dict[str, Any] | None) -> Grounds:
    if stored is None:
        return Grounds()
    info, curves = stored["calibration"], stored["distributions"]
    adopted_at = info["adopted_at"] and datetime.fromisoformat(info["adopted_at"])
    return Grounds(
        calibration=CalibrationInfo(info["name"], info["sha256"], adopted_at),
        threshold=Threshold(**stored["threshold"]),
        ratios=tuple(each for n, ratio in stored["ratios"] for each in [Ratio(**ratio)] * n),
        leads=stored["leads"],
        impostor_cdf=tuple((score, share) for score, share in stored["impostor_cdf"]),
        distributions=curves and Distributions(**{k: tuple(v) for k, v in curves.items()}),
    )
