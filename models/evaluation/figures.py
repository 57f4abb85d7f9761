"""A list's error rates, overall, by condition and by method. docs/validation.md defines them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from models.trials.lists import Entry
from models.trials.metrics import (
    Interval,
    Roc,
    better_and_tied,
    bootstrap,
    cllr,
    cllr_min,
    within_top,
)
from models.trials.scores import Trials
from models.voiceprint import DISGUISED_FROM


@dataclass(frozen=True)
class Rate:
    value: float | None = None  # a fraction; None where the list has no such trial
    interval: Interval | None = None  # None also where the probes are of one speaker


@dataclass(frozen=True)
class Cost:
    """What a calibration's likelihood ratios cost, in bits, over the trials that got one."""

    rated: float  # the share of the trials that got one; the rest are not validated
    cllr: float | None
    cllr_min: float | None  # of those ratios; of the scores where there are none

    @classmethod
    def of(cls, ratios: np.ndarray, is_target: np.ndarray, trials: Trials) -> "Cost":
        rated = len(ratios) / max(trials.scores.size, 1)
        if (cost := cllr(ratios, is_target)) is None:
            return cls(rated, None, cllr_min(trials.scores.ravel(), trials.is_target.ravel()))
        return cls(rated, cost, cllr_min(ratios, is_target))


@dataclass(frozen=True)
class Figures:
    """The counts and rates of one group of probes."""

    probes: int  # all that are listed, including those of the next three counts
    cannot_assess: int
    errors: int
    unenrolled: int  # scored as impostors only
    speakers: int
    eer: Rate
    top1: Rate
    top3: Rate
    top5: Rate
    imitating: int  # probes that imitate another suspect
    imitated_first: Rate  # how often those rank the imitated suspect first
    heard_as_disguised: Rate
    disguise_eer: Rate  # these disguised probes against all the list's undisguised ones
    cost: Cost


@dataclass(frozen=True)
class Evaluation:
    overall: Figures
    conditions: dict[str, Figures]
    methods: dict[str, Figures]


def evaluate(trials: Trials) -> Evaluation:
    def by(label: Callable[[Entry], str]) -> dict[str, Figures]:
        return {name: figures_of(trials, keep) for name, keep in groups(trials, label).items()}

    return Evaluation(
        overall=figures_of(trials, lambda _: True),
        conditions=by(lambda entry: entry.condition),
        methods=by(lambda entry: entry.method),
    )


def groups(trials: Trials, label: Callable[[Entry], str]) -> dict[str, Callable[[Entry], bool]]:
    """For each label that a probe has, in order of name, a predicate for the probes with it."""

    def having(name: str) -> Callable[[Entry], bool]:
        return lambda entry: label(entry) == name

    names = sorted({label(entry) for entry in trials.listed} - {""}, key=str.casefold)
    return {name: having(name) for name in names}


def figures_of(everything: Trials, keep: Callable[[Entry], bool]) -> Figures:
    trials = everything.where(keep)
    enrolled = set(trials.suspects)
    imitating = trials.where(lambda entry: entry.imitated in enrolled - {entry.speaker})
    detection = everything.where(lambda entry: keep(entry) or not entry.disguised)
    top1, top3, top5 = (top(k, trials) for k in (1, 3, 5))
    return Figures(
        probes=len(trials.listed),
        cannot_assess=len(trials.too_short),
        errors=len(trials.unreadable),
        unenrolled=sum(entry.speaker not in enrolled for entry in trials.probes),
        speakers=len({entry.speaker for entry in trials.listed}),
        eer=speaker_eer(trials),
        top1=top1,
        top3=top3,
        top5=top5,
        imitating=len(imitating.probes),
        imitated_first=_top(1, imitating, lambda entry: entry.imitated),
        heard_as_disguised=(
            Rate()
            if trials.disguise is None
            else _mean(trials.disguise >= DISGUISED_FROM, trials.probes)
        ),
        disguise_eer=_disguise_eer(detection),
        cost=Cost.of(*trials.rated, trials),
    )


def top(k: int, trials: Trials) -> Rate:
    """How often an enrolled speaker ranks in the first `k`."""
    own = trials.enrolled
    return _top(k, own, lambda entry: entry.speaker, own.too_short)


def _top(
    k: int, trials: Trials, sought: Callable[[Entry], str], missed: Sequence[Entry] = ()
) -> Rate:
    """`missed` count as failures, so that an engine gains nothing by declining hard probes."""
    column = {name: index for index, name in enumerate(trials.suspects)}
    chosen = np.array([column[sought(entry)] for entry in trials.probes], int)
    credit = within_top(k, *better_and_tied(trials.scores, chosen))
    return _mean(np.append(credit, np.zeros(len(missed))), [*trials.probes, *missed])


def _mean(values: np.ndarray, probes: Sequence[Entry]) -> Rate:
    """The mean of a value for each probe, with an interval from resampling the speakers."""
    if not probes:
        return Rate()
    speakers, who = np.unique([entry.speaker for entry in probes], return_inverse=True)
    totals, counts = np.bincount(who, values), np.bincount(who)
    interval = bootstrap(lambda drawn: drawn @ totals / (drawn @ counts), len(speakers))
    return Rate(float(values.mean()), interval if len(speakers) > 1 else None)


def speaker_eer(trials: Trials) -> Rate:
    """The EER. Its bootstrap draws a speaker as caller and as suspect, since errors need both."""
    names = [*(entry.speaker for entry in trials.probes), *trials.suspects]
    speakers, who = np.unique(names, return_inverse=True)
    callers, suspects = np.split(who, [len(trials.probes)])
    is_target = callers[:, None] == suspects
    roc = Roc(trials.scores.ravel(), is_target.ravel())

    def resampled(drawn: np.ndarray) -> float | None:
        return roc.eer((drawn[callers, None] * np.where(is_target, 1, drawn[suspects])).ravel())

    several = is_target.any(axis=0).sum() > 1
    return Rate(roc.eer(), bootstrap(resampled, len(speakers)) if several else None)


def _disguise_eer(trials: Trials) -> Rate:
    if trials.disguise is None:
        return Rate()
    speakers, who = np.unique([entry.speaker for entry in trials.probes], return_inverse=True)
    disguised = np.array([entry.disguised for entry in trials.probes], bool)
    roc = Roc(trials.disguise, disguised)
    if len(set(who[disguised])) < 2:
        return Rate(roc.eer())
    return Rate(roc.eer(), bootstrap(lambda drawn: roc.eer(drawn[who]), len(speakers)))
