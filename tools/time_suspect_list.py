"""Time the window's lists of suspects on a real workspace that is filled in bulk.

    python tools/time_suspect_list.py FOLDER [--suspects 100000]

FOLDER is filled the first time, with made-up names and random templates. Each figure is how long
the window is busy with one action, in milliseconds of its own thread's processor time.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit
from sqlalchemy import insert, select

import resources
from app.enrol import enrol
from app.workspace import Workspace
from database import gallery
from database.tables import ReferenceRow, SuspectRow, TemplateRow
from forensics_gui.views.enrol_dialog import EnrolDialog
from forensics_gui.window import MainWindow

_WORDS = ("Synthetic", "Synthétique", "Синтетический", "合成音声", "Sentetik")


def fill(folder: Path, count: int) -> None:
    """One suspect is enrolled, and the rest share that clip."""
    with Workspace(folder) as workspace:
        enrol(workspace, "Synthetic A", [resources.FOLDER / "demo/references/synthetic-a-1.opus"])
        vectors = np.random.default_rng(0).normal(size=(count + 1, workspace.model.dimension))
        vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(gallery.VECTOR)
        names = {n: f"{_WORDS[n % len(_WORDS)]} voice {n:06}" for n in range(2, count + 1)}
        with workspace.store.writing() as session:
            revision = gallery.new_revision(session)
            revision.suspect_count = count
            clip, template = (
                dict(session.execute(select(table.__table__)).mappings().one())
                | {"added_in": revision.id}
                for table in (ReferenceRow, TemplateRow)
            )
            rows = {
                SuspectRow: [
                    {"id": n, "name": s, "folded_name": s.lower()} for n, s in names.items()
                ],
                ReferenceRow: [clip | {"id": n, "suspect_id": n} for n in names],
                TemplateRow: [
                    template
                    | {"id": n, "suspect_id": n, "suspect_name": s, "vector": vectors[n].tobytes()}
                    for n, s in names.items()
                ],
            }
            for table, values in rows.items():
                session.execute(insert(table), values)


def report(what: str, actions: list[Callable[[], object]]) -> None:
    spans = []
    for action in actions:
        started = time.thread_time()
        action()
        QApplication.processEvents()
        spans.append(1000 * (time.thread_time() - started))
    print(f"{what:34} median {statistics.median(spans):5.0f}  longest {max(spans):5.0f}")


def typing(field: QLineEdit) -> list[Callable[[], object]]:
    return [partial(QTest.keyClick, field, letter) for letter in "voice 09999"]


def settle(window: MainWindow) -> None:
    while True:
        time.sleep(0.02)
        QApplication.processEvents()
        if window.threads.idle:
            return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--suspects", type=int, default=100_000)
    given = parser.parse_args()
    if not given.folder.exists():
        fill(given.folder, given.suspects)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(given.folder))
    application = QApplication([])
    window = MainWindow(given.folder)
    window.show()
    settle(window)
    pages = window.pages
    assert pages is not None
    print(f"{len(pages.session.suspects):,} suspects")
    table, bar = pages.suspects.table, pages.suspects.table.verticalScrollBar()
    report("Open the Suspects page", [partial(pages.go, pages.suspects)])
    settle(window)
    places = range(0, bar.maximum(), max(bar.maximum() // 50, 1))
    report("Drag the scroll bar", [partial(bar.setValue, place) for place in places])
    report("Page down", [partial(QTest.keyClick, table, Qt.Key.Key_PageDown)] * 20)
    report("Type in the filter", typing(pages.suspects.filter))
    report("Clear the filter", [pages.suspects.filter.clear])
    report("Take in a changed list", [pages.session.suspects_listed.emit] * 3)
    pages.go(pages.compare)
    settle(window)
    report("Type a name to compare with", typing(pages.compare.suspect))
    report("Open the enrolment dialog", [pages.enrol])
    (dialog,) = window.findChildren(EnrolDialog)
    report("Type a name to enrol", typing(dialog.name))
    window.close()
    window.shut_down()
    application.quit()


if __name__ == "__main__":
    main()
