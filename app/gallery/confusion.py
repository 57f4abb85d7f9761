"""Which suspects are easily taken for one another."""

from collections.abc import Sequence

import numpy as np

from app.gallery.current import CurrentGallery
from app.gallery.expiry import expired_suspects
from app.gallery.voiceprints import reference_voiceprints
from app.outcome.numbers import counted
from app.records import Candidate, Confusion
from app.records.rows import to_candidates, to_gallery
from app.workspace import Workspace
from app.workspace.calibrations import calibration_in_use
from database.session import Session
from models.calibration import Calibration, confused_with
from models.voiceprint import Voiceprint

_NEAREST = 1000  # suspects
_NAMED = 3


def easily_confused(workspace: Workspace, suspect_id: int) -> Confusion | None:
    """The suspect's close rivals. None if there are none, or the model can't tell yet.

    A suspect whose retention date has passed neither has a rival nor is one.
    """
    with workspace.store.reading() as session:
        if suspect_id in expired_suspects(session):
            return None
        in_use = calibration_in_use(workspace, session)
        references = reference_voiceprints(session, suspect_id, workspace.model)
        if not (in_use and references and workspace.index.is_complete(session)):
            return None
        rivals = rivals_of(workspace, session, in_use.calibration, references, suspect_id)
    if not rivals:
        return None
    names = ", ".join(rival.name for rival in rivals[:_NAMED])
    more = f" and {counted(len(rivals) - _NAMED, 'other')}" if len(rivals) > _NAMED else ""
    return Confusion(
        rivals,
        f"Easily confused with {names}{more}: a call by one may give a lead for another. "
        "Check that one person isn't enrolled twice, and listen to each before acting on a lead.",
    )


def rivals_of(
    workspace: Workspace,
    session: Session,
    calibration: Calibration,
    references: Sequence[Voiceprint],
    suspect_id: int | None,
) -> tuple[Candidate, ...]:
    """The other suspects whom these references would be taken for, best first."""
    queries = np.concatenate([reference.queries for reference in references])
    (ranking,) = CurrentGallery(workspace, session).rank_each([(queries, _NEAREST + 1)])
    others = np.array([c.suspect_id != suspect_id for c in to_candidates(session, ranking.entries)])
    if not others.any():
        return ()
    entries, size = ranking.entries[others], ranking.gallery_size - int((~others).sum())
    confused = confused_with(calibration, references, to_gallery(session, entries, size))
    return to_candidates(session, entries[sorted(confused)])
