"""A finding's voice beside its person's reference, in pictures."""

from reportlab.platypus import Flowable

from app.charts.palette import PAPER
from app.charts.voices import voices_figure
from app.outcome.findings import voice_title
from app.outcome.phonetics import AIDS_ONLY, TRACKS_KEY
from app.records.findings import Finding
from app.report.contents import Contents
from app.report.pdf.blocks import Fact, facts, hash_text
from app.report.pdf.figure import Chart
from app.report.pdf.pages import together
from app.report.pdf.text import CELL, NOTE, STRONG, Text
from app.report.sections.findings import LABEL_WIDTH

_GONE = "This voice isn't pictured: the workspace lacks intact audio of it, or of a reference."
_CHOICE = (
    "Of the person's references, this has most speech. Each spectrogram starts at the voice's "
    "longest stretch of speech, and is blank where it doesn't speak."
)


def side_by_side(contents: Contents, finding: Finding) -> list[Flowable]:
    """Empty unless the report pictures this finding."""
    if finding.number not in contents.pictured or finding.person is None:
        return []
    if (pair := contents.pictured[finding.number]) is None:
        return [Text(NOTE, _GONE)]
    call, reference = contents.profiles[finding.number]
    rows: list[Fact] = [
        ("Side by side", Text(STRONG, voice_title(finding), ", beside ", finding.person.name)),
        ("Reference", [Text(CELL, pair.reference.name), hash_text(pair.reference.sha256)]),
        ("Caution", AIDS_ONLY),
    ]
    chart = Chart(lambda: voices_figure(call, reference, PAPER))
    return together([facts(rows, LABEL_WIDTH), chart, Text(NOTE, f"{TRACKS_KEY} {_CHOICE}")])
