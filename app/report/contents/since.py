"""What has become of a named suspect since the search, which a reader must know to act on it."""

from collections.abc import Sequence

from app.records import Candidate, Reference
from app.workspace import Workspace
from database.erased import ERASED
from database.tables.gallery import MergeRow, ReferenceRow, SuspectRow


def changes_since(
    workspace: Workspace, suspect: Candidate, references: Sequence[Reference]
) -> tuple[str, ...]:
    """A sentence in parts, with the name as a part of its own. Empty if nothing has changed."""
    if suspect.name == ERASED:
        return ()
    with workspace.store.reading() as session:
        row = session.get_one(SuspectRow, suspect.suspect_id)
        if merge := session.get(MergeRow, row.id):
            into = session.get_one(SuspectRow, merge.into_id)
            return "This suspect has since been merged into ", into.name, "."
        if row.removed_in is not None:
            return ("This suspect has since been removed from the gallery.",)
        said = ["This suspect is now called ", row.name, ". "] if row.name != suspect.name else []
        if any(session.get_one(ReferenceRow, each.id).removed_in for each in references):
            said.append("A reference behind this score has since been removed.")
        return tuple(said)
