"""Start the window."""

import gc
import signal
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from forensics_gui.shell.window import MainWindow


def run(workspace: Path, passphrase: str | None = None) -> int:
    """Show the workspace until the window is closed, and return the exit status."""
    application = QApplication.instance() or QApplication(["trident"])
    application.setApplicationName("Trident")
    # Python's own handler would only run at the next event. Every write is a transaction.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.disable()  # the start makes many objects and no garbage, so collecting would only delay it
    window = MainWindow(workspace, passphrase)
    window.loaded.connect(_collect_again, Qt.ConnectionType.SingleShotConnection)
    window.show()
    try:
        return application.exec()
    finally:
        window.shut_down()


def _collect_again() -> None:
    gc.freeze()  # the imported modules stay for good, and needn't be searched for garbage
    gc.enable()
