"""The bar above every place: which case is open, and under whose name the work goes."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QFrame

from app.names import DEFAULT_CASE, MAX_NAME_LENGTH
from app.outcome.numbers import counted
from forensics_gui import preferences
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.form import line
from forensics_gui.widgets.layout import row
from forensics_gui.widgets.text import ElidedLabel, button, caption, tooltip


class _Chooser(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """A stray turn of the wheel mustn't send the next calls to another case."""
        event.ignore()


class CaseBar(QFrame):
    case_wanted = Signal(str)
    new_wanted = Signal()
    details_wanted = Signal()

    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self.setProperty("role", "bar")
        self.chooser = _Chooser(minimumContentsLength=22, maxVisibleItems=20)
        self.chooser.setProperty("role", "case")
        self.chooser.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.details_button = button("Details", self.details_wanted.emit)
        self.details_button.setCheckable(True)
        self.details_button.setToolTip("The case's request, exhibits, notes, searches and bundle")
        self.new_button = button("New case…", self.new_wanted.emit)
        self.new_button.setEnabled(not session.workspace.read_only)
        self.summary = ElidedLabel("muted")
        self.examiner = line(preferences.examiner())
        self.examiner.setMaxLength(MAX_NAME_LENGTH)
        self.examiner.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 26))
        self.examiner.setToolTip(
            tooltip("Your work goes under this name. Left empty, it is the case's examiner.")
        )
        case = caption("Case", self.chooser), self.chooser, self.details_button, self.new_button
        examiner = caption("Examiner", self.examiner), self.examiner
        layout = row(row(*case), (self.summary, 1), row(*examiner), spacing=14)
        layout.setContentsMargins(12, 6, 12, 6)
        self.setLayout(layout)

        self.chooser.textActivated.connect(self._choose)
        self.examiner.textChanged.connect(session.sign_as)
        for signal in (session.cases_listed, session.case_opened):
            signal.connect(self._show_cases)
        for signal in (session.case_opened, session.case_changed, session.examiner_changed):
            signal.connect(self._show_case)
        self._show_cases()
        self._show_case()

    def choose(self) -> None:
        self.chooser.setFocus()
        self.chooser.showPopup()

    def _choose(self, name: str) -> None:
        self._show_cases()  # the open case stays in sight until another has really opened
        if name != self._session.case:
            self.case_wanted.emit(name)

    def _show_cases(self) -> None:
        session, chooser = self._session, self.chooser
        names = [case.name for case in session.cases if case.name != DEFAULT_CASE]
        names.append(DEFAULT_CASE)
        if session.case not in names:
            names.insert(0, session.case)
        if names != [chooser.itemText(at) for at in range(chooser.count())]:
            chooser.clear()
            chooser.addItems(names)
        chooser.setCurrentIndex(names.index(session.case))
        chooser.setToolTip(tooltip(session.case))

    def _show_case(self) -> None:
        session, overview = self._session, self._session.overview
        facts = [counted(overview.call_count, "call")] if overview else []
        if overview and overview.limited_to:
            facts.append(f"limited to {counted(len(overview.limited_to), 'suspect')}")
        if overview and overview.examiner not in ("", session.examiner):
            facts.append(f"the case's examiner is {overview.examiner}")
        self.summary.setText(" · ".join(facts))
        self.examiner.setPlaceholderText(session.examiner or "Your name")
