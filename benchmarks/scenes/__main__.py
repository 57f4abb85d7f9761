"""Builds the scenes, and prints the false and true leads of each at the default settings.

LISTS is the folder with libri.csv and telephone.csv. It needs ffmpeg, sox with AMR, and espeak-ng.
"""

import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import click

from app.worker.process import EngineProcess
from app.workspace import Workspace
from benchmarks.scenes.casework import Counts, run
from benchmarks.scenes.catalogue import SCENES
from benchmarks.scenes.material import Studio
from models.evaluation.markdown import markdown_table
from models.model import bundled_model, find_model

_HEADINGS = ["Scene", "False leads", "True leads", "Also"]


@click.command(help=__doc__)
@click.argument("lists", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--scene", "scenes", type=click.Choice(list(SCENES)), multiple=True, help="Repeat it."
)
@click.option("--size", type=click.IntRange(2), default=16, show_default=True, help="Speakers.")
@click.option(
    "--strangers",
    type=click.IntRange(1),
    default=8,
    show_default=True,
    help="Who call each gallery of one.",
)
@click.option("--model", metavar="NAME_OR_FOLDER", help="In place of the bundled one.")
def main(lists: Path, scenes: Sequence[str], size: int, strangers: int, model: str | None) -> None:
    rows = []
    with closing(EngineProcess(find_model(model) if model else bundled_model())) as engine:
        for name in scenes or SCENES:
            with (
                tempfile.TemporaryDirectory() as folder,
                Workspace(Path(folder) / "workspace", engine=engine) as workspace,
            ):
                rounds = SCENES[name](Studio(lists, Path(folder), size), strangers)
                for row, counts in run(workspace, rounds).items():
                    rows.append(_cells(row, counts))
                    click.echo(" | ".join(rows[-1]), err=True)
    click.echo(markdown_table(_HEADINGS, rows))


def _cells(row: str, counts: Counts) -> list[str]:
    also = ", ".join(f"{event}: {number}" for event, number in counts.events.items() if number)
    return [row, _share(counts.false), _share(counts.true), also]


def _share(leads: Sequence[bool]) -> str:
    return f"{sum(leads)}/{len(leads)} ({sum(leads) / len(leads):.1%})" if leads else ""


if __name__ == "__main__":
    main()
