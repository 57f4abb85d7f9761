"""The case, the examiner and the kind of search, which apply to the next calls."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QWidget

from app.identify import SearchOptions
from app.outcome.numbers import percent
from forensics_gui.preferences import settings
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.text import caption, suggest
from models.calibration.calibration import MEASURED_AT


class SearchForm(QWidget):
    def __init__(self, session: WindowSession, *buttons: QWidget, one_to_one: bool = False) -> None:
        super().__init__()
        self._session = session
        self._usual = SearchOptions()
        self.case = QLineEdit(placeholderText=self._usual.case)
        self.examiner = QLineEdit(placeholderText="Your name")
        self.examiner.setText(str(settings().value("examiner", "")))
        self.kind = QComboBox()
        self.kind.addItem("Open set: may be a stranger", False)
        self.kind.addItem("Closed set: rank everyone", True)
        self.rate = QComboBox()
        self.rate.setMaxVisibleItems(len(MEASURED_AT))
        for rate in MEASURED_AT:  # any other rate would come without measured error rates
            self.rate.addItem(percent(rate), rate)
        self.rate.setCurrentIndex(MEASURED_AT.index(self._usual.false_lead_rate))
        self.rate.setToolTip(
            "<p>How often a whole search may give a lead when the caller isn't enrolled. "
            "A lower rate misses more callers who are.</p>"
        )

        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(8)
        grid.setVerticalSpacing(2)
        fields = {
            "&Case": self.case,
            "E&xaminer": self.examiner,
            "&Search": self.kind,
            "False-lead &rate": self.rate,
        }
        if one_to_one:
            del fields["&Search"]
        for number, (words, field) in enumerate(fields.items()):
            grid.addWidget(caption(words, field), 0, number)
            grid.addWidget(field, 1, number)
        for number, widget in enumerate(buttons, len(fields)):
            grid.addWidget(widget, 1, number, Qt.AlignmentFlag.AlignBottom)
        grid.setColumnStretch(0, 1)
        grid.setColumnStretch(1, 1)

        self.kind.currentIndexChanged.connect(self._offer_rate)
        self.examiner.textChanged.connect(self._remember_examiner)
        session.cases_listed.connect(self._suggest_cases)
        session.sign_as(self.examiner.text())

    def options(self) -> SearchOptions:
        return SearchOptions(
            case=self.case.text().strip() or self._usual.case,
            examiner=self.examiner.text().strip(),
            closed_set=self.kind.currentData(),
            false_lead_rate=self.rate.currentData(),
        )

    def share_names(self, other: "SearchForm") -> None:
        """Keep the case and examiner in step with another form's."""
        other.share_case(self.case)
        other.share_examiner(self.examiner)

    def share_all(self, other: "SearchForm") -> None:
        self.share_names(other)
        for ours, theirs in ((self.kind, other.kind), (self.rate, other.rate)):
            ours.currentIndexChanged.connect(theirs.setCurrentIndex)
            theirs.currentIndexChanged.connect(ours.setCurrentIndex)

    def share_case(self, field: QLineEdit) -> None:
        _share(field, self.case)

    def share_examiner(self, field: QLineEdit) -> None:
        _share(field, self.examiner)

    def _offer_rate(self) -> None:
        self.rate.setEnabled(not self.kind.currentData())

    def _remember_examiner(self, name: str) -> None:
        settings().setValue("examiner", name)
        self._session.sign_as(name)

    def _suggest_cases(self) -> None:
        suggest(self.case, [case.name for case in self._session.cases])


def _share(field: QLineEdit, source: QLineEdit) -> None:
    field.setText(source.text())
    field.textChanged.connect(partial(_mirror, source))
    source.textChanged.connect(partial(_mirror, field))


def _mirror(field: QLineEdit, text: str) -> None:
    if field.text() != text:  # or the field that is being typed in would lose its cursor
        field.setText(text)
