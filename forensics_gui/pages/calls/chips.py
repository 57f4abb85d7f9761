"""Draws a call's voices as chips, each with its status and its person's name."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from app.outcome.findings import headline, person_label
from app.records.findings import Call, Finding, Status
from forensics_gui.theme import Colours, colours_of
from forensics_gui.widgets.rows import Index
from forensics_gui.widgets.table import Table

_PADDING, _GAP = 9, 4


def chip_text(finding: Finding) -> str:
    """A known or linked voice needs no status: "Ann Lee (victim)" and "Unknown 2" say it."""
    if finding.person and finding.status in (Status.KNOWN, Status.LINKED):
        return person_label(finding.person)
    if finding.caller and finding.status is not Status.CONFIRMED:
        return f"{headline(finding)} · {finding.caller.name}"
    return headline(finding)


class Chips(QStyledItemDelegate):
    def __init__(self, table: Table[Call]) -> None:
        super().__init__(table)
        self._table = table

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.text = ""  # the cell's text is for the tooltip and for screen readers

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        findings, metrics = self._table.rows.shown[index.row()].findings, option.fontMetrics
        texts, colours = [*map(chip_text, findings)], colours_of(self._table)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        places = _places(texts, option.rect, metrics)
        for finding, text, chip in zip(findings, texts, places, strict=True):
            ground, edge, ink = map(QColor, _inks(finding.status, colours))
            painter.setBrush(ground)
            painter.setPen(edge)
            painter.drawRoundedRect(QRectF(chip).adjusted(0.5, 0.5, -0.5, -0.5), 10, 10)
            painter.setPen(ink)
            room = chip.width() - _PADDING
            words = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, room)
            painter.drawText(chip, Qt.AlignmentFlag.AlignCenter, words)
        painter.restore()


def _places(texts: Sequence[str], cell: QRect, metrics: QFontMetrics) -> list[QRect]:
    """Side by side. If the cell is too narrow, the longest chips give way first."""
    widths = [metrics.horizontalAdvance(text) + 2 * _PADDING for text in texts]
    room = cell.width() - _GAP * (len(texts) + 1)
    for done, at in enumerate(sorted(range(len(texts)), key=widths.__getitem__)):
        widths[at] = min(widths[at], room // (len(texts) - done))
        room -= widths[at]
    lefts = (cell.left() + _GAP * (n + 1) + sum(widths[:n]) for n in range(len(texts)))
    return [
        QRect(left, cell.top() + 3, width, cell.height() - 6)
        for left, width in zip(lefts, widths, strict=True)
    ]


def _inks(status: Status, colours: Colours) -> tuple[str, str, str]:
    """The chip's ground, edge and text."""
    return {
        Status.CONFIRMED: (colours.accent, colours.accent, colours.on_accent),
        Status.LEAD: (colours.selected, colours.accent, colours.accent),
        Status.WORTH_LISTENING: (colours.card, colours.quiet, colours.accent),
        Status.KNOWN: (colours.side, colours.line, colours.text),
        Status.LINKED: (colours.card, colours.quiet, colours.text),
    }.get(status, (colours.card, colours.line, colours.muted))
