"""One voice against another, or against a suspect. The comparison is stored in the open case."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from app.compare import compare
from app.errors import CaseworkError
from app.identify import SearchOptions
from app.job import Job
from app.names import file_name
from app.outcome.excerpts import named_part
from app.records import Comparison, Failure, Recording, Suspect
from forensics_gui.dialogs.stored_voices import StoredVoices
from forensics_gui.dialogs.voice_picker import VoicePicker
from forensics_gui.results.view import ResultView
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.drops import Drops
from forensics_gui.widgets.file_dialogs import choose_file
from forensics_gui.widgets.form import captioned
from forensics_gui.widgets.layout import column, row
from forensics_gui.widgets.progress import JobProgress
from forensics_gui.widgets.search_form import rate_choice
from forensics_gui.widgets.text import button, caption, tooltip


def open_comparison(
    parent: QWidget, session: WindowSession, first: Recording | Suspect | None
) -> "CompareDialog":
    """A recording is the questioned voice, and a suspect is what it is compared with."""
    dialog = CompareDialog(parent.window(), session)
    if first is not None:
        (dialog.other if isinstance(first, Suspect) else dialog.call).take(first)
    dialog.open()
    return dialog


class VoiceSlot(QWidget):
    """One side of a comparison, with the buttons that fill it."""

    filled = Signal()

    def __init__(self, session: WindowSession, name: str, takes_suspects: bool) -> None:
        super().__init__()
        self.source: Path | Recording | Suspect | None = None
        self.field = QLineEdit(readOnly=True, placeholderText="Choose, or drop a file")
        self.field.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.stored_button = button(
            "Stored…", lambda: StoredVoices(self, session, takes_suspects, self.take).open()
        )
        self.file_button = button("File…", lambda: choose_file(self, name, self.take))
        self.stored_button.setAccessibleName(f"{name}: choose a stored voice")
        self.file_button.setAccessibleName(f"{name}: choose a file")
        self.setLayout(row(self.field, self.stored_button, self.file_button, spacing=4))
        self.setFocusProxy(self.stored_button)

    def take(self, source: Path | Recording | Suspect, title: str = "") -> None:
        self.source = source
        if isinstance(source, Path):
            title = file_name(source)
        elif not title:
            title = named_part(source) if isinstance(source, Recording) else source.name
        self.field.setText(title)
        self.field.setCursorPosition(0)
        self.field.setToolTip(tooltip(title))
        self.filled.emit()


class CompareDialog(QDialog):
    def __init__(self, parent: QWidget, session: WindowSession) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Compare two voices")
        self._session, self._closed = session, False
        self._picker = VoicePicker(self, session)
        self.call = VoiceSlot(session, "Questioned voice", takes_suspects=False)
        self.other = VoiceSlot(session, "Other voice", takes_suspects=True)
        self.rate = rate_choice()
        self.compare_button = button("Co&mpare", self.start, "primary")
        self.work, self.view = (
            JobProgress(session.threads.casework, "Comparing"),
            ResultView(session),
        )
        sides = captioned(
            {"&Questioned voice": self.call, "&With a voice or a suspect": self.other}
        )
        rate_field = column(caption("False-lead &rate", self.rate), self.rate, None, spacing=2)
        top = row((sides, 1), rate_field, self.compare_button)
        top.setAlignment(self.compare_button, Qt.AlignmentFlag.AlignBottom)
        close = row(None, button("Close", self.reject))
        self.setLayout(column(top, self.work, (self.view, 1), close, margin=16))
        self.resize(parent.size() * 0.97)

        keys = {"Ctrl+L": self.view.call.toggle, "Ctrl+R": self.view.reference.toggle}
        for key, do in {**keys, "F9": self._switch}.items():
            QShortcut(QKeySequence(key), self).activated.connect(do)
        for changed in (self.call.filled, self.other.filled, self.rate.currentIndexChanged):
            changed.connect(self._show_choice)
        self.work.stopped.connect(self._allow)
        session.workbench_wanted.connect(self.reject)
        Drops(self, self.take, lambda: "Drop to compare")
        self._show_choice()

    def take(self, paths: Sequence[Path]) -> None:
        if len(paths) > 2:
            words = f"A comparison takes one or two recordings, not {len(paths):,}."
            self.view.show_words("Too many files", words, "error")
        elif len(paths) == 2:
            self.call.take(paths[0])
            self.other.take(paths[1])
        else:
            (self.other if self.call.source and not self.other.source else self.call).take(paths[0])

    def start(self) -> None:
        session, call, other = self._session, self.call.source, self.other.source
        assert isinstance(call, Path | Recording) and other is not None
        options = SearchOptions(
            session.case, session.examiner, false_lead_rate=self.rate.currentData()
        )

        def work(job: Job) -> Comparison | Failure:
            try:
                return compare(session.workspace, call, other, options, job)
            except CaseworkError as error:
                return Failure(call.name, str(error))

        def done(result: Comparison | Failure) -> None:
            if isinstance(result, Comparison):
                session.device_known.emit(result.device)
                session.list_cases()
                session.refresh_case()
            if not self._closed and (call, other) == (self.call.source, self.other.source):
                self._show(result)

        self.view.show_words("", "")
        self.work.follow(session.run("Comparing", work, done))
        self._allow()

    def done(self, result: int) -> None:
        self._closed = True
        if self.work.job is not None:
            self.work.job.cancel()
        super().done(result)

    def _show(self, result: Comparison | Failure) -> None:
        def use(slot: VoiceSlot, voice: Recording) -> None:
            if not self._closed:
                slot.take(voice)
                self.start()

        self.view.show_result(result)
        if isinstance(result, Failure) and (result.voices or result.headerless):
            for slot in (self.call, self.other):
                if isinstance(slot.source, Path) and file_name(slot.source) == result.name:
                    self._picker.ask(slot.source, "Which is to be compared?", partial(use, slot))
                    return

    def _show_choice(self) -> None:
        words = f"Choose both sides. The comparison is stored in {self._session.case}."
        self.view.show_words("Compare one voice with another", words)
        self._allow()
        empty = [slot for slot in (self.call, self.other) if slot.source is None]
        if not self.rate.hasFocus():
            (empty[0] if empty else self.compare_button).setFocus()

    def _allow(self) -> None:
        chosen = self.call.source and self.other.source
        self.compare_button.setEnabled(bool(chosen) and self.work.job is None)

    def _switch(self) -> None:
        (self.view.reference if self.view.call.playing else self.view.call).toggle()
