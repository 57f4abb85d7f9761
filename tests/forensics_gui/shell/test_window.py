import subprocess
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractButton

from forensics_gui.dialogs.enrol import EnrolDialog
from forensics_gui.shell.lazy import Lazy
from forensics_gui.shell.places import PLACES
from forensics_gui.theme import DARK, LIGHT, colours_of

PAGES = (*PLACES[:-1], "Suspects", "Archive", "Engine", "Validation", "Custody", "Details")


def test_a_page_is_built_when_first_shown_and_says_what_to_do_first(newcomer):
    pages = newcomer.pages
    assert pages.calls.listing.no_suspects.isVisible() and newcomer.cases == ["Unfiled"]
    assert not any(lazy.built for lazy in pages.findChildren(Lazy))
    for name in ("Suspects", "Validation", "Details"):
        assert newcomer.visit(name).empty.isVisible()
    assert not pages.badge.isVisible()


def test_a_newcomer_enrols_drops_a_call_and_exports_without_changing_place(newcomer, tmp_path):
    newcomer.press("Ctrl+N")
    dialog = newcomer.dialog(EnrolDialog)
    dialog.name.setText("Voice A")
    newcomer.drop(newcomer.references / "synthetic-a-1.opus", on=dialog)
    dialog.enrol_button.click()
    newcomer.settle()
    newcomer.drop(newcomer.calls / "synthetic-a.opus")
    ranking = newcomer.pages.calls.workbench.answer.ranking
    assert ranking.isVisible() and newcomer.column(ranking, 1) == ["Voice A"]
    newcomer.press("Ctrl+E")
    assert newcomer.form.scope.currentText().startswith("This search")


def test_the_details_stay_when_the_list_of_places_gets_the_focus(newcomer):
    pages = newcomer.pages
    newcomer.visit("Review")
    newcomer.press("Ctrl+I")
    pages.bar.chooser.setFocus()
    pages.menu.setFocus()
    assert pages.case.isVisible() and not pages.calls.isVisible()
    newcomer.press("Ctrl+I")
    assert pages.review.isVisible() and pages.menu.selectedItems()[0].text() == "Review"


def test_another_workspace_replaces_the_pages(analyst, tmp_path):
    analyst.reopen("synthetic-a.opus")
    (tmp_path / "other").mkdir()
    analyst.press("Ctrl+Shift+O")
    analyst.choose(tmp_path / "other")
    assert list((tmp_path / "other").iterdir()) == []
    analyst.answer("Start a workspace")
    assert analyst.pages.session.workspace.folder == tmp_path / "other"
    assert analyst.column(analyst.visit("Suspects").table, 0) == []
    assert analyst.cases == ["Unfiled"]


def test_only_the_default_workspace_is_started_unasked(start, shared_worker, tmp_path, monkeypatch):
    monkeypatch.setattr("app.folders.default_workspace", lambda: tmp_path / "default")
    mistyped = start(tmp_path / "typo")
    mistyped.answer("Cancel")
    assert mistyped.window.no_workspace.isVisible() and not (tmp_path / "typo").exists()

    mistyped.window.open_workspace(tmp_path / "meant", "a long passphrase")
    mistyped.settle()
    mistyped.answer("Start a workspace")
    assert mistyped.pages.session.workspace.encrypted
    assert start(tmp_path / "default").window.ready


def test_a_damaged_workspace_is_reported_and_the_open_one_stays(analyst, start, tmp_path):
    (tmp_path / "damaged").mkdir()
    (tmp_path / "damaged" / "trident.db").write_text("not a database " * 100)
    analyst.window.open_workspace(tmp_path / "damaged")
    analyst.settle()
    assert "damaged" in analyst.notice and "fault of its own" not in analyst.notice
    assert analyst.pages.isEnabled()
    assert len(analyst.column(analyst.visit("Suspects").table, 0)) == 3

    second = start(tmp_path / "damaged")
    assert second.window.no_workspace.isVisible()
    assert not second.drop(second.calls / "synthetic-a.opus").isAccepted()


def test_tab_reaches_every_control_and_each_has_a_name(analyst):
    window = analyst.window
    for name in (*PAGES, None):
        if name is None:
            analyst.pages.session.call_wanted.emit(1, None)
        analyst.visit(name or "Calls")
        reached = set()
        while window.focusWidget() not in reached:
            reached.add(window.focusWidget())
            analyst.press("Tab")
        buttons = window.centralWidget().findChildren(QAbstractButton)
        assert {b for b in buttons if b.isVisible() and b.isEnabled() and b.text()} <= reached
        assert len(reached) >= 3
        for control in reached:
            assert control.accessibleName() or (
                isinstance(control, QAbstractButton) and control.text()
            )


def test_every_page_fits_a_small_screen(analyst):
    analyst.reopen("synthetic-a.opus")
    analyst.pages.session.call_wanted.emit(1, None)
    for name in PAGES:
        analyst.visit(name)
    least = analyst.window.minimumSizeHint()
    assert least.width() <= 1280 and least.height() <= 680  # 1366×768, less title and task bars


def test_the_chosen_appearance_overrides_the_system_and_is_remembered(
    newcomer, start, tmp_path, qapp
):
    newcomer.window.choose_theme("dark")
    qapp.styleHints().colorSchemeChanged.emit(Qt.ColorScheme.Light)
    newcomer.settle()
    assert colours_of(newcomer.pages.menu) is DARK
    assert start(tmp_path / "second").window.theme.choice == "dark"
    newcomer.window.choose_theme("light")
    newcomer.settle()
    assert colours_of(newcomer.pages.menu) is LIGHT


@pytest.mark.parametrize("ink", [LIGHT, DARK])
def test_text_has_the_contrast_that_wcag_asks_for(ink):
    def luminance(colour):
        rgb = QColor(colour).getRgbF()[:3]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in rgb]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    grounds = (ink.page, ink.card, ink.side, ink.selected, ink.attention_wash, ink.error_wash)
    pairs = [(t, g) for t in (ink.text, ink.muted, ink.attention, ink.accent) for g in grounds]
    for pair in [*pairs, (ink.on_accent, ink.accent)]:
        darker, lighter = sorted(map(luminance, pair))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair


def test_the_application_starts_and_quits_without_loading_what_is_slow_to_import(tmp_path):
    script = """
import sys
from pathlib import Path
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication
from app import folders
from forensics_gui.main import run

QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[1])
folders.default_workspace = lambda: Path(sys.argv[1], "workspace")
application = QApplication([])
timer = QTimer(interval=20)
windows = application.topLevelWidgets
timer.timeout.connect(lambda: [w.close() for w in windows() if getattr(w, "ready", False)])
timer.start()
slow = {"torch", "matplotlib", "scipy", "av", "pydantic", "app.protect"}
print(run(Path(sys.argv[1], "workspace")), slow & set(sys.modules))
"""
    done = subprocess.run(
        [sys.executable, "-c", script, tmp_path], capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, done.stdout.strip()) == (0, "0 set()"), done.stderr


def test_the_window_is_painted_before_its_pages_and_the_storage_are_imported(tmp_path):
    script = """
import sys
from pathlib import Path
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from forensics_gui import main
from forensics_gui.shell import window

class Window(window.MainWindow):
    def paintEvent(self, event):
        super().paintEvent(event)
        slow = {"numpy", "sqlalchemy", "PySide6.QtMultimedia", "forensics_gui.shell.pages"}
        print(slow & set(sys.modules))
        QApplication.exit()

QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[1])
window._PAINT_WAIT_S, main.MainWindow = 100, Window
main.run(Path(sys.argv[1], "workspace"))
"""
    done = subprocess.run(
        [sys.executable, "-c", script, tmp_path], capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, done.stdout.split()[:1]) == (0, ["set()"]), done.stderr
