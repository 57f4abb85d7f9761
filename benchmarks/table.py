"""The figures as lines of the table in docs/data/speed.md."""

from collections.abc import Sequence

from benchmarks.catalogue import ROWS
from benchmarks.figures import Figure

HEAD = "| Row | What | Trident | Beside | That | Ratio | Goal |\n" + "| --- " * 7 + "|\n"


def lines(row: str, figures: Sequence[Figure]) -> str:
    return "".join(f"| `{row}` | {' | '.join(_cells(figure))} |\n" for figure in figures)


def rewritten(page: str, row: str, figures: Sequence[Figure]) -> str:
    """The page with these figures in place of that row's. The other rows keep theirs."""
    before, after = page.split(HEAD)
    table, rest = f"\n{after}".split("\n\n", 1)
    old = table.splitlines()
    kept = {
        name: "".join(f"{line}\n" for line in old if line.startswith(f"| `{name}` |"))
        for name in ROWS
    }
    return f"{before}{HEAD}{''.join((kept | {row: lines(row, figures)}).values())}\n{rest}"


def _cells(figure: Figure) -> list[str]:
    ratio, goal = f"{figure.ratio:.2f}×", ""
    if figure.times_as_fast is not None:
        ratio, goal = f"{1 / figure.ratio:.2f}× as fast", f"{figure.times_as_fast:g}× as fast"
    elif figure.at_most is not None:
        goal = f"at most {figure.at_most:g}×"
    verdict = f"{goal}: {'met' if figure.met else '**missed**'}" if goal else "none"
    ours, theirs = (_amount(value, figure.unit) for value in (figure.ours, figure.theirs))
    return [figure.what, ours, figure.beside, theirs, ratio, verdict]


def _amount(value: float, unit: str) -> str:
    if unit == "s" and value < 1:
        value, unit = 1000 * value, "ms"
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"
