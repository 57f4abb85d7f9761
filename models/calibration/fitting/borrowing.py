"""Borrowing from a model's own calibration what new lists can't teach.

Few labs hold conversions of their own speakers. Without them a fit can't learn the imitation
guard, or the thresholds of disguised calls. And one converter's calls say nothing of any others.
docs/validation.md describes the outcome.
"""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from models.calibration.calibration import IMITATION, RECORDINGS, Calibration
from models.calibration.conditions import ADAPTED_KEYS, DISGUISED_KEYS, LEAST_SPEAKERS
from models.trials.corpus import Corpus
from models.voiceprint import ADAPTED

LEAST_IMITATIONS = 100  # fewer can't show whether the guard lets 1% through

_Value = TypeVar("_Value")


def must_borrow(corpora: Sequence[Corpus], supplied: Calibration) -> bool:
    """Whether `supplied` has learnt the guard, and the lists have too few imitations for that.

    An adapted model's lists always borrow: they would mix its converter's calls with the others'.
    """
    if supplied.adapted:
        return True
    callers = []
    for corpus in corpora:
        suspects = corpus.suspects
        callers += [e.speaker for e, _ in corpus.probes if e.disguised and e.imitated in suspects]
    few = len(callers) < LEAST_IMITATIONS or len(set(callers)) < LEAST_SPEAKERS
    return few and bool(supplied.guard.suspicion)


def with_borrowed_rules(own: Calibration, supplied: Calibration) -> Calibration:
    """`own` with the supplied guard, and the supplied thresholds for disguised calls."""
    lender = replace(supplied.for_disguised or supplied, for_adapted=supplied.adapted)
    return replace(
        own,
        guard=supplied.guard,
        two_disguised_calls=supplied.two_disguised_calls,
        for_disguised=_rules(lender),
    )


def with_borrowed_figures(
    own: Calibration, lender: Calibration, keys: Container[str] = DISGUISED_KEYS | {ADAPTED}
) -> Calibration:
    """`own` with the lender's ratios and error rates in these conditions."""

    def merged(ours: Mapping[str, _Value], theirs: Mapping[str, _Value]) -> dict[str, _Value]:
        kept = {key: value for key, value in ours.items() if key not in keys}
        return kept | {key: value for key, value in theirs.items() if key in keys}

    return replace(
        own,
        lines=merged(own.lines, lender.lines),
        validated=merged(own.validated, lender.validated),
        measured={
            task: merged(own.measured.get(task, {}), lender.measured.get(task, {}))
            for task in (*own.measured, *lender.measured)
        },
        distributions=merged(own.distributions, lender.distributions),
        own_floor=merged(own.own_floor, lender.own_floor),
    )


def with_adapted_calls(base: Calibration, own: Calibration) -> Calibration:
    """An adapted model's calibration: `own` for its converter's calls, and `base` for all others.

    Adapting leaves the scores of those others as they were.
    """
    both = replace(base, model=own.model, for_adapted=_rules(own))
    # Misses between two recordings are left out: a conversion was compared with its own source.
    recordings = {
        key: [replace(rates, miss=None) for rates in by_size]
        for key, by_size in own.measured.get(RECORDINGS, {}).items()
    }
    imitations = {ADAPTED: own.measured.get(IMITATION, {}).get("", [])}
    measured = {**own.measured, RECORDINGS: recordings, IMITATION: imitations}
    return with_borrowed_figures(both, replace(own, measured=measured), ADAPTED_KEYS | {ADAPTED})


def _rules(calibration: Calibration) -> Calibration:
    """Without the large parts, which aren't read from a calibration within another."""
    return replace(calibration, cohort_mean=[], measured={}, distributions={})
