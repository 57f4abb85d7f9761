"""The section on the references of each named suspect, as they stood when searched."""

from collections.abc import Sequence

from reportlab.platypus import Flowable

from app.outcome.excerpts import named_part
from app.outcome.references import standing
from app.records import Reference
from app.report.contents import NumberedSearch, named_suspect
from app.report.pdf.blocks import hash_text, heading, listing, paragraphs
from app.report.pdf.text import BODY, CELL, LABEL, NUMBER, STRONG, Text
from app.report.sections.titles import numbered
from database.erased import ERASED

_INTRODUCTION = "These are the recordings from which each named suspect's template was made."
_ERASED = "The references were erased with the person."


def references(searches: Sequence[NumberedSearch]) -> list[Flowable]:
    """Empty if the report names nobody."""
    by_template: dict[tuple[str, tuple[Reference, ...]], list[NumberedSearch]] = {}
    for entry in searches:
        if suspect := named_suspect(entry.search):
            clips = tuple(entry.references)  # with the rulings that they had then
            by_template.setdefault((suspect.name, clips), []).append(entry)
    story: list[Flowable] = [Text(BODY, _INTRODUCTION)] if by_template else []
    for (name, _), searched in by_template.items():
        used = f", in {numbered([entry.number for entry in searched])}"
        if name == ERASED:
            story += [*heading("An erased suspect", used, room=50), Text(BODY, _ERASED)]
            continue
        rows = []
        for reference in searched[0].references:
            clip = reference.recording
            lines = [Text(CELL, named_part(clip)), hash_text(clip.sha256)]
            lines += [Text(LABEL, "Warning at enrolment: ", text) for text in reference.warnings]
            lines += [paragraphs(text, STRONG) for text in standing(reference)]
            added = Text(NUMBER, f"{reference.added_at:%Y-%m-%d}")
            rows.append([lines, Text(NUMBER, f"{clip.net_speech_s:,.1f} s"), added])
        columns = [("File and SHA-256", None), ("Net speech", 62), ("Enrolled", 62)]
        story += [
            *heading(name, used, room=120),
            listing(columns, rows, {1, 2}),
        ]
    return story
