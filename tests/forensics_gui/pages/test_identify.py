import hashlib
import multiprocessing
import shutil

import numpy as np
import soundfile
from pypdf import PdfReader
from PySide6.QtCore import Qt, QUrl

from app.cases import list_cases, list_searches
from app.workspace import Workspace


def test_a_dropped_call_puts_its_speaker_first_in_the_window_and_in_the_pdf(analyst, tmp_path):
    page, call = analyst.pages.identify, analyst.calls / "synthetic-b.opus"
    page.form.case.setText("Harbour 7")
    page.form.examiner.setText("Unit 9")

    drop = analyst.drop(call, on=page.form.case)  # a text field mustn't swallow it

    assert drop.dropAction() == Qt.DropAction.CopyAction  # a move would delete the evidence
    assert page.form.case.text() == "Harbour 7"
    result = page.result
    assert result.outcome.headline.text() == "Investigative lead"
    assert result.outcome.explanation.text().startswith("Voice B ranks first of 3 suspects")
    assert analyst.column(result.ranking, 1)[0] == "Voice B"
    assert analyst.column(result.ranking, 4) == ["Lead", "", ""]
    assert result.reference.recording.name.startswith("synthetic-b-")
    assert abs(result.call.waveform.sound.duration_s - soundfile.info(call).duration) < 0.1
    assert result.shown.device.name in analyst.window.status.engine.text()

    result.export_button.click()
    analyst.fill()
    analyst.choose(tmp_path / "report")

    text = " ".join(p.extract_text() for p in PdfReader(tmp_path / "report.pdf").pages)
    text = " ".join(text.split())
    assert "Voice B ranks first" in text
    assert text.index("Voice B") < text.index("Masked suspect")
    assert "Voice A" not in text and "Voice C" not in text
    assert "Harbour 7" in text and "Unit 9" in text
    assert hashlib.sha256(call.read_bytes()).hexdigest() in text.replace(" ", "")
    assert "report.pdf" in analyst.notice


def test_bad_files_name_their_cause_and_stop_no_other(analyst, tmp_path):
    folder = tmp_path / "seized"
    folder.mkdir()
    (folder / "1 empty.wav").touch()
    (folder / "2 notes.wav").write_text("This is not a recording. " * 40)
    soundfile.write(folder / "3 silent.wav", np.zeros(32000), 16000)
    shutil.copy(analyst.calls / "synthetic-c.opus", folder / "4 good #1 100%.opus")
    analyst.pages.go(analyst.pages.archive)

    analyst.drop(*sorted(folder.iterdir()), tmp_path / "missing.wav")

    page = analyst.pages.identify
    assert page.isVisible()
    assert analyst.column(page.table, 1) == ["Error", "Error", "Cannot assess", "Lead", "Error"]
    causes = ["is empty", "is not audio", "speech", "Voice C ranks first", "does not exist"]
    for row, cause in enumerate(causes):
        page.table.selectRow(row)
        analyst.settle()
        assert cause in page.result.outcome.explanation.text()
        assert page.result.ranking.isVisible() == (row == 3)
        assert page.result.export_button.isVisible() == (row in (2, 3))


def test_the_rate_and_the_kind_of_search_apply_to_the_next_search(analyst):
    page = analyst.pages.identify
    analyst.press("Ctrl+O")
    analyst.choose(analyst.calls / "synthetic-stranger.opus")
    assert page.result.outcome.headline.text() == "No match"
    usual = page.result.ranking.threshold

    page.form.rate.setCurrentText("0.1%")
    page.again_button.click()
    analyst.settle()
    assert page.result.shown.threshold.false_lead_rate == 0.001
    assert page.result.ranking.threshold > usual

    page.form.kind.setCurrentIndex(1)
    page.again_button.click()
    analyst.settle()
    assert not page.form.rate.isEnabled()
    assert page.result.ranking.threshold is None
    assert analyst.column(page.result.ranking, 4) == ["", "", ""]
    assert "Ranking" in page.result.rates.shown and "Misses" not in page.result.rates.shown
    assert analyst.column(page.table, 1) == ["No match", "No match", "Ranked"]


def test_cancel_keeps_the_finished_calls_and_the_rest_can_be_searched_later(analyst, qtbot):
    page, status = analyst.pages.identify, analyst.window.status
    page.take([analyst.calls / "synthetic-b.opus"] * 300)
    qtbot.waitUntil(lambda: page.result.shown is not None, timeout=180_000)
    assert status.bar.isVisible()

    status.cancel_button.click()
    analyst.settle()

    outcomes = analyst.column(page.table, 1)
    assert (outcomes[0], outcomes[-1]) == ("Lead", "Not searched")
    stored = list_searches(analyst.pages.session.workspace, "Unfiled")
    assert len(stored) == outcomes.count("Lead")
    assert not status.bar.isVisible()

    page.table.selectRow(299)
    page.again_button.click()
    analyst.settle()
    assert analyst.column(page.table, 1)[300] == "Lead"


def test_closing_mid_job_leaves_no_process_and_nothing_half_stored(own_worker, qtbot):
    analyst = own_worker
    before = set(multiprocessing.active_children())
    folder = analyst.pages.session.workspace.folder
    evidence = {path for path in folder.rglob("*") if path.is_file()}
    analyst.drop(analyst.calls / "synthetic-b.opus", wait=False)
    qtbot.waitUntil(lambda: set(multiprocessing.active_children()) != before, timeout=60_000)

    assert analyst.window.close()
    analyst.window.shut_down()

    assert set(multiprocessing.active_children()) <= before
    workspace = Workspace(folder)
    assert [case.name for case in list_cases(workspace)] == ["Earlier"]
    workspace.close()
    assert {path for path in folder.rglob("*") if path.is_file()} == evidence


def test_search_again_reads_the_stored_evidence_when_the_original_has_gone(analyst, tmp_path):
    call = tmp_path / "on a stick.opus"
    shutil.copy(analyst.calls / "synthetic-b.opus", call)
    analyst.drop(call)
    call.unlink()
    page = analyst.pages.identify
    page.again_button.click()
    analyst.settle()
    assert analyst.column(page.table, 0) == [call.name] * 2
    assert analyst.column(page.table, 1) == ["Lead", "Lead"]


def test_a_dragged_link_is_refused(analyst):
    assert not analyst.drop(QUrl("mailto:nobody")).isAccepted()
    assert analyst.pages.identify.calls.calls == []
