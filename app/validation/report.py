"""A validation as a PDF."""

from functools import partial
from pathlib import Path

from reportlab.platypus import Flowable

from app.charts.fonts import shortened
from app.charts.palette import PAPER
from app.job import Job
from app.names import file_name
from app.outcome.numbers import counted, utc
from app.output.exports import VALIDATION, Export
from app.report.pdf.blocks import Cell, facts, heading, listing
from app.report.pdf.figure import Chart
from app.report.pdf.pages import Bookmark, chapter, lay_out
from app.report.pdf.text import BODY, CELL, HASH, NOTE, NUMBER, TITLE, Text
from app.validation.charts import ChartFunction, cdf_figure, det_figure, rank_figure, tippett_figure
from app.validation.record import Group, Validation
from app.validation.tabulation import NumberTable, tables
from app.version import VERSION
from app.workspace import Workspace

_KIND = "Validation report"
_CHART_ROOM_PT = 270
_MOST_CHARTED = 12  # conditions with a page each
_MOST_LEFT_OUT = 200
_LABEL_COLUMNS = 80  # a table's row can't run over a page
_CHARTS: dict[ChartFunction, tuple[str, str]] = {
    det_figure: (
        "Detection error trade-off (DET)",
        "Every probe against every suspect, one comparison at a time. A curve meets the diagonal "
        "at its EER. A search of many suspects has more false leads than one comparison has.",
    ),
    rank_figure: (
        "Rank of the true speaker",
        "How often an enrolled speaker is among the first k suspects.",
    ),
    cdf_figure: (
        "Score distributions (CDF)",
        "The further apart the curves lie, the better scores tell speakers apart.",
    ),
    tippett_figure: (
        "Likelihood ratios (Tippett plot)",
        "A ratio misleads where the same speaker's is below 1, or another speaker's above it. "
        "Comparisons that are not validated get no ratio, and aren't drawn.",
    ),
}
_LIMITS = (
    "These figures hold for recordings like the ones tested, from speakers on whom the model "
    "wasn't trained. References and probes from one occasion or one handset share more than a "
    "voice, and make every figure look better than casework will be. With few speakers the "
    "intervals are wide, and a rate with no errors gets one of no width, which proves little."
)


def write_validation_report(
    workspace: Workspace,
    validation: Validation,
    path: Path,
    job: Job | None = None,
    *,
    overwrite: bool = False,
) -> None:
    """If this fails or is cancelled, `path` stays as it was."""
    export = Export(workspace, VALIDATION, None, path, overwrite)
    export.target.check()
    story = partial(_story, validation, job or Job())
    export.write(lay_out(story, _KIND, file_name(validation.source)))


def _story(validation: Validation, job: Job) -> list[Flowable]:
    chapters = [("Curves", [part for chart in _CHARTS for part in _chart(chart, validation)])]
    if len(validation.conditions) > 1:
        scored = [group for group in validation.conditions if group.curves.scores]
        for group in sorted(scored, key=lambda group: -group.figures.probes)[:_MOST_CHARTED]:
            charts = (_chart(chart, validation, group) for chart in (cdf_figure, tippett_figure))
            title = f"Condition: {shortened(group.name, _LABEL_COLUMNS)}"
            chapters.append((title, [p for parts in charts for p in parts]))
    chapters.append(("Recordings left out", _left_out(validation)))
    story = [Bookmark("Figures", job.part(0, len(chapters))), *_summary(validation)]
    for done, (title, body) in enumerate(chapters):
        story += chapter(title, body, job.part(done, len(chapters)))
    return story


def _summary(validation: Validation) -> list[Flowable]:
    sizes = (
        counted(validation.suspects, "suspect"),
        counted(validation.references, "reference"),
        counted(validation.overall.figures.probes, "probe"),
    )
    left_out = f"; {len(validation.left_out):,} left out" if validation.left_out else ""
    rows = [
        ("Recordings", str(validation.source)),
        ("Contents", ", ".join(sizes) + left_out),
        ("Measured", f"{utc(validation.made)}, by Trident {VERSION}"),
        ("Model", [Text(CELL, validation.model.name), Text(HASH, validation.model.sha256)]),
    ]
    story = [Text(TITLE, _KIND), facts(rows)]
    for table in tables(validation):
        story += _table(table)
    if validation.no_calibration:
        story += [*heading("No new calibration"), Text(BODY, validation.no_calibration)]
    notes = [Text(BODY, note) for note in (*validation.notes, _LIMITS)]
    return [*story, *heading("Notes and limits"), *notes]


def _table(table: NumberTable) -> list[Flowable]:
    """Columns of numbers are as wide as their text needs, and the names get the rest."""
    name, *titles = table.header
    crowded = len(titles) > 4  # each interval then goes under its figure
    cells = [[c.split(" ") if crowded else [c] for c in row[1:]] for row in table.rows]
    widths = [
        14 + 4.4 * max([len(title), *(len(line) for row in cells for line in row[column])])
        for column, title in enumerate(titles)
    ]
    rows: list[list[Cell]] = [
        [
            Text(CELL, shortened(label, _LABEL_COLUMNS)),
            *([Text(NUMBER, line) for line in c] for c in row),
        ]
        for (label, *_), row in zip(table.rows, cells, strict=True)
    ]
    columns = [(name, None), *zip(titles, widths, strict=True)]
    numbers = range(1, len(columns))
    return [*heading(table.title), listing(columns, rows, numbers), Text(NOTE, table.note)]


def _chart(
    draw: ChartFunction, validation: Validation, group: Group | None = None
) -> list[Flowable]:
    title, caption = _CHARTS[draw]
    chart = Chart(lambda: draw(validation, PAPER, group))
    return [*heading(title, room=_CHART_ROOM_PT), chart, Text(NOTE, caption)]


def _left_out(validation: Validation) -> list[Flowable]:
    lines: list[Flowable] = [
        Text(BODY, f"Line {left.entry.line}: " if left.entry.line else "", left.reason)
        for left in validation.left_out[:_MOST_LEFT_OUT]
    ]
    more = len(validation.left_out) - len(lines)
    return [*lines, Text(BODY, f"And {more:,} more.")] if more else lines
