"""Tables for a terminal. A cell is never read as a number, and wide characters line up."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import click
from tabulate import tabulate

from app.names import printable

if TYPE_CHECKING:
    from app.validation import NumberTable


def table(
    header: Sequence[str],
    rows: Sequence[Sequence[object]],
    numbers: Collection[int] = (),
) -> list[str]:
    """The table's lines, or none without rows. The columns in `numbers` are right-aligned.

    Put names last: a terminal reorders the cells that follow right-to-left text.
    """
    if not rows:
        return []
    sides = ["right" if column in numbers else "left" for column in range(len(header))]
    return tabulate(rows, header, "plain", disable_numparse=True, colalign=sides).split("\n")


def figures(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """A table whose first column names the rows, with labels from the user's own lists."""
    cells = [[printable(cell) for cell in row] for row in rows]
    return "\n".join(table(header, cells, range(1, len(header))))


def echo_figures(titled: "NumberTable") -> None:
    click.echo(f"\n{printable(titled.title)}\n{figures(titled.header, titled.rows)}")
    if titled.note:
        click.echo(click.wrap_text(printable(titled.note), 100))
