"""A case's findings, less what a report must not tell."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from app.cases.callers import list_links
from app.cases.calls import list_calls
from app.cases.notes import list_notes
from app.cases.overview import case_overview
from app.names import clean_name
from app.records.findings import Call, CallNote, Finding, LinkKind, Overview, Status, VoiceLink
from app.workspace import Workspace


@dataclass(frozen=True)
class Casework:
    """Who speaks in which call, and what the examiner wrote about it."""

    calls: tuple[Call, ...] = ()
    notes: tuple[CallNote, ...] = ()
    links: tuple[VoiceLink, ...] = ()
    overview: Overview | None = None  # None in a report on one search
    withheld: bool = False  # the conclusion, or some notes, wait for a blind review

    @property
    def findings(self) -> list[Finding]:
        return [finding for call in self.calls for finding in call.findings]


def read_casework(
    workspace: Workspace, case: str, search_id: int | None, include: Collection[str]
) -> Casework:
    """Of the whole case, or of the voices of one search. The examiner has named `include`."""
    named = {clean_name(name, "suspect").casefold() for name in include}
    calls, blind = [], set()
    for call in list_calls(workspace, case).calls:
        blind |= {call.number for each in call.findings if each.blind}
        wanted = (each for each in call.findings if search_id in (None, *each.searches))
        findings = tuple(_without_hints(each, named) for each in wanted)
        if findings or search_id is None:
            calls.append(replace(call, findings=findings))
    numbers = {call.number for call in calls}
    notes = [note for note in list_notes(workspace, case) if note.call in numbers]
    # The examiner's own words would give away a decision that waits for a blind review.
    shown = tuple(note for note in notes if note.call not in blind)
    if search_id is not None:
        return Casework(tuple(calls), shown, withheld=len(shown) < len(notes))
    overview = case_overview(workspace, case)
    return Casework(
        tuple(calls),
        shown,
        tuple(link for link in list_links(workspace, case) if link.kind is not LinkKind.NEAR),
        replace(overview, limited_to=(), conclusion=None if blind else overview.conclusion),
        withheld=len(shown) < len(notes) or bool(blind and overview.conclusion),
    )


def _without_hints(finding: Finding, named: Collection[str]) -> Finding:
    """Drop the suspects who are only worth listening to, unless the examiner has named them."""
    person, other = finding.person, finding.also_like
    if finding.status is Status.WORTH_LISTENING and person and person.name.casefold() not in named:
        person = None
    if other and not finding.also_passes and other.name.casefold() not in named:
        other = None
    return replace(finding, person=person, also_like=other)
