"""The one benchmark command.

Each figure stands beside a yardstick from the same run, so its ratio carries over to other machines
better than its time does. Each row runs in a process of its own, with its files in the system's
cache. Unless a row says otherwise, both sides take turns after a warm-up, and the median counts.
"""

from pathlib import Path

import click

from benchmarks import table
from benchmarks.catalogue import ROWS, SIZES
from benchmarks.figures import Setup, Unavailable
from benchmarks.running import measure

_ROOT = Path(__file__).parents[1]
_PAGE = _ROOT / "docs" / "data" / "speed.md"
_FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--only", type=click.Choice(ROWS), multiple=True, help="Run this row. Repeatable.")
@click.option(
    "--size",
    type=(click.Choice(list(SIZES)), click.IntRange(min=2)),
    multiple=True,
    metavar="NAME N",
    help="Repeatable. The full sizes: " + ", ".join(f"{k} {v}" for k, v in SIZES.items()) + ".",
)
@click.option(
    "--work",
    type=_FOLDER,
    default=_ROOT / "runs" / "benchmarks",
    help="Where fixtures are kept between runs (runs/benchmarks).",
)
@click.option("--write", is_flag=True, help="Rewrite these rows in docs/data/speed.md.")
def main(
    only: tuple[str, ...],
    size: tuple[tuple[str, int], ...],
    work: Path,
    write: bool,
) -> None:
    """Measure Trident beside its yardsticks. Exits with 1 if a goal is missed or not measured."""
    work.mkdir(parents=True, exist_ok=True)
    setup, met = Setup(work, SIZES | dict(size)), True
    click.echo(table.HEAD, nl=False)
    for row in only or ROWS:
        try:
            figures = measure(row, setup)
        except Unavailable as reason:
            click.echo(f"{row} wasn't measured: {reason}", err=True)
            met = False
            continue
        click.echo(table.lines(row, figures), nl=False)
        met &= all(figure.met for figure in figures)
        if write:
            _PAGE.write_text(table.rewritten(_PAGE.read_text("utf-8"), row, figures), "utf-8")
    raise SystemExit(0 if met else 1)


if __name__ == "__main__":
    main(prog_name="python -m benchmarks")
