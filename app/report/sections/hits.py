"""The section on hits: suspects enrolled later whom the case's unmatched calls sound like."""

from collections.abc import Mapping, Sequence

from reportlab.platypus import Flowable

from app.outcome.archive import hit_sentence, review_sentence
from app.outcome.excerpts import named_part
from app.outcome.numbers import utc
from app.outcome.rates import calibration_words, hit_rates
from app.outcome.references import standing
from app.records import ArchiveHit, Reference
from app.report.pdf.blocks import Cell, facts, hash_text, heading, paragraphs
from app.report.pdf.text import BODY, CELL, STRONG, Text

_INTRODUCTION = (
    "A call that matches nobody is archived, and compared with each suspect who is enrolled later. "
    "One that passes the threshold is a hit, which an analyst confirms or dismisses. A confirmed "
    "hit is an investigative lead, not an identification."
)


def hits_page(
    hits: Sequence[ArchiveHit], references: Mapping[int, Sequence[Reference]]
) -> list[Flowable]:
    """Empty without hits."""
    story: list[Flowable] = [Text(BODY, _INTRODUCTION)] if hits else []
    for hit in hits:
        rows: list[tuple[str, Cell]] = [
            ("Review", paragraphs(review_sentence(hit), STRONG)),
            ("Finding", Text(CELL, *hit_sentence(hit).partition(hit.suspect))),
            ("Error rates", Text(CELL, hit_rates(hit))),
            ("SHA-256", hash_text(hit.call.recording.sha256)),
            ("Found", Text(CELL, f"{utc(hit.found_at)}, by {hit.model_name}")),
            ("Calibration", Text(CELL, calibration_words(hit.calibration))),
        ]
        for reference in references.get(hit.id, ()):
            clip = reference.recording
            rows.append(("Reference", [Text(CELL, named_part(clip)), hash_text(clip.sha256)]))
            rows += [("Ruling", paragraphs(text, STRONG)) for text in standing(reference)]
        story += [*heading(f"Hit {hit.id}: ", hit.call.recording.name, room=130), facts(rows)]
    return story
