"""From labelled recordings to a calibration, with its rates cross-validated by speaker."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.calibration.calibration import (
    ARCHIVE,
    IMITATION,
    LINKS,
    RECORDINGS,
    SEARCH,
    Calibration,
    Rates,
)
from models.calibration.conditions import KEYS
from models.calibration.conditions import LEAST_SPEAKERS as LEAST_IN_CONDITION
from models.calibration.fitting import ratio_checks
from models.calibration.fitting.checks import Check, Evidence
from models.calibration.fitting.outcomes import (
    PairOutcomes,
    SearchOutcomes,
    by_condition,
    imitated_rates,
    search_rates,
)
from models.calibration.fitting.pool import ALL_REFERENCES, Pool
from models.calibration.fitting.regression import fit_best_impostor
from models.calibration.fitting.rehearsal import Rehearsal, Rehearsals, rehearse
from models.calibration.imitation import Guard, fit_guard
from models.calibration.impostors import BestImpostor
from models.calibration.pairs import Searches
from models.calibration.ratios import fit_lines
from models.calibration.trials import FOLDS, Trials, distinct
from models.trials.corpus import Corpus
from models.trials.lists import ListError

LEAST_SPEAKERS = 10
ARCHIVE_SIZES = (1, 10, 100)
LINK_SIZES = (1, 20)
_UNLIKE_OWN_RATE = 0.02
_GUARDED_AT = 0.01  # the false-lead rate at which the guard is fitted


@dataclass(frozen=True, eq=False)
class RatioTrials:
    """Every probe against every suspect of its list, cross-validated by speaker."""

    log10: np.ndarray  # of the bounded ratio; 0 where too few speakers gave no line
    same: np.ndarray
    given: np.ndarray  # False where casework would give no ratio
    source: np.ndarray  # an index into the corpora
    condition: np.ndarray  # the probe's label


@dataclass(frozen=True)
class Fit:
    calibration: Calibration
    checks: list[Check]
    ratios: RatioTrials


def fit_calibration(corpora: Sequence[Corpus], cohort: Corpus | None = None) -> Fit:
    """Calibrate the model that made these voiceprints. It must not have trained on the speakers.

    The cohort's speakers fill galleries, but never call: with one clip each, nothing shows which
    of them are one person under two labels. Raises `ListError` if the lists have too few speakers.
    """
    sources = [*corpora, *([cohort] if cohort else [])]
    model = _one_model(corpora, sources)
    pool = Pool(corpora, cohort)
    suspects, calls = pool.with_suspects(), pool.with_calls()

    def fit(rehearsals: Sequence[Rehearsal], fold: int | None) -> Calibration:
        trials = suspects[suspects.teaching(fold)]
        strangers = calls[calls.teaching(fold) & ~calls.same]
        both = strangers.pairs.known["disguised"]
        enough = distinct(strangers.caller[both]) >= LEAST_IN_CONDITION
        _require_strangers(trials, strangers[~both])
        calibration = Calibration(
            model=model,
            sources=[source.name for source in sources],
            longest_s=pool.longest_s,
            cohort_mean=pool.cohort_mean,
            best_impostor=[_fit_searches(rehearsal, fold) for rehearsal in rehearsals],
            two_calls=_fit_calls(strangers[~both]),
            two_disguised_calls=_fit_calls(strangers[both]) if enough else None,
            guard=Guard(),
            lines={},
            worst_line=float(suspects.pairs.call["degradation"][~suspects.disguised].max()),
        )
        passing = calibration.leads(Searches.one_to_one(trials.pairs), [_GUARDED_AT])[:, 0]
        calibration = replace(calibration, guard=fit_guard(trials, passing))
        allowed = calibration.in_scope(trials.pairs) & ~calibration.guard.bars(trials.pairs)
        return replace(calibration, lines=fit_lines(trials[allowed]))

    judging = rehearse(pool, pool.unseen)
    teaching = [r.absent for r in (rehearse(pool, pool.seen) if len(pool.seen) else judging)]
    folds = [fit(teaching, fold) for fold in range(FOLDS)]
    if len(pool.seen):
        teaching = [r.absent for r in rehearse(pool, np.append(pool.seen, pool.unseen))]
    evidence, validated = _cross_validate(judging, suspects, calls, folds)
    calibration = replace(
        fit(teaching, None),
        validated=validated,
        measured=_measured(evidence),
        distributions=ratio_checks.distributions(suspects),
        own_floor=_own_floors(suspects),
    )
    checks = [
        evidence.check(corpora[source].name, condition, group)
        for group, (source, condition) in enumerate(pool.groups)
    ]
    return Fit(calibration, checks, _ratio_trials(evidence, pool.groups))


def _one_model(corpora: Sequence[Corpus], sources: Sequence[Corpus]) -> str:
    speakers = set()
    for corpus in corpora:
        natural = {entry.speaker for entry, _ in corpus.probes if not entry.disguised}
        speakers |= natural & corpus.suspects.keys()
    if len(speakers) < LEAST_SPEAKERS:
        raise ListError(
            f"A calibration needs at least {LEAST_SPEAKERS} speakers with both a usable reference "
            f"and an undisguised probe, and these lists have {len(speakers)}. Add speakers."
        )
    models = {voiceprint.model for source in sources for _, voiceprint in source.clips}
    if len(models) > 1:
        raise ValueError("a calibration needs voiceprints that are all from one model")
    return models.pop()


def _require_strangers(*kinds: Trials) -> None:
    if any(distinct(trials.caller[~trials.same]) < 2 for trials in kinds):
        raise ListError(
            "These lists leave too few pairs of different speakers to compare. Put several "
            "speakers in each list, with probes that the engine doesn't hear as disguised."
        )


def _fit_searches(rehearsal: Rehearsal, fold: int | None) -> BestImpostor:
    # The imitated person is the guard's affair, and would raise everyone's threshold.
    rows = rehearsal.trials.teaching(fold) & ~rehearsal.trials.imitated
    return fit_best_impostor(
        rehearsal.searches[rows], rehearsal.trials[rows], rehearsal.mixed[rows]
    )


def _fit_calls(strangers: Trials) -> BestImpostor:
    return fit_best_impostor(Searches.one_to_one(strangers.pairs), strangers, strangers.variant)


def _cross_validate(
    rehearsals: Sequence[Rehearsals], suspects: Trials, calls: Trials, folds: Sequence[Calibration]
) -> tuple[Evidence, dict[str, float]]:
    log10, allowed = ratio_checks.cross_validated(suspects, folds)
    validated = ratio_checks.validate(suspects, log10, allowed)
    evidence = Evidence(
        absent=[SearchOutcomes.of(r.absent, folds) for r in rehearsals],
        present=[SearchOutcomes.of(r.present, folds) for r in rehearsals],
        imitated=[SearchOutcomes.of(r.imitated, folds) for r in rehearsals],
        archive=[PairOutcomes.in_archive(size, suspects, folds) for size in ARCHIVE_SIZES],
        links=[PairOutcomes.among_calls(size, calls, folds) for size in LINK_SIZES],
        trials=suspects,
        log10=np.nan_to_num(log10),
        given=allowed & np.isin(KEYS, list(validated))[suspects.pairs.codes],
    )
    return evidence, validated


def _measured(evidence: Evidence) -> dict[str, dict[str, list[Rates]]]:
    """What a threshold states. False leads are those of whichever kind of gallery has more."""
    measured: dict[str, dict[str, list[Rates]]] = defaultdict(lambda: defaultdict(list))
    for absent, present in zip(evidence.absent, evidence.present, strict=True):
        strangers, enrolled = (
            by_condition(r.trials, r.trials.labels["usable"] & ~r.mixed)
            for r in (absent.rehearsal, present.rehearsal)
        )
        trials, nobody = absent.rehearsal.trials, np.zeros(len(present.lead), bool)
        mixed = by_condition(trials, trials.labels["usable"] & absent.rehearsal.mixed)
        for key, rows in strangers.items():
            rates = search_rates(absent, rows, present, enrolled.get(key, nobody))
            worse = np.maximum(rates.false_lead, absent.lead[mixed.get(key, rows)].mean(axis=0))
            measured[SEARCH][key].append(replace(rates, false_lead=worse.tolist()))
    tasks = [(RECORDINGS, evidence.links[0]), *((ARCHIVE, o) for o in evidence.archive)]
    for task, outcomes in tasks:
        trials = outcomes.trials
        natural = trials.labels["usable"] & ~trials.pairs.known["disguised"]
        for key, rows in by_condition(trials, natural).items():
            if found := outcomes.rates(rows):
                measured[task][key].append(found)
    for imitated in evidence.imitated:
        if found := imitated_rates(imitated):
            measured[IMITATION][""].append(found)
    for links in evidence.links:
        if found := links.rates(links.trials.labels["usable"]):
            measured[LINKS][""].append(found)
    return {task: dict(by_key) for task, by_key in measured.items()}


def _own_floors(trials: Trials) -> dict[str, float]:
    genuine = trials.same & ~trials.disguised
    masks = {"": genuine, **by_condition(trials, genuine)}
    scores = trials.pairs.score
    return {key: float(np.quantile(scores[rows], _UNLIKE_OWN_RATE)) for key, rows in masks.items()}


def _ratio_trials(evidence: Evidence, groups: Sequence[tuple[int, str]]) -> RatioTrials:
    rows = evidence.trials.variant == ALL_REFERENCES
    group = evidence.trials.labels["group"][rows]
    sources, conditions = (np.array(column)[group] for column in zip(*groups, strict=True))
    same = evidence.trials.same[rows]
    return RatioTrials(evidence.log10[rows], same, evidence.given[rows], sources, conditions)
