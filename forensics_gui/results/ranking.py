"""The ranked candidates, each with its likelihood ratio and a bar that the threshold crosses."""

from dataclasses import dataclass

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from app.outcome.disguise import WHO_SPOKE
from app.outcome.ratios import ratio_number
from app.records import Candidate, Comparison, Outcome, Search
from forensics_gui.theme import colours_of
from forensics_gui.widgets.rows import Column, Index
from forensics_gui.widgets.table import Table

_RANK_COLUMN, _NAME_COLUMN, _BAR_COLUMN, _VERDICT_COLUMN, _WORDS_COLUMN = 0, 1, 3, 4, 6
_WIDE_LETTERS = 120  # any narrower, and the words would leave the names no room


@dataclass(frozen=True)
class BarScale:
    """The ends of the bars. An engine's scores may have any range, so it comes from the search."""

    low: float = 0.0
    high: float = 1.0

    @classmethod
    def around(cls, scores: list[float]) -> "BarScale":
        low, high = min(0.0, *scores), max(0.0, *scores)  # from zero: small gaps look small
        room = 0.06 * (high - low) or 1.0
        return cls(low - room if low < 0 else low, high + room)

    def share(self, score: float) -> float:
        return (score - self.low) / (self.high - self.low)


class RankingTable(Table[Candidate]):
    def __init__(self) -> None:
        columns: list[Column[Candidate]] = [
            Column("Rank", lambda candidate: str(candidate.rank), 4, numeric=True),
            Column("Suspect", lambda candidate: candidate.name),
            Column("Score", lambda candidate: f"{candidate.score:.3f}", 5, numeric=True),
            Column("", lambda candidate: "", 14),
            Column("", _verdict, 6),
            Column("Ratio", lambda candidate: ratio_number(candidate.ratio), 11, numeric=True),
            Column("Likelihood ratio in words", lambda c: c.ratio.words, 42),
        ]
        super().__init__("Ranked suspects", columns, lambda candidate: candidate.rank)
        self.threshold: float | None = None
        self.scale = BarScale()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        self.setItemDelegateForColumn(_BAR_COLUMN, _Bars(self))
        self.setAccessibleDescription("Enter plays the selected suspect's reference.")

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        narrow = self.width() < self.fontMetrics().horizontalAdvance("0" * _WIDE_LETTERS)
        for column in (_VERDICT_COLUMN, _WORDS_COLUMN):
            self.setColumnHidden(column, narrow)

    def show_result(self, result: Search | Comparison) -> None:
        searched = isinstance(result, Search)
        candidates = result.candidates if isinstance(result, Search) else _as_candidates(result)
        self.threshold = None if result.threshold is None else result.threshold.value
        self.scale = BarScale.around([*(c.score for c in candidates), self.threshold or 0.0])
        line = "" if self.threshold is None else f"Threshold {self.threshold:.3f}"
        self.rows.retitle(_BAR_COLUMN, line)
        disguised = isinstance(result, Search) and result.imitated
        who = WHO_SPOKE if disguised else "Suspect"
        self.rows.retitle(_NAME_COLUMN, who if searched else "Compared with")
        self.setColumnHidden(_RANK_COLUMN, not searched)
        self.current = None  # so that `picked` fires, even if the same row is selected
        self.fill(candidates)


def _as_candidates(comparison: Comparison) -> tuple[Candidate, ...]:
    if comparison.score is None:
        return ()
    name, lead = comparison.against, comparison.outcome is Outcome.LEAD
    return (Candidate(1, name, comparison.score, 0, len(comparison.known), comparison.ratio, lead),)


def _verdict(candidate: Candidate) -> str:
    if not candidate.lead:
        return ""
    return "Lead" if candidate.rank == 1 else "Passes"


class _Bars(QStyledItemDelegate):
    def __init__(self, ranking: RankingTable) -> None:
        super().__init__(ranking)
        self._ranking = ranking

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        ranking, colours = self._ranking, colours_of(self._ranking)
        candidate = ranking.rows.shown[index.row()]
        cell = QRectF(option.rect).adjusted(8, 0, -8, 0)
        bar = QRectF(cell.left(), cell.center().y() - 6, 0, 12)
        bar.setWidth(cell.width() * ranking.scale.share(candidate.score))
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours.accent if candidate.lead else colours.quiet))
        painter.drawRoundedRect(bar, 3, 3)
        if ranking.threshold is not None:
            x = round(cell.left() + cell.width() * ranking.scale.share(ranking.threshold))
            painter.setPen(QPen(QColor(colours.text), 2))
            painter.drawLine(QLineF(x, cell.top(), x, cell.bottom()))
        painter.restore()
