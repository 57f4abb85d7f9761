"""Reading what the case holds on a recording: its call, findings, searches and notes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from app.cases import get_group, get_search
from app.cases.calls import find_call, get_call
from app.cases.findings import finding_recordings
from app.cases.notes import list_notes
from app.errors import CaseworkError
from app.records import Recording, Search, SearchGroup, Voice
from app.records.findings import Call, CallNote
from app.workspace import Workspace
from models.selection import Selection


@dataclass(frozen=True)
class SearchedVoice:
    label: str
    recordings: Sequence[Recording]
    search: Search


@dataclass(frozen=True)
class StoredVoices:
    voices: Sequence[SearchedVoice]
    excluded: Sequence[Voice]
    as_found: Sequence[Recording] = ()  # what today's engine finds in the file, if that is known

    @classmethod
    def of_group(cls, group: SearchGroup) -> "StoredVoices":
        voices = [SearchedVoice(each.label, each.recordings, each) for each in group.searches]
        return cls(voices, group.best.choice.excluded if group.best.choice else ())


@dataclass(frozen=True)
class CallFile:
    call: Call
    notes: Sequence[CallNote]
    newer: Mapping[int, Search]  # by the id of the search on show that each one follows


def read_voices(workspace: Workspace, case: str, number: int) -> tuple[Call, StoredVoices]:
    """A voice for each of the call's findings, with the search behind its status."""
    call = get_call(workspace, case, number)
    if not call.findings:
        raise CaseworkError(f"Call {number} has no voice left to open. Search its file again.")
    voices = [
        SearchedVoice(
            each.voice,
            finding_recordings(workspace, case, each.number),
            get_search(workspace, each.search_id),
        )
        for each in call.findings
    ]
    for search_id in sorted({id_ for each in call.findings for id_ in each.searches}, reverse=True):
        group = get_group(workspace, search_id)
        last, choice = group.best, group.best.choice
        if choice and not (choice.automatic or choice.together):
            whole = choice.selection == Selection(raw=choice.selection.raw)
            unaided = not (choice.by_analyst or choice.speakers)
            current = whole and unaided and last.model_sha256 == workspace.model.sha256
            found = [each.recording for each in group.searches]
            complete = current and found == [r for each in voices for r in each.recordings]
            return call, StoredVoices(voices, choice.excluded, found if complete else ())
    return call, StoredVoices(voices, ())


def read_file(workspace: Workspace, case: str, sha256: str, shown: set[int]) -> CallFile | None:
    """None if the recording is no call of the case. `shown` are the ids of the searches on show."""
    call = find_call(workspace, case, sha256)
    if call is None:
        return None
    newer = {
        search_id: get_search(workspace, finding.search_id)
        for finding in call.findings
        for search_id in shown.intersection(finding.searches)
        if search_id < finding.search_id
    }
    return CallFile(call, list_notes(workspace, case, call.number), newer)
