"""The speech of a case's known people, which helps the engine to find their turns in a new call."""

from contextlib import suppress

from app.records.rows import to_analysis
from app.worker.child import KnownSpeech
from app.workspace import Workspace
from database.errors import WorkspaceError
from database.queries import cases, people
from models.diarisation.timeline import divide
from models.selection import Selection

_ENOUGH_S = 30  # of a person's speech


def known_speech(workspace: Workspace, case: str) -> tuple[KnownSpeech, ...]:
    """The start of each victim's, witness's and officer's longest reference.

    Suspects are never among them: a voice that was cut to fit a reference would score too well
    against it.
    """
    with workspace.store.reading(routine=True) as session:
        found = cases.case_named(session, case)
        rows = people.references(session, found.id) if found else ()
    longest = {row.person_id: row for row in sorted(rows, key=lambda r: r.analysis.net_speech_s)}
    known = []
    for row in longest.values():
        heard = to_analysis(row.analysis)
        ranges = divide(heard.speech_ranges, [_ENOUGH_S])[0]
        with suppress(WorkspaceError):  # a lost reference must not stop the case's searches
            file = workspace.store.evidence.source(row.analysis.excerpt.sha256, row.file_name)
            part = Selection(heard.channel, ranges, heard.selection.raw)
            known.append(KnownSpeech(file, row.file_name, part))
    return tuple(known)
