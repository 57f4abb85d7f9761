"""One place at a time, on a small case: calls 1 and 3 are leads, and 2 and 4 are strangers."""

import shutil

import pytest
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMainWindow

import resources
from app.cases import list_cases
from app.cases.findings import get_finding
from app.identify import SearchOptions, identify
from app.workspace import Workspace
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.form import Form
from forensics_gui.workers.threads import Threads

DEMO = resources.FOLDER / "demo"


class Desk:
    calls, references = DEMO / "calls", DEMO / "references"

    def __init__(self, qtbot, workspace):
        self.qtbot, self.workspace, self.window = qtbot, workspace, QMainWindow()
        self.threads, self.notices, self.errors = Threads(self.window), [], []
        self.session = WindowSession(workspace, False, self.threads, list_cases(workspace))
        self.session.noticed.connect(lambda notice: self.notices.append(notice.text))
        self.threads.failed.connect(self.errors.append)
        self.session.sign_as("Unit 4")
        self.session.open_case("Earlier")
        self.session.list_suspects()
        self.window.resize(1180, 640)

    def show(self, page):
        self.window.setCentralWidget(page)
        self.window.show()
        self.settle()
        return page

    def settle(self):
        QApplication.processEvents()
        self.qtbot.waitUntil(lambda: self.threads.idle, timeout=180_000)

    def press(self, keys):
        self.window.activateWindow()
        QApplication.processEvents()
        QTest.keySequence(self.window.focusWidget(), QKeySequence(keys))
        self.settle()

    def click(self, button):
        assert button.isVisible()
        button.click()
        self.settle()

    def dialog(self, kind=Form):
        self.settle()
        return [each for each in self.window.findChildren(kind) if each.isVisible()][-1]

    def fill(self, **typed):
        form = self.dialog()
        for caption, text in typed.items():
            form.fields[caption].selectAll()
            QTest.keyClicks(form.fields[caption], text)
        self.click(form.go_button)

    def finding(self, number):
        return get_finding(self.workspace, "Earlier", number)


@pytest.fixture(scope="session")
def four_calls(casework_folder, tmp_path_factory, engine):
    folder = shutil.copytree(casework_folder, tmp_path_factory.mktemp("places") / "workspace")
    workspace = Workspace(folder, engine=engine)
    for call in ("synthetic-b.opus", "synthetic-d.opus"):
        identify(workspace, DEMO / "calls" / call, SearchOptions("Earlier", "Unit 4"))
    workspace.close()
    return folder


@pytest.fixture
def desk(qtbot, four_calls, tmp_path, engine):
    desk = Desk(qtbot, Workspace(shutil.copytree(four_calls, tmp_path / "work"), engine=engine))
    yield desk
    desk.threads.close()
    desk.threads.wait()
    desk.window.hide()
    desk.window.deleteLater()
    desk.workspace.close()
    assert not desk.errors
