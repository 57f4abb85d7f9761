"""What a validation found: its tables, its four curves and its notes."""

from functools import partial

from PySide6.QtWidgets import QComboBox, QGridLayout, QPlainTextEdit, QScrollArea, QWidget

from forensics_gui.pages.validation.validating import Findings
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.chart import ChartView
from forensics_gui.widgets.figures import FigureTables
from forensics_gui.widgets.layout import column, panel, tabs
from forensics_gui.widgets.text import label


class FindingsView(QWidget):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._findings: Findings | None = None
        self.figures = FigureTables()
        self.charts = [ChartView(session.threads.charts, "") for _ in range(4)]
        self.titles = [label(role="heading") for _ in self.charts]
        grid = QGridLayout()
        for number, (title, chart) in enumerate(zip(self.titles, self.charts, strict=True)):
            chart.setMinimumSize(380, 300)
            grid.addLayout(column(title, (chart, 1), spacing=0), *divmod(number, 2))
        self.curves = QScrollArea(widgetResizable=True)
        self.curves.setAccessibleName("Curves")
        self.curves.setWidget(panel(grid))
        self.group = QComboBox()
        self.group.setAccessibleName("Condition of the curves")
        self.group.setMaximumWidth(self.fontMetrics().horizontalAdvance("0" * 40))
        self.group.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.notes = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.notes.setAccessibleName("Notes")
        self.notes.setAcceptDrops(False)
        parts = {"Figures": self.figures, "Curves": self.curves, "Notes": self.notes}
        self.tabs = tabs("Findings", parts)
        self.tabs.setCornerWidget(self.group)
        self.setLayout(column(self.tabs))

        self.group.currentIndexChanged.connect(self._draw)
        self.tabs.currentChanged.connect(self._offer_groups)

    def show_findings(self, findings: Findings) -> None:
        self._findings, validation = findings, findings.validation
        self.figures.show_tables(findings.tables)
        left_out = [f"Left out: {each.reason}" for each in validation.left_out]
        self.notes.setPlainText("\n\n".join([*validation.notes, *left_out]))
        self.group.clear()
        self.group.addItems([group.name for group in reversed(validation.groups)])
        self._offer_groups()

    def _offer_groups(self) -> None:
        self.group.setVisible(self.group.count() > 1 and self.tabs.currentWidget() is self.curves)

    def _draw(self, index: int) -> None:
        if self._findings is None or index < 0:
            return
        validation = self._findings.validation
        group = validation.groups[-1 - index]
        for number, (name, draw) in enumerate(self._findings.charts.items()):
            chart = self.charts[number]
            self.titles[number].setText(f"{name} curve")
            chart.setAccessibleName(f"{name} curve")
            chart.show_drawing(partial(draw, validation, group=group))
