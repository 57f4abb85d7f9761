"""Decisions other than a call's search of the gallery."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from models.calibration.calibration import ARCHIVE, RECORDINGS, Calibration
from models.calibration.decision import (
    Decision,
    TaskRule,
    against_gallery,
    apply_rule,
    check_rate,
    search_of,
)
from models.calibration.gallery import Gallery
from models.calibration.impostors import per_search_rates
from models.calibration.pairs import Pairs, Searches, describe_calls, questioned_first
from models.voiceprint import Voiceprint, template

_CONFUSION_RATE = 0.01  # the false-lead rate at which `confused_with` searches
_LINKED_AT_ONCE = 200  # calls; bounds the memory that a large archive takes


@dataclass(frozen=True)
class Comparison:
    score: float
    decision: Decision


@dataclass(frozen=True)
class Hit:
    call: int  # an index into the calls
    score: float
    decision: Decision


@dataclass(frozen=True)
class Link:
    first: int  # an index into the calls
    second: int  # likewise, and higher than `first`
    score: float
    threshold: float
    extrapolated: bool
    disguised: bool  # both calls are disguised, so they may share a converter and not a speaker


def compare_recordings(
    calibration: Calibration, first: Voiceprint, second: Voiceprint, false_lead_rate: float
) -> Comparison:
    """Compare two recordings. Their order doesn't matter: the more natural is the reference."""
    check_rate(false_lead_rate)
    call, known = sorted([first, second], key=Voiceprint.to_bytes)
    if not questioned_first(*describe_calls([call, known], ())):
        call, known = known, call
    voices = describe_calls([call, known], calibration.cohort_mean)
    pair = Pairs.table([call], voices[:1], template([known])[None], voices[1:])[0]
    rule = TaskRule(
        RECORDINGS,
        1,
        lambda rates: calibration.call_thresholds(pair, rates)[0],
        calibration.covers_calls(pair, false_lead_rate),
        # Two changed voices may be linked, but a comparison is reported as evidence. So the guard
        # applies to them here: they may only have been converted to the same target voice.
        bool(calibration.withholds_link(pair)[0] or calibration.guard.may_imitate(pair)[0]),
    )
    decision = apply_rule(calibration, call, pair, rule, false_lead_rate)
    return Comparison(float(pair.score[0]), decision)


def search_archive(
    calibration: Calibration,
    references: Sequence[Voiceprint],
    calls: Sequence[Voiceprint],
    false_lead_rate: float,
) -> list[Hit]:
    """The calls that match a suspect, best first. The rate is that of any false hit among all."""
    check_rate(false_lead_rate)
    if not calls:
        return []
    pairs = against_gallery(calibration, calls, Gallery.of([references]))[:, 0]
    each = per_search_rates(len(calls), [false_lead_rate])

    def hit(index: int) -> Hit:
        pair = pairs[[index]]
        rule = TaskRule(
            ARCHIVE,
            len(calls),
            lambda r: calibration.thresholds(
                Searches.one_to_one(pair), per_search_rates(len(calls), r)
            )[0],
            calibration.covers(1, pair.codes[0], each[0]),
            withheld=False,
        )
        decision = apply_rule(calibration, calls[index], pair, rule, false_lead_rate)
        return Hit(index, float(pair.score[0]), decision)

    found = np.flatnonzero(calibration.leads(Searches.one_to_one(pairs), each))
    return sorted(map(hit, found.tolist()), key=lambda hit: -hit.score)


def link_calls(
    calibration: Calibration, calls: Sequence[Voiceprint], false_lead_rate: float
) -> list[Link]:
    """The pairs of calls that seem to share a speaker, best first.

    The rate is the chance that one call gets any false link.
    """
    check_rate(false_lead_rate)
    if len(calls) < 2:
        return []
    each, links = per_search_rates(len(calls) - 1, [false_lead_rate]), []
    for pairs, ends in pairs_of_calls(calibration, calls):
        for found in np.flatnonzero(calibration.links(pairs, each)):
            pair = pairs[[found]]
            first, second = sorted(ends[found].tolist())
            threshold = float(calibration.call_thresholds(pair, each)[0, 0])
            extrapolated = not calibration.covers_calls(pair, each[0])
            score, disguised = float(pair.score[0]), bool(pair.known["disguised"][0])
            links.append(Link(first, second, score, threshold, extrapolated, disguised))
    return sorted(links, key=lambda link: -link.score)


def pairs_of_calls(
    calibration: Calibration, calls: Sequence[Voiceprint], both_ways: bool = False
) -> Iterator[tuple[Pairs, np.ndarray]]:
    """Every pair, a part at a time, with the indices of its questioned and its known call."""
    voices = describe_calls(calls, calibration.cohort_mean)
    templates, numbers = np.array([template([call]) for call in calls]), np.arange(len(calls))
    for start in range(0, len(calls), _LINKED_AT_ONCE):
        some = slice(start, start + _LINKED_AT_ONCE)
        table = Pairs.table(calls[some], voices[some], templates, voices)
        taken = numbers[some, None] != numbers
        if not both_ways:
            # The table holds each pair in both orders. Keep the one with the questioned call first,
            # or with the lower index first if either call could be the questioned one.
            also_reversed = questioned_first(table.known, table.call)
            taken = questioned_first(table.call, table.known) & (
                ~also_reversed | (numbers[some, None] < numbers)
            )
        yield table[taken], np.argwhere(taken) + np.array([start, 0])


def confused_with(
    calibration: Calibration, references: Sequence[Voiceprint], others: Gallery
) -> list[int]:
    """The indices of the `others` who could be mistaken for the suspect with these references.

    Each reference is searched as if it were a call. A suspect counts if they pass the threshold for
    at least half of the references.
    """
    if not (others.size and references):
        return []
    table = against_gallery(calibration, references, others)
    passing: Counter[int] = Counter()
    for row in range(len(references)):
        threshold = calibration.thresholds(search_of(table[row], others.size), [_CONFUSION_RATE])
        passing.update(np.flatnonzero(table.score[row] > threshold[0, 0]).tolist())
    confused = [other for other, count in passing.items() if 2 * count >= len(references)]
    return sorted(confused, key=lambda other: -table.score[:, other].mean())
