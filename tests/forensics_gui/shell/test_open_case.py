from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from app.cases import list_searches, open_case
from app.cases.overview import case_overview
from forensics_gui.preferences import settings


def test_work_goes_to_the_chosen_case_under_its_examiner_or_ones_own_name(analyst, elsewhere):
    open_case(elsewhere, "Harbour 7", "Unit 8")
    analyst.look()
    bar, session = analyst.pages.bar, analyst.pages.session
    assert analyst.cases == ["Harbour 7", "Earlier", "Unfiled"]
    assert (bar.chooser.currentText(), session.examiner) == ("Earlier", "Unit 4")

    QTest.keyClick(bar.chooser, Qt.Key.Key_Up)
    analyst.drop(analyst.calls / "synthetic-a.opus")
    bar.examiner.setText("Unit 9")
    analyst.drop(analyst.calls / "synthetic-stranger.opus")
    assert [each.examiner for each in list_searches(elsewhere, "Harbour 7")] == ["Unit 8", "Unit 9"]
    assert bar.summary.text() == "2 calls · the case's examiner is Unit 8"


def test_the_last_case_opens_again_though_the_settings_hold_no_name(
    analyst, elsewhere, start, tmp_path
):
    open_case(elsewhere, "Newer")
    assert start(elsewhere.folder).pages.session.case == "Earlier"
    settings().sync()
    saved = "".join(path.read_text() for path in (tmp_path / "ini").rglob("*") if path.is_file())
    assert "last_case" in saved and "Earlier" not in saved


def test_erasing_the_open_case_empties_it_and_opens_no_other(analyst, elsewhere):
    open_case(elsewhere, "Newer")
    analyst.manage(analyst.visit("Details").file.manage, "Erase")
    analyst.fill(Consent=True)
    assert analyst.pages.session.case == "Earlier" and analyst.pages.case.isVisible()
    assert "erasure is done" in analyst.notice and analyst.pages.session.overview.waiting == 0


def test_limiting_the_suspects_takes_away_the_lead_for_another(analyst, elsewhere):
    file = analyst.visit("Details").file
    assert analyst.pages.session.overview.waiting == 1
    file.limit_button.click()
    QTest.keyClick(analyst.form.table, Qt.Key.Key_Down)
    QTest.keyClick(analyst.form.table, Qt.Key.Key_Space)
    analyst.fill()
    assert [each.name for each in case_overview(elsewhere, "Earlier").limited_to] == ["Voice B"]
    assert file.facts.shown["Suspects"] == "Voice B"
    overview = analyst.pages.session.overview
    assert (overview.waiting, overview.pending) == (0, 0)
