"""Measures the development lists, and rewrites the marked tables of docs/accuracy.md."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import click

from app.outcome.numbers import percent_cell
from models.evaluation.markdown import markdown_table
from models.evaluation.sweep_records import TITLES

PAGE = Path(__file__).parents[1] / "docs" / "accuracy.md"
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

_LISTS = ("libri", "vctk", "telephone", "languages")
_ALTERING = ("codecs", "noise", "lowpass", "mp3", "seconds", "twice")
_SWEPT = {"libri": ("genuine", "converted"), "vctk": ("converted",)}


@click.command(help=__doc__)
@click.argument("lists", type=FOLDER)
@click.option("--cohort", type=FILE, required=True)
@click.option("--cache", type=click.Path(path_type=Path), required=True)
@click.option("--model", "models", multiple=True, required=True, help="Only the first is swept.")
@click.option("--own", type=FILE, help="A list from `trident convert`, with methods such as A+B.")
@click.option("--max-probes", default=40, show_default=True)
@click.option(
    "--only", multiple=True, type=click.Choice(["ranking", "sweeps", "linkability", "converters"])
)
@click.option("--page", type=FILE, default=PAGE)
def main(
    lists: Path,
    cohort: Path,
    cache: Path,
    models: tuple[str, ...],
    own: Path | None,
    max_probes: int,
    only: tuple[str, ...],
    page: Path,
) -> None:
    def trident(*arguments: object) -> Any:
        command = [sys.executable, "-c", "from app.cli import main; main()", *map(str, arguments)]
        click.echo(f"trident {' '.join(command[3:])}", err=True)
        command += ["--json", "--cache", str(cache)]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)

    def evaluate(name: str, *options: object, model: str = models[0]) -> Any:
        return trident("evaluate", lists / f"{name}.csv", "--model", model, *options)

    def ranking() -> str:
        return "\n\n".join(_ranking({n: evaluate(n, model=m) for n in _LISTS}) for m in models)

    def sweeps() -> str:
        results = {}
        for name, conditions in _SWEPT.items():
            options = [word for condition in conditions for word in ("--condition", condition)]
            options += ["--sweep", *_ALTERING, "references", "gallery", "converters", "sex"]
            results[name] = evaluate(name, *options, "--cohort", cohort, "--max-probes", max_probes)
        results["languages"] = evaluate("languages", "--sweep", "language")
        return _sweeps(results)

    def converters() -> str:
        return "\n\n".join(_own(trident("evaluate", own, "--model", model)) for model in models)

    def linkability() -> str:
        options = [word for model in models for word in ("--model", model)]
        options += ["--by", "condition", "--cohort", str(cohort)]
        options += ["--condition", "changer", "--condition", "converted"]
        plots = page.parent / "images"
        return _linkability(trident("linkability", lists / "libri.csv", *options, "--plots", plots))

    for make in (ranking, sweeps, linkability, *([converters] if own else [])):
        if not only or make.__name__ in only:
            fill(page, make.__name__, make())


def fill(page: Path, name: str, tables: str) -> None:
    start, end = f"<!-- {name}: generated -->", f"<!-- end of {name} -->"
    text = page.read_text(encoding="utf-8")
    text, places = re.subn(f"(?s){start}.*{end}", lambda _: f"{start}\n{tables}\n{end}", text)
    if not places:
        raise click.ClickException(f"{page} has no place marked {start}")
    page.write_text(text, encoding="utf-8")


def _ranking(results: dict[str, Any]) -> str:
    rows = []
    for name, result in results.items():
        groups = {"all six": result["overall"]} if name == "languages" else result["conditions"]
        for condition, figures in groups.items():
            rates = (_rate(figures, key) for key in ("eer", "top1", "top5", "imitated_first"))
            heard = percent_cell(figures["heard_as_disguised"])
            cost = f"{figures['cllr_min']:.2f}"
            rows.append([f"{name} {condition}", figures["probes"], *rates, heard, cost])
    titles = ["Probes", "EER", "Top-1", "Top-5", "Imitated first", "Heard as disguised", "Cllr_min"]
    return f"### {result['model']['name']}\n\n{markdown_table(['Calls', *titles], rows)}"


def _own(result: Any) -> str:
    rows = [
        [
            name,
            _rate(figures, "eer"),
            _rate(figures, "top1"),
            percent_cell(figures["heard_as_disguised"]),
        ]
        for name, figures in (result["methods"] | {"All": result["overall"]}).items()
    ]
    return markdown_table([result["model"]["name"], "EER", "Top-1", "Heard as disguised"], rows)


def _sweeps(results: dict[str, Any]) -> str:
    parts = [f"Measured with {results['libri']['model']['name']}."]
    for sweep, title in TITLES.items():
        cells: dict[str, dict[str, str]] = defaultdict(dict)
        for name, result in results.items():
            for point in result["sweeps"].get(sweep, {}).get("points", ()):
                cell = (
                    f"{percent_cell(point['eer'])} / {_rate(point, 'top1')}, n = {point['probes']}"
                )
                cells[point["level"]][f"{name} {point['condition']}"] = cell.removeprefix("- / ")
        columns = list(dict.fromkeys(column for row in cells.values() for column in row))
        levels = sorted(cells, key=int) if sweep == "gallery" else cells
        rows = [[level, *(cells[level].get(c, "") for c in columns)] for level in levels]
        body = (
            markdown_table(["", *columns], rows)
            if rows
            else "The development lists don't give this."
        )
        parts.append(f"### {title}\n\n{body}")
    return "\n\n".join(parts)


def _linkability(result: Any) -> str:
    means: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for s in result["scenarios"]:
        first, third = map(percent_cell, s["quartiles"])
        cell = f"{percent_cell(s['mean'])} ({first}–{third}), n = {len(s['rates'])}"
        means[s["engine"], s["converter"]][s["length"]] = cell
    rows = [[" ".join(key), *(row.get(n, "") for n in (1, 3, 5))] for key, row in means.items()]
    overlaps = [
        [
            f"{o['factor']}, {o['speakers']} speakers",
            o["pairs"],
            f"{o['mean']:.2f} ± {o['deviation']:.2f}",
        ]
        for o in result["overlaps"]
    ]
    counts = (
        f"{len(result[f'always_{kind}'])} are {kind} in every scenario and "
        f"{len(result[f'ever_{kind}'])} in at least one"
        for kind in ("easy", "hard")
    )
    return "\n\n".join(
        [
            f"Galleries of {', '.join(map(str, result['gallery_sizes']))} suspects.",
            markdown_table(["Engine and calls", "1 probe", "3 pooled", "5 pooled"], rows),
            f"Of the speakers, {'; '.join(counts)}.",
            markdown_table(["What differs", "Pairs", "Jaccard similarity"], overlaps),
            *(
                f"![Speakers by linkability, with {engine}](images/linkability-engine-{number}.png)"
                for number, engine in enumerate(result["engines"], 1)
            ),
            "![Overlap of the easy and hard sets](images/linkability-overlap.png)",
        ]
    )


def _rate(figures: dict[str, Any], key: str) -> str:
    interval = figures[f"{key}_interval"]
    return percent_cell(figures[key]) + (
        f" ({'–'.join(map(percent_cell, interval))})" if interval else ""
    )


if __name__ == "__main__":
    main()
