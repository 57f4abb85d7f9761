"""The archive of calls that matched nobody when they were searched."""

from dataclasses import dataclass, replace

from app.errors import CaseworkError
from app.gallery.templates import embed_again
from app.job import Job
from app.outcome.numbers import counted
from app.records import ArchivedCall, Recording
from app.records.rows import to_archived_call
from app.shared_audio.finder import rest_of
from app.shared_audio.first_calls import shared_speech
from app.workspace import Workspace
from database.queries import archive, calls
from database.session import Session
from database.tables.privacy import ErasedCallRow
from database.tables.recordings import ExcerptRow
from database.tables.results import ArchiveRow
from models.errors import AudioError
from models.model import Model
from models.voiceprint import Voiceprint


@dataclass(frozen=True, eq=False)
class ArchivedVoice:
    """An archived excerpt, which counts once however many cases hold it."""

    excerpt_id: int
    entry_ids: list[int]
    voiceprint: Voiceprint


def list_archive(workspace: Workspace) -> list[ArchivedCall]:
    """Newest first."""
    with workspace.store.reading() as session:
        enrolled_as = archive.enrolled_as(session)
        return [to_archived_call(row, enrolled_as) for row in archive.entries(session)]


def get_archived_call(workspace: Workspace, call_id: int) -> ArchivedCall:
    with workspace.store.reading() as session:
        row = session.find(ArchiveRow, call_id)
        if row is None:
            raise CaseworkError(f"The archive has no call {call_id}. Check the archive's list.")
        if session.get(ErasedCallRow, call_id):
            raise CaseworkError(f"Archived call {call_id} has been erased.")
        if call_id in archive.of_known_people(session):
            raise CaseworkError(
                f"Archived call {call_id} has left the archive: it is the voice of a victim, "
                "a witness or an officer."
            )
        return to_archived_call(row, archive.enrolled_as(session))


def callers_speech(workspace: Workspace, call_id: int) -> Recording:
    """An archived voice to enrol, without the audio that later calls were found to hold too."""
    voice = get_archived_call(workspace, call_id).recording
    return own_speech(workspace, voice, f"Archived call {call_id}")


def own_speech(workspace: Workspace, voice: Recording, title: str) -> Recording:
    """A stored voice without the audio that it shares with other calls. `title` is for an error."""
    with workspace.store.reading() as session:
        shared = shared_speech(voice, calls.shared_since(session))
    if not shared:
        return voice
    if (rest := rest_of(voice, shared)) is None:
        raise CaseworkError(
            f"{title} is a recording that other calls hold too, such as a notice, "
            "so it isn't the caller's voice. Choose another voice of that call."
        )
    return replace(voice, selection=rest)


def holding_shared_audio(session: Session) -> set[int]:
    """The ids of the entries whose speech has audio that later calls were found to hold too."""
    shared = calls.shared_since(session)
    rows = archive.entries_of_files(session, shared) if shared else ()
    return {row.id for row in rows if shared_speech(to_archived_call(row, {}).recording, shared)}


def embed_archive(workspace: Workspace, job: Job) -> list[str]:
    """Give every archived call a voiceprint of this model, and say which were left without.

    Each is stored as soon as it is made, so an interrupted run resumes.
    """
    with workspace.store.reading() as session:
        rows = archive.voiceprints(session, workspace.model.sha256)
        waiting = [
            (session.get_one(ExcerptRow, excerpt), session.get_one(ArchiveRow, entry))
            for excerpt, entry in {x: entry for entry, x, found in rows if not found}.items()
        ]
    left_out = []
    for done, (excerpt, entry) in enumerate(waiting):
        part = job.part(done, len(waiting))
        part.report(f"Re-embedding the archive: {done + 1:,} of {counted(len(waiting), 'call')}")
        try:
            embed_again(
                workspace, excerpt, to_archived_call(entry, {}).recording.name, part.silent()
            )
        except AudioError as error:
            left_out.append(f"Archived call {entry.id} was left out. {error}")
    return left_out


def recording_of(session: Session, caller: ArchivedVoice) -> Recording:
    return to_archived_call(session.get_one(ArchiveRow, caller.entry_ids[0]), {}).recording


def callers(session: Session, model: Model) -> list[ArchivedVoice]:
    """The archived callers whom this model has embedded, oldest first."""
    found: dict[int, ArchivedVoice] = {}
    for entry, excerpt, voiceprint in archive.voiceprints(session, model.sha256):
        if voiceprint:
            new = ArchivedVoice(excerpt, [], Voiceprint.from_bytes(voiceprint))
            found.setdefault(excerpt, new).entry_ids.append(entry)
    return list(found.values())
