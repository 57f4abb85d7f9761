"""Setting aside the clips that are unlike a suspect's others."""

from collections.abc import Sequence

from app.gallery.consistency import agreeing
from app.gallery.voiceprints import voiceprint_of
from app.workspace import Workspace
from app.workspace.calibrations import calibration_in_use
from database.queries import gallery, rulings
from database.queries.rulings import Kind
from database.session import Session
from database.tables.gallery import ReferenceRow, RevisionRow


def sort_clips(
    workspace: Workspace,
    session: Session,
    revision: RevisionRow,
    suspect_id: int,
    new: Sequence[ReferenceRow],
) -> list[ReferenceRow]:
    """Judge the suspect's `new` clips, and return those that are set aside.

    The other references in use are trusted. Clips that were set aside before stay so, but count
    when there is nothing to trust and the largest group must decide.
    """
    in_use = calibration_in_use(workspace, session)
    heard = {
        row: voiceprint
        for row in gallery.clips(session, suspect_id)
        if (voiceprint := voiceprint_of(session, row, workspace.model))
    }
    new = [row for row in new if row in heard]
    if in_use is None or not new:
        return []
    aside = [row for row in heard if rulings.is_set_aside(row.rulings)]
    trusted = [heard[row] for row in heard if row not in new and row not in aside]
    judged = new if trusted else [*new, *aside]
    kept = agreeing(in_use.calibration, [heard[row] for row in judged], trusted)
    for index, row in enumerate(new):
        kind = Kind.CHECKED if index in kept else Kind.SET_ASIDE
        gallery.add_ruling(session, revision, row, kind)
    return [row for index, row in enumerate(new) if index not in kept]


def unjudged(session: Session, suspect_id: int) -> list[ReferenceRow]:
    """The references that were enrolled by an earlier release, or without a calibration."""
    judged = {Kind.CHECKED, Kind.ACCEPTED}
    references = gallery.references(session, suspect_id)
    return [row for row in references if not judged & {each.kind for each in row.rulings}]
