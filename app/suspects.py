"""List and remove suspects and their references.

A removal takes effect on every later search. Earlier ones read as before, and the evidence files
that they rest on are kept.
"""

from sqlalchemy.orm import Session

from app.errors import CaseworkError
from app.names import clean_name
from app.records import Reference, Suspect
from app.rows import to_reference, to_suspect
from app.templates import renew_template
from app.workspace import Workspace
from database import gallery
from database.tables import ReferenceRow, SearchRow, SuspectRow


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
        renew_template(session, revision, suspect, workspace.model)


def enrolled_suspect(session: Session, suspect_id: int) -> SuspectRow:
    suspect = gallery.suspect_by_id(session, suspect_id)
    if suspect is None:
        raise CaseworkError("That suspect is no longer in the gallery.")
    return suspect
