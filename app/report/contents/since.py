"""What has become of a lead since the search, which a reader must know to act on it."""

from collections.abc import Sequence

from app.records import Candidate, Reference, Search
from app.shared_audio.first_calls import shared_speech
from app.workspace import Workspace
from database.erased import ERASED
from database.queries import calls
from database.tables.gallery import MergeRow, ReferenceRow, SuspectRow


def shared_since(workspace: Workspace, search: Search) -> tuple[str, ...]:
    """Two sentences, if another call has since been found to share the speech that was scored."""
    with workspace.store.reading() as session:
        shared = calls.shared_since(session)
    if not any(shared_speech(each, shared) for each in search.recordings):
        return ()
    return "The score may rest on audio that another call shares. ", "Search the call again. "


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
