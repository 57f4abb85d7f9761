"""Setting aside the clips that are unlike a suspect's others."""

from collections.abc import Sequence

from app.gallery.consistency import consistent_clips
from app.gallery.voiceprints import voiceprint_of
from app.workspace import Workspace
from app.workspace.calibrations import calibration_in_use
from database.queries import gallery, rulings
from database.queries.rulings import Kind
from database.session import Session
from database.tables.gallery import ReferenceRow, RevisionRow


def set_aside_outliers(
    workspace: Workspace,
    session: Session,
    revision: RevisionRow,
    suspect_id: int,
    new: Sequence[ReferenceRow],
) -> list[ReferenceRow]:
    """Check the suspect's `new` clips against the others, and return those set aside.

    The other references in use are trusted. Clips that were set aside before stay so, but count
    when there is nothing to trust and the largest group must decide.
    """
    in_use = calibration_in_use(workspace, session)
    voiceprints = {
        row: voiceprint
        for row in gallery.clips(session, suspect_id)
        if (voiceprint := voiceprint_of(session, row, workspace.model))
    }
    new = [row for row in new if row in voiceprints]
    if in_use is None or not new:
        return []
    aside = [row for row in voiceprints if rulings.is_set_aside(row.rulings)]
    trusted = [voiceprints[row] for row in voiceprints if row not in new and row not in aside]
    checked = new if trusted else [*new, *aside]
    kept = consistent_clips(in_use.calibration, [voiceprints[row] for row in checked], trusted)
    for index, row in enumerate(new):
        kind = Kind.CHECKED if index in kept else Kind.SET_ASIDE
        gallery.add_ruling(session, revision, row, kind)
    return [row for index, row in enumerate(new) if index not in kept]


def unchecked_references(session: Session, suspect_id: int) -> list[ReferenceRow]:
    """The references that were enrolled by an earlier release, or without a calibration."""
    checked = {Kind.CHECKED, Kind.ACCEPTED}
    references = gallery.references(session, suspect_id)
    return [row for row in references if not checked & {each.kind for each in row.rulings}]
