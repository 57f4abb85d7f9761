import hashlib
import re
import subprocess

import pytest

from app.audit import list_entries
from app.bundles import export_case, import_case
from app.cases import find_case
from app.cases.details import add_exhibit, add_note, case_details, describe_case, remove_exhibit
from app.errors import CaseworkError
from app.report import write_report


def test_only_given_fields_change_and_each_change_is_logged(workspace):
    describe_case(workspace, "Fraud", number=" 7/31 ", examiner="First", requester="经侦支队")
    describe_case(workspace, "Fraud", number="7/31")
    case = describe_case(workspace, "Fraud", requester="", request="Who\nspeaks?", by="Second")
    assert (case.number, case.requester, case.request) == ("7/31", "", "Who\nspeaks?")
    assert case == case_details(workspace, "Fraud")
    assert find_case(workspace, "Fraud").examiner == case.examiner == "First"
    assert [(each.text, each.examiner) for each in list_entries(workspace, after=1)] == [
        ("Changed its requester, request", "Second"),
        ("Changed its number, examiner, requester", ""),
        ("Opened", ""),
    ]


def test_what_cannot_be_stored_is_refused(worked):
    before = case_details(worked, "2031-007")
    refusals = {
        "already has an exhibit X1": lambda: add_exhibit(worked, "2031-007", "X1"),
        "holds no file": lambda: add_exhibit(worked, "2031-007", "X2", sha256="0" * 64),
        "has no exhibit X2": lambda: remove_exhibit(worked, "2031-007", "X2"),
        "note is empty": lambda: add_note(worked, "2031-007", " \n"),
        "No case is called": lambda: add_note(worked, "2031-008", "A note"),
        "line break": lambda: describe_case(worked, "2031-007", number="1\n2"),
    }
    for message, refused in refusals.items():
        with pytest.raises(CaseworkError, match=message):
            refused()
    assert case_details(worked, "2031-007") == before


def test_the_command_keeps_exhibits_and_notes(worked, run, run_json, demo):
    call, at = demo / "calls/synthetic-a.opus", {"workspace": worked.folder}
    status, case = run_json(
        *("case", "2031-007", "--remove-exhibit", "X1", "--exhibit", "X2", "--file", call),
        *("--description", "A call", "--note", "Copied.", "--by", "Second"),
        **at,
    )
    sha256 = hashlib.sha256(call.read_bytes()).hexdigest()
    assert status == 0
    assert case["exhibits"] == [{"id": 2, "label": "X2", "description": "A call", "sha256": sha256}]
    notes = [(each["text"], each["examiner"]) for each in case["notes"]]
    assert notes == [("Received sealed.", ""), ("Copied.", "Second")]
    texts = [each.text for each in list_entries(worked, limit=3)]
    assert texts == ["Added note 2", "Added exhibit X2", "Removed exhibit #1"]
    assert f"  Exhibit X2: A call; SHA-256 {sha256}\n" in run("case", "2031-007", **at).stdout
    assert run("case", "2031-007", "--file", call, **at).exit_code == 2
    assert run("case", "2031-008", **at).exit_code == 1


def test_a_note_keeps_its_paragraphs_everywhere(worked, workspace, run, tmp_path):
    typed, kept = "\n First.\r\n\r\n\r\nSecond:\u2028-  a\x1b\n", "First.\n\nSecond:\n- a\ufffd"
    at = {"workspace": worked.folder}
    shown = run("case", "2031-007", "--note", typed, "--request", "Who?\nWhen?", **at).stdout
    assert shown.endswith(": First.\n\n      Second:\n      - a\ufffd\n")
    add_note(worked, "2031-007", "x\n" * 200)  # longer than a page

    write_report(worked, "2031-007", tmp_path / "report.pdf")
    text = subprocess.check_output(
        ["pdftotext", "-layout", tmp_path / "report.pdf", "-"], text=True
    )
    assert re.search(r"First\.\n+ +Second:\n+ +- a", text) and re.search(r"Who\?\n+ +When", text)
    assert len(re.findall(r" x$", text, re.MULTILINE)) == 200 and "U+000A" not in text

    export_case(worked, "2031-007", tmp_path / "bundle")
    import_case(workspace, tmp_path / "bundle")
    assert case_details(workspace, "2031-007").notes[-2].text == kept
