"""Measures the bundled model, and rewrites the marked tables of the accuracy pages.

LISTS holds the development lists, and LINES those of tools/line_lists.py.
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from models.evaluation.embedding import Embedder
from models.evaluation.markdown import markdown_table
from models.evaluation.percentages import percent_cell, percent_with_interval
from models.evaluation.sweep_records import TITLES
from models.evaluation.sweeps import AS_LISTED, run_sweeps
from models.model import bundled_model
from models.trials.lists import read_list
from models.voiceprint import Voiceprint

DOCS = Path(__file__).parents[1] / "docs"
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

_LISTS = ("libri", "vctk", "telephone", "languages")
_BY_PHONE = ("libri-by-phone", "vctk-by-phone")
_LINES = ("lines", "rooms", "shared", "babble", "changers")
_SWEEPS = ("pooled", "references", "gallery", "converters")
_SWEPT = ("libri genuine", "libri converted", "vctk converted")
_RATES = {"eer": "EER", "top1": "Top-1", "imitated_first": "Imitated first"}


@click.command(help=__doc__)
@click.argument("lists", type=FOLDER)
@click.argument("lines", type=FOLDER)
@click.option("--cohort", type=FILE, required=True)
@click.option("--cache", type=click.Path(path_type=Path), required=True)
@click.option("--own", type=FILE, help="A list from `trident convert`. Else its table is kept.")
def main(lists: Path, lines: Path, cohort: Path, cache: Path, own: Path | None) -> None:
    def evaluate(listing: Path, *options: object) -> Any:
        command = [sys.executable, "-c", "from app.cli import main; main()", "evaluate"]
        command += map(str, (listing, *options, "--json", "--cache", cache))
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)

    swept = "--model", "trident", "--cohort", cohort, "--sweep", *_SWEEPS
    ours = {name: evaluate(lists / f"{name}.csv", *swept) for name in _LISTS}
    by_phone = {name: evaluate(lines / f"{name}.csv", "--model", "trident") for name in _BY_PHONE}
    files = [*(lists / f"{n}.csv" for n in _LISTS), *(lines / f"{n}.csv" for n in _BY_PHONE)]
    plain = _groups({file.stem: evaluate(file, "--model", "ge2e") for file in files})
    titles = ["Calls", "Probes", *_RATES.values(), "Heard as disguised", "Detection EER", "GE2E"]
    groups = _groups(ours | by_phone)
    rows = [[name, *_cells(figures), _pair(plain[name])] for name, figures in groups.items()]
    fill(DOCS / "accuracy.md", "ranking", markdown_table(titles, rows))
    fill(DOCS / "data" / "sweeps.md", "sweeps", _sweeps(ours))
    fill(DOCS / "data" / "sweeps.md", "pronunciation", _pronunciation_alone(lists, cache))
    found = (evaluate(lines / f"{name}.csv", "--model", "trident") for name in _LINES)
    conditions = {name: f for each in found for name, f in each["conditions"].items()}
    fill(DOCS / "data" / "sweeps.md", "lines", _with_disguise(conditions))
    if own:
        methods = evaluate(own, "--model", "trident")["methods"]
        fill(DOCS / "data" / "sweeps.md", "converters", _with_disguise(methods))


def fill(page: Path, name: str, tables: str) -> None:
    start, end = f"<!-- {name}: generated -->", f"<!-- end of {name} -->"
    text = page.read_text(encoding="utf-8")
    text, places = re.subn(f"(?s){start}.*{end}", lambda _: f"{start}\n{tables}\n{end}", text)
    if not places:
        raise click.ClickException(f"{page} has no place marked {start}")
    page.write_text(text, encoding="utf-8")


def _groups(results: dict[str, Any]) -> dict[str, Any]:
    """The figures of each condition of libri and vctk, and of the other lists as a whole."""
    groups: dict[str, Any] = {}
    for name, result in results.items():
        if name.startswith(("libri", "vctk")):
            groups |= {f"{name} {key}": value for key, value in result["conditions"].items()}
        else:
            groups[name] = result["overall"]
    return groups


def _cells(figures: dict[str, Any]) -> list[str]:
    rates = (_rate(figures, key) for key in _RATES)
    disguise = (percent_cell(figures[key]) for key in ("heard_as_disguised", "disguise_eer"))
    return [figures["probes"], *rates, *disguise]


def _with_disguise(groups: dict[str, Any]) -> str:
    rows = [[name, _pair(f), percent_cell(f["heard_as_disguised"])] for name, f in groups.items()]
    return markdown_table(["Calls", "EER / top-1", "Heard as disguised"], rows)


def _pronunciation_alone(lists: Path, cache: Path) -> str:
    embedder = Embedder(bundled_model(), cache)

    def alone(voiceprint: Voiceprint) -> Voiceprint:
        return replace(voiceprint, queries=voiceprint.pronunciation[None], same_words=None)

    def cells(name: str) -> Iterator[str]:
        corpus = embedder.corpus(name, read_list(lists / f"{name}.csv"))
        corpus = replace(corpus, clips=tuple((entry, alone(v)) for entry, v in corpus.clips))
        (pooled,) = run_sweeps(["pooled"], corpus, embedder.treated)
        for point in pooled.points:
            if point.condition == "converted" and point.level in (AS_LISTED, "20 s"):
                yield _pair({"eer": point.eer.value, "top1": point.top1.value})

    rows = [[f"{name} converted", *cells(name)] for name in ("libri", "vctk")]
    return markdown_table(["Calls", "As listed", "Pooled to 20 s"], rows)


def _sweeps(results: dict[str, Any]) -> str:
    parts = []
    for sweep in _SWEEPS:
        cells: dict[str, dict[str, str]] = defaultdict(dict)
        for name, result in results.items():
            for point in result["sweeps"][sweep]["points"]:
                if (column := f"{name} {point['condition']}") in _SWEPT:
                    cell = f"{_pair(point)}, n = {point['probes']}"
                    cells[point["level"]][column] = cell.removeprefix("- / ")
        levels = sorted(cells, key=int) if sweep == "gallery" else cells
        rows = [[level, *(cells[level].get(column, "") for column in _SWEPT)] for level in levels]
        parts.append(f"## {TITLES[sweep]}\n\n{markdown_table(['', *_SWEPT], rows)}")
    return "\n\n".join(parts)


def _pair(figures: dict[str, Any]) -> str:
    return f"{percent_cell(figures['eer'])} / {percent_cell(figures['top1'])}"


def _rate(figures: dict[str, Any], key: str) -> str:
    return percent_with_interval(figures[key], figures[f"{key}_interval"])


if __name__ == "__main__":
    main()
