"""The kind of search and its false-lead rate, which apply to the next calls."""

from PySide6.QtWidgets import QComboBox, QDialog, QPushButton, QWidget

from app.identify import SearchOptions
from app.outcome.numbers import percent
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.form import captioned
from forensics_gui.widgets.layout import column, row
from forensics_gui.widgets.text import button, label
from models.calibration.calibration import MEASURED_AT


def rate_choice() -> QComboBox:
    """The false-lead rates to choose from. Any other would come without measured error rates."""
    box = QComboBox(maxVisibleItems=len(MEASURED_AT))
    for rate in MEASURED_AT:
        box.addItem(percent(rate), rate)
    box.setCurrentIndex(MEASURED_AT.index(SearchOptions().false_lead_rate))
    return box


class SearchForm(QDialog):
    def __init__(self, parent: QWidget, session: WindowSession) -> None:
        super().__init__(parent)
        self._session = session
        self.setWindowTitle("Search options")
        self.kind, self.rate = QComboBox(), rate_choice()
        self.kind.addItem("Open set: may be a stranger", False)
        self.kind.addItem("Closed set: rank everyone", True)
        advice = label(
            "These apply to the next searches. The rate is how often a call may give a lead when "
            "nobody in it is enrolled. A lower rate misses more callers who are.",
            wrap=True,
        )
        fields = captioned({"&Search": self.kind, "False-lead &rate": self.rate})
        done = row(None, button("Done", self.accept, "primary"))
        self.setLayout(column(advice, fields, done, margin=16, spacing=12))
        self.kind.currentIndexChanged.connect(
            lambda: self.rate.setEnabled(not self.kind.currentData())
        )

    def options(self) -> SearchOptions:
        return SearchOptions(
            case=self._session.case,
            examiner=self._session.examiner,
            closed_set=self.kind.currentData(),
            false_lead_rate=self.rate.currentData(),
        )

    def opener(self) -> QPushButton:
        """A new button that opens the form, and says what is chosen in it."""

        def show_choice() -> None:
            closed = self.kind.currentData()
            made.setText("Closed set…" if closed else f"False leads {self.rate.currentText()}…")

        made = button("", self.open)
        made.setToolTip("The options of the next searches")
        self.kind.currentIndexChanged.connect(show_choice)
        self.rate.currentIndexChanged.connect(show_choice)
        show_choice()
        return made
