"""`trident evaluate`: error rates on labelled recordings, and the sweeps."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from app.cli.commands.accuracy import measuring
from app.cli.options import overwrite_option, workspace_option
from app.cli.output.tables import echo_figures
from models.evaluation.sweep_records import TITLES

if TYPE_CHECKING:
    from app.output.plots import Plots
    from models.evaluation.figures import Evaluation
    from models.evaluation.sweep_records import Sweep
    from models.model import Model
    from models.trials.corpus import Corpus
    from models.trials.scores import Trials

_SWEEPS = (*TITLES, "all")


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Lets one --sweep take several names, which click's options can't."""
        spread: list[str] = []
        for argument in args:
            if spread[-2:-1] == ["--sweep"] and argument.lower() in _SWEEPS:
                spread.append("--sweep")
            spread.append(argument)
        return super().parse_args(ctx, spread)


@click.command(cls=_Command)
@click.argument("path", metavar="SOURCE", type=measuring.SOURCE)
@click.option(
    "--sweep",
    "sweeps",
    multiple=True,
    metavar="NAME...",
    type=click.Choice(_SWEEPS, case_sensitive=False),
    help=f"Also vary these: {', '.join(TITLES)}; or all.",
)
@click.option(
    "--max-probes",
    type=click.IntRange(min=0),
    default=40,
    show_default=True,
    metavar="N",
    help="For each condition, in sweeps that alter the audio; 0 takes them all.",
)
@measuring.condition_option
@measuring.cohort_option
@measuring.plots_option
@overwrite_option
@measuring.json_option
@measuring.model_option
@measuring.cache_option
@workspace_option
def evaluate_command(
    path: Path,
    sweeps: tuple[str, ...],
    max_probes: int,
    conditions: tuple[str, ...],
    cohort: Path | None,
    plots: Path | None,
    overwrite: bool,
    as_json: bool,
    model: str | None,
    cache: Path | None,
    workspace: Path,
) -> None:
    """Measure error rates on labelled recordings.

    SOURCE is one gallery: a folder with a subfolder for each speaker, or a CSV list. A list's
    columns are path (relative to the list) and speaker, and may include role (reference or probe),
    condition, method, imitated, language and sex. The workspace isn't touched.
    """
    from app.output.plots import Plots
    from app.validation.source import read_source
    from models.evaluation.embedding import Embedder
    from models.evaluation.figures import evaluate
    from models.evaluation.sweeps import run_sweeps
    from models.trials.lists import read_cohort

    names = set(TITLES if "all" in sweeps else sweeps)
    if cohort and "gallery" not in names:
        raise click.UsageError("--cohort serves only --sweep gallery. Add that, or leave it out.")
    if plots and not names:
        raise click.UsageError("--plots draws sweeps. For other curves, use `trident validate`.")
    with measuring.plain_errors():
        source = read_source(path)
        fillers = read_cohort(cohort) if cohort else []
        chosen = measuring.chosen_model(model)
        drawn = Plots(plots, workspace, "sweep", overwrite) if plots else None
        if drawn:
            drawn.prepare()
        embedder = Embedder(chosen, cache)
        corpus, notes = measuring.embedded(source, conditions, embedder.corpus)
        trials = _rated(corpus, chosen)
        left_out = measuring.name_left_out(corpus.name, corpus.left_out)
        strangers = embedder.corpus(cohort.name, fillers) if cohort else None
        notes += measuring.cohort_notes(strangers)
        measuring.say_notes(notes)
        seen = chosen.settings.get("converters_seen", ())
        swept = run_sweeps(names, corpus, embedder.treated, max_probes or None, strangers, seen)
        if drawn:
            _draw(swept, drawn)
    measuring.say_notes([f"{sweep.name}: {why}" for sweep in swept for why in sweep.skipped])
    result = evaluate(trials)
    if as_json:
        summary = {
            "list": str(path),
            "model": {"name": chosen.name, "sha256": chosen.sha256},
            "suspects": len(trials.suspects),
            "overall": measuring.flat(result.overall),
            "conditions": {name: measuring.flat(f) for name, f in result.conditions.items()},
            "methods": {name: measuring.flat(f) for name, f in result.methods.items()},
            "sweeps": {sweep.name: _sweep_fields(sweep) for sweep in swept},
            "unenrolled_speakers": sorted({e.speaker for e in trials.listed} - {*trials.suspects}),
            "notes": notes,
            "left_out": left_out,
        }
        click.echo(json.dumps(summary))
    else:
        click.echo(f"{chosen.name} ({chosen.sha256[:12]}), {len(trials.suspects)} suspects.")
        _show(result, len(trials.suspects), swept)
    if corpus.unreadable or (strangers and strangers.unreadable):
        sys.exit(1)


def _rated(corpus: "Corpus", model: "Model") -> "Trials":
    from models.calibration import NotCalibratedError, load_calibration
    from models.evaluation.ratios import rated_trials

    try:
        calibration = load_calibration(model)
    except NotCalibratedError:
        calibration = None
    return rated_trials(corpus, calibration)


def _sweep_fields(sweep: "Sweep") -> dict[str, Any]:
    return {"points": list(map(measuring.flat, sweep.points)), "skipped": sweep.skipped}


def _draw(sweeps: list["Sweep"], plots: "Plots") -> None:
    from app.charts.studies import sweep_figure

    for sweep in sweeps:
        if sweep.points:
            plots.save(sweep.name, sweep_figure(sweep))


def _show(result: "Evaluation", suspects: int, sweeps: list["Sweep"]) -> None:
    from app.validation.tabulation import cost_table, disguise_tables, ranking_table, sweep_table

    by_condition = [*result.conditions.items(), ("All probes", result.overall)]
    for heading, named in (("Condition", by_condition), ("Method", list(result.methods.items()))):
        if named:
            costs = cost_table("Likelihood ratios", [(n, f.cost) for n, f in named], heading)
            for table in (
                ranking_table(named, suspects, heading),
                *disguise_tables(named, heading),
                costs,
            ):
                echo_figures(table if heading == "Condition" else replace(table, note=""))
    for sweep in sweeps:
        if sweep.points:
            echo_figures(sweep_table(sweep))
