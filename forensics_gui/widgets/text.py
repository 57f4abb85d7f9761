"""Labels, buttons and questions. Qt takes text with a tag in it for HTML, but these stay plain."""

import html
from collections.abc import Callable

from PySide6.QtCore import QSize, QStringListModel, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QCompleter,
    QLabel,
    QLineEdit,
    QMessageBox,
    QPushButton,
    QSizePolicy,
    QWidget,
)

from forensics_gui.session.finding import Findable
from forensics_gui.theme import colours_of

_MOST_SUGGESTIONS = 50


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    if wrap:
        made.setMinimumWidth(60)  # or one long word, such as a path, would widen the window
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made


def caption(words: str, field: QWidget, role: str = "muted") -> QLabel:
    """The field's label and accessible name. Alt and the letter after & move to the field."""
    made = label(words, role)
    made.setBuddy(field)
    field.setAccessibleName(words.replace("&", ""))
    return made


def paint_placeholder(widget: QWidget, words: str) -> None:
    """From `paintEvent`: say in the widget's middle why it has nothing to draw."""
    with QPainter(widget) as painter:
        painter.setPen(QColor(colours_of(widget).muted))
        flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
        painter.drawText(widget.rect().adjusted(12, 0, -12, 0), flags, words)


def button(text: str, pressed: Callable[[], object], role: str = "") -> QPushButton:
    made = QPushButton(text, autoDefault=True)  # Enter presses it, as Space does
    made.setProperty("role", role)
    made.clicked.connect(lambda: pressed())
    return made


def tooltip(text: str) -> str:
    """A tooltip has no plain mode, so the text is escaped."""
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>' if text else ""


def suggest(field: QLineEdit, names: list[str]) -> None:
    """Give the field a completer that offers the names which contain the typed text."""
    completer = field.completer()
    if not isinstance(completer, _Suggestions):
        completer = _Suggestions(field)
    completer.names = names


class _Suggestions(QCompleter):
    """Qt is given only the first few matches, as it lays out every row that it has."""

    def __init__(self, field: QLineEdit) -> None:
        super().__init__(field)
        self.names: list[str] = []
        self._offered = QStringListModel(self)
        self.setModel(self._offered)
        self.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        field.setCompleter(self)
        field.textEdited.connect(self._offer)

    def _offer(self, typed: str) -> None:
        if not isinstance(self.names, Findable):
            self.names = Findable(self.names, self.names)
        found = self.names.likeliest(typed, _MOST_SUGGESTIONS) if typed.strip() else []
        self._offered.setStringList(found)


def confirm(
    parent: QWidget, question: str, detail: str, verb: str, go: Callable[[], object]
) -> None:
    """Ask before something that can't be undone. Enter and Escape both decline."""
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle("Trident")
    box.setIcon(QMessageBox.Icon.Warning)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"{question}\n\n{detail}")
    box.addButton(verb, QMessageBox.ButtonRole.DestructiveRole).clicked.connect(lambda: go())
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.open()


class ElidedLabel(QLabel):
    """One line of any length: what doesn't fit is left out of its middle."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.splitlines()))
        self.setToolTip(tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(40, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideMiddle, area.width()
        )
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), text)
