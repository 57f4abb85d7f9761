"""The examiner's conclusion. Whatever is typed is stored as a version when the editor is left."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QFocusEvent, QHideEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QPlainTextEdit, QWidget

from app.cases.notes import conclusion_versions, write_conclusion
from app.errors import EXPECTED
from app.records.findings import Version
from forensics_gui.session.facts import when
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.case_reading import CaseReading
from forensics_gui.widgets.key_buttons import tool
from forensics_gui.widgets.layout import column, row
from forensics_gui.widgets.text import ElidedLabel, button, caption, confirm
from forensics_gui.workers.jobs import in_one_step

_HINT = "What you conclude, and why. It opens the report. A blank line starts a paragraph."


class Conclusion(QWidget):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self._versions: list[Version] | None = None  # newest first; None until they are read
        self._unsaved: dict[str, str] = {}  # by case
        self._filling = False
        self.editor = QPlainTextEdit(placeholderText=_HINT, tabChangesFocus=True)
        self.editor.setProperty("role", "field")
        self.editor.setAcceptDrops(False)
        self.versions = QComboBox()
        self.versions.setAccessibleName("Version")
        self.versions.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.state = ElidedLabel("muted")
        self.save_button = tool("Save   Ctrl+S", self.save, "Store a new version", "Ctrl+S")
        self.restore_button = button("&Use this version", self._restore)
        top = row(caption("C&onclusion", self.editor, "heading"), (self.versions, 1), spacing=16)
        bottom = row((self.state, 1), self.restore_button, self.save_button)
        self.setLayout(column(top, (self.editor, 1), bottom))

        self.editor.textChanged.connect(self._note_typing)
        self.editor.installEventFilter(self)
        self.versions.activated.connect(lambda: self._show_chosen())
        session.case_opened.connect(self.save)
        self._reading = CaseReading(self, session, conclusion_versions, self._show_versions)

    def save(self, then: Callable[[], object] = lambda: None) -> None:
        """`then` is called once the open case's conclusion is stored."""
        session = self._session

        def store(case: str, text: str) -> None:
            def stored(_: None) -> None:
                if self._unsaved.get(case) == text:
                    del self._unsaved[case]
                self._reading.again()  # a reading from before this would bring back the old text
                session.refresh_case()
                if case == session.case:
                    then()

            work = in_one_step(write_conclusion, session.workspace, case, text, session.examiner)
            session.run("Saving the conclusion", work, stored)

        if session.case not in self._unsaved:
            then()
        for case, text in self._unsaved.items():
            store(case, text)

    def showEvent(self, event: QShowEvent) -> None:
        self.window().installEventFilter(self)

    def hideEvent(self, event: QHideEvent) -> None:
        self.save()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFocusEvent) and watched is self.editor:
            if event.lostFocus() and event.reason() != Qt.FocusReason.PopupFocusReason:
                self.save()
        elif event.type() == QEvent.Type.Close and not self._save_now():
            event.ignore()
            return True
        return False

    def _save_now(self) -> bool:
        """A closing window cancels its jobs, so this stores on the GUI thread."""
        session, window = self._session, self.window()

        def discard() -> None:
            self._unsaved.clear()
            window.close()

        try:
            for case, text in list(self._unsaved.items()):
                write_conclusion(session.workspace, case, text, session.examiner)
                del self._unsaved[case]
        except EXPECTED as error:
            confirm(window, "The conclusion isn't saved.", str(error), "Quit without it", discard)
        return not self._unsaved

    def _note_typing(self) -> None:
        if not self._filling:
            self._unsaved[self._session.case] = self.editor.toPlainText()
            self._show_state()

    def _restore(self) -> None:
        self._unsaved[self._session.case] = self.editor.toPlainText()
        self.versions.setCurrentIndex(0)
        self._show_chosen()
        self.editor.setFocus()
        self.save()

    def _show_versions(self, versions: list[Version] | None) -> None:
        before, self._versions = self._versions, None if versions is None else versions[::-1]
        if self._versions != before:
            self.versions.clear()
            for number, each in reversed(list(enumerate(versions or (), 1))):
                parts = f"Version {number}", when(each.written_at), each.examiner
                self.versions.addItem(", ".join(filter(None, parts)))
        self.versions.setVisible(bool(versions))
        self._show_chosen()

    def _show_chosen(self) -> None:
        at, versions = max(self.versions.currentIndex(), 0), self._versions
        text = versions[at].text if versions else ""
        if not at:
            text = self._unsaved.get(self._session.case, text)
        # Storing tidies white space. Showing that would move the cursor of someone who is typing.
        typing = self.editor.hasFocus() and text.split() == self.editor.toPlainText().split()
        if text != self.editor.toPlainText() and not typing:
            self._filling = True
            self.editor.setPlainText(text)
            self._filling = False
        self.editor.setReadOnly(bool(at) or versions is None or self._session.workspace.read_only)
        self.restore_button.setVisible(bool(at) and not self._session.workspace.read_only)
        self._show_state()

    def _show_state(self) -> None:
        unsaved = self._session.case in self._unsaved
        self.save_button.setEnabled(unsaved)
        if self.versions.currentIndex() > 0:
            self.state.setText("An earlier version")
        else:
            self.state.setText("Not saved yet" if unsaved else "Saved" if self._versions else "")
