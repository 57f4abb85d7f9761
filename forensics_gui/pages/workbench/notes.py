"""The notes on the open call. A note is never edited: a correction is its next version."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from app.cases.notes import add_call_note, correct_note
from app.records.findings import CallNote, Version
from forensics_gui.pages.workbench.bench import Bench
from forensics_gui.session.facts import when
from forensics_gui.session.state import WindowSession
from forensics_gui.timeline.painting import precise_clock
from forensics_gui.timeline.widget import Timeline
from forensics_gui.widgets.form import Form, text_area
from forensics_gui.widgets.key_buttons import tool
from forensics_gui.widgets.layout import column, row
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.workers.jobs import in_one_step

_JUST_PASSED_S = 1.0  # while playing, a jump back skips a marker that is this recent


class Notes(QWidget):
    def __init__(self, session: WindowSession, bench: Bench, timeline: Timeline) -> None:
        super().__init__()
        self._session, self._bench, self._timeline = session, bench, timeline
        self.table = Table[CallNote](
            "Notes",
            [Column("At", _moment, 9), Column("Note", lambda note: " ".join(note.text.split()))],
            lambda note: note.id,
        )
        self.table.keep_starts(1)
        self.table.setAccessibleDescription("Enter moves the playhead to the note's moment.")
        self.text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.text.setAccessibleName("The note, and its earlier versions")
        self.call_button = tool("Note on the call…", self.add, "Write a note on the whole call")
        self.moment_button = tool(
            "Note at the playhead…", partial(self.add, True), "Write a note on this moment (T)"
        )
        self.correct_button = tool("Correct…", self._correct, "Write a new version of this note")
        actions = row(self.call_button, self.moment_button, self.correct_button, None, spacing=4)
        self.setLayout(
            column((row((self.table, 1), (self.text, 1)), 1), actions, margin=4, spacing=4)
        )
        self.table.picked.connect(self._show_note)
        self.table.opened.connect(self._seek)
        bench.changed.connect(self._show)

    def add(self, at_playhead: bool = False) -> None:
        session, document = self._session, self._bench.document
        if document is None or document.call is None:
            return
        call, case = document.call, document.case
        at_s = min(round(self._timeline.position_s, 3), call.duration_s) if at_playhead else None
        where = "" if at_s is None else f" at {precise_clock(at_s)}"
        self._ask(
            f"Note on call {call.number}{where}",
            "",
            lambda text: add_call_note(
                session.workspace, case, call.number, text, at_s, session.examiner
            ),
        )

    def jump(self, later: bool) -> bool:
        """Move the playhead to the next marker or the previous, if there is one."""
        now = self._timeline.position_s
        if not later and self._session.player.is_playing(self._timeline.sound):
            now -= _JUST_PASSED_S
        moments = {note.at_s: note for note in self.table.rows.all if note.at_s is not None}
        if beyond := [at_s for at_s in moments if (at_s > now if later else at_s < now)]:
            at_s = min(beyond) if later else max(beyond)
            self.table.select(moments[at_s].id)
            self._timeline.seek(at_s)
        return bool(beyond)

    def _correct(self) -> None:
        session, note, case = self._session, self.table.current, self._session.case
        if note is not None:
            self._ask(
                f"Correct the note on call {note.call}",
                note.text,
                lambda text: correct_note(session.workspace, case, note.id, text, session.examiner),
            )

    def _ask(self, title: str, text: str, store: Callable[[str], CallNote]) -> None:
        def stored(note: CallNote) -> None:
            self.table.current = note  # so that it is selected once the notes are read again
            self._session.refresh_case()

        field, jobs = text_area(text, lines=8), self._session.threads.casework
        intro = "Every version of a note is kept, and the last one holds."
        form = Form(self, jobs, title, intro, {"&Note": field}, "&Save")
        form.ask(lambda: in_one_step(store, field.toPlainText()), stored)

    def _show(self) -> None:
        document = self._bench.document
        notes, filed = document.notes if document else (), bool(document and document.call)
        if notes != self.table.rows.all:
            self.table.fill(notes)
            self._show_note()
        self.table.say_when_empty(
            "No notes yet." if filed else "Search it first, to make it a call."
        )
        self.call_button.setEnabled(filed)
        self.moment_button.setEnabled(filed)
        self.correct_button.setEnabled(bool(notes))

    def _show_note(self) -> None:
        last, *earlier = reversed(self.table.current.versions) if self.table.current else [None]
        parts = [f"{last.text}\n\n— {_signature(last)}"] if last else []
        parts += [f"Earlier version, {_signature(v)}:\n{v.text}" for v in earlier if v]
        self.text.setPlainText("\n\n".join(parts))

    def _seek(self) -> None:
        if self.table.current is not None and self.table.current.at_s is not None:
            self._timeline.seek(self.table.current.at_s)


def _moment(note: CallNote) -> str:
    return "Whole call" if note.at_s is None else precise_clock(note.at_s)


def _signature(version: Version) -> str:
    return ", ".join(filter(None, (version.examiner, when(version.written_at))))
