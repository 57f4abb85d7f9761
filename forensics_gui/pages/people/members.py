"""The rows of the list of people, each with their voices and links."""

from collections import defaultdict
from dataclasses import dataclass

from app.cases.callers import list_links
from app.cases.findings import list_findings
from app.cases.overview import case_overview
from app.records.findings import Finding, Person, Role, VoiceLink
from app.workspace import Workspace


@dataclass(frozen=True)
class Link:
    stored: VoiceLink
    own: Finding
    other: Finding


@dataclass(frozen=True)
class Member:
    person: Person | None  # None for all the voices that are counted under nobody
    voices: list[Finding]
    links: list[Link]

    @property
    def key(self) -> tuple[object, ...]:
        """It outlasts a renaming."""
        return (self.person.role, self.person.id) if self.person else ()

    @property
    def name(self) -> str:
        return self.person.name if self.person else "Other voices"

    @property
    def role(self) -> str:
        if self.person is None:
            return "Nobody yet"
        return "Unknown caller" if self.person.role is Role.UNKNOWN else self.person.role.title()

    @property
    def call_count(self) -> int:
        return len({voice.call for voice in self.voices})


def read_members(workspace: Workspace, case: str) -> list[Member]:
    findings = {each.number: each for each in list_findings(workspace, case)}
    voices: dict[Person | None, list[Finding]] = defaultdict(list)
    links: dict[Person | None, dict[VoiceLink, Link]] = defaultdict(dict)
    for finding in findings.values():
        for person in finding.speakers or (None,):
            voices[person].append(finding)
    for link in list_links(workspace, case):
        ends = [findings[number] for number in link.findings if number in findings]
        for own, other in (ends, ends[::-1]) if len(ends) == 2 else ():
            for person in own.speakers or (None,):
                links[person].setdefault(link, Link(link, own, other))
    people = [each.person for each in case_overview(workspace, case).people]
    listed = [*people, None] if voices[None] else people
    return [Member(each, voices[each], list(links[each].values())) for each in listed]
