import csv
import json
import shutil

import pytest
import soundfile
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog

from app.cases import list_searches
from models.audio.decode import decode


@pytest.fixture
def folder(analyst, tmp_path):
    folder = tmp_path / "seized"
    folder.mkdir()
    shutil.copy(analyst.calls / "synthetic-a.opus", folder / "call-10.opus")
    shutil.copy(analyst.calls / "synthetic-stranger.opus", folder / "call-9.opus")
    return folder


def test_a_dropped_folder_gives_a_summary_that_sorts_opens_and_exports(analyst, folder, tmp_path):
    (folder / "call-2.wav").touch()
    analyst.pages.identify.form.case.setText("Harbour 7")
    analyst.pages.identify.form.rate.setCurrentText("0.1%")

    analyst.drop(folder)

    page = analyst.pages.batches
    assert page.isVisible()
    assert page.totals.headline.text() == "3 calls: 1 with a lead, 1 with no match, 1 with an error"
    assert "by chance among the 2 voices" in page.totals.explanation.text()
    analyst.press("Ctrl+Alt+1")
    analyst.press("Ctrl+Alt+1")
    assert analyst.column(page.table, 0) == ["call-10.opus", "call-9.opus", "call-2.wav"]
    page.table.horizontalHeader().setSortIndicator(3, Qt.SortOrder.DescendingOrder)
    assert analyst.column(page.table, 1) == ["Lead", "No match", "Error"]

    page.table.selectRow(0)
    QTest.keyClick(page.table, Qt.Key.Key_Return)
    analyst.settle()
    assert page.result.isVisible() and page.result.shown.candidates[0].name == "Voice A"
    assert page.result.shown.threshold.false_lead_rate == 0.001
    page.next_button.click()
    page.next_button.click()
    analyst.settle()
    assert "call-2.wav is empty" in page.result.outcome.explanation.text()

    page.back_button.click()
    page.exports.csv_button.click()
    analyst.choose(tmp_path / "summary")
    with (tmp_path / "summary.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["lead"] for row in csv.DictReader(file)] == ["", "", "Voice A"]

    cases = analyst.visit("Cases")
    cases.table.select("Harbour 7")
    cases.exports.json_button.click()
    analyst.choose(tmp_path / "case")
    lines = json.loads((tmp_path / "case.json").read_text())
    assert [line["outcome"] for line in lines] == ["no_match", "lead"]


def test_a_batch_lets_other_work_by_and_resumes_after_a_restart(analyst, folder, start, qtbot):
    for number in range(8):
        shutil.copy(folder / "call-9.opus", folder / f"copy {number}")
    page, session = analyst.pages.batches, analyst.pages.session
    page.batches.started.connect(
        lambda job: session.run(
            "Other work", lambda job: None, lambda _: page.work.cancel_button.click()
        )
    )

    analyst.drop(folder)

    assert page.resume_button.isVisible()
    assert 0 < analyst.column(page.table, 1).count("Waiting") <= 10
    analyst.window.close()

    later = start(session.workspace.folder)
    assert "still to search" in later.notice
    page = later.visit("Batches")
    page.resume_button.click()
    later.settle()
    assert page.totals.headline.text() == "10 calls: 1 with a lead, 9 with no match"
    assert "Batch 1 is finished" in later.notice
    names = [search.recording.name for search in list_searches(session.workspace, "Unfiled", 1)]
    assert sorted(names) == sorted(path.name for path in folder.iterdir())


def test_headerless_files_are_searched_once_their_format_is_chosen(analyst, folder):
    samples = decode(analyst.calls / "synthetic-b.opus").channels[0][::2]
    soundfile.write(folder / "switch.ul", samples, 8000, "ULAW", format="RAW")
    analyst.drop(folder)
    page = analyst.pages.batches
    assert analyst.column(page.table, 1)[-1] == "Error"

    page.raw_button.click()
    analyst.settle()
    analyst.dialog(QDialog).accept()
    analyst.settle()

    (search,) = page.table.rows.shown[-1].file.searches
    assert search.candidates[0].name == "Voice B"
    assert not page.raw_button.isVisible()
