"""How a search that was made again differs from the stored one."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from app.outcome import TITLES
from app.outcome.numbers import counted
from app.records import Search
from app.records.decisions import Decision
from app.records.rows import to_candidates
from database.session import Session
from models.analysis import Analysis
from models.calibration import Ratio
from models.selection import overlap
from models.voiceprint import pool

SCORE_TOLERANCE = 0.0005  # half of the last digit that is shown
# A processor that computes in bfloat16 or int8 moves a score by up to about 0.02 from float32's.
SCORE_ROUNDING = 0.025
_PROBABILITY_ROUNDING = 0.1
_SPEECH_TOLERANCE_S = 0.1
_RATIO_TOLERANCE = 0.095  # a ratio is kept to two digits, so 1.0 may round to 1.1
_NAMED = 5  # suspects, in a list of changes


def in_speech(search: Search, analyses: Sequence[Analysis]) -> Iterator[str]:
    for before, now in zip(search.recordings, analyses, strict=True):
        both = sum(end - start for start, end in overlap(before.speech_ranges, now.speech_ranges))
        either = sum(end - start for start, end in (*before.speech_ranges, *now.speech_ranges))
        if either - 2 * both > _SPEECH_TOLERANCE_S:
            yield (
                f"Other speech is found in {before.name}: {now.net_speech_s:.1f} s, of which "
                f"{both:.1f} s is among the {before.net_speech_s:.1f} s that was searched."
            )
        if (before.narrowband is None) != (now.voiceprint is None):
            amount = "speech enough" if now.voiceprint else "too little speech"
            yield f"{before.name} now has {amount} to be assessed."
    voiceprints = [each.voiceprint for each in analyses if each.voiceprint]
    was, is_now = search.recording.disguise, pool(voiceprints).disguise if voiceprints else None
    if was and is_now and abs(was.probability - is_now.probability) > _PROBABILITY_ROUNDING:
        yield (
            f"The probability of disguise was {was.probability:.2f}, "
            f"and is now {is_now.probability:.2f}."
        )


def in_refusal(search: Search, refusal: Decision | None) -> Iterator[str]:
    """`refusal` is why the voice can't be assessed now, if it can't."""
    disguise = search.recording.disguise
    if refusal and search.candidates:
        before, now = TITLES[search.outcome], TITLES[refusal.outcome]
        yield f'The outcome was "{before}", and is now "{now}". {refusal.reason}'
    elif not refusal and disguise and disguise.synthetic:
        yield "The voice was heard as synthetic, and now isn't, so it can be assessed."


def largest_change(stored: np.ndarray, again: np.ndarray) -> tuple[int, float | None]:
    """How many scores both rankings have, and the most by which one has moved."""
    old, new = _positions(stored, again)
    changes = np.abs(stored["score"][old] - again["score"][new])
    return len(changes), float(changes.max()) if len(changes) else None


def in_ranking(session: Session, stored: np.ndarray, again: np.ndarray, of: str) -> Iterator[str]:
    """Suspects whose scores nearly tie may change places, which is no difference."""
    old, new = _positions(stored, again)
    moved = ~(np.abs(stored["score"][old] - again["score"][new]) <= SCORE_ROUNDING)
    old, new = old[moved], new[moved]
    named = to_candidates(session, stored[old[:_NAMED]])
    for candidate, score in zip(named, again["score"][new].tolist(), strict=False):
        yield f"{of} scored {candidate.score:.4f} against {candidate.name}, and now {score:.4f}."
    if len(old) > _NAMED:
        yield f"{counted(len(old) - _NAMED, 'more score')} changed."
    better = again[again["score"] > stored["score"].min() + SCORE_ROUNDING]
    absent = better[~np.isin(better["template"], stored["template"])]
    for candidate in to_candidates(session, absent[:_NAMED]):
        yield f"{of} scores {candidate.score:.4f} against {candidate.name}, who wasn't ranked."


def in_decision(
    search: Search, stored: np.ndarray, decision: Decision, again: np.ndarray
) -> Iterator[str]:
    """The outcome and the leads, which no rounding may change."""
    leads = again["template"][: decision.leads]
    were = stored["template"][: sum(candidate.lead for candidate in search.candidates)]
    if decision.outcome is not search.outcome:
        before, now = TITLES[search.outcome], TITLES[decision.outcome]
        yield f'The outcome was "{before}", and is now "{now}".'
    elif set(leads.tolist()) != set(were.tolist()):
        yield f"The leads are others: there were {len(were)}, and there are {len(leads)}."


def in_figures(
    search: Search, stored: np.ndarray, decision: Decision, again: np.ndarray
) -> Iterator[str]:
    """The threshold, the measured rates and the likelihood ratios."""
    assert search.rates and decision.threshold
    was, now = search.rates, decision.threshold
    if abs(was.value - now.value) > SCORE_TOLERANCE:
        yield f"The threshold was {was.value:.4f}, and is now {now.value:.4f}."
    for what, before, after in (
        ("false-lead rate", was.measured_false_lead_rate, now.measured_false_lead_rate),
        ("miss rate", was.miss_rate, now.miss_rate),
    ):
        if not _close(before, after, 1e-6):
            yield f"The measured {what} was {_rate(before)}, and is now {_rate(after)}."
    changed: list[tuple[str, Ratio, Ratio]] = [
        (search.candidates[old].name, search.candidates[old].ratio, decision.ratios[new])
        for old, new in zip(*_positions(stored, again), strict=True)
        if not _close(search.candidates[old].ratio.value, decision.ratios[new].value)
    ]
    for name, first, second in changed[:_NAMED]:
        yield f"The likelihood ratio for {name} was {first.text}, and is now {second.text}."
    if len(changed) > _NAMED:
        yield f"{counted(len(changed) - _NAMED, 'more likelihood ratio')} changed."


def _positions(stored: np.ndarray, again: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions, in each ranking, of the templates that both hold, in the stored order."""
    _, old, new = np.intersect1d(stored["template"], again["template"], return_indices=True)
    order = np.argsort(old)
    return old[order], new[order]


def _close(first: float | None, second: float | None, share: float = _RATIO_TOLERANCE) -> bool:
    if first is None or second is None:
        return first is second
    return math.isclose(first, second, rel_tol=share)


def _rate(rate: float | None) -> str:
    return "not known" if rate is None else f"{rate:.2%}"
