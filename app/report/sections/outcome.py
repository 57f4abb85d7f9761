"""The box with a result's outcome, which the first page and the result's own page both show."""

from collections.abc import Sequence

from reportlab.platypus import Table

from app.charts.fonts import BOLD
from app.charts.palette import PAPER
from app.outcome import disguise_sentence, explanation, title
from app.outcome.weight import ratio_sentence
from app.records import Comparison, Outcome, Search
from app.report.contents import cautions, named
from app.report.pdf.blocks import CELL, LABEL, STRONG, box
from app.report.pdf.text import Style, Text


def outcome_box(
    result: Search | Comparison,
    caption: Sequence[str] = (),
    rates: str = "",
    quality: str = "",
    since: Sequence[str] = (),
) -> Table:
    """The outcome as the window words it, with everything that qualifies it."""
    lead = result.outcome is Outcome.LEAD
    colour = PAPER.lead if lead else PAPER.accent
    sentence = explanation(result)
    if isinstance(result, Comparison):
        name, ratio = result.against, None if result.score is None else result.ratio
    else:
        suspect = named(result)
        name, ratio = (suspect.name, suspect.ratio) if suspect else ("", None)
    lines = [Text(LABEL, *caption)] if caption else []
    lines += [Text(CELL, quality)] if quality else []
    lines += [
        Text(Style(size=12, font=BOLD, colour=colour), title(result)),
        Text(Style(size=10), *(sentence.partition(name) if name else [sentence])),
    ]
    notes = [ratio_sentence(ratio) if ratio else "", rates]
    if result.recording.disguise:
        notes.append(disguise_sentence(result.recording.disguise))
    lines += [Text(CELL, note) for note in notes if note]
    lines += [Text(STRONG, *since)] if since else []
    lines += [Text(STRONG, "Warning: ", text) for text in cautions(result)]
    return box(lines, lead)
