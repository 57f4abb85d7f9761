"""A voice's quality in one line, above its outcome."""

from collections.abc import Sequence

from PySide6.QtWidgets import QHBoxLayout, QLabel, QWidget

from app.outcome.quality import worst_findings
from app.records import Recording
from forensics_gui.session.facts import GRADE_SIGNS
from forensics_gui.widgets.text import label, tooltip

_MEASURES = 5


class QualityStrip(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._labels: list[QLabel] = [label() for _ in range(_MEASURES)]
        layout = QHBoxLayout(self)
        layout.setContentsMargins(4, 0, 4, 2)
        layout.setSpacing(14)
        for each in self._labels:
            each.setMinimumWidth(1)  # a narrow window cuts the line short; the tab has it all
            layout.addWidget(each)

    @property
    def text(self) -> str:
        return ", ".join(each.text() for each in self._labels if each.text())

    def show_recordings(self, recordings: Sequence[Recording]) -> None:
        findings = worst_findings(recordings)
        for each in self._labels:
            each.clear()
        for each, finding in zip(self._labels, findings, strict=False):
            each.setText(f"{GRADE_SIGNS[finding.grade]}{finding.measure} {finding.value}")
            each.setToolTip(tooltip(finding.meaning))
            each.setProperty("role", "muted" if finding.grade == "good" else "warning")
            each.style().polish(each)
        self.setVisible(bool(findings))
