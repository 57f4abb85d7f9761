"""Narrowing many stored calls down to the few that are worth reading beside a new one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.calibration.screening import margin_against_screened
from models.units import Floats
from models.voiceprint import PRONUNCIATION, Voiceprint, query, scores, template


@dataclass(frozen=True, eq=False)
class StoredCall:
    """As much of a call's voiceprint as is kept in memory."""

    template: Floats
    screened: bool
    disguised: Voiceprint | None  # all of it, if it is a person's disguised voice

    @classmethod
    def of(cls, call: Voiceprint) -> "StoredCall":
        disguised = call.disguise and call.disguise.detected and not call.synthetic
        return cls(template([call]), call.screened, call if disguised else None)


def by_timbre(own: Voiceprint, calls: Sequence[StoredCall]) -> list[int]:
    """The calls' indices, nearest first. Screened and full calls compete in timbre as equals."""
    if not calls:
        return []
    timbre = query(own.parts, [place < PRONUNCIATION for place in range(len(own.parts))])
    return np.argsort(-(_templates(calls) @ timbre), kind="stable").tolist()


def likeliest_links(own: Voiceprint, calls: Sequence[StoredCall], count: int) -> list[int]:
    """The indices of the `count` calls that score best, and of any that may at a second look.

    A disguised call is the questioned side of its pair, so the best of those are added too.
    """
    found, screened = scores(own, _templates(calls)), np.array([c.screened for c in calls])
    best = np.argsort(-found)[:count]
    may_rise = screened & (found + margin_against_screened(own) >= found[best[-1]])
    known = template([own])[None]
    questioned = {i: scores(c.disguised, known)[0] for i, c in enumerate(calls) if c.disguised}
    disguised = sorted(questioned, key=lambda index: -questioned[index])[:count]
    return list(dict.fromkeys([*best.tolist(), *np.flatnonzero(may_rise).tolist(), *disguised]))


def _templates(calls: Sequence[StoredCall]) -> Floats:
    return np.array([call.template for call in calls])
