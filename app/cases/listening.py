"""What to listen to beside a finding's voice."""

from app.cases.findings import finding_recordings, list_findings
from app.cases.hits import hit_references
from app.cases.people import person_references
from app.gallery.suspects import list_references, searched_references
from app.records import Recording
from app.records.findings import Basis, Finding, Person, Role
from app.workspace import Workspace


def person_recordings(
    workspace: Workspace, case: str, person: Person, finding: Finding | None = None
) -> list[Recording]:
    """A person's references: those behind the finding's score, if it has one for them.

    An unknown caller has only their other calls.
    """
    if person.role is Role.UNKNOWN:
        own = (each.number for each in list_findings(workspace, case) if each.caller == person)
        others = (number for number in own if not finding or number != finding.number)
        return [voice for number in others for voice in finding_recordings(workspace, case, number)]
    if person.role is not Role.SUSPECT:
        return [each.recording for each in person_references(workspace, case, person)]
    scored = []
    if finding and finding.person == person:
        if finding.hit_id is not None:
            scored = hit_references(workspace, finding.hit_id)
        elif finding.basis in (Basis.SEARCH, Basis.POOL):
            scored = searched_references(workspace, finding.search_id, person.id)
    references = scored or [r for r in list_references(workspace, person.id) if not r.set_aside]
    return [each.recording for each in references]
