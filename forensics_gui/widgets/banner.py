"""Coloured banners for outcomes, warnings and notices."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QDesktopServices, QResizeEvent
from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea

from forensics_gui.session.notice import Notice, Tone
from forensics_gui.widgets.layout import column, row
from forensics_gui.widgets.text import button, label


class Banner(QFrame):
    def __init__(self, role: str, *buttons: QPushButton, narrow: bool = False) -> None:
        """In a `narrow` one, the explanation runs on under the buttons."""
        super().__init__()
        self.setProperty("role", "banner")
        self.headline = label(role=role, wrap=True)
        self.explanation = label(wrap=True)
        self.details = Details(3 if narrow else 4)
        actions = row(*buttons)
        beside, below = ([], [self.explanation]) if narrow else ([self.explanation], [])
        top = row((column(self.headline, *beside, spacing=2), 1), actions, spacing=16)
        top.setAlignment(actions, Qt.AlignmentFlag.AlignTop)
        self.lines = layout = column(top, *below, self.details, spacing=2 if narrow else 4)
        layout.setContentsMargins(12, 8, 10, 8)
        self.setLayout(layout)

    def say(self, tone: Tone, headline: str, explanation: str, details: Sequence[str] = ()) -> None:
        self.headline.setText(headline)
        self.explanation.setText(explanation)
        self.explanation.setVisible(bool(explanation))
        self.details.show_lines(details)
        self.setProperty("tone", tone)
        self.style().polish(self)
        if self.isVisible():  # a screen reader speaks it
            event = QAccessibleAnnouncementEvent(self, f"{headline} {explanation}")
            QAccessible.updateAccessibility(event)


class Details(QScrollArea):
    """A list of warnings, which scrolls if it is taller than `most_lines`."""

    def __init__(self, most_lines: int = 4) -> None:
        super().__init__(widgetResizable=True)
        self._most_lines = most_lines
        self.lines = label(wrap=True)
        self.lines.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setWidget(self.lines)
        self.setAccessibleName("Warnings")
        self.lines.setAutoFillBackground(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.hide()

    def show_lines(self, lines: Sequence[str]) -> None:
        self.lines.setText("\n".join(f"⚠ {line}" for line in lines))
        self.setVisible(bool(lines))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        edges = 2 * self.frameWidth() + self.verticalScrollBar().sizeHint().width()
        needed = self.lines.heightForWidth(self.width() - edges)
        most = self._most_lines * self.fontMetrics().lineSpacing() + 4
        self.setFixedHeight(min(max(needed, 0), most) + 2 * self.frameWidth())


class NoticeBar(Banner):
    """Shows the latest notice. A problem that it hides comes back when it is dismissed."""

    def __init__(self) -> None:
        self.open_button = button("Open", self._open)
        self.dismiss_button = button("Dismiss", self.dismiss)
        self.remedy_buttons = [
            button("", partial(self._apply_remedy, number)) for number in range(3)
        ]
        super().__init__("heading", *self.remedy_buttons, self.open_button, self.dismiss_button)
        self.notice: Notice | None = None
        self._covered: list[Notice] = []
        self.hide()

    def tell(self, notice: Notice) -> None:
        if self.notice and self.notice != notice and self.notice.tone != "plain":
            self._covered.append(self.notice)
        self._covered = [each for each in self._covered if each != notice]
        self.notice = notice
        for number, offer in enumerate(self.remedy_buttons):
            offer.setText(notice.remedies[number].words if number < len(notice.remedies) else "")
            offer.setVisible(bool(offer.text()))
        self.open_button.setVisible(notice.file is not None)
        self.show()
        self.say(notice.tone, notice.text, "", notice.details)

    def dismiss(self) -> None:
        self.notice = None
        self.hide()
        if self._covered:
            self.tell(self._covered.pop())

    def clear(self) -> None:
        self._covered.clear()
        self.dismiss()

    def _apply_remedy(self, number: int) -> None:
        assert self.notice is not None
        remedy = self.notice.remedies[number]
        self.dismiss()
        remedy.go()

    def _open(self) -> None:
        assert self.notice is not None and self.notice.file is not None
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(self.notice.file)):
            self.tell(Notice(f"No program is set up to open {self.notice.file}", tone="error"))
