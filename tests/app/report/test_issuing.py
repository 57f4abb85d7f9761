import hashlib
import json

import pytest
from click.testing import CliRunner

from app.audit import chain_head, list_entries
from app.audit.records import LogFilter
from app.audit.verify import verify
from app.cases import list_searches
from app.cases.issued_reports import ReportOptions, list_reports, standing_report
from app.cli import trident
from app.errors import CaseworkError
from app.job import Job
from app.report import write_report


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def exported(workspace):
    entries = list_entries(workspace, LogFilter(actions=("export",)))
    return [entry.details.get("sha256") for entry in reversed(entries)]


def test_a_report_prints_the_head_and_is_logged_with_its_hash(searched, read, target):
    head = chain_head(searched)
    pages = read(searched)
    assert head.sha256 in pages[0]
    assert all("Report 1. Not reviewed." in page for page in pages)
    assert "It cannot show" in " ".join(pages)
    assert exported(searched) == [sha256(target)]
    assert [each.sha256 for each in list_reports(searched, "Harbour")] == [sha256(target)]
    assert verify(searched, head=head.sha256).sound


def test_a_reissue_says_which_report_it_replaces_and_why(searched, read, target):
    read(searched)
    earlier = sha256(target)
    pages = read(searched, options=ReportOptions("Examiner 8", "A wrong <b>date"))
    assert "Report 2, which replaces report 1" in pages[0]
    assert "Why it is reissued A wrong <b>date" in pages[0]
    assert "Reviewer Examiner 8" in pages[0]
    assert earlier in pages[-1] and "Replaced by 2" in " ".join(pages)
    assert not any("Not reviewed" in page for page in pages[:3])
    assert "Why it is reissued No reason was given." in read(searched)[0]


def test_a_draft_and_a_report_on_one_search_leave_the_cases_report_standing(searched, read):
    read(searched)
    assert all(
        "Draft, not issued" in page for page in read(searched, options=ReportOptions(draft=True))
    )
    (search,) = list_searches(searched, "Harbour")
    assert "Report 2. Written" in read(searched, search_id=search.id)[0]
    assert standing_report(searched, "Harbour").number == 1
    assert len(exported(searched)) == 3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (ReportOptions(reviewer=" examiner 7"), "can't be its reviewer"),
        (ReportOptions(amendment="A wrong date"), "nothing to amend"),
        (ReportOptions(reviewer="Two\nlines"), "line break"),
    ],
)
def test_a_review_or_amendment_that_cant_be_true_is_refused(searched, target, options, cause):
    with pytest.raises(CaseworkError, match=cause):
        write_report(searched, "Harbour", target, options=options)
    assert not target.exists() and not exported(searched)


def test_a_report_that_couldnt_be_saved_is_not_one_to_replace(searched, target, monkeypatch):
    def full_disk(pending, replace):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("app.output.atomic.PendingFile.publish", full_disk)
    with pytest.raises(CaseworkError, match="No space left"):
        write_report(searched, "Harbour", target)
    assert list_reports(searched, "Harbour") == []
    assert verify(searched).sound


def test_two_reports_never_share_a_number(searched, target):
    other = target.with_name("other.pdf")

    def overtake(_):
        if not other.exists():
            write_report(searched, "Harbour", other)

    with pytest.raises(CaseworkError, match="Write this report again"):
        write_report(searched, "Harbour", target, Job(overtake))
    assert not target.exists()
    assert exported(searched) == [sha256(other)]


def test_a_read_only_workspace_gives_an_unnumbered_report(searched, target, read):
    database = searched.folder / "trident.db"
    database.chmod(0o400)
    before = database.read_bytes()
    assert "Not issued: the workspace is read-only" in read(searched)[0]
    assert database.read_bytes() == before


def test_the_commands_set_the_laboratory_and_list_the_reports(searched, target):
    def run(*arguments):
        done = CliRunner().invoke(
            trident, [*map(str, arguments), "--workspace", str(searched.folder)]
        )
        assert done.exit_code == 0, done.output
        return done.stdout

    run("laboratory", "--name", "语音实验室", "--address", "Unit 4,\r\n\r\nExample Street")
    shown = json.loads(run("laboratory", "--contact", "0100", "--json"))
    assert shown == {"name": "语音实验室", "address": "Unit 4, Example Street", "contact": "0100"}
    run("report", "Harbour", "-o", target)
    run("report", "Harbour", "-o", target, "--reviewer", "Examiner 8", "--amendment", "Reviewed")
    first, second = map(json.loads, run("reports", "Harbour", "--json").splitlines())
    assert (first["replaced_by"], second["sha256"]) == (2, sha256(target))
    assert "reviewed by Examiner 8: stands" in run("reports", "Harbour")
