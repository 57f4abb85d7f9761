"""How good the speech was, which a reader should know before the outcome."""

from collections.abc import Sequence

from reportlab.platypus import Flowable

from app.excerpts import named_part
from app.records import Recording
from app.report.blocks import CELL, LABEL, STRONG, heading, listing
from app.report.text import Text

_COLUMNS = [("Measure", 62), ("Value", 70), ("Grade", 36), ("What it means for the answer", None)]


def quality(recordings: Sequence[Recording]) -> list[Flowable]:
    """Empty for results from before quality was measured."""
    story: list[Flowable] = []
    for recording in recordings:
        if recording.quality:
            rows = [
                [
                    Text(LABEL, each.measure),
                    Text(CELL, each.value),
                    Text(STRONG if each.grade == "poor" else CELL, each.grade),
                    Text(CELL, each.meaning),
                ]
                for each in recording.quality.findings
            ]
            of = [" of ", named_part(recording)] if len(recordings) > 1 else []
            story += [*heading("Quality", *of), listing(_COLUMNS, rows)]
    return story


def quality_in_brief(recordings: Sequence[Recording]) -> str:
    """The measures that fall short, each with what it means. Empty if none was taken."""
    findings = [found for each in recordings if each.quality for found in each.quality.findings]
    short = {each.meaning: each for each in findings if each.grade != "good"}.values()
    if not short:
        return "Quality: good on every measure." if findings else ""
    grade = "poor" if any(each.grade == "poor" for each in short) else "fair"
    return " ".join(
        [f"Quality: {grade}.", *(f"{f.measure}, {f.value}. {f.meaning}" for f in short)]
    )
