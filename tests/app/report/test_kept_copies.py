"""The workspace keeps each issued report, until an erasure reaches something that it holds."""

import hashlib

import pytest

from app.audit import list_entries
from app.audit.verify import verify
from app.backup import back_up, restore
from app.bundles import export_case, import_case
from app.cases.details import add_exhibit, add_note, describe_case, remove_exhibit
from app.cases.issued_reports import ReportOptions, list_reports
from app.encryption import encrypt
from app.enrol import enrol
from app.errors import CaseworkError, WorkspaceError
from app.identify import SearchOptions, identify
from app.output.kept_reports import kept_reports, save_report
from app.privacy.erasing import erase, plan_erasure
from app.privacy.holds import place_hold
from app.privacy.subjects import NAME_IN_TEXTS, case_subject, suspect_subject
from app.report import write_report
from app.workspace import Workspace

PASSPHRASE = "a long enough passphrase"


@pytest.fixture
def issue(searched, tmp_path, monkeypatch):
    """Issues a report, and gives its bytes. A line stands in for the pages, which take seconds."""
    monkeypatch.setattr("app.report.render", lambda told, job: f"%PDF {told.written_at}".encode())

    def issue(case="Harbour", **options):
        write_report(searched, case, tmp_path / f"{case}.pdf", options=ReportOptions(**options))
        return (tmp_path / f"{case}.pdf").read_bytes()

    return issue


def holds(workspace, content):
    return any(content in p.read_bytes() for p in workspace.folder.rglob("*") if p.is_file())


def test_a_replaced_report_comes_back_byte_for_byte(searched, target, run, run_json):
    write_report(searched, "Harbour", target)
    first, again = target.read_bytes(), target.with_name("again.pdf")
    write_report(searched, "Harbour", target)
    assert target.read_bytes() != first

    assert run("reports", "Harbour", "--save", 1, "-o", again).exit_code == 0

    assert again.read_bytes() == first
    sha256 = hashlib.sha256(first).hexdigest()
    assert list_entries(searched)[0].details == {
        "what": "copy of PDF report",
        "report": 1,
        "sha256": sha256,
    }
    assert [line["kept"] for line in run_json("reports", "Harbour")[1:]] == [True, True]
    assert "no report 3" in run("reports", "Harbour", "--save", 3, "-o", again).stderr
    assert run("reports", "Harbour", "--save", 1).exit_code == 2
    assert verify(searched).sound


def test_a_draft_is_not_kept(searched, issue):
    assert not holds(searched, issue(draft=True))


def test_a_changed_copy_is_damage_and_is_never_handed_out(searched, issue, target):
    issue()
    with searched.store.connection() as raw:
        raw.execute("UPDATE report_copies SET pdf = x'25504446'")
    assert "report_copies was edited" in verify(searched).damages[0].text
    with pytest.raises(WorkspaceError, match="has changed"):
        save_report(searched, "Harbour", 1, target)


def test_the_copy_is_encrypted_and_backed_up_but_not_bundled(
    searched, issue, workspace, engine, tmp_path, target
):
    pdf = issue()
    export_case(searched, "Harbour", tmp_path / "bundle")
    import_case(workspace, tmp_path / "bundle")
    with pytest.raises(CaseworkError, match="came from another workspace"):
        save_report(workspace, "Harbour", 1, target)

    assert holds(searched, pdf)
    encrypt(searched, PASSPHRASE)
    assert not holds(searched, pdf)
    back_up(Workspace(searched.folder, engine=engine, passphrase=PASSPHRASE), tmp_path / "backup")
    restore(tmp_path / "backup", tmp_path / "again", passphrase=PASSPHRASE)
    again = Workspace(tmp_path / "again", engine=engine, passphrase=PASSPHRASE)
    save_report(again, "Harbour", 1, target)
    assert target.read_bytes() == pdf


@pytest.mark.parametrize(("subject", "name"), [(suspect_subject, "Dee"), (case_subject, "Harbour")])
def test_an_erasure_takes_only_the_copies_that_hold_its_subject(
    searched, issue, demo, engine, tmp_path, target, subject, name
):
    identify(searched, demo / "calls/synthetic-a.opus", SearchOptions(case="Other"))
    other = issue("Other")
    enrol(searched, "Dee", sorted(demo.glob("references/synthetic-d-*")))
    identify(searched, demo / "calls/synthetic-d.opus", SearchOptions("Harbour", closed_set=True))
    pdf = issue()
    back_up(searched, tmp_path / "backup")
    plan = plan_erasure(searched, subject(searched, name))
    assert plan.goes[-1].endswith("holds any of this: report 1 of Harbour.")

    erase(searched, plan)
    restore(tmp_path / "backup", tmp_path / "again", erasures_from=[searched.folder])

    for workspace in (searched, Workspace(tmp_path / "again", engine=engine)):
        assert (holds(workspace, pdf), holds(workspace, other)) == (False, True)
        assert list_reports(workspace, "Harbour")[0].sha256 == hashlib.sha256(pdf).hexdigest()
        with pytest.raises(CaseworkError, match="was erased"):
            save_report(workspace, "Harbour", 1, target)
        assert verify(workspace).sound


def test_a_held_cases_copy_stops_the_erasure_that_would_take_it(searched, issue, demo):
    identify(searched, demo / "calls/synthetic-b.opus", SearchOptions(case="Re Quill"))
    issue()  # which lists that other try of its recording
    place_hold(searched, case_subject(searched, "Harbour"), "Appeal")
    (mention,) = plan_erasure(searched, NAME_IN_TEXTS, other_names=["Quill"]).mentions
    plan = plan_erasure(searched, NAME_IN_TEXTS, other_names=["Quill"], mentions=[mention.id])
    assert "Appeal" in plan.blocked[0]


@pytest.mark.parametrize("where", ["note", "earlier request", "removed exhibit"])
def test_a_chosen_mention_takes_the_copy_even_if_the_case_has_lost_that_text(
    searched, issue, where
):
    issue()
    text = "Heard by Quill."
    if where == "note":
        add_note(searched, "Harbour", text)
    describe_case(searched, "Harbour", request=text if where == "earlier request" else "Who?")
    add_exhibit(searched, "Harbour", "X1", text if where == "removed exhibit" else "A disc")
    pdf = issue()
    describe_case(searched, "Harbour", request="Who calls?")
    remove_exhibit(searched, "Harbour", "X1")

    (mention,) = plan_erasure(searched, NAME_IN_TEXTS, other_names=["Quill"]).mentions
    assert "Harbour" in mention.where
    erase(searched, plan_erasure(searched, NAME_IN_TEXTS, False, ["Quill"], [mention.id]))

    assert kept_reports(searched, "Harbour") == [1]
    assert not holds(searched, pdf) and not holds(searched, b"Quill")
