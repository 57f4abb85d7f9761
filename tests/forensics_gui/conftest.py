"""The real window, offscreen, and an analyst who works it with drops, keys and dialogs."""

import os
import shutil
import warnings

os.environ["QT_QPA_PLATFORM"] = "offscreen"

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QCoreApplication, QEvent, QMimeData, QPoint, QSettings, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox
from shiboken6 import isValid

import resources
from app.enrol import enrol
from app.identify import SearchOptions, identify
from app.workspace import Workspace
from forensics_gui.playback import player
from forensics_gui.shell.places import PLACES
from forensics_gui.shell.window import MainWindow
from forensics_gui.widgets.form import Form
from models.audio.decode import decode

DEMO = resources.FOLDER / "demo"


class Analyst:
    calls, references = DEMO / "calls", DEMO / "references"

    def __init__(self, qtbot, folder):
        self.qtbot = qtbot
        self.window = MainWindow(folder)
        self.window.resize(1366, 700)
        self.window.show()
        self.settle()

    @property
    def pages(self):
        return self.window.pages

    @property
    def notice(self):
        notice = self.window.notices.notice
        return "\n".join((notice.text, *notice.details)) if notice else ""

    def settle(self):
        QApplication.processEvents()
        self.qtbot.waitUntil(lambda: self.window.threads.idle, timeout=180_000)

    def drop(self, *paths, on=None, wait=True):
        """As the platform does it: to the native window, which finds the widget under the mouse."""
        on = on or self.window
        data = QMimeData()
        data.setUrls([p if isinstance(p, QUrl) else QUrl.fromLocalFile(p) for p in paths])
        place: QPoint = on.mapTo(on.window(), on.rect().center())
        actions = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
        rest = (actions, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier)
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            events = QDragEnterEvent(place, *rest), QDropEvent(place, *rest)  # as Qt 6.8 takes them
        for event in events:
            QApplication.sendEvent(on.window().windowHandle(), event)
        QApplication.processEvents()
        if wait:
            self.settle()
        return events[1]

    def press(self, keys):
        self.window.activateWindow()
        QApplication.processEvents()
        QTest.keySequence(self.window.focusWidget() or self.window, QKeySequence(keys))
        self.settle()

    def visit(self, name):
        """A place, a part of the laboratory such as "Suspects", or the case's "Details"."""
        if name in PLACES:
            self.press(f"Ctrl+{PLACES.index(name) + 1}")
        elif name == "Details":
            self.pages.go(self.pages.case)
            self.pages.case.page.tabs.setCurrentIndex(0)
        else:
            self.pages.go(getattr(self.pages.laboratory, name.lower()))
        self.settle()
        return self.pages.shown

    def open_case(self, name):
        """It needn't exist yet: its first call stores it."""
        self.pages.session.open_case(name)
        self.settle()

    @property
    def cases(self):
        """The names that the bar offers."""
        chooser = self.pages.bar.chooser
        return [chooser.itemText(at) for at in range(chooser.count())]

    def dialog(self, kind):
        (shown,) = [dialog for dialog in self.window.findChildren(kind) if dialog.isVisible()]
        return shown

    def choose(self, path):
        dialog = self.dialog(QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.settle()

    def answer(self, words):
        (button,) = [b for b in self.dialog(QMessageBox).buttons() if words in b.text()]
        button.click()
        self.settle()

    @property
    def form(self):
        self.settle()
        return [each for each in self.window.findChildren(Form) if each.isVisible()][-1]

    def fill(self, **typed):
        """The dialog in front, by its captions, and then its button. Gives what it objects to."""
        form = self.form
        for caption, value in typed.items():
            field = form.fields[caption.replace("_", " ")]
            if isinstance(value, bool):
                field.setChecked(value)
            else:
                field.selectAll()
                (field.insert if isinstance(field, QLineEdit) else field.insertPlainText)(value)
        form.go_button.click()
        self.settle()
        return form.problem.text() if isValid(form) and form.problem.isVisible() else ""

    def manage(self, button, words):
        (action,) = [a for a in button.menu().actions() if words in a.text().replace("&", "")]
        action.trigger()
        self.settle()

    def follow(self, words):
        """A way forward that the notice offers."""
        (remedy,) = [b for b in self.window.notices.remedy_buttons if words in b.text()]
        remedy.click()
        self.settle()

    def look(self):
        """What the window does by itself every few seconds."""
        self.pages.watcher.look()
        self.settle()

    @staticmethod
    def column(table, number):
        model = table.model()
        return [model.index(row, number).data() for row in range(model.rowCount())]

    def reopen(self, call):
        """A stored search of the open case."""
        page = self.pages.case.page.searches
        self.pages.go(page)
        self.settle()
        page.table.selectRow([each.recording.name for each in page.table.rows.shown].index(call))
        self.settle()
        return page.result

    def leave(self):
        self.window.close()
        self.window.shut_down()
        self.window.deleteLater()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture(autouse=True)
def isolated_settings(tmp_path):
    for kind in (QSettings.Format.IniFormat, QSettings.Format.NativeFormat):
        QSettings.setPath(kind, QSettings.Scope.UserScope, str(tmp_path / "ini"))


@pytest.fixture(scope="session")
def casework_folder(tmp_path_factory, engine):
    """Voices A, B and C with two references each, and two searches in Earlier, which opens."""
    folder = tmp_path_factory.mktemp("window") / "workspace"
    workspace = Workspace(folder, engine=engine)
    for letter in "abc":
        clips = [DEMO / "references" / f"synthetic-{letter}-{n}.opus" for n in (1, 2)]
        enrol(workspace, f"Voice {letter.upper()}", clips)
    for call in ("synthetic-a.opus", "synthetic-stranger.opus"):
        identify(workspace, DEMO / "calls" / call, SearchOptions("Earlier", "Unit 4"))
    workspace.close()
    return folder


@pytest.fixture
def start(qtbot):
    started = []

    def start(folder):
        started.append(Analyst(qtbot, folder))
        return started[-1]

    yield start
    for analyst in started:
        analyst.leave()


@pytest.fixture
def own_worker(start, casework_folder, tmp_path):
    """An analyst whose window starts and stops its own engine, which takes seconds."""
    return start(shutil.copytree(casework_folder, tmp_path / "workspace"))


@pytest.fixture
def shared_worker(engine, monkeypatch):
    """Every window uses the tests' engine, which hears the demo's voices as people's."""

    def open_folder(folder, create, passphrase):
        return Workspace(folder, create=create, engine=engine, passphrase=passphrase)

    monkeypatch.setattr("forensics_gui.shell.window.open_folder", open_folder)


@pytest.fixture
def analyst(start, casework_folder, tmp_path, shared_worker):
    return start(shutil.copytree(casework_folder, tmp_path / "workspace"))


@pytest.fixture
def elsewhere(analyst, engine):
    """The analyst's workspace as another program has it open."""
    return Workspace(analyst.pages.session.workspace.folder, engine=engine)


@pytest.fixture
def newcomer(start, tmp_path, shared_worker):
    newcomer = start(tmp_path / "new workspace")
    newcomer.answer("Start a workspace")
    return newcomer


@pytest.fixture
def speakers(monkeypatch):
    """In place of the sound card: each has played as much as the test says."""
    opened = []

    class AudioOutput:
        def __init__(self, samples):
            self.seconds, self.played_s, self.closed = len(samples) / 16000, 0.0, False
            self.later = iter(())
            opened.append(self)

        def follow_with(self, later):
            self.later = later

        def feed(self):
            return self.played_s

        def close(self):
            self.closed = True

    monkeypatch.setattr(player, "AudioOutput", AudioOutput)
    return opened


@pytest.fixture
def conversation(tmp_path):
    """Saves a talk between demo voices, each with a leg of its own or both on one channel.

    Gives the file, and each voice's turns in seconds.
    """

    def save(name, letters="ad", legs=False):
        clips = [decode(DEMO / "calls" / f"synthetic-{each}.opus").channels[0] for each in letters]
        halves = [np.array_split(clip, 2) for clip in clips]
        sound = np.zeros((sum(map(len, clips)) + 16000 * 2 * len(clips), len(clips)), np.float32)
        turns, start = [[] for _ in clips], 0
        for half in (0, 1):
            for who, pieces in enumerate(halves):
                end = start + len(pieces[half])
                sound[start:end, who] = pieces[half]
                turns[who].append((start / 16000, end / 16000))
                start = end + 16000
        soundfile.write(tmp_path / name, sound if legs else sound.sum(axis=1), 16000)
        return tmp_path / name, turns

    return save
