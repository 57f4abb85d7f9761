import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta

from PySide6.QtGui import QGuiApplication

from app.audit import Action, chain_head
from app.cases.details import add_note
from app.identify import SearchOptions, identify
from database import audit
from forensics_gui.pages.custody.log import PAGE


def filtered(analyst, **typed):
    view = analyst.pages.laboratory.custody.page.log
    for name in ("text", "who", "case", "since", "until"):
        getattr(view, name).setText(typed.get(name, ""))
    view.action.setCurrentIndex(max(view.action.findData(typed.get("action")), 0))
    view.filter()
    analyst.settle()
    return view.table.rows.shown


def test_the_log_is_filtered_by_who_action_case_dates_and_text(analyst):
    view = analyst.visit("Custody").log
    everything = list(view.table.rows.shown)
    assert [entry.number for entry in everything] == list(range(len(everything), 0, -1))

    assert len(filtered(analyst, action=Action.SEARCH.value)) == 2
    assert len(filtered(analyst, action=Action.ENROLMENT.value, text="voice b")) == 1
    assert {entry.examiner for entry in filtered(analyst, who="unit 4")} == {"Unit 4"}
    assert {entry.case for entry in filtered(analyst, case="Earlier")} == {"Earlier"}
    first, last = everything[-1].at.date(), datetime.now(UTC).date()
    assert filtered(analyst, since=str(first), until=str(last)) == everything
    assert filtered(analyst, since=str(last + timedelta(1))) == []
    assert filtered(analyst, until=str(first - timedelta(1))) == []

    assert filtered(analyst, since="03/04/2026") == [] and "YYYY-MM-DD" in view.log.problem
    assert filtered(analyst, case="Later") == [] and "No case is called Later" in view.log.problem


def test_a_long_log_is_read_a_page_at_a_time_and_new_entries_join_it(analyst, elsewhere):
    with elsewhere.store.writing() as session:
        for number in range(1500):
            audit.record(session, Action.SETTING, examiner=f"Clerk {number}", what="changed")
    head = chain_head(elsewhere).number
    view = analyst.visit("Custody").log
    assert len(view.table.rows.shown) == PAGE

    view.table.scrollToBottom()
    analyst.settle()
    add_note(elsewhere, "Earlier", "Seen", by="Unit 5")
    analyst.look()
    assert [entry.number for entry in view.table.rows.shown] == list(
        range(head + 1, head - 2 * PAGE, -1)
    )
    assert chain_head(elsewhere).sha256 in view.head.text()

    assert [entry.examiner for entry in filtered(analyst, who="Clerk 0")] == ["Clerk 0"]
    assert not view.older_button.isEnabled()


def test_verify_names_a_changed_file_and_an_edited_row(analyst, elsewhere):
    view = analyst.visit("Custody").log
    view.copy_button.click()
    view.earlier_head.setText(QGuiApplication.clipboard().text())
    view.verify_button.click()
    analyst.settle()
    assert view.verdict.isVisible() and view.verdict.property("tone") == "plain"

    call = analyst.reopen("synthetic-a.opus").shown.recording
    path = elsewhere.store.evidence.path(call.sha256)
    path.chmod(0o600)
    path.write_bytes(path.read_bytes() + b"!")
    with closing(sqlite3.connect(elsewhere.folder / "trident.db")) as database, database:
        database.execute("UPDATE suspects SET name = 'Someone' WHERE name = 'Voice B'")
    view.earlier_head.setText("0" * 64)
    analyst.pages.verify()
    analyst.settle()

    damages = view.verdict.details.lines.text()
    assert view.verdict.property("tone") == "error"
    assert "synthetic-a.opus" in damages and "suspects" in damages and "0" * 12 in damages


def test_what_is_done_in_the_window_is_logged_under_the_examiners_name(analyst):
    page = analyst.visit("Custody")
    analyst.pages.bar.examiner.setText("Unit 7")
    analyst.pages.laboratory.suspects.page.detail.remove_suspect()
    analyst.answer("Remove suspect")
    analyst.look()
    newest = [(entry.action, entry.examiner) for entry in page.log.table.rows.shown[:2]]
    # The voice that lost its lead is then looked for in the other calls.
    assert newest == [(Action.FINDING, "Unit 7"), (Action.REMOVAL, "Unit 7")]


def test_the_window_sees_what_other_programs_change_without_being_asked(analyst, elsewhere):
    pages = analyst.pages
    identify(elsewhere, analyst.calls / "synthetic-b.opus", SearchOptions("From a script"))
    command = ["rename", "Voice C", "Voice Z", "--workspace", str(elsewhere.folder)]
    script = "from app.cli import main; main()"
    subprocess.run([sys.executable, "-c", script, *command], check=True, capture_output=True)

    def seen():
        assert analyst.column(pages.laboratory.suspects.page.table, 0) == [
            "Voice A",
            "Voice B",
            "Voice Z",
        ]
        assert analyst.cases == ["From a script", "Earlier", "Unfiled"]

    analyst.qtbot.waitUntil(seen, timeout=60_000)
