"""Draw the docs' pictures of the window from a fresh demo workspace.

    python tools/screenshot.py [--only NAME | --all FOLDER]

`--only` replaces one of them. `--all` saves every page, in light and dark, into FOLDER instead.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication, QWidget

from app.cases.notes import add_call_note
from app.demo import build_demo, claim_folder
from app.workspace import Workspace
from forensics_gui.protection.dialog import ProtectDialog
from forensics_gui.shell.places import PLACES
from forensics_gui.shell.window import MainWindow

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


def open_a_call(window: MainWindow) -> None:
    """The first call of the demo's case that waits for a review."""
    assert window.pages is not None
    session = window.pages.session
    assert session.overview is not None
    session.call_wanted.emit(
        min(n for each in session.overview.people for n in each.unreviewed), None
    )


def use_the_tools(window: MainWindow) -> None:
    """Pitch and formants on the open call's first turns, a marker, and slow, matched sound."""
    settle(window)
    assert window.pages is not None
    session, page = window.pages.session, window.pages.calls.workbench
    assert page.bench.document is not None and page.bench.document.call is not None
    call = page.bench.document.call.number
    add_call_note(session.workspace, session.case, call, "Pitch falls", 6.2, session.examiner)
    session.refresh_case()
    page.deck.timeline.look_at(page.deck.timeline.view.showing((4.5, 11.5)))
    page.deck.tracks.setChecked(True)
    for action in page.deck.aids.menu.actions():
        if "75%" in action.text() or "levels" in action.text():
            action.trigger()


def save_every_page(window: MainWindow, folder: Path, choice: str) -> None:
    pages = window.pages
    assert pages is not None
    window.choose_theme(choice)
    named = {name.lower(): pages.stack.widget(at) for at, name in enumerate(PLACES[:-1])}
    tabs = pages.laboratory.tabs
    named |= {tabs.tabText(at).split()[0].lower(): tabs.widget(at) for at in range(tabs.count())}
    named |= {"details": pages.case.page.file, "searches": pages.case.page.searches}
    for name, page in named.items():
        assert page is not None
        pages.go(page)
        save(window, folder / f"{name}-{choice}.png")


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
    which.add_argument("--only", choices=("calls", "workbench", "protect"))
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
        if asked.only in (None, "calls"):
            save(window, folder / "calls.png")
        open_a_call(window)
        if asked.only in (None, "workbench"):
            use_the_tools(window)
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
            window.pages.calls.show_list()
            for choice in ("light", "dark"):
                save_every_page(window, everything, choice)
        window.close()
        window.shut_down()
        application.quit()


if __name__ == "__main__":
    main()
