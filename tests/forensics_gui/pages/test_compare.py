from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from app.records import Comparison


def test_a_recording_is_compared_with_a_suspect_and_kept_in_its_case(analyst):
    analyst.pages.identify.form.case.setText("Harbour 7")
    analyst.visit("Suspects").detail.compare_button.click()
    page = analyst.pages.compare
    assert page.isVisible() and not page.compare_button.isEnabled()

    analyst.drop(analyst.calls / "synthetic-a.opus")
    analyst.press("Return")

    assert page.result.outcome.headline.text() == "Investigative lead"
    assert analyst.column(page.result.ranking, 1) == ["Voice A"]
    assert page.result.reference.choice.count() == 2
    assert "Ranking" not in page.result.rates.shown
    analyst.pages.cases.table.select("Harbour 7")
    stored = analyst.reopen("synthetic-a.opus with Voice A").shown
    assert isinstance(stored, Comparison) and stored.case == "Harbour 7"


def test_two_dropped_recordings_are_compared_with_each_other(analyst):
    page = analyst.visit("Compare")
    analyst.drop(analyst.calls / "synthetic-a.opus", analyst.calls / "synthetic-c.opus")
    page.compare_button.click()
    analyst.settle()
    assert page.result.outcome.headline.text() == "No match"
    assert page.result.call.recording.name == "synthetic-a.opus"
    assert page.result.reference.recording.name == "synthetic-c.opus"


def test_an_unknown_name_a_bad_file_and_too_many_files_each_say_why(analyst, tmp_path):
    page = analyst.visit("Compare")
    (tmp_path / "broken.wav").touch()
    analyst.drop(tmp_path / "broken.wav")
    for name, cause in (("Nobody", "No suspect is called Nobody"), ("Voice B", "is empty")):
        page.suspect.setText(name)
        QTest.keyClick(page.suspect, Qt.Key.Key_Return)
        analyst.settle()
        assert cause in page.result.outcome.explanation.text()

    analyst.drop(*sorted(analyst.references.glob("synthetic-a-*")))
    assert "one or two recordings" in analyst.notice
    assert page.call.path.name == "broken.wav"
