"""How good the speech was, which a reader should know before the outcome."""

from collections.abc import Sequence
from dataclasses import replace

from reportlab.platypus import Flowable

from app.outcome.excerpts import named_part
from app.records import Recording
from app.report.pdf.blocks import CELL, NOTE, STRONG
from app.report.pdf.text import Text
from models.signal.quality import Finding


def quality(recordings: Sequence[Recording]) -> list[Flowable]:
    """A measure that falls short has its own line. The rest run on, to keep a search to a page.

    Empty for results from before quality was measured.
    """
    story: list[Flowable] = []
    for recording in recordings:
        if recording.quality:
            findings = recording.quality.findings
            of = [" of ", named_part(recording)] if len(recordings) > 1 else []
            story.append(Text(STRONG, "Quality", *of, f": {recording.quality.grade}"))
            story += [Text(CELL, _worded(each)) for each in findings if each.grade != "good"]
            if good := " ".join(_worded(each) for each in findings if each.grade == "good"):
                story.append(Text(replace(NOTE, before=0), good))
    return story


def _worded(finding: Finding) -> str:
    return f"{finding.measure} ({finding.value}): {finding.meaning}"


def quality_in_brief(recordings: Sequence[Recording]) -> str:
    """The measures that fall short, each with what it means. Empty if none was taken."""
    findings = [found for each in recordings if each.quality for found in each.quality.findings]
    short = {each.meaning: each for each in findings if each.grade != "good"}.values()
    if not short:
        return "Quality: good on every measure." if findings else ""
    grade = "poor" if any(each.grade == "poor" for each in short) else "fair"
    return " ".join([f"Quality: {grade}.", *map(_worded, short)])
