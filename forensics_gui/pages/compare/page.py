"""The Compare page: one recording against one suspect, or against another recording."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from app.compare import compare
from app.errors import CaseworkError
from app.gallery.suspects import find_suspect
from app.job import Job
from app.names import file_name
from app.outcome.excerpts import named_part
from app.records import Comparison, Failure, Recording, Suspect
from forensics_gui.dialogs.voice_picker import VoicePicker
from forensics_gui.results.view import ResultView
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.empty import Empty
from forensics_gui.widgets.file_dialogs import choose_file
from forensics_gui.widgets.layout import column, row, stack
from forensics_gui.widgets.search_form import SearchForm
from forensics_gui.widgets.text import button, label, suggest, tooltip


class FileSlot(QWidget):
    """A field that holds one recording, with a button to choose it."""

    filled = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.path: Path | None = None
        self.voice: Recording | None = None  # the voice that was picked, if the file has several
        self.field = QLineEdit(readOnly=True, placeholderText=name)
        self.field.setAccessibleName(name)
        self.choose_button = button("Choose…", lambda: choose_file(self, name, self.take))
        self.choose_button.setAccessibleName(f"Choose: {name}")
        self.setLayout(row(self.field, self.choose_button, spacing=4))

    def take(self, path: Path) -> None:
        self.path, self.voice = path, None
        self.field.setText(file_name(path))
        self.field.setToolTip(tooltip(str(path)))
        self.filled.emit()

    def narrow_to(self, voice: Recording) -> None:
        self.voice = voice
        self.field.setText(named_part(voice))


class ComparePage(QWidget):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self._job: Job | None = None
        self._picker = VoicePicker(self, session)
        self.form = SearchForm(session, one_to_one=True)
        self.call, self.other = FileSlot("Questioned recording"), FileSlot("Other recording")
        self.kind = QComboBox()
        self.kind.addItems(["a suspect", "another recording"])
        self.kind.setAccessibleName("Compare with")
        caption = label("&with", "muted")
        caption.setBuddy(self.kind)
        self.suspect = QLineEdit(placeholderText="Suspect's name")
        self.suspect.setAccessibleName("Suspect")
        self.compare_button = button("Co&mpare", self.start, "primary")
        against = (self.suspect, 1), (self.other, 1)
        pair = row((self.call, 1), caption, self.kind, *against, self.compare_button)

        self.result = ResultView(session)
        self.empty = Empty(
            "Compare one voice with another",
            "Drop a recording and name a suspect, or drop two recordings. "
            "The comparison is stored with its case.",
        )
        self.stack = stack(self.empty, self.result)
        self.setLayout(column(self.form, pair, (self.stack, 1)))

        for changed in (self.call.filled, self.other.filled, self.suspect.textChanged):
            changed.connect(self._update_fields)
        self.kind.currentIndexChanged.connect(self._update_fields)
        self.suspect.returnPressed.connect(self.compare_button.click)
        session.suspects_listed.connect(self._suggest)
        session.threads.casework.changed.connect(self._check_stopped)
        self._update_fields()

    @property
    def drop_hint(self) -> str:
        return "Drop the other recording" if self._wants_other else "Drop to compare"

    def take(self, paths: Sequence[Path]) -> None:
        if len(paths) > 2:
            words = f"A comparison takes one or two recordings, not {len(paths):,}."
            self._session.tell(f"{words} Drop many on Identify.", tone="error")
            return
        if len(paths) == 2:
            self.kind.setCurrentIndex(1)
            self.call.take(paths[0])
        (self.other if len(paths) == 2 or self._wants_other else self.call).take(paths[-1])
        if self.kind.currentIndex() == 0 and not self.suspect.text():
            self.suspect.setFocus()
        else:
            self.compare_button.setFocus()

    def offer(self, suspect: Suspect) -> None:
        self.kind.setCurrentIndex(0)
        self.suspect.setText(suspect.name)
        self.call.choose_button.setFocus()

    def start(self) -> None:
        session, options, call = self._session, self.form.options(), self.call.path
        other = self.other.path if self.kind.currentIndex() else None
        name = self.suspect.text()
        assert call is not None
        questioned, known = self.call.voice or call, other and (self.other.voice or other)

        def work(job: Job) -> Comparison | Failure:
            try:
                against = known or find_suspect(session.workspace, name)
                return compare(session.workspace, questioned, against, options, job)
            except CaseworkError as error:
                return Failure(file_name(call), str(error))

        self.stack.setCurrentWidget(self.result)
        self.result.show_words("Comparing…", f"The outcome for {file_name(call)} will be here.")
        self._job = session.run("Comparing", work, self._show)
        self._update_fields()

    @property
    def _wants_other(self) -> bool:
        return bool(self.kind.currentIndex() and self.call.path and not self.other.path)

    def _show(self, result: Comparison | Failure) -> None:
        self._job = None
        self.result.show_result(result)
        self._update_fields()
        if isinstance(result, Comparison):
            self._session.device_known.emit(result.device)
            self._session.list_cases()
        elif result.voices or result.headerless:
            self._ask_which(result)

    def _ask_which(self, refusal: Failure) -> None:
        def use(slot: FileSlot, voice: Recording) -> None:
            slot.narrow_to(voice)
            self.start()

        for slot in (self.call, self.other):
            if slot.path and not slot.voice and file_name(slot.path) == refusal.name:
                self._picker.ask(slot.path, "Which is to be compared?", partial(use, slot))
                return

    def _check_stopped(self) -> None:
        if self._job is not None and self._job not in self._session.threads.casework.pending:
            self._job = None
            self.result.show_words("Not compared", "The work stopped, and nothing of it is stored.")
            self._update_fields()

    def _update_fields(self) -> None:
        recording = bool(self.kind.currentIndex())
        self.suspect.setVisible(not recording)
        self.other.setVisible(recording)
        against = self.other.path if recording else self.suspect.text().strip()
        self.compare_button.setEnabled(bool(self.call.path and against) and self._job is None)

    def _suggest(self) -> None:
        suggest(self.suspect, [suspect.name for suspect in self._session.suspects])
