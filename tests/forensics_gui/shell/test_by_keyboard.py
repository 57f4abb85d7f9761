"""A case from its opening to its report, and an erasure, without the mouse."""

from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from app.cases.calls import list_calls
from app.cases.findings import list_findings
from app.cases.issued_reports import list_reports
from app.cases.notes import list_notes
from app.cases.overview import case_overview
from app.records.findings import Status


def focused(analyst):
    """Offscreen, no window manager gives the window in front the focus."""
    analyst.settle()
    (QApplication.activeModalWidget() or analyst.window).activateWindow()
    QApplication.processEvents()
    return QApplication.activePopupWidget() or QApplication.focusWidget()


def press(analyst, *keys):
    for each in keys:
        chord = QKeySequence(each)[0]
        QTest.keyClick(focused(analyst), chord.key(), chord.keyboardModifiers())
    analyst.settle()


def write(analyst, text, *keys):
    QTest.keyClicks(focused(analyst), text)
    press(analyst, *keys)


def test_a_case_is_worked_from_its_opening_to_its_report(analyst, tmp_path):
    in_case = analyst.pages.session.workspace, "Heron"
    press(analyst, "Ctrl+Shift+K")
    write(analyst, "Heron", "Alt+X")
    write(analyst, "Ada", "Alt+Q")
    write(analyst, "Who calls?", "Tab", "Return")
    press(analyst, "Ctrl+O")
    analyst.choose(analyst.calls / "synthetic-a.opus")
    press(analyst, "T")
    write(analyst, "A long pause", "Ctrl+Return")

    press(analyst, "Ctrl+3", "Alt+O")
    write(analyst, "The same vowels", "Ctrl+Return")
    press(analyst, "Ctrl+4", "Alt+O")
    write(analyst, "Voice A calls.", "Ctrl+E", "Alt+R")
    write(analyst, "Grace", "Return")
    analyst.choose(tmp_path / "heron.pdf")

    (finding,) = list_findings(*in_case)
    assert (finding.status, finding.person.name) == (Status.CONFIRMED, "Voice A")
    assert [(r.examiner, r.reason) for r in finding.reviews] == [("Ada", "The same vowels")]
    assert [note.text for note in list_notes(*in_case, 1)] == ["A long pause"]
    assert case_overview(*in_case).conclusion.text == "Voice A calls."
    assert [report.reviewer for report in list_reports(*in_case)] == ["Grace"]
    assert (tmp_path / "heron.pdf").read_bytes().startswith(b"%PDF")


def test_a_person_and_a_call_are_erased(analyst):
    press(analyst, "Ctrl+1", "Down", "Return", "C", "V")
    write(analyst, "Ann", "Return")
    press(analyst, "Ctrl+2", "Ctrl+F")
    write(analyst, "Ann", "Alt+M", "E", "Shift+Tab", "Space", "Ctrl+Return")
    in_case = analyst.pages.session.workspace, "Earlier"
    assert [each.person.name for each in case_overview(*in_case).people] == ["Voice A"]

    press(analyst, "Ctrl+1", "Alt+G", "E", "Shift+Tab", "Space", "Ctrl+Return")
    calls = list_calls(analyst.pages.session.workspace, "Earlier").calls
    assert "synthetic-a.opus" not in [call.file for call in calls]
