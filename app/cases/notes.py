"""Notes on calls, and the case's conclusion. Neither is edited: a correction is a new version."""

from app.cases import acting_examiner, existing_case, log_case
from app.cases.calls import existing_call
from app.errors import CaseworkError
from app.names import clean_note
from app.records.findings import CallNote, Version
from app.workspace import Workspace
from database.queries import case_calls
from database.session import Session
from database.tables.calls import CallNoteRow, CallRow, ConclusionRow
from models.selection import format_time
from models.units import Seconds

MAX_TEXT_LENGTH = 20_000


def list_notes(workspace: Workspace, case: str, call: int | None = None) -> list[CallNote]:
    """The notes on one call or on all, by call, and then by moment."""
    with workspace.store.reading() as session:
        row = existing_case(session, case)
        call_id = None if call is None else existing_call(session, row, call).id
        notes = _notes(session, row.id, call_id).values()
    return sorted(notes, key=lambda note: (note.call, note.at_s is not None, note.at_s))


def add_call_note(
    workspace: Workspace,
    case: str,
    call: int,
    text: str,
    at_s: Seconds | None = None,
    examiner: str = "",
) -> CallNote:
    """A note on a whole call, or on the moment `at_s`."""
    text = _note_text(text)
    with workspace.store.writing() as session:
        row = existing_case(session, case)
        call_id, who = (
            existing_call(session, row, call).id,
            acting_examiner(workspace, row, examiner),
        )
        ((*_, duration_s),) = case_calls.with_files(session, [call_id])
        if at_s is not None and not 0 <= at_s <= duration_s:
            raise CaseworkError(
                f"Call {call} lasts {format_time(duration_s)}, so it has no moment {at_s:g} s."
            )
        note = session.insert(CallNoteRow(call_id=call_id, at_s=at_s, text=text, examiner=who))
        log_case(session, row, who, "added", call_note=note.id)
        return _notes(session, row.id, call_id)[note.id]


def correct_note(
    workspace: Workspace, case: str, note_id: int, text: str, examiner: str = ""
) -> CallNote:
    text = _note_text(text)
    with workspace.store.writing() as session:
        row, first = existing_case(session, case), session.find(CallNoteRow, note_id)
        if not first or first.first_id or session.get_one(CallRow, first.call_id).case_id != row.id:
            raise CaseworkError(f"The case {row.name} has no note {note_id}. Check its notes.")
        who, place = acting_examiner(workspace, row, examiner), first.call_id
        session.add(
            CallNoteRow(call_id=place, first_id=note_id, at_s=first.at_s, text=text, examiner=who)
        )
        log_case(session, row, who, "changed", call_note=note_id)
        return _notes(session, row.id, place)[note_id]


def write_conclusion(workspace: Workspace, case: str, text: str, examiner: str = "") -> None:
    """Store a new version, unless it reads as the last. An empty text withdraws the conclusion."""
    text = clean_note(text, MAX_TEXT_LENGTH)
    with workspace.store.writing() as session:
        row = existing_case(session, case)
        earlier, who = (
            case_calls.conclusions(session, row.id),
            acting_examiner(workspace, row, examiner),
        )
        if text != (earlier[-1].text if earlier else ""):
            new = session.insert(ConclusionRow(case_id=row.id, text=text, examiner=who))
            log_case(session, row, who, "changed" if earlier else "added", conclusion=new.id)


def conclusion_versions(workspace: Workspace, case: str) -> list[Version]:
    """Oldest first. The last one holds."""
    with workspace.store.reading() as session:
        rows = case_calls.conclusions(session, existing_case(session, case).id)
        return [to_version(row) for row in rows]


def to_version(row: CallNoteRow | ConclusionRow) -> Version:
    return Version(row.text, row.examiner, row.added_at)


def _note_text(text: str) -> str:
    if not (text := clean_note(text, MAX_TEXT_LENGTH)):
        raise CaseworkError("The note is empty. Type one.")
    return text


def _notes(session: Session, case_id: int, call_id: int | None) -> dict[int, CallNote]:
    notes: dict[int, CallNote] = {}
    for row, call in case_calls.notes(session, case_id, call_id):
        id_ = row.first_id or row.id
        earlier = notes[id_].versions if row.first_id else ()
        notes[id_] = CallNote(id_, call, row.at_s, (*earlier, to_version(row)))
    return notes
