"""What the audit log says, and how it is listed."""

import getpass
import hashlib
import shutil
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from app.audit import chain_head, list_entries, record_export, sign_as
from app.audit.records import LogFilter
from app.audit.verify import verify, verify_folder
from app.batches.export import export_searches
from app.cases import open_case
from app.cases.hits import review_hit, search_archive_for
from app.engines import choose_engine
from app.enrol import enrol
from app.errors import Cancelled
from app.gallery.suspects import find_suspect, list_references, remove_reference
from app.identify import identify
from app.job import Job
from app.records import Review
from app.voices import examine
from app.workspace import Workspace
from app.workspace.calibrations import adopt_calibration, restore_calibration
from models.calibration.storage import load_calibration

RELEASED = Path(__file__).parents[1] / "formats/first/workspace"


def actions(workspace, where=None, **paging):
    """Oldest first."""
    return [each.action for each in list_entries(workspace, where or LogFilter(), **paging)][::-1]


def test_casework_is_logged_in_order_with_who_and_when(worked):
    enrolment = ["import"] * 3 + ["enrolment"]
    assert actions(worked) == [
        *("format", *enrolment * 3, *["case"] * 4),
        *("batch", "import", "search", "comparison", "removal"),
    ]
    removal, comparison, search, imported, *_ = list_entries(worked)
    assert (search.examiner, search.system_user) == ("First examiner", getpass.getuser())
    assert (search.case, search.text) == ("2031-007", "Search 1 of synthetic-a.opus")
    assert (imported.case, imported.examiner) == ("2031-007", "First examiner")
    assert imported.text.startswith("File synthetic-a.opus, SHA-256 ")
    assert comparison.text == "Comparison 1 of synthetic-a.opus; suspect B"
    assert (removal.title, removal.text, removal.examiner) == ("Removal", "Suspect C", "")
    assert timedelta(0) < datetime.now(UTC) - removal.at < timedelta(hours=1)
    assert chain_head(worked).sha256 == removal.sha256


def test_every_other_use_case_says_what_it_did(worked, demo, tmp_path):
    start, call = chain_head(worked).number, demo / "calls/synthetic-c.opus"
    sign_as(worked, "Second examiner")
    examine(worked, call)
    identify(worked, call)
    hit, *_ = enrol(worked, "C", sorted(demo.glob("references/synthetic-c-*"))).hits
    review_hit(worked, hit.id, Review.CONFIRMED)
    suspect = find_suspect(worked, "A")
    search_archive_for(worked, suspect.id)
    remove_reference(worked, list_references(worked, suspect.id)[0].id)
    adopt_calibration(worked, replace(load_calibration(worked.model), lines={}), "Ours")
    restore_calibration(worked)
    choose_engine(worked, None)
    export_searches(worked, "2031-007", tmp_path / "case.csv")
    assert actions(worked, after=start) == [
        *("import", "examination", "case", "search", "enrolment"),
        *("finding", "review", "archive-search"),  # the findings were checked against C
        *("removal", "calibration", "calibration", "setting"),
        *("search", "export"),  # the lead on A rested on the removed reference
    ]
    entries = list_entries(worked, after=start)
    assert {each.examiner for each in entries} == {"Second examiner"}
    sha256 = hashlib.sha256((tmp_path / "case.csv").read_bytes()).hexdigest()
    assert (entries[0].text, entries[0].case) == (f"CSV; SHA-256 {sha256}", "2031-007")
    assert verify(worked).damages == ()


def test_what_is_not_stored_is_not_logged(worked, demo):
    head = chain_head(worked)
    job = Job(lambda progress: job.cancel())
    with pytest.raises(Cancelled):
        identify(worked, demo / "calls/synthetic-b.opus", job=job)
    enrol(worked, "A", sorted(demo.glob("references/synthetic-a-*")))  # all duplicates
    open_case(worked, "2031-007")
    assert chain_head(worked) == head


def test_the_entries_hold_no_name_of_a_suspect_case_or_file_nor_a_recordings_hash(worked, tamper):
    stored = str(tamper(worked, "SELECT * FROM audit_entries"))
    hashes = [row[0] for row in tamper(worked, "SELECT sha256 FROM recordings")]
    for private in ("2031-007", "synthetic", "Fraud", "sealed", '"B"', *hashes):
        assert private not in stored


def test_filters(worked):
    search = list_entries(worked, LogFilter(actions=["search"]))[0]
    expected = {
        LogFilter(suspect="c"): ["enrolment", "removal"],
        LogFilter(suspect="%"): [],
        LogFilter(search=1): ["search"],
        LogFilter(search=2): [],
        LogFilter(who="FIRST ex"): ["batch", "import", "search", "comparison"],
        LogFilter(case="2031-007", actions=("import", "removal")): ["import"],
        LogFilter(text="Synthetic-A.opus"): ["import", "search", "comparison"],
        LogFilter(since=search.at): ["search", "comparison", "removal"],
        LogFilter(until=search.at, who="first"): ["batch", "import"],
    }
    assert {where: actions(worked, where) for where in expected} == expected


def test_pages_follow_one_another(worked, monkeypatch):
    monkeypatch.setattr("app.audit._PAGE", 3)
    first = list_entries(worked, limit=7)
    rest = list_entries(worked, before=first[-1].number, limit=None)
    assert [each.number for each in first + rest] == list(range(22, 0, -1))


def test_a_damaged_entry_is_still_listed(worked, tamper):
    tamper(worked, "UPDATE audit_entries SET details = '{', at = 'never' WHERE id = 22")
    assert list_entries(worked)[0].text == "This entry is damaged"
    assert actions(worked, LogFilter(suspect="c")) == ["enrolment"]


def test_the_command_lists_filters_and_refuses_nonsense(worked, run, run_json):
    at = {"workspace": worked.folder}
    assert run("remove", "A", "--yes", "--examiner", "Second examiner", **at).exit_code == 0
    result = run("log", "--limit", "2", **at)  # the removal, and the update of its findings
    who = f"Second examiner ({getpass.getuser()})"
    assert f" UTC  {who}  Removal: Suspect A\n" in result.stdout
    assert len(result.stdout.splitlines()) == 2
    assert "--before 23" in result.stderr
    today = f"{chain_head(worked).at:%Y-%m-%d}"
    status, entry = run_json("log", "--action", "search", "--until", today, **at)
    assert (status, entry["details"], entry["case"]) == (0, {"searches": [1]}, "2031-007")
    assert run_json("log", "--since", "2999-01-01", **at) == (0,)
    for wrong in (("--since", "30/04/31"), ("--action", "serch"), ("--until", "9999-12-31")):
        assert run("log", *wrong, **at).exit_code == 2
    assert "No case is called Other" in run("log", "--case", "Other", **at).stderr


def test_the_environment_names_the_examiner_unless_the_command_does(worked, run, monkeypatch):
    monkeypatch.setenv("TRIDENT_EXAMINER", "Usual")
    run("remove", "A", "--yes", workspace=worked.folder)
    run("remove", "B", "--yes", "--examiner", "Other", workspace=worked.folder)
    assert [each.examiner for each in list_entries(worked, limit=2)] == ["Other", "Usual"]
    assert Workspace(worked.folder, engine=worked.engine).store.examiner == ""


def test_a_released_workspace_is_verified_untouched_and_sealed_when_it_is_opened(
    tmp_path, engine, snapshot, tamper
):
    folder = shutil.copytree(RELEASED, tmp_path / "released")
    before = snapshot(folder)
    found = verify_folder(folder)
    assert (found.sound, found.head, found.files, found.rows) == (True, None, 5, 0)
    assert "before the audit log" in found.notes[0]
    assert snapshot(folder) == before
    opened = Workspace(folder, engine=engine)
    assert list_entries(opened)[0].text.startswith("Upgraded from format 0001")
    assert verify(opened).sound
    tamper(opened, "UPDATE reviews SET note = 'Changed'")
    assert [each.kind for each in verify(opened).damages] == ["row"]


def test_a_read_only_released_workspace_has_no_head_and_logs_no_export(tmp_path, engine):
    folder = shutil.copytree(RELEASED, tmp_path / "released")
    (folder / "trident.db").chmod(0o400)
    opened = Workspace(folder, engine=engine)
    assert record_export(opened, "CSV", "a" * 64) is False
    assert (chain_head(opened), list_entries(opened), verify(opened).sound) == (None, [], True)


def test_an_encrypted_workspace_is_sealed_and_verified_alike(tmp_path, engine, demo):
    opened = Workspace(tmp_path / "lab", engine=engine, passphrase="a long enough passphrase")
    enrol(opened, "A", [min(demo.glob("references/synthetic-a-*"))])
    assert actions(opened, LogFilter(suspect="a")) == ["enrolment"]
    assert verify(opened).damages == ()
    for path in (opened.folder / "trident.db", *opened.store.evidence.files()):
        honest = path.read_bytes()
        path.chmod(0o600)
        path.write_bytes(honest[:-99] + bytes([honest[-99] ^ 1]) + honest[-98:])
        assert not verify_folder(opened.folder, passphrase=opened.key).sound, path
        path.write_bytes(honest)
