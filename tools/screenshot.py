"""Draw the docs' pictures of the window from a fresh demo workspace.

    python tools/screenshot.py [--only NAME | --all FOLDER]

`--only` replaces one of them. `--all` saves every page, in light and dark, into FOLDER instead.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication, QWidget

import resources
from app.demo import build_demo, claim_folder
from app.workspace import Workspace
from forensics_gui.protection.dialog import ProtectDialog
from forensics_gui.shell.pages import NAMES
from forensics_gui.shell.window import MainWindow
from models.audio.decode import decode
from models.units import SAMPLE_RATE

PICTURES = Path(__file__).parents[1] / "docs" / "images"
SIZE = (1366, 700)  # a 1366×768 screen, less its title bar and task bar


def settle(window: MainWindow) -> None:
    quiet_turns = 0
    while quiet_turns < 10:  # layouts settle over several turns of the event loop
        QApplication.processEvents()
        time.sleep(0.01)
        quiet_turns = quiet_turns + 1 if window.threads.idle else 0


def save(window: MainWindow, path: Path, dialog: QWidget | None = None) -> None:
    settle(window)
    path.parent.mkdir(parents=True, exist_ok=True)
    if not (dialog or window).grab().save(str(path)):
        raise SystemExit(f"{path} can't be written.")


def work_a_call(window: MainWindow, folder: Path) -> None:
    """Two of the demo's voices take turns. One is excluded, and the other is searched."""
    calls = resources.FOLDER / "demo" / "calls"
    clips = [decode(calls / f"synthetic-{name}.opus").channels[0] for name in ("a", "stranger")]
    turns = [np.array_split(clip, 2)[half] for half in (0, 1) for clip in clips]
    path = folder / "synthetic-two-voices.wav"
    paused = [np.pad(turn, (0, SAMPLE_RATE // 2)) for turn in turns]
    soundfile.write(path, np.concatenate(paused), SAMPLE_RATE)
    assert window.pages is not None
    window.pages.session.workbench_wanted.emit([path])
    settle(window)
    page = window.pages.calls.workbench
    page.bench.edit("renaming", lambda draft: draft.renamed(1, "Caller").renamed(2, "Victim"))
    page.bench.edit("exclusion", lambda draft: draft.excluding(2, True))
    page.bench.search()
    page.deck.timeline.chosen.emit(page.bench.draft.voices[0].ranges[1:2])


def protect_the_call(window: MainWindow) -> ProtectDialog:
    """The one that is in the workbench, at the usual strength."""
    settle(window)
    assert window.pages is not None
    window.pages.protect()
    settle(window)
    (dialog,) = window.findChildren(ProtectDialog)
    dialog.prepare_button.click()
    settle(window)
    if dialog.preview.prepared is None:
        raise SystemExit(f"The call wasn't protected. {dialog.problem.text()}")
    return dialog


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--only", choices=("identify", "workbench", "protect"))
    which.add_argument("--all", type=Path, metavar="FOLDER")
    asked = parser.parse_args()
    everything, folder = asked.all, asked.all or PICTURES
    os.environ["LOGNAME"] = "demo"  # the audit log would show whoever draws the pictures
    with tempfile.TemporaryDirectory() as scratch:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
        with Workspace(claim_folder(Path(scratch, "demo"))) as workspace:
            build_demo(workspace)
        application = QApplication([])
        window = MainWindow(workspace.folder)
        window.choose_theme("light")
        window.resize(*SIZE)
        window.show()
        settle(window)
        if asked.only in (None, "identify"):
            save(window, folder / ("start.png" if everything else "identify.png"))
        work_a_call(window, Path(scratch))
        if asked.only in (None, "workbench"):
            save(window, folder / "workbench.png")
        if asked.only in (None, "protect"):
            dialog = protect_the_call(window)
            save(window, folder / "protect.png", dialog)
            if everything:
                window.choose_theme("dark")
                save(window, folder / "protect-dark.png", dialog)
            dialog.reject()
        assert window.pages is not None
        if everything:
            window.pages.verify()
        for choice in ("light", "dark") if everything else ():
            window.choose_theme(choice)
            for number, name in enumerate(NAMES):
                window.pages.menu.setCurrentRow(number)
                save(window, everything / f"{name.lower()}-{choice}.png")
        window.close()
        window.shut_down()
        application.quit()


if __name__ == "__main__":
    main()
