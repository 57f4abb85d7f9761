"""calibration.json, which lies beside a model's weights."""

import json
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any

from models.calibration.calibration import Calibration, Distributions, Rates
from models.calibration.conditions import KEYS, KINDS
from models.calibration.imitation import ImitationGuard
from models.calibration.impostors import BestImpostor
from models.calibration.ratios import RatioModel
from models.drafts import replacing
from models.errors import ModelError
from models.model import Model

# Format 5 adds only `for_adapted`. A calibration without that stays readable by earlier releases.
_FORMAT, _FORMAT_IF_ADAPTED = 4, 5
_ADVICE = "Fit one with `trident calibrate`."


class NotCalibratedError(ModelError):
    """The model can rank suspects, but has no threshold to give a lead by."""


def load_calibration(model: Model) -> Calibration:
    try:
        calibration = _parsed(model.calibration.read_bytes(), str(model.calibration))
    except FileNotFoundError:
        raise NotCalibratedError(f"{model.folder} has no calibration. {_ADVICE}") from None
    except OSError as error:
        raise ModelError(f"{model.calibration} can't be read: {error.strerror}.") from error
    if calibration.model != model.sha256:
        raise NotCalibratedError(f"{model.calibration} was fitted for other weights. {_ADVICE}")
    return calibration


def supplied_calibration(model: Model) -> Calibration | None:
    """The model's own calibration, if it has a readable one."""
    try:
        return load_calibration(model)
    except ModelError:
        return None


@lru_cache(maxsize=4)
def _parsed(content: bytes, name: str) -> Calibration:
    return parse_calibration(content, name)


def save_calibration(calibration: Calibration, path: Path) -> None:
    """Replace `path` whole or not at all."""
    with replacing(path) as draft:
        draft.write_text(calibration_text(calibration), encoding="utf-8")


def calibration_text(calibration: Calibration) -> str:
    fields = asdict(
        calibration, dict_factory=lambda items: dict(i for i in items if i != ("for_adapted", None))
    )
    version = _FORMAT_IF_ADAPTED if calibration.adapted else _FORMAT
    exact = json.dumps({"format": version, **fields}, allow_nan=False)
    rounded = json.loads(exact, parse_float=lambda digits: float(f"{float(digits):.6g}"))
    return json.dumps(rounded) + "\n"


def parse_calibration(text: str | bytes, name: str = "The stored text") -> Calibration:
    try:
        stored = json.loads(text)
        if (version := stored.pop("format")) > _FORMAT_IF_ADAPTED:
            raise ModelError(f"{name} is from a later version. Update Trident.")
        if version == 2:
            _upgrade(stored)
        if suspicion := stored["guard"].get("suspicion"):
            suspicion += [0.0] * (4 - version)  # formats 3 and 4 each added a predictor
        return _calibration(stored)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ModelError(f"{name} can't be read as a calibration. {_ADVICE}") from error


def _calibration(stored: dict[str, Any]) -> Calibration:
    disguised = stored["two_disguised_calls"]
    parts: dict[str, Any] = {
        "best_impostor": [BestImpostor(**fit) for fit in stored["best_impostor"]],
        "two_calls": BestImpostor(**stored["two_calls"]),
        "two_disguised_calls": disguised and BestImpostor(**disguised),
        "guard": ImitationGuard(**stored["guard"]),
        "lines": {key: RatioModel(**line) for key, line in stored["lines"].items()},
        "measured": {
            task: {key: [Rates(**r) for r in by_size] for key, by_size in by_key.items()}
            for task, by_key in stored["measured"].items()
        },
        "distributions": {
            key: Distributions(**{curve: tuple(values) for curve, values in curves.items()})
            for key, curves in stored["distributions"].items()
        },
    }
    parts |= {k: _calibration(stored[k]) for k in ("for_disguised", "for_adapted") if stored.get(k)}
    return Calibration(**(stored | parts))


def _upgrade(stored: dict[str, Any]) -> None:
    """Convert format 2's conditions and fits in place, so that it gives the same decisions.

    Format 2 had one condition for all calls of 5 s or more, one ratio model for all lengths, and
    lacked the last three predictors of the best impostor.
    """
    fits = [*stored["best_impostor"], stored["two_calls"], stored["two_disguised_calls"]]
    by_key = [stored["validated"], stored["distributions"], stored["own_floor"]]
    by_key += stored["measured"].values()
    for fit in filter(None, fits):
        fit["centre"] += [0.0] * 3
        fit["log_spread"] += [0.0] * 3
        by_key.append(fit["margins"])
    for table in by_key:
        table |= {k.replace(" long", " extended"): v for k, v in table.items() if " long" in k}
    lines = stored["lines"]
    stored["lines"] = {k: lines[kind] for k, kind in zip(KEYS, KINDS, strict=True) if kind in lines}
