"""From starting `trident` to its window, beside an empty PySide6 window.

The window is "shown" once it has been painted, and "usable" once the open case and the
suspects have been read. Most of the time between goes to imports and to styling. The engine starts
later, and isn't counted.
"""

import statistics
import time
from collections.abc import Iterator

from benchmarks.figures import Figure, Setup
from benchmarks.galleries import filled
from benchmarks.screens import choose_screen
from benchmarks.starting import TRIDENT, run

_ROUNDS = 5
_SUSPECTS = 100

# Both programs start with this. It prints the time when the window has been painted, and again
# when it is ready and has no work left.
_WATCH = """
import sys, time
from PySide6.QtCore import QEvent, QObject, QSettings, QTimer
from PySide6.QtWidgets import QApplication, QMainWindow

class Watch(QObject):
    def eventFilter(self, window, event):
        if event.type() == QEvent.Type.Paint:
            window.removeEventFilter(self)
            QTimer.singleShot(0, lambda: (print(time.time()), self.wait(window)))
        return False

    def wait(self, window):
        if hasattr(window, "threads") and not window.threads.idle:
            return QTimer.singleShot(10, lambda: self.wait(window))
        if getattr(window, "ready", True):
            print(time.time())
        window.close()

class Application(QApplication):
    def exec(self):
        (window,) = (w for w in self.topLevelWidgets() if isinstance(w, QMainWindow))
        window.installEventFilter(Watch(window))
        return super().exec()

QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv.pop(1))
application = Application([])
"""
_EMPTY = "window = QMainWindow(); window.show(); application.exec()"


def measure(setup: Setup) -> Iterator[Figure]:
    choose_screen()
    workspace = str(filled(setup, _SUSPECTS).workspace)
    rounds = [
        (*_seconds(setup, TRIDENT, "--workspace", workspace), _seconds(setup, _EMPTY)[0])
        for _ in range(1 + _ROUNDS)
    ]
    shown, usable, empty = map(statistics.median, zip(*rounds[1:], strict=True))
    beside = "An empty PySide6 window"
    yield Figure("The window is shown", shown, beside, empty, at_most=3)
    words = f"The window is usable, with {_SUSPECTS} suspects listed"
    yield Figure(words, usable, beside, empty, at_most=8)


def _seconds(setup: Setup, program: str, *arguments: str) -> tuple[float, float]:
    started = time.time()
    shown, usable = run(setup, _WATCH + program, setup.work / "settings", *arguments).split()
    return float(shown) - started, float(usable) - started
