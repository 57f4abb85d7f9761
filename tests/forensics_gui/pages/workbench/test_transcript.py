import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from app.transcripts import find_words
from forensics_gui.pages.workbench.transcript.searching import SearchDialog
from forensics_gui.pages.workbench.transcript.shared import SharedDialog


@pytest.fixture
def reader(start, shared_worker, transcribed_folder, tmp_path):
    analyst = start(shutil.copytree(transcribed_folder, tmp_path / "workspace"))
    analyst.open_case("Parcel")
    analyst.pages.session.call_wanted.emit(1, 1)
    analyst.settle()
    analyst.press("W")
    return analyst


def test_a_word_is_played_by_click_or_key_and_its_line_corrected(reader, speakers):
    page = reader.pages.calls.workbench
    words, player = page.transcript.words, reader.pages.session.player
    assert "Machine-made by openai/whisper-tiny" in page.transcript.caution.text()
    (match,) = find_words(list(words.lines), "parcel")
    cursor = QTextCursor(words.document())
    cursor.setPosition(words.toPlainText().index("parcel") + 3)
    QTest.mouseClick(
        words.viewport(), Qt.MouseButton.LeftButton, pos=words.cursorRect(cursor).center()
    )
    for word, keys in ((match.word, ()), (match.word + 1, ("Right", "Return"))):
        for key in keys:
            reader.press(key)
        start_s, end_s = match.line.times[word]
        assert player._playlist.first_s == pytest.approx(start_s, abs=0.15)
        assert speakers[-1].seconds == pytest.approx(end_s - start_s, abs=0.3)

    reader.press("E")
    next(b for b in reader.form.findChildren(QPushButton) if "Play" in b.text()).click()
    start_s, end_s = match.line.span
    assert speakers[-1].seconds == pytest.approx(end_s - start_s, abs=0.3)
    assert reader.fill(Line="🙂 <b>A box</b> came.") == ""
    assert "(corrected):  🙂 <b>A box</b> came.\n" in words.toPlainText()
    words.go_to(match.line.id, 3)
    assert words.textCursor().selectedText() == "came."

    page.transcript.make_button.click()
    assert "isn't on this computer" in reader.fill(Model="a-laboratory/whisper")
    assert reader.fill(Model="openai/whisper-tiny") == "" and reader.notice == ""


def test_a_search_leads_to_its_call_and_shared_words_play_back_to_back(reader, speakers):
    page = reader.pages.calls.workbench
    page.transcript.shared_button.click()
    reader.settle()
    shared = reader.dialog(SharedDialog)
    QTest.keyClick(shared.table, Qt.Key.Key_Return)
    pair = shared.table.current.words
    both_s = sum(end - start for start, end in (pair.call.span, pair.reference.span))
    assert both_s < speakers[-1].seconds < both_s + 2
    once_s = speakers[-1].seconds
    next(each for each in shared.aids.menu.actions() if "50%" in each.text()).trigger()
    QTest.keyClick(shared.table, Qt.Key.Key_Return)
    assert sum(map(len, speakers[-1].later)) / 16000 == pytest.approx(2 * once_s, abs=0.2)
    shared.reject()

    reader.drop(reader.calls / "synthetic-b.opus")
    reader.press("W")
    assert page.bench.document.call.number == 2 and not page.transcript.words.lines
    page.transcript.search_button.click()
    reader.settle()
    search = reader.dialog(SearchDialog)
    search.words.setText("GARDEN")
    reader.settle()
    assert reader.column(search.table, 0) == ["1"]
    QTest.keyClick(search.words, Qt.Key.Key_Return)
    reader.settle()
    assert page.transcript.isVisible()
    assert page.transcript.words.textCursor().selectedText().startswith("garden")
