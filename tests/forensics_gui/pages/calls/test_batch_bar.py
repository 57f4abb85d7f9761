import csv
import shutil

import pytest
import soundfile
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


def test_a_dropped_folder_is_totalled_described_and_exported(analyst, folder, tmp_path):
    (folder / "call-2.wav").touch()
    (tmp_path / "records.csv").write_text("file,exhibit\ncall-10,TI-17")
    page = analyst.pages.calls
    analyst.open_case("Harbour 7")
    page.form.rate.setCurrentText("0.1%")

    analyst.drop(tmp_path / "records.csv", folder)

    bar = page.listing.batch
    assert bar.totals.headline.text() == "3 calls: 1 with a lead, 1 with no match, 1 with an error"
    assert "by chance among the 2 voices" in bar.totals.explanation.text()
    assert "call-2.wav is empty" in bar.totals.details.lines.text()
    assert analyst.column(page.table, 1) == ["call-9.opus", "call-10.opus"]
    assert analyst.column(page.table, 5) == ["", "TI-17"]
    assert page.table.rows.shown[1].findings[0].strength.threshold.false_lead_rate == 0.001

    bar.exports.csv_button.click()
    analyst.choose(tmp_path / "summary")
    with (tmp_path / "summary.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["lead"] for row in csv.DictReader(file)] == ["", "", "Voice A"]


def test_a_batch_lets_other_work_by_and_resumes_after_a_restart(analyst, folder, start, qtbot):
    for number in range(8):
        shutil.copy(folder / "call-9.opus", folder / f"copy {number}")
    page, session = analyst.pages.calls.listing.batch, analyst.pages.session
    analyst.open_case("Harbour 7")
    analyst.pages.calls.batches.started.connect(
        lambda job: session.run(
            "Other work", lambda job: None, lambda _: page.work.cancel_button.click()
        )
    )

    analyst.drop(folder)

    assert page.resume_button.isVisible()
    assert page.totals.headline.text().endswith("waiting")
    analyst.window.close()

    later = start(session.workspace.folder)
    assert "still to search" in later.notice
    page = later.pages.calls.listing.batch
    page.resume_button.click()
    later.settle()
    assert page.totals.headline.text() == "10 calls: 1 with a lead, 9 with no match"
    names = [search.recording.name for search in list_searches(session.workspace, "Harbour 7", 1)]
    assert sorted(names) == sorted(path.name for path in folder.iterdir())


def test_headerless_files_are_searched_once_their_format_is_chosen(analyst, folder):
    samples = decode(analyst.calls / "synthetic-b.opus").channels[0][::2]
    soundfile.write(folder / "switch.ul", samples, 8000, "ULAW", format="RAW")
    analyst.drop(folder)
    page = analyst.pages.calls.listing.batch
    assert "switch.ul" in page.totals.details.lines.text()

    page.raw_button.click()
    analyst.settle()
    analyst.dialog(QDialog).accept()
    analyst.settle()

    assert analyst.column(analyst.pages.calls.table, 6)[-1] == "Lead: Voice B"
    assert not page.raw_button.isVisible()
