"""Tables of figures for model cards and the docs."""

from collections.abc import Iterable, Sequence


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """The first column names the row, and the others are aligned as numbers."""
    rule = ["---", *["---:"] * (len(header) - 1)]
    cells = ((str(cell).replace("|", "\\|") for cell in row) for row in (header, rule, *rows))
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)
