"""How long the window is busy with one action on a long list of suspects, beside a short list.

The figures are the processor time of the thread that draws.
"""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from benchmarks.figures import Figure, Setup
from benchmarks.galleries import filled
from benchmarks.screens import start_qt
from forensics_gui.dialogs.enrol import EnrolDialog
from forensics_gui.shell.window import MainWindow

_FEW = 100


def measure(setup: Setup) -> Iterator[Figure]:
    application, count = start_qt(setup.work / "settings"), setup.sizes["suspects"]
    few, many = (_actions(filled(setup, n).workspace) for n in (_FEW, count))
    application.quit()
    for what, spans in many.items():
        ours, theirs = statistics.median(spans), statistics.median(few[what])
        yield Figure(f"{what}, {count:,} suspects", ours, f"{_FEW} suspects", theirs)
    ours, theirs = (max(map(max, each.values())) for each in (many, few))
    yield Figure("The longest of all those actions", ours, f"{_FEW} suspects", theirs)


def _actions(workspace: Path) -> dict[str, list[float]]:
    window = MainWindow(workspace)
    window.show()
    _mark_stopped(window)
    pages = window.pages
    assert pages is not None
    spans = {"Open the Suspects page": _timed([partial(pages.go, pages.laboratory.suspects)])}
    suspects = pages.laboratory.suspects.page
    table, bar = suspects.table, suspects.table.verticalScrollBar()
    _mark_stopped(window)
    places = range(0, bar.maximum(), max(bar.maximum() // 50, 1))
    spans["Drag the scroll bar"] = _timed([partial(bar.setValue, place) for place in places])
    spans["Page down"] = _timed([partial(QTest.keyClick, table, Qt.Key.Key_PageDown)] * 3)
    spans["Type in the filter"] = _typing(suspects.filter)
    spans["Clear the filter"] = _timed([suspects.filter.clear])
    spans["Take in a changed list"] = _timed([pages.session.suspects_listed.emit] * 3)
    spans["Open the enrolment dialog"] = _timed([pages.enrol])
    (dialog,) = window.findChildren(EnrolDialog)
    spans["Type a name to enrol"] = _typing(dialog.name)
    dialog.reject()
    window.close()
    window.shut_down()
    return spans


def _timed(actions: list[Callable[[], object]]) -> list[float]:
    """In the processor time of the window's own thread."""
    spans = []
    for action in actions:
        started = time.thread_time()
        action()
        QApplication.processEvents()
        spans.append(time.thread_time() - started)
    return spans


def _typing(field: QLineEdit) -> list[float]:
    return _timed([partial(QTest.keyClick, field, letter) for letter in "voice 00009"])


def _mark_stopped(window: MainWindow) -> None:
    while True:
        time.sleep(0.02)
        QApplication.processEvents()
        if window.threads.idle:
            return
