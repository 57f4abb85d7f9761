import shutil

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QMessageBox

from forensics_gui.dialogs.enrol import EnrolDialog
from forensics_gui.widgets.text import tooltip

AWKWARD = '<b>O\'Néil</b> & "李" $x$ 100% محمد'


def test_an_awkward_name_is_enrolled_by_a_drop_and_stays_text_everywhere(newcomer, tmp_path):
    pages = newcomer.pages
    assert pages.calls.listing.no_suspects.isVisible()
    (tmp_path / "broken.wav").touch()
    newcomer.visit("Suspects")
    newcomer.drop(newcomer.references / "synthetic-d-1.opus", tmp_path / "broken.wav")
    dialog = newcomer.dialog(EnrolDialog)
    assert not dialog.enrol_button.isEnabled()
    dialog.name.setText(AWKWARD)
    QTest.keyClick(dialog.name, Qt.Key.Key_Return)
    newcomer.settle()

    assert newcomer.column(pages.laboratory.suspects.page.table, 0) == [AWKWARD]
    assert newcomer.column(pages.laboratory.suspects.page.detail.table, 0) == ["synthetic-d-1.opus"]
    assert "broken.wav is empty" in newcomer.notice

    pages.laboratory.suspects.page.detail.add_button.click()
    newcomer.choose(newcomer.references / "synthetic-d-2.opus")
    assert newcomer.column(pages.laboratory.suspects.page.table, 1) == ["2"]

    newcomer.visit("Calls")
    newcomer.open_case(AWKWARD)
    newcomer.drop(newcomer.calls / "synthetic-d.opus")
    assert newcomer.column(pages.calls.workbench.answer.ranking, 1) == [AWKWARD]
    assert newcomer.cases == [AWKWARD, "Unfiled"]

    pages.laboratory.suspects.page.detail.remove_suspect()
    assert AWKWARD in newcomer.dialog(QMessageBox).text()
    naming = [text for text in newcomer.window.findChildren(QLabel) if AWKWARD in text.text()]
    assert len(naming) >= 4
    assert {text.textFormat() for text in naming} == {Qt.TextFormat.PlainText}


def test_a_tooltip_shows_markup_as_typed(qapp):
    shown = QTextDocument()
    shown.setHtml(tooltip(AWKWARD))
    assert shown.toPlainText() == AWKWARD


def test_a_folder_enrols_one_suspect_for_each_subfolder_with_its_warnings(analyst, tmp_path):
    for name, clip in {"Voice D": "synthetic-d-1.opus", "Alias": "synthetic-a-3.opus"}.items():
        (tmp_path / "gallery" / name).mkdir(parents=True)
        shutil.copy(analyst.references / clip, tmp_path / "gallery" / name)
    page = analyst.pages.laboratory.suspects.page
    analyst.pages.go(page)

    analyst.drop(tmp_path / "gallery")
    analyst.answer("Enrol")

    assert analyst.column(page.table, 0) == ["Alias", "Voice A", "Voice B", "Voice C", "Voice D"]
    assert "Enrolled 2 references for 2 suspects" in analyst.notice
    assert "Voice A" in analyst.notice
    assert page.table.current.name == "Alias"
    assert "Voice A" in page.detail.warnings.lines.text()
    assert "confused with Voice A" in page.detail.confusion.explanation.text()
    assert page.detail.confusion.isVisible()

    page.table.selectRow(4)
    analyst.settle()
    assert not page.detail.confusion.isVisible()


def test_the_filter_ignores_case_and_accents_and_the_selection_follows_it(analyst):
    page = analyst.pages.laboratory.suspects.page
    analyst.visit("Suspects")
    analyst.press("Ctrl+F")
    QTest.keyClicks(analyst.window.focusWidget(), "ICE c")
    analyst.settle()
    assert analyst.column(page.table, 0) == ["Voice C"]
    assert analyst.column(page.detail.table, 0) == ["synthetic-c-1.opus", "synthetic-c-2.opus"]

    page.filter.setText("voicé b")
    assert analyst.column(page.table, 0) == ["Voice B"]

    page.filter.setText("nobody")
    assert analyst.column(page.detail.table, 0) == []
    assert not page.detail.remove_suspect_button.isEnabled()


def test_removal_asks_first_and_earlier_searches_keep_their_ranking(analyst):
    page = analyst.pages.laboratory.suspects.page
    analyst.pages.go(page)
    QTest.keyClick(page.table, Qt.Key.Key_Delete)
    QTest.keyClick(analyst.dialog(QMessageBox), Qt.Key.Key_Return)  # the default declines
    analyst.settle()
    assert analyst.column(page.table, 0) == ["Voice A", "Voice B", "Voice C"]

    QTest.keyClick(page.detail.table, Qt.Key.Key_Delete)
    analyst.answer("Remove reference")
    assert analyst.column(page.detail.table, 0) == ["synthetic-a-2.opus"]

    QTest.keyClick(page.detail.table, Qt.Key.Key_Delete)  # the last one takes the suspect with it
    analyst.answer("Remove suspect")
    assert analyst.column(page.table, 0) == ["Voice B", "Voice C"]
    assert analyst.column(analyst.reopen("synthetic-a.opus").ranking, 1)[0] == "Voice A"
