"""The page of one 1:1 comparison."""

from reportlab.platypus import Flowable

from app.charts import score_figure
from app.outcome.excerpts import named_part
from app.records import Comparison
from app.report.pdf.blocks import CELL, NUMBER, Rows, digest, heading, listing
from app.report.pdf.figure import Chart
from app.report.pdf.text import Text
from app.report.sections.outcome import outcome_box
from app.report.sections.quality import quality
from app.report.sections.rates import comparison_rates
from app.report.sections.search import particulars
from app.report.sections.wording import moment, person


def comparison_page(comparison: Comparison, custody: Rows = ()) -> list[Flowable]:
    made = f"Record {comparison.id}, {moment(comparison.compared_at)}"
    rows = [
        [
            [Text(CELL, named_part(known)), digest(known.sha256)],
            [Text(NUMBER, f"{known.net_speech_s:,.1f} s")],
        ]
        for known in comparison.known
    ]
    against = (
        ("the references of ", person(comparison.suspect))
        if comparison.suspect
        else ("a recording",)
    )
    story = [
        *quality([comparison.recording]),
        outcome_box(comparison),
        *particulars(comparison, "Comparison", made, custody),
        *heading("Compared with ", *against),
        listing([("File and SHA-256", None), ("Net speech", 62)], rows, {1}),
    ]
    if comparison.score is not None:
        story += [*comparison_rates(comparison), Chart(lambda: score_figure(comparison))]
    return story
