"""How far a clone moved: its likeness before and after, against the line where it passes."""

from PySide6.QtCore import QLineF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.outcome.protection import likeness_figures
from forensics_gui.theme import colours_of
from models.protection.outcome import CloneCheck

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_GAP = 10  # pixels


class LikenessBars(QWidget):
    def __init__(self, check: CloneCheck) -> None:
        super().__init__()
        self._line = check.accepted_from
        before, after, mark = likeness_figures(check)
        self._bars = {"Clone before": (check.before, before), "Clone after": (check.after, after)}
        self._passing = f"Passes for the speaker from {mark}"
        figures = [f"{name}: {figure}" for name, (_, figure) in self._bars.items()]
        self.setAccessibleName("The test clone's likeness to the speaker")
        self.setAccessibleDescription(". ".join([*figures, self._passing]))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(metrics.horizontalAdvance("0" * 48), 4 * (metrics.height() + 2))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        """A caption, a row for each bar, and the scale. A likeness under 0 is an empty bar."""
        colours, metrics, step = colours_of(self), self.fontMetrics(), self.height() / 4
        left = max(metrics.horizontalAdvance(f"{n} -{f}") for n, (_, f) in self._bars.items())
        plot = QRectF(left + 2 * _GAP, step, self.width() - left - 2 * _GAP - 1, 2 * step)
        line = plot.left() + self._line * plot.width()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(plot, QColor(colours.page))
            painter.fillRect(
                plot.adjusted(line - plot.left(), 0, 0, 0), QColor(colours.attention_wash)
            )
            for number, (name, (likeness, figure)) in enumerate(self._bars.items(), 1):
                words = QRectF(0, number * step, left + _GAP, step)
                painter.setPen(QColor(colours.text))
                painter.drawText(words, _LEFT, name)
                painter.drawText(words, _RIGHT, figure)
                length = max(likeness * plot.width(), 3)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(
                    QColor(colours.attention if likeness >= self._line else colours.accent)
                )
                painter.drawRoundedRect(
                    QRectF(plot.left(), words.center().y() - 6, length, 12), 3, 3
                )
            painter.setPen(QPen(QColor(colours.text), 2))
            painter.drawLine(QLineF(line, plot.top() - 2, line, plot.bottom() + 2))
            width = metrics.horizontalAdvance(self._passing) + 2
            start = min(max(line - width / 2, 0), self.width() - width)
            painter.setPen(QColor(colours.attention))
            painter.drawText(QRectF(start, 0, width, step - 2), _LEFT, self._passing)
            scale = QRectF(plot.left(), plot.bottom(), plot.width(), step)
            painter.setPen(QColor(colours.muted))
            painter.drawText(QRectF(0, plot.bottom(), left, step), _LEFT, "Likeness")
            painter.drawText(scale, _LEFT, "0, a stranger")
            painter.drawText(scale, _RIGHT, "1, the same")
