"""The speakers' tallies as the tables of docs/data/protection.md."""

from collections.abc import Sequence

import numpy as np

from benchmarks.protection.cloners import OURS
from benchmarks.protection.trials import LEAST_PESQ, REPLAY, UNCODED, Tally
from models.evaluation.markdown import markdown_table
from models.protection.strength import STRENGTHS

_RESAMPLES = 2000
_SOUND = {  # each figure's heading and format
    "stoi": ("STOI", ".3f"),
    "pesq": ("PESQ", ".2f"),
    "poor": (f"Clips with PESQ under {LEAST_PESQ}", ".0%"),
    "words": ("Word errors", ".1%"),
    "first": ("Speaker ranks first", ".0%"),
    "disguised": ("Heard as disguised", ".0%"),
    "likeness": ("CAM++'s cosine with the original", ".2f"),
    "check passes": ("Clone check: the original's clone passes", ".0%"),
    "check stops": ("Of those, stopped", ".0%"),
}


def defence_table(tallies: Sequence[Tally]) -> str:
    names = [key[0] for key in _keys(tallies, "accepted")]
    unmet = [name for name in names if name not in (OURS, REPLAY)]
    columns = {name: [name] for name in names}
    if len(unmet) > 1:
        columns["The others together"] = unmet

    def sums(*key: str) -> list[np.ndarray]:
        return [sum_of(tallies, [(*key, name) for name in own]) for own in columns.values()]

    rows = [
        ["Unprotected clones that are accepted, and count", *map(_counted, sums("accepted"))],
        ["Accepted as a stranger", *(_mean(each, ".0%") for each in sums("strangers"))],
    ]
    versions = dict.fromkeys(key[:2] for key in _keys(tallies, "stopped"))
    for codec, title in sorted(versions, key=lambda version: version[0] != UNCODED):
        name = title if codec == UNCODED else f"{title}, then {codec}"
        rows.append([name, *map(interval, sums("stopped", codec, title))])
    for title in dict.fromkeys(key[0] for key in _keys(tallies, "stopped by CAM++")):
        if title.lower() in STRENGTHS:
            alone = sums("stopped by CAM++", title)
            rows.append([f"{title}, before CAM++ alone", *map(_counted, alone)])
    return markdown_table(["Defence success", *columns], rows)


def sound_table(tallies: Sequence[Tally]) -> str:
    names = [key[0] for key in _keys(tallies, "first")]
    rows = [
        [heading, *(_mean(sum_of(tallies, [(figure, name)]), form) for name in names)]
        for figure, (heading, form) in _SOUND.items()
        if _keys(tallies, figure)
    ]
    return markdown_table(["The copy", *names], rows)


def sum_of(tallies: Sequence[Tally], keys: Sequence[tuple[str, ...]]) -> np.ndarray:
    """(speaker, 2): an amount and its count."""
    return np.array([[t.sums.get(key, [0, 0]) for key in keys] for t in tallies]).sum(axis=1)


def interval(sums: np.ndarray) -> str:
    """A share, with the middle 95% of it over resampled speakers."""
    counted = sums[sums[:, 1] > 0]
    if not len(counted):
        return ""
    drawn = np.random.default_rng(0).choice(counted, (_RESAMPLES, len(counted))).sum(axis=1)
    low, high = np.quantile(100 * drawn[:, 0] / drawn[:, 1], [0.025, 0.975])
    return f"{_mean(sums, '.0%')} ({low:.0f}–{high:.0f})"


def _counted(sums: np.ndarray) -> str:
    return "{:.0f} of {:.0f}".format(*sums.sum(axis=0))


def _mean(sums: np.ndarray, form: str) -> str:
    amount, count = sums.sum(axis=0)
    return format(amount / count, form) if count else ""


def _keys(tallies: Sequence[Tally], figure: str) -> list[tuple[str, ...]]:
    """In the order in which they were first counted."""
    return list(dict.fromkeys(key[1:] for t in tallies for key in t.sums if key[0] == figure))
