"""A reference's voiceprint by one model, as examiners have ruled on it."""

from collections.abc import Sequence
from dataclasses import replace

from database.queries import gallery, recordings, rulings
from database.session import Session
from database.tables.gallery import ReferenceRow
from database.tables.recordings import AnalysisRow
from models.model import Model
from models.voiceprint import Voiceprint


def analysis_of(session: Session, reference: ReferenceRow, model: Model) -> AnalysisRow | None:
    """This model's analysis of the reference, or None if it has made none."""
    if reference.analysis.model_sha256 == model.sha256:
        return reference.analysis
    return recordings.find_analysis(session, reference.analysis.excerpt_id, model.sha256)


def voiceprint_of(session: Session, reference: ReferenceRow, model: Model) -> Voiceprint | None:
    """This model's voiceprint, with any ruling on disguise applied. None if there is none yet."""
    row = analysis_of(session, reference, model)
    voiceprint = Voiceprint.from_bytes(row.voiceprint) if row and row.voiceprint else None
    if voiceprint and voiceprint.disguise and rulings.overruling(reference.rulings):
        return replace(voiceprint, disguise=replace(voiceprint.disguise, probability=0.0))
    return voiceprint


def embedded(
    session: Session, clips: Sequence[ReferenceRow], model: Model
) -> dict[ReferenceRow, Voiceprint]:
    """The clips that this model has embedded, with their voiceprints."""
    return {row: own for row in clips if (own := voiceprint_of(session, row, model))}


def reference_voiceprints(session: Session, suspect_id: int, model: Model) -> list[Voiceprint]:
    """The voiceprints that this model has made of the suspect's references in use."""
    return list(embedded(session, gallery.references(session, suspect_id), model).values())
