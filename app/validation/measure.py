"""Measuring the workspace's model on a lab's recordings, and fitting a calibration to them."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from app.errors import CaseworkError
from app.job import Job
from app.names import printable
from app.validation.record import Group, Validation
from app.validation.source import Source, read_source
from app.worker.process import EngineProcess
from app.workspace import Workspace
from app.workspace.calibrations import calibration_in_use
from models.calibration.fitting.fit import Fit, fit_calibration
from models.calibration.storage import supplied_calibration
from models.evaluation.curves import Cdfs, Curves
from models.evaluation.figures import Cost, figures_of
from models.evaluation.ratios import rated_trials
from models.trials.corpus import Corpus, embed_corpus
from models.trials.lists import Entry
from models.trials.references import choose_references
from models.trials.rows import ListError
from models.trials.scores import Trials
from models.voiceprint import Voiceprint

ALL_PROBES = "All probes"


def validate(workspace: Workspace, source: Path, job: Job | None = None) -> Validation:
    """Measure and calibrate on labelled recordings. Nothing is stored in the workspace."""
    try:
        return _validate(workspace, source.expanduser(), job or Job())
    except ListError as error:
        raise CaseworkError(printable(str(error))) from None


def _validate(workspace: Workspace, path: Path, job: Job) -> Validation:
    with workspace.store.reading() as session:
        current = calibration_in_use(workspace, session)
    in_use = current.calibration if current else None
    job.report("Reading the labels")
    source = read_source(path)
    corpus, notes = choose_references(embed_source(workspace.engine, source, job))

    closing = job.part(len(source.entries), len(source.entries) + 1)
    closing.report("Comparing every probe with every suspect")
    trials = rated_trials(corpus, in_use, job.check)
    closing.report("Fitting a calibration")
    supplied = supplied_calibration(workspace.model)
    try:
        fit, no_calibration = fit_calibration([corpus], supplied=supplied), ""
    except ListError as error:
        fit, no_calibration = None, str(error)

    def group(condition: str | None) -> Group:
        closing.report("Counting errors")
        return _group(condition, trials, fit)

    if in_use and source.name in in_use.sources:
        notes.append(
            f"The calibration in use was fitted on a source called {source.name}. If these are "
            "the same recordings, its Cllr is better than it would be on new ones."
        )
    found = Validation(
        source=path.absolute(),
        made=datetime.now(UTC),
        model=workspace.model,
        suspects=len(trials.suspects),
        references=sum(map(len, corpus.suspects.values())),
        overall=group(None),
        conditions=tuple(map(group, sorted({entry.condition for entry in trials.listed}))),
        calibration=fit.calibration if fit else None,
        checks=tuple(fit.checks) if fit else (),
        no_calibration=no_calibration,
        notes=(*source.notes, *notes),
        left_out=tuple(corpus.left_out),
    )
    return replace(found, notes=(*found.notes, found.caution)) if found.caution else found


def embed_source(engine: EngineProcess, source: Source, job: Job) -> Corpus:
    """Its progress leaves the share of one recording for the work that follows."""

    def announced() -> Iterator[Entry]:
        total = len(source.entries)
        for done, entry in enumerate(source.entries):
            job.part(done, total + 1).report(f"Analysing recording {done + 1:,} of {total:,}")
            yield entry

    def embed(path: Path) -> Voiceprint | None:
        return engine.analyse(path, printable(str(path)), job.silent()).voiceprint

    return embed_corpus(source.name, announced(), embed)


def _group(condition: str | None, everything: Trials, fit: Fit | None) -> Group:
    def keep(entry: Entry) -> bool:
        return condition in (None, entry.condition)

    trials = everything.where(keep)
    new_cost = new_ratios = None
    if fit:
        given = fit.ratios.given & np.array(condition is None or fit.ratios.condition == condition)
        rated = fit.ratios.log10[given], fit.ratios.same[given]
        new_cost, new_ratios = Cost.of(*rated, trials), Cdfs.of(*rated)
    figures = figures_of(everything, keep)
    return Group(condition or ALL_PROBES, figures, Curves.of(trials), new_cost, new_ratios)
