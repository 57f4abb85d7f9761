"""List, rename, merge and remove suspects and their references.

A removal takes effect on every later search. Earlier ones read as before, and the evidence files
that they rest on are kept.
"""

from sqlalchemy.orm import Session

from app.calibrations import calibration_in_use
from app.errors import CaseworkError
from app.excerpts import shared_speech
from app.names import clean_examiner, clean_name
from app.records import Reference, Suspect
from app.rows import to_analysis, to_reference, to_suspect
from app.templates import reference_voiceprints, renew_template
from app.workspace import Workspace
from database import audit, gallery, privacy, retention
from database.tables import ReferenceRow, SearchRow, SuspectRow
from models.voiceprint import scores, template


def list_suspects(
    workspace: Workspace, containing: str = "", limit: int | None = None, offset: int = 0
) -> list[Suspect]:
    """By name. `containing` ignores letter case."""
    with workspace.store.reading() as session:
        rows = gallery.suspect_facts(session, containing.strip(), limit, offset)
    return [Suspect(*row) for row in rows]


def count_suspects(workspace: Workspace) -> int:
    with workspace.store.reading() as session:
        return gallery.count_suspects(session)


def find_suspect(workspace: Workspace, name: str) -> Suspect:
    name = clean_name(name, "suspect")
    with workspace.store.reading() as session:
        row = gallery.suspect_named(session, name)
        if row is None:
            raise CaseworkError(f"No suspect is called {name}. Check the list of suspects.")
        return to_suspect(row, len(gallery.references(session, row.id)))


def list_references(workspace: Workspace, suspect_id: int) -> list[Reference]:
    """Oldest first; none for a suspect who was removed."""
    with workspace.store.reading() as session:
        return [to_reference(row) for row in gallery.references(session, suspect_id)]


def searched_references(workspace: Workspace, search_id: int, suspect_id: int) -> list[Reference]:
    """The references behind a candidate's score, whatever has happened to the suspect since."""
    with workspace.store.reading() as session:
        revision = session.get_one(SearchRow, search_id).gallery_revision or 0
        return [to_reference(row) for row in gallery.references_at(session, suspect_id, revision)]


def remove_suspect(workspace: Workspace, suspect_id: int) -> None:
    with workspace.store.writing() as session:
        suspect = enrolled_suspect(session, suspect_id)
        gallery.remove_suspect(session, gallery.new_revision(session), suspect)
        audit.record(session, audit.Action.REMOVAL, suspect=suspect.id)


def remove_reference(workspace: Workspace, reference_id: int) -> None:
    with workspace.store.writing() as session:
        reference = session.get(ReferenceRow, reference_id)
        if reference is None or reference.removed_in is not None:
            raise CaseworkError("That reference is no longer in the gallery.")
        suspect = session.get_one(SuspectRow, reference.suspect_id)
        if len(gallery.references(session, suspect.id)) == 1:
            raise CaseworkError(
                f"{reference.file_name} is the only reference of {suspect.name}. "
                "Add another first, or remove the suspect."
            )
        revision = gallery.new_revision(session)
        gallery.remove_reference(session, revision, reference)
        audit.record(session, audit.Action.REMOVAL, suspect=suspect.id, reference=reference.id)
        renew_template(session, revision, suspect, workspace.model)


def rename_suspect(workspace: Workspace, suspect_id: int, name: str, examiner: str = "") -> Suspect:
    """Earlier searches and comparisons keep the name that they showed."""
    name, examiner = clean_name(name, "suspect"), clean_examiner(examiner)
    with workspace.store.writing() as session:
        suspect = enrolled_suspect(session, suspect_id)
        if name != suspect.name:
            if gallery.suspect_named(session, name):
                raise CaseworkError(
                    f"Another suspect is called {name}. Choose another name, or merge the two."
                )
            gallery.rename_suspect(session, gallery.new_revision(session), suspect, name)
            audit.record(session, audit.Action.RENAMING, examiner=examiner, suspect=suspect.id)
        return to_suspect(suspect, len(gallery.references(session, suspect.id)))


def merge_suspects(
    workspace: Workspace, suspect_id: int, into_id: int, examiner: str = ""
) -> Suspect:
    """For one person who was enrolled twice. Returns the suspect who remains.

    The references, holds and retention date pass to that one. Speech that both have counts once.
    """
    examiner = clean_examiner(examiner)
    if suspect_id == into_id:
        raise CaseworkError("A suspect can't be merged into themselves. Choose two suspects.")
    with workspace.store.writing() as session:
        suspect, into = enrolled_suspect(session, suspect_id), enrolled_suspect(session, into_id)
        held = gallery.references(session, into.id)
        moved = [
            row
            for row in gallery.references(session, suspect.id)
            if not any(_repeats(row, other) for other in held)
        ]
        revision = gallery.new_revision(session)
        retention.merge(session, suspect.id, into.id)
        gallery.merge_suspect(session, revision, suspect, into, moved)
        renew_template(session, revision, into, workspace.model)
        audit.record(
            session, audit.Action.MERGER, examiner=examiner, suspect=suspect.id, into=into.id
        )
        return to_suspect(into, len(held) + len(moved))


def merge_caution(workspace: Workspace, suspect_id: int, into_id: int) -> str | None:
    """To show before a merge: whether the two sound less alike than one person's clips do."""
    with workspace.store.reading() as session:
        in_use = calibration_in_use(workspace, session)
        own, theirs = (
            reference_voiceprints(session, id_, workspace.model) for id_ in (suspect_id, into_id)
        )
    if not (in_use and own and theirs):
        return None
    kept = template(theirs)[None]
    if any(scores(v, kept)[0] >= in_use.calibration.unlike_own_level(v) for v in own):
        return None
    return "The two suspects' voices are unlike each other. Listen to both before you merge them."


def former_names(workspace: Workspace, suspect_id: int) -> list[str]:
    """Also those of the suspects who were merged into this one."""
    with workspace.store.reading() as session:
        present = session.get_one(SuspectRow, suspect_id).name
        names = privacy.names_of(session, privacy.merged_with(session, suspect_id))
        return [name for name in names if name != present]


def _repeats(reference: ReferenceRow, other: ReferenceRow) -> bool:
    own, theirs = reference.analysis, other.analysis
    shared_s = shared_speech(to_analysis(own), to_analysis(theirs))
    return own.excerpt.sha256 == theirs.excerpt.sha256 and shared_s > own.net_speech_s / 2


def enrolled_suspect(session: Session, suspect_id: int) -> SuspectRow:
    suspect = gallery.suspect_by_id(session, suspect_id)
    if suspect is None:
        raise CaseworkError("That suspect is no longer in the gallery.")
    return suspect
