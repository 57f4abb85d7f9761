"""A dialog of fields that stays open until they are stored, so a refusal loses nothing typed."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import TypeAlias, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QFormLayout, QLayout, QLineEdit, QPlainTextEdit, QWidget

from app.errors import EXPECTED, CaseworkError
from app.job import Job
from forensics_gui.session.notice import Notice
from forensics_gui.widgets.layout import column, panel, row
from forensics_gui.widgets.progress import JobProgress
from forensics_gui.widgets.text import button, caption, label
from forensics_gui.workers.jobs import Jobs

T = TypeVar("T")
Task: TypeAlias = Callable[[Job], T]


class Form(QDialog):
    def __init__(
        self,
        parent: QWidget,
        jobs: Jobs,
        title: str,
        intro: str,
        fields: Mapping[str, QWidget],
        verb: str,
    ) -> None:
        """`fields` are by caption, with & before the letter that reaches each."""
        super().__init__(parent.window())  # `parent` may be disabled while this is open
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.fields = {words.replace("&", ""): field for words, field in fields.items()}
        self._jobs = jobs
        self._go: Callable[[], object] = self.accept
        self._closed = False
        self.intro, self.problem = label(intro, wrap=True), label(role="problem", wrap=True)
        self.work = JobProgress(jobs, title)
        self.work.cancel_button.hide()
        self.go_button = button(verb, self._send, "primary")
        self.go_button.setDefault(True)
        self.cancel_button = button("Cancel", self.reject)
        self.lines = lines = QFormLayout()
        lines.setContentsMargins(0, 0, 0, 0)
        lines.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for words, field in fields.items():
            lines.addRow(caption(words, field), field)
        actions = row(None, self.cancel_button, self.go_button)
        self._fields = panel(lines)
        parts = self.intro, self._fields, self.problem, self.work, None, actions
        self._column = column(*parts, margin=16, spacing=12)
        self.setLayout(self._column)
        # Tab and Enter after the last field must store what was typed, and not throw it away.
        self.setTabOrder(self.go_button, self.cancel_button)
        for keys in ("Ctrl+Return", "Ctrl+Enter"):  # in a text area, Enter starts a line
            QShortcut(QKeySequence(keys), self).activated.connect(self.go_button.click)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 72))
        self.intro.setVisible(bool(intro))
        self.problem.hide()
        self.work.stopped.connect(self._allow_typing)
        self._focus_first()

    def add_above(self, widget: QWidget) -> None:
        """Insert a widget between the introduction and the fields."""
        self._column.insertWidget(1, widget, 1000)

    def ask(self, prepare: Callable[[], Task[T]], done: Callable[[T], object]) -> None:
        """Open the form. Its button calls `prepare`, which reads the fields and returns a job."""
        self.offer(lambda: self.run(prepare(), done))

    def offer(self, go: Callable[[], object]) -> None:
        """Open the form with `go` on its button. `go` may ask more before it calls `run`."""
        self._go = go
        self._fit()
        self.open()

    def run(self, work: Task[T], done: Callable[[T], object]) -> None:
        def finished(result: T) -> None:
            if not self._closed:  # a cancel may come too late to stop the work
                self.accept()
            done(result)

        def failed(error: Exception) -> None:
            (self._jobs.failed.emit if self._closed else self.refuse)(error)

        self.work.follow(self._jobs.submit(work, finished, failed, self.windowTitle()))
        self._allow_typing()

    def refuse(self, error: Exception) -> None:
        notice = Notice.of(error)
        self.problem.setText("\n".join((notice.text, *notice.details)))
        self.problem.show()
        self._fit()

    def done(self, result: int) -> None:
        self._closed = True
        if result == QDialog.DialogCode.Rejected and self.work.job is not None:
            self.work.job.cancel()
        super().done(result)

    def _send(self) -> None:
        self.problem.hide()
        try:
            self._go()
        except EXPECTED as error:
            self.refuse(error)

    def _allow_typing(self) -> None:
        idle = self.work.job is None
        self._fields.setEnabled(idle)
        self.go_button.setEnabled(idle)
        self._fit()
        if idle:
            self._focus_first()

    def _fit(self) -> None:
        """Qt doesn't make a window taller for text that wraps."""
        width = self.width() if self.isVisible() else self.minimumWidth()
        self._column.activate()
        self.resize(width, max(self.heightForWidth(width), self.minimumSizeHint().height()))

    def _focus_first(self) -> None:
        first = next(iter(self.fields.values()))
        first.setFocus()
        if isinstance(first, QLineEdit):
            first.selectAll()


def captioned(fields: Mapping[str, QWidget]) -> QLayout:
    """The fields in a row of equal columns, each under its caption."""
    pairs = (
        column(caption(words, field), field, None, spacing=2) for words, field in fields.items()
    )
    return row(*((pair, 1) for pair in pairs))


def line(text: str = "", hint: str = "") -> QLineEdit:
    return QLineEdit(text, placeholderText=hint)


def password_field() -> QLineEdit:
    return QLineEdit(echoMode=QLineEdit.EchoMode.Password)


def text_area(text: str = "", hint: str = "", lines: int = 4) -> QPlainTextEdit:
    made = QPlainTextEdit(plainText=text, placeholderText=hint, tabChangesFocus=True)
    made.setProperty("role", "field")
    made.setFixedHeight((lines + 1) * made.fontMetrics().lineSpacing())
    return made


def typed_date(text: str) -> date | None:
    """Returns None for an empty field. Only ISO order is taken, as 03/04 is ambiguous."""
    try:
        return date.fromisoformat(text.strip()) if text.strip() else None
    except ValueError:
        raise CaseworkError(f"{text.strip()} isn't a date. Type it as YYYY-MM-DD.") from None
