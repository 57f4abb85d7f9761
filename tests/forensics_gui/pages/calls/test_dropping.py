import hashlib
import multiprocessing
import shutil
from dataclasses import replace

import numpy as np
import soundfile
from pypdf import PdfReader
from PySide6.QtCore import Qt, QUrl
from PySide6.QtWidgets import QAbstractScrollArea

from app.cases import list_cases
from app.workspace import Workspace


def test_a_dropped_call_puts_its_speaker_first_in_the_window_and_in_the_pdf(analyst, tmp_path):
    page, call = analyst.pages.calls, analyst.calls / "synthetic-b.opus"
    analyst.pages.session.sign_as("Unit 9")
    analyst.open_case("Harbour 7")

    drop = analyst.drop(call, on=analyst.pages.bar.examiner)  # a text field mustn't swallow it

    assert drop.dropAction() == Qt.DropAction.CopyAction  # a move would delete the evidence
    answer, timeline = page.workbench.answer, page.workbench.deck.timeline
    assert answer.outcome.headline.text() == "Lead: Voice B"
    assert answer.outcome.explanation.text().startswith("Voice B ranks first of 3 suspects")
    assert answer.ranking.isVisible() and analyst.column(answer.ranking, 1)[0] == "Voice B"
    assert answer.reference.recording.name.startswith("synthetic-b-")
    assert abs(timeline.sound.duration_s - soundfile.info(call).duration) < 0.1
    assert answer.search.device.name in analyst.window.status.engine.text()

    page.workbench.export_button.click()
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


def test_eight_names_show_on_a_small_screen_with_no_scrolling_within_scrolling(analyst):
    analyst.pages.calls.open_call(1)
    analyst.settle()
    answer = analyst.pages.calls.workbench.answer
    many = [replace(answer.search.candidates[0], rank=rank) for rank in range(1, 21)]
    warned = replace(answer.search, candidates=tuple(many), warnings=("A long warning. " * 20,))

    answer.show_voice(warned, answer.finding, "")
    analyst.settle()

    assert analyst.window.size().toTuple() == (1366, 700)
    assert answer.ranking.viewport().height() >= 8 * answer.ranking.rowHeight(0)
    areas = analyst.pages.calls.findChildren(QAbstractScrollArea)
    scrolling = [area for area in areas if area.verticalScrollBar().isVisible()]
    assert not any(a is not b and a.isAncestorOf(b) for a in scrolling for b in scrolling)


def test_bad_files_name_their_cause_and_stop_no_other(analyst, tmp_path):
    folder = tmp_path / "seized"
    folder.mkdir()
    (folder / "1 empty.wav").touch()
    (folder / "2 notes.wav").write_text("This is not a recording. " * 40)
    soundfile.write(folder / "3 silent.wav", np.zeros(32000), 16000)
    shutil.copy(analyst.calls / "synthetic-c.opus", folder / "4 good #1 100%.opus")
    analyst.open_case("Harbour 7")
    page = analyst.pages.calls

    analyst.drop(*sorted(folder.iterdir()), tmp_path / "missing.wav", on=page.listing.heading)

    assert analyst.column(page.table, 6) == ["Cannot assess", "Lead: Voice C"]
    failures = page.listing.batch.totals.details.lines.text().splitlines()
    causes = ["1 empty.wav is empty", "2 notes.wav is not audio", "missing.wav does not exist"]
    assert all(cause in failure for cause, failure in zip(causes, failures, strict=True))
    page.open_call(1)
    analyst.settle()
    answer = page.workbench.answer
    assert "speech" in answer.outcome.explanation.text() and not answer.ranking.isVisible()

    analyst.drop(folder / "1 empty.wav")
    assert "1 empty.wav is empty" in analyst.notice and not answer.isVisible()


def test_the_options_apply_to_the_next_search_which_reads_the_stored_evidence(analyst, tmp_path):
    page, call = analyst.pages.calls, tmp_path / "on a stick.opus"
    answer = page.workbench.answer
    analyst.open_case("Harbour 7")
    analyst.press("Ctrl+O")
    analyst.choose(shutil.copy(analyst.calls / "synthetic-stranger.opus", call))
    call.unlink()
    assert answer.outcome.headline.text() == "Unattributed"
    usual = answer.ranking.threshold

    page.form.rate.setCurrentText("0.1%")
    analyst.press("Ctrl+Return")
    assert answer.search.threshold.false_lead_rate == 0.001
    assert answer.ranking.threshold > usual and not answer.search.choice.by_analyst

    page.form.kind.setCurrentIndex(1)
    analyst.press("Ctrl+Return")
    assert not page.form.rate.isEnabled()
    assert answer.ranking.threshold is None
    assert "Someone always comes first" in answer.outcome.explanation.text()
    assert "Ranking" in answer.evidence.rates.shown and "Misses" not in answer.evidence.rates.shown
    analyst.press("Alt+Left")
    assert analyst.column(page.table, 1) == [call.name]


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


def test_a_dragged_link_is_refused(analyst):
    assert not analyst.drop(QUrl("mailto:nobody")).isAccepted()
    assert analyst.pages.calls.table.total == 2
