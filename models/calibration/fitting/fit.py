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
from models.calibration.fitting import borrowing, ratio_checks
from models.calibration.fitting.checks import Check, CrossValidation
from models.calibration.fitting.outcomes import (
    PairOutcomes,
    SearchOutcomes,
    by_condition,
    imitated_rates,
    search_rates,
)
from models.calibration.fitting.pool import ALL_REFERENCES, TrialPool
from models.calibration.fitting.regression import fit_best_impostor
from models.calibration.fitting.simulation import Scenarios, SimulatedSearches, simulate_searches
from models.calibration.imitation import ImitationGuard, fit_guard
from models.calibration.impostors import BestImpostor
from models.calibration.labelled_pairs import FOLDS, LabelledPairs, distinct
from models.calibration.pairs import Searches
from models.calibration.ratios import fit_ratio_models
from models.trials.corpus import Corpus
from models.trials.lists import ListError

LEAST_SPEAKERS = 10
ARCHIVE_SIZES = (1, 10, 100)  # the numbers of archived calls at which rates of hits are measured
LINK_SIZES = (1, 20)  # the numbers of other calls at which rates of links are measured
_SAME_SPEAKER_FLOOR_QUANTILE = 0.02
_GUARD_RATE = 0.01  # the false-lead rate at which the imitation guard is fitted


@dataclass(frozen=True, eq=False)
class RatioTrials:
    """Every probe against every suspect of its list, cross-validated by speaker."""

    log10: np.ndarray  # of the bounded ratio; 0 where the condition had too few speakers to fit
    same: np.ndarray
    given: np.ndarray  # False where casework would give no ratio
    source: np.ndarray  # an index into the corpora
    condition: np.ndarray  # the probe's label


@dataclass(frozen=True)
class Fit:
    calibration: Calibration
    checks: list[Check]
    ratios: RatioTrials


def fit_calibration(
    corpora: Sequence[Corpus],
    cohort: Corpus | None = None,
    supplied: Calibration | None = None,
    adapted: bool = False,
) -> Fit:
    """Calibrate the model that made these voiceprints. It must not have trained on the speakers.

    The cohort's speakers only fill galleries, and are never callers: each has one clip, so nothing
    shows whether two of them are one person. Raises `ListError` if the lists have too few speakers.
    If they have too few imitations, disguise is decided as by the model's `supplied` calibration.
    If the model was just `adapted` from the one of `supplied`, only its converter's calls aren't.
    """
    sources = [*corpora, *([cohort] if cohort else [])]
    model = _one_model(corpora, sources)
    if supplied and not (adapted or borrowing.must_borrow(corpora, supplied)):
        supplied = None
    lender = None if adapted else supplied
    pool = TrialPool(corpora, cohort, supplied.cohort_mean if supplied else None)
    suspects, calls = pool.with_suspects(), pool.with_calls()

    def fit(by_size: Sequence[SimulatedSearches], fold: int | None) -> Calibration:
        """Fit without the speakers of `fold`, or to everyone if it is None."""
        trials = suspects[suspects.training_rows(fold)]
        strangers = calls[calls.training_rows(fold) & ~calls.same]
        _require_strangers(trials)
        best_impostor = [_fit_searches(simulated, fold) for simulated in by_size]
        guard = supplied.guard if supplied else _fit_guard(trials, best_impostor[0])
        # Pairs that the guard withholds score high, and would raise everyone's threshold.
        strangers = strangers[~guard.may_have_lent_voice(strangers.pairs)]
        both = strangers.pairs.known["disguised"]
        enough = distinct(strangers.caller[both]) >= LEAST_IN_CONDITION
        _require_strangers(strangers[~both])
        calibration = Calibration(
            model=model,
            sources=[source.name for source in sources],
            longest_s=pool.longest_s,
            cohort_mean=pool.cohort_mean,
            best_impostor=best_impostor,
            two_calls=_fit_calls(strangers[~both]),
            two_disguised_calls=_fit_disguised_calls(strangers[both]) if enough else None,
            guard=guard,
            lines={},
            worst_line=float(suspects.pairs.call["degradation"][~suspects.disguised].max()),
        )
        if lender:
            calibration = borrowing.with_borrowed_rules(calibration, lender)
        allowed = calibration.ratio_in_scope(trials.pairs) & ~calibration.guard.may_imitate(
            trials.pairs
        )
        calibration = replace(calibration, lines=fit_ratio_models(trials[allowed]))
        return borrowing.with_borrowed_figures(calibration, lender) if lender else calibration

    # The folds are fitted on one part of the cohort and tested on the other. Without a cohort, the
    # same searches serve for both. The final fit then uses the whole cohort.
    has_cohort = len(pool.fitting_cohort) > 0
    for_testing = simulate_searches(pool, pool.test_cohort)
    for_fitting = simulate_searches(pool, pool.fitting_cohort) if has_cohort else for_testing
    folds = [fit([each.absent for each in for_fitting], fold) for fold in range(FOLDS)]
    if has_cohort:
        for_fitting = simulate_searches(pool, np.append(pool.fitting_cohort, pool.test_cohort))
    results, validated = _cross_validate(for_testing, suspects, calls, folds)
    calibration = replace(
        fit([each.absent for each in for_fitting], None),
        validated=validated,
        measured=_measured(results),
        distributions=ratio_checks.distributions(suspects),
        own_floor=_same_speaker_floors(suspects),
    )
    if lender:
        calibration = borrowing.with_borrowed_figures(calibration, lender)
    elif supplied:
        calibration = borrowing.with_adapted_calls(supplied, calibration)
    checks = [
        results.check(corpora[source].name, condition, group)
        for group, (source, condition) in enumerate(pool.groups)
    ]
    return Fit(calibration, checks, _ratio_trials(results, pool.groups))


def _one_model(corpora: Sequence[Corpus], sources: Sequence[Corpus]) -> str:
    """The hash of the model that made the voiceprints. Also refuses too few speakers."""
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


def _require_strangers(trials: LabelledPairs) -> None:
    if distinct(trials.caller[~trials.same]) < 2:
        raise ListError(
            "These lists leave too few pairs of different speakers to compare. Put several "
            "speakers in each list, with probes that the engine doesn't hear as disguised."
        )


def _fit_searches(simulated: SimulatedSearches, fold: int | None) -> BestImpostor:
    # Searches whose best match is the imitated person are left out. The imitation guard withholds
    # those leads, and their high scores would raise everyone's threshold.
    rows = simulated.trials.training_rows(fold) & ~simulated.trials.imitated
    return fit_best_impostor(simulated.searches[rows], simulated.trials[rows])


def _fit_guard(trials: LabelledPairs, one_suspect: BestImpostor) -> ImitationGuard:
    thresholds = one_suspect.thresholds(Searches.one_to_one(trials.pairs), np.array([_GUARD_RATE]))
    return fit_guard(trials, trials.pairs.score > thresholds[:, 0])


def _fit_calls(strangers: LabelledPairs) -> BestImpostor:
    return fit_best_impostor(Searches.one_to_one(strangers.pairs), strangers)


def _fit_disguised_calls(strangers: LabelledPairs) -> BestImpostor:
    """Their probabilities of disguise are nearly all 1, so a weight on those would be wild."""
    calls = strangers.pairs.call.copy()
    calls["disguise"] = 1
    return _fit_calls(replace(strangers, pairs=replace(strangers.pairs, call=calls)))


def _cross_validate(
    by_size: Sequence[Scenarios],
    suspects: LabelledPairs,
    calls: LabelledPairs,
    folds: Sequence[Calibration],
) -> tuple[CrossValidation, dict[str, float]]:
    """The outcomes under the folds' calibrations, and the Cllr of each validated condition."""
    log10, allowed = ratio_checks.cross_validated(suspects, folds)
    validated = ratio_checks.validate(suspects, log10, allowed)
    results = CrossValidation(
        absent=[SearchOutcomes.of(r.absent, folds) for r in by_size],
        present=[SearchOutcomes.of(r.present, folds) for r in by_size],
        imitated=[SearchOutcomes.of(r.imitated, folds) for r in by_size],
        archive=[PairOutcomes.in_archive(size, suspects, folds) for size in ARCHIVE_SIZES],
        links=[PairOutcomes.among_calls(size, calls, folds) for size in LINK_SIZES],
        trials=suspects,
        log10=np.nan_to_num(log10),
        given=allowed & np.isin(KEYS, list(validated))[suspects.pairs.codes],
    )
    return results, validated


def _measured(results: CrossValidation) -> dict[str, dict[str, list[Rates]]]:
    """The rates that a decision states.

    Misses are measured among peers. False leads are the worse of those among peers and those in
    mixed galleries.
    """
    measured: dict[str, dict[str, list[Rates]]] = defaultdict(lambda: defaultdict(list))
    for absent, present in zip(results.absent, results.present, strict=True):
        strangers, enrolled = (
            by_condition(r.trials, r.trials.labels["usable"] & ~r.trials.mixed)
            for r in (absent.simulated, present.simulated)
        )
        trials, nobody = absent.simulated.trials, np.zeros(len(present.lead), bool)
        mixed = by_condition(trials, trials.labels["usable"] & trials.mixed)
        for key, rows in strangers.items():
            rates = search_rates(absent, rows, present, enrolled.get(key, nobody))
            worse = np.maximum(rates.false_lead, absent.lead[mixed.get(key, rows)].mean(axis=0))
            measured[SEARCH][key].append(replace(rates, false_lead=worse.tolist()))
    tasks = [(RECORDINGS, results.links[0]), *((ARCHIVE, o) for o in results.archive)]
    for task, outcomes in tasks:
        trials = outcomes.trials
        natural = trials.labels["usable"] & ~trials.pairs.known["disguised"]
        for key, rows in by_condition(trials, natural).items():
            if found := outcomes.rates(rows):
                measured[task][key].append(found)
    for imitated in results.imitated:
        if found := imitated_rates(imitated):
            measured[IMITATION][""].append(found)
    for links in results.links:
        if found := links.rates(links.trials.labels["usable"]):
            measured[LINKS][""].append(found)
    return {task: dict(by_key) for task, by_key in measured.items()}


def _same_speaker_floors(trials: LabelledPairs) -> dict[str, float]:
    genuine = trials.same & ~trials.disguised
    masks = {"": genuine, **by_condition(trials, genuine)}
    scores = trials.pairs.score
    return {
        key: float(np.quantile(scores[rows], _SAME_SPEAKER_FLOOR_QUANTILE))
        for key, rows in masks.items()
    }


def _ratio_trials(results: CrossValidation, groups: Sequence[tuple[int, str]]) -> RatioTrials:
    rows = results.trials.reference_limit == ALL_REFERENCES
    group = results.trials.labels["group"][rows]
    sources, conditions = (np.array(column)[group] for column in zip(*groups, strict=True))
    same = results.trials.same[rows]
    return RatioTrials(results.log10[rows], same, results.given[rows], sources, conditions)
