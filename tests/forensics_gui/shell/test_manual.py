from PySide6.QtCore import QPoint, QUrl

import resources
from forensics_gui.shell.manual import CHAPTERS, Manual


def test_f1_opens_the_manual_and_its_links_lead_to_their_headings(start, tmp_path):
    analyst = start(tmp_path / "no workspace")
    analyst.answer("Cancel")
    analyst.press("F1")
    manual = analyst.dialog(Manual)
    assert manual.reader.toPlainText().startswith("The analyst's guide")

    manual.follow(QUrl("decisions.md#likelihood-ratios"))
    assert manual.reader.cursorForPosition(QPoint(30, 12)).block().text() == "Likelihood ratios"
    assert manual.chapters.currentItem().text() == CHAPTERS["decisions.md"]
    manual.follow(QUrl("https://example.org/guide.md"))
    assert "Likelihood ratios" in manual.reader.toPlainText()
    assert all((resources.MANUAL / name).is_file() for name in CHAPTERS)
