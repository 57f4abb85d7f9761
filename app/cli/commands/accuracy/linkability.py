"""`trident linkability`: which speakers are easy to find, and whether they stay so."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from app.cli.commands.accuracy import measuring
from app.cli.options import overwrite_option, workspace_option
from app.cli.output.tables import echo_figures

if TYPE_CHECKING:
    from app.output.plots import Plots
    from models.evaluation.linkability import Overlap, Scenario


@click.command()
@click.argument("path", metavar="SOURCE", type=measuring.SOURCE)
@click.option(
    "--model",
    "models",
    multiple=True,
    metavar="NAME_OR_FOLDER",
    help="A bundled model or a model's folder. Repeat it to compare engines.",
)
@click.option(
    "--by",
    type=click.Choice(["method", "condition"], case_sensitive=False),
    default="method",
    show_default=True,
    help="The column that names a probe's converter. A probe with no method goes by its condition.",
)
@click.option("--speakers", is_flag=True, help="Also list each speaker's rates.")
@measuring.condition_option
@measuring.cohort_option
@measuring.plots_option
@overwrite_option
@measuring.json_option
@measuring.cache_option
@workspace_option
def linkability_command(
    path: Path,
    models: tuple[str, ...],
    by: str,
    speakers: bool,
    conditions: tuple[str, ...],
    cohort: Path | None,
    plots: Path | None,
    overwrite: bool,
    as_json: bool,
    cache: Path | None,
    workspace: Path,
) -> None:
    """Measure how easy each speaker is to find.

    SOURCE is as for `trident evaluate`. Gives each speaker's rate, the easy and the hard speakers,
    and how far those sets agree across engines, converters and lengths. The workspace isn't
    touched.
    """
    from app.output.plots import Plots
    from app.validation.source import read_source
    from app.validation.tabulation import linkability_tables
    from models.evaluation import linkability
    from models.evaluation.embedding import Embedder
    from models.trials.lists import read_cohort
    from models.trials.scores import Trials

    engines, unreadable = {}, False
    with measuring.plain_errors():
        source, fillers = read_source(path), read_cohort(cohort) if cohort else []
        chosen = {m.sha256: m for m in map(measuring.chosen_model, models or (None,))}.values()
        drawn = Plots(plots, workspace, "linkability", overwrite) if plots else None
        if drawn:
            drawn.prepare()
        for model in chosen:
            embedder = Embedder(model, cache)
            corpus, notes = measuring.embedded(source, conditions, embedder.corpus)
            strangers = embedder.corpus(cohort.name, fillers) if cohort else None
            unique = sum(other.name == model.name for other in chosen) == 1
            name = model.name if unique else f"{model.name} {model.sha256[:8]}"
            engines[name] = Trials.of(corpus.with_cohort(strangers))
            unreadable |= bool(corpus.unreadable or (strangers and strangers.unreadable))
        left_out = measuring.name_left_out(corpus.name, corpus.left_out)
        notes += measuring.cohort_notes(strangers)
        measuring.say_notes(notes)
        found = linkability.scenarios(engines, lambda e: getattr(e, by) or e.condition)
        if not found:
            raise click.ClickException(
                f"No {by} of {source.name} has probes of {linkability.LEAST_SPEAKERS} enrolled "
                "speakers, which quartiles need. Add speakers, or group them with --by condition."
            )
        overlaps = linkability.overlaps(found)
        if drawn:
            _draw(found, overlaps, drawn)
    sizes = linkability.gallery_sizes(len(engines[name].suspects))
    if as_json:
        summary: dict[str, Any] = {
            "list": str(path),
            "engines": {name: m.sha256 for name, m in zip(engines, chosen, strict=True)},
            "gallery_sizes": sizes,
            "scenarios": list(map(_fields, found)),
            "overlaps": list(map(asdict, overlaps)),
        }
        for kind in ("easy", "hard"):
            always, ever = linkability.always_and_ever(found, kind)
            summary |= {f"always_{kind}": always, f"ever_{kind}": ever}
        click.echo(json.dumps(summary | {"notes": notes, "left_out": left_out}))
    else:
        click.echo(f"Galleries of {', '.join(map(str, sizes))} suspects.")
        for table in linkability_tables(found, overlaps, speakers):
            echo_figures(table)
    if unreadable:
        sys.exit(1)


def _fields(scenario: "Scenario") -> dict[str, Any]:
    sets = {"easy": sorted(scenario.easy), "hard": sorted(scenario.hard)}
    return asdict(scenario) | {"mean": scenario.mean, "quartiles": scenario.quartiles} | sets


def _draw(found: list["Scenario"], overlaps: list["Overlap"], plots: "Plots") -> None:
    from app.charts.studies import linkability_figure, overlap_figure

    figures = {"overlap": overlap_figure(overlaps)}
    for number, engine in enumerate(dict.fromkeys(s.engine for s in found), 1):
        figures[f"engine-{number}"] = linkability_figure([s for s in found if s.engine == engine])
    for name, figure in figures.items():
        plots.save(name, figure)
