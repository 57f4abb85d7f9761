import gc
import shutil
from datetime import date

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QSettings, Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QFileDialog,
    QLabel,
    QLineEdit,
    QTabBar,
)

from app.cases import open_case
from app.cases.details import add_note, case_details
from app.errors import WorkspaceError
from app.gallery.suspects import list_suspects, remove_suspect, rename_suspect
from app.privacy.erasing import erase, plan_erasure
from app.privacy.holds import place_hold
from app.privacy.retention import set_retention
from app.privacy.subjects import list_removed, suspect_subject
from forensics_gui.preferences import settings


def every_word(analyst):
    """Of every widget that exists, in sight or not."""
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    words = []
    for widget in QApplication.allWidgets():
        words += [widget.toolTip(), widget.accessibleDescription()]
        if isinstance(widget, QLabel | QLineEdit):
            words.append(widget.text())
        elif isinstance(widget, QTabBar):
            words += [widget.tabText(number) for number in range(widget.count())]
        elif isinstance(widget, QAbstractItemView) and hasattr(widget, "rows"):
            for number in range(len(widget.rows.columns)):
                words += analyst.column(widget, number)
    return "\n".join(words)


def test_a_suspect_is_renamed_and_a_taken_name_leaves_the_dialog_open(analyst):
    page = analyst.visit("Suspects")
    analyst.manage(page.detail.manage, "Rename")
    assert "Voice B" in analyst.fill(Name="Voice B")
    assert analyst.fill(Name="<i>Z</i>") == ""
    assert sorted(analyst.column(page.table, 0)) == ["<i>Z</i>", "Voice B", "Voice C"]
    assert page.detail.name.text() == "<i>Z</i>"


def test_a_merger_gives_the_references_to_the_suspect_who_stays(analyst):
    page = analyst.visit("Suspects")
    analyst.manage(page.detail.manage, "Merge")
    assert "No suspect is called Nobody" in analyst.fill(Into="Nobody")
    analyst.fill(Into="Voice C")
    assert analyst.column(page.table, 0) == ["Voice B", "Voice C"]
    assert page.detail.name.text() == "Voice C" and len(page.detail.table.rows.all) == 4


def test_an_erasure_leaves_nothing_on_screen_or_in_the_player(analyst, speakers):
    analyst.reopen("synthetic-a.opus")
    analyst.open_case("About Voice A")
    page = analyst.visit("Suspects")
    page.detail.listening.toggle()
    assert "Voice A" in every_word(analyst) and not speakers[0].closed

    analyst.manage(page.detail.manage, "Erase")
    form = analyst.form
    assert list(form.facts.shown) == ["What goes", "What stays"]
    assert not form.go_button.isEnabled()
    analyst.fill(Consent=True)

    assert "erasure is done" in analyst.notice and speakers[0].closed
    assert analyst.pages.laboratory.suspects.page.isVisible()
    analyst.open_case("Earlier")
    assert analyst.column(analyst.reopen("synthetic-a.opus").ranking, 1)[0] == "erased"
    analyst.visit("Custody")
    words = every_word(analyst)
    assert "Voice B" in words and "Voice A" not in words and "synthetic-a-1" not in words


def test_only_the_ticked_mentions_are_erased(analyst, elsewhere):
    rename_suspect(elsewhere, suspect_subject(elsewhere, "Voice A").id, "Will")
    open_case(elsewhere, "Threats")
    add_note(elsewhere, "Threats", "Will says he will kill her")
    analyst.look()
    page = analyst.visit("Suspects")
    page.table.selectRow(analyst.column(page.table, 0).index("Will"))
    analyst.settle()
    analyst.manage(page.detail.manage, "Erase")
    form = analyst.form
    assert form.mentions.isVisible() and form.mentions.count() == 2
    form.sure.setChecked(True)
    form.mentions.item(0).setCheckState(Qt.CheckState.Checked)
    assert not form.sure.isChecked()
    assert "1 mention" in analyst.form.facts.shown["What goes"]
    analyst.fill(Consent=True)
    assert case_details(elsewhere, "Threats").notes[0].text == "erased says he will kill her"


def test_a_namesake_goes_only_once_ticked(analyst, elsewhere):
    for name in ("Voice B", "Voice C"):
        number = suspect_subject(elsewhere, name).id
        rename_suspect(elsewhere, number, "Zed")
        remove_suspect(elsewhere, number)
    rename_suspect(elsewhere, suspect_subject(elsewhere, "Voice A").id, "Zed")
    first, second = list_removed(elsewhere)
    analyst.look()
    analyst.manage(analyst.visit("Suspects").detail.manage, "Erase")
    form = analyst.form
    assert form.namesakes.isVisible() and (form.namesakes.count(), form.namesakes.chosen) == (
        2,
        set(),
    )
    form.namesakes.item(0).setCheckState(Qt.CheckState.Checked)
    assert f"Suspect {first.id}: Zed" in analyst.form.facts.shown["What goes"]
    analyst.fill(Consent=True)
    assert (list_suspects(elsewhere), list_removed(elsewhere)) == ([], [second])


def test_an_erasure_by_another_program_clears_the_window_too(analyst, elsewhere):
    analyst.reopen("synthetic-a.opus").export_button.click()
    assert analyst.form.isVisible()
    erase(elsewhere, plan_erasure(elsewhere, suspect_subject(elsewhere, "Voice A")))
    analyst.look()
    assert "erased" in analyst.notice and "Voice A" not in every_word(analyst)
    assert analyst.pages.case.isVisible()


def test_no_preference_keeps_a_folder_that_is_named_after_someone(analyst, tmp_path):
    (tmp_path / "Voice Q").mkdir()
    shutil.copy(analyst.references / "synthetic-a-3.opus", tmp_path / "Voice Q")
    analyst.visit("Suspects").detail.add_button.click()
    analyst.dialog(QFileDialog).setDirectory(str(tmp_path / "Voice Q"))
    analyst.choose("synthetic-a-3.opus")
    every_word(analyst)
    for kept in (settings(), QSettings(QSettings.Scope.UserScope, "QtProject")):
        kept.sync()
    saved = "".join(path.read_text() for path in (tmp_path / "ini").rglob("*") if path.is_file())
    assert "FileDialog" in saved and "Voice" not in saved


def test_a_hold_blocks_an_erasure_until_it_is_released(analyst):
    detail = analyst.visit("Suspects").detail
    analyst.manage(detail.manage, "Legal hold")
    analyst.fill(Reason="Order 17")
    assert "Order 17" in detail.retention.text()

    analyst.manage(detail.manage, "Erase")
    assert "Order 17" in analyst.form.problem.text()
    assert not analyst.form.sure.isEnabled()
    analyst.form.reject()

    analyst.pages.laboratory.custody.page.retention.release_button.click()
    analyst.answer("Release")
    analyst.manage(detail.manage, "Erase")
    assert analyst.form.sure.isEnabled() and not detail.retention.isVisible()


def test_a_hold_placed_while_the_question_is_open_stops_the_erasure(analyst, elsewhere):
    analyst.manage(analyst.visit("Suspects").detail.manage, "Erase")
    place_hold(elsewhere, suspect_subject(elsewhere, "Voice A"), "Order 18")
    assert "Order 18" in analyst.fill(Consent=True)
    assert not analyst.form.go_button.isEnabled()
    assert len(list_suspects(elsewhere)) == 3


def test_a_date_that_has_passed_is_announced_and_leads_to_the_erasure(analyst, elsewhere):
    analyst.manage(analyst.visit("Suspects").detail.manage, "Retention")
    assert "YYYY-MM-DD" in analyst.fill(Until="1.2.2999")
    analyst.fill(Until="2999-02-01")
    assert analyst.notice == ""

    set_retention(elsewhere, suspect_subject(elsewhere, "Voice B"), date(2001, 1, 1))
    analyst.look()
    assert "1 retention date" in analyst.notice
    analyst.follow("Review")
    view = analyst.pages.laboratory.custody.page.retention
    assert view.isVisible() and analyst.column(view.dates, 2) == ["⚠ Due", "Kept"]

    view.dates.selectRow(0)
    view.due_button.click()
    analyst.fill(Consent=True)
    assert [suspect.name for suspect in list_suspects(elsewhere)] == ["Voice A", "Voice C"]
    assert analyst.column(analyst.pages.laboratory.custody.page.retention.dates, 0) == [
        "Suspect Voice A"
    ]


def test_a_removed_suspect_can_still_be_erased(analyst):
    analyst.visit("Suspects").detail.remove_suspect()
    analyst.answer("Remove suspect")
    view = analyst.pages.laboratory.custody.page.retention
    assert analyst.column(view.removed, 0) == ["Voice A"]
    view.removed_button.click()
    analyst.fill(Consent=True)
    assert "Voice A" not in every_word(analyst)


def test_the_window_says_that_an_erasure_is_unfinished(analyst, elsewhere, start, monkeypatch):
    monkeypatch.setattr("database.files.evidence.Evidence.discard", lambda *_: None)
    with pytest.raises(WorkspaceError):
        erase(elsewhere, plan_erasure(elsewhere, suspect_subject(elsewhere, "Voice B")))
    assert "aren't all deleted yet" in start(elsewhere.folder).notice
