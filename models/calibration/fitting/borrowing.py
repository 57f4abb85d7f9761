"""Borrowing what a model's own calibration knows of disguise, for lists with few imitations.

Few labs hold conversions of their own speakers. Without them a fit can't learn the imitation
guard, or the thresholds of disguised calls. docs/validation.md describes the outcome.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from models.calibration.calibration import Calibration
from models.calibration.conditions import DISGUISED_KEYS, LEAST_SPEAKERS
from models.trials.corpus import Corpus

LEAST_IMITATIONS = 100  # fewer can't show whether the guard lets 1% through

_Value = TypeVar("_Value")


def must_borrow(corpora: Sequence[Corpus], supplied: Calibration) -> bool:
    """Whether `supplied` has learnt the guard, and the lists have too few imitations for that."""
    callers = []
    for corpus in corpora:
        suspects = corpus.suspects
        callers += [e.speaker for e, _ in corpus.probes if e.disguised and e.imitated in suspects]
    few = len(callers) < LEAST_IMITATIONS or len(set(callers)) < LEAST_SPEAKERS
    return few and bool(supplied.guard.suspicion)


def with_borrowed_rules(own: Calibration, supplied: Calibration) -> Calibration:
    """`own` with the supplied guard, and the supplied thresholds for disguised calls."""
    lender = supplied.for_disguised or supplied
    lender = replace(lender, cohort_mean=[], measured={}, distributions={})  # large, and not read
    return replace(
        own,
        guard=supplied.guard,
        two_disguised_calls=supplied.two_disguised_calls,
        for_disguised=lender,
    )


def with_borrowed_figures(own: Calibration, supplied: Calibration) -> Calibration:
    """`own` with the supplied ratios and error rates for disguised calls."""
    return replace(
        own,
        lines=_merged(own.lines, supplied.lines),
        validated=_merged(own.validated, supplied.validated),
        measured={
            task: _merged(own.measured.get(task, {}), supplied.measured.get(task, {}))
            for task in (*own.measured, *supplied.measured)
        },
        distributions=_merged(own.distributions, supplied.distributions),
        own_floor=_merged(own.own_floor, supplied.own_floor),
    )


def _merged(own: Mapping[str, _Value], supplied: Mapping[str, _Value]) -> dict[str, _Value]:
    natural = {key: value for key, value in own.items() if key not in DISGUISED_KEYS}
    return natural | {key: value for key, value in supplied.items() if key in DISGUISED_KEYS}
