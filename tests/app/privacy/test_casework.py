"""Bundles, erasure, backups, the log and the CSV export, on a case with people and findings."""

import csv
import io
import shutil
from dataclasses import replace
from datetime import date, datetime

import pytest
from pypdf import PdfReader

from app.audit import list_entries
from app.audit.verify import verify
from app.backup import back_up, restore
from app.batches.export import export_searches
from app.bundles import export_case, import_case
from app.cases.archive import list_archive
from app.cases.callers import add_link, list_links
from app.cases.calls import describe_calls, get_call, list_calls, move_calls
from app.cases.findings import get_finding, list_findings, waiting_findings
from app.cases.notes import (
    add_call_note,
    conclusion_versions,
    correct_note,
    list_notes,
    write_conclusion,
)
from app.cases.overview import case_overview
from app.cases.people import (
    find_person,
    limit_suspects,
    mark_voice,
    person_references,
    rename_person,
)
from app.cases.reviews import ask_second_review, cancel_second_review, review_finding
from app.enrol import enrol
from app.errors import CaseworkError
from app.gallery.suspects import find_suspect, remove_suspect, rename_suspect
from app.identify import SearchOptions, identify, identify_voices
from app.identify.updating import update_case
from app.outcome.findings import headline
from app.privacy.erasing import erase, plan_erasure
from app.privacy.holds import place_hold, release_hold
from app.privacy.retention import list_retention, set_retention
from app.privacy.subjects import case_call_subject, case_subject, person_subject, suspect_subject
from app.records.findings import CallDetails, Role, Verdict
from app.report import write_report
from app.workspace import Workspace
from database.queries import findings
from database.queries.transfer import CASEWORK
from models.voiceprint import Voiceprint

K, BYSTANDER = "K-1", "Bruno Bystander"
TIME = datetime.fromisoformat("1999-03-04T17:05+01:00")
ANSWERS = [
    "Lead: A",
    *["Known: Veronika (victim)"] * 2,
    *["Linked: Bigboss"] * 2,
]


@pytest.fixture(scope="module")
def worked_folder(tmp_path_factory, enrolled_folder, engine, demo, two_party):
    """Call 1 is A with the victim, call 2 the victim alone, and calls 3 and 4 a named caller."""
    folder = shutil.copytree(enrolled_folder, tmp_path_factory.mktemp("worked") / "workspace")
    lab, options = Workspace(folder, engine=engine), SearchOptions(case=K, examiner="E-1")
    remove_suspect(lab, find_suspect(lab, "C").id)
    rename_suspect(lab, find_suspect(lab, "B").id, "Bruno Bystander")
    identify_voices(lab, two_party("a", "d"), options)
    identify(lab, demo / "references/synthetic-d-1.opus", options)
    rename_person(lab, K, find_person(lab, K, "Unknown 1"), "Widow")
    mark_voice(lab, K, 3, "Veronika", Role.VICTIM)
    identify(lab, demo / "calls/synthetic-c.opus", options)
    identify(lab, demo / "calls/synthetic-stranger.opus")
    move_calls(lab, [1], K)
    add_link(lab, K, 4, 5, "Whistles, unlike Bruno Bystander")
    rename_person(lab, K, get_finding(lab, K, 4).caller, "Bigboss")
    update_case(lab, K)
    details = {
        1: CallDetails(TIME, "+44 7700 900111", "07700 900222", "=EX-1"),
        2: CallDetails(None, "07700 900222", exhibit="007"),
        3: CallDetails(None, "07700 900333", "Bruno Bystander", "From bruno_bystander"),
    }
    describe_calls(lab, K, details)
    review_finding(lab, K, 3, Verdict.CONFIRMED, "Trembling vowels")
    review_finding(lab, K, 1, Verdict.CONFIRMED, "Limping, not Bruno Bystander")
    ask_second_review(lab, K, [1])
    correct_note(lab, K, add_call_note(lab, K, 2, "Sobbing.\n\nAgain.", 1.5).id, "Weeping")
    add_call_note(lab, K, 3, "Rang Veronika on 07700900222, says Bruno Bystander")
    write_conclusion(lab, K, "A swindled her, and Bruno Bystander didn't")
    assert answers(lab) == ANSWERS
    return folder


@pytest.fixture
def lab(worked_folder, tmp_path, engine):
    return Workspace(shutil.copytree(worked_folder, tmp_path / "lab"), engine=engine)


@pytest.fixture
def left(snapshot):
    """Which of these are still in the workspace's bytes."""

    def left(workspace, *traces):
        assert verify(workspace).damages == ()
        stored = b"".join(snapshot(workspace.folder).values())
        return [t for t in traces if (t.encode() if isinstance(t, str) else t) in stored]

    return left


def answers(workspace):
    return [headline(each) for each in list_findings(workspace, K)]


def voiceprints(workspace, *numbers):
    with workspace.store.reading() as session:
        ids = (findings.numbered(session, 1, number).id for number in numbers)
        stored = (findings.speech_inputs(session, i)[0].analysis.voiceprint for i in ids)
        return [Voiceprint.from_bytes(each).parts[0][:8].tobytes() for each in stored]


def handed_over(lab, receiver, tmp_path):
    export_case(lab, K, tmp_path / "bundle", overwrite=True)
    return import_case(receiver, tmp_path / "bundle")


def test_a_bundle_holds_nothing_that_gives_away_a_blind_decision(lab, workspace, tmp_path):
    cancel_second_review(lab, K, [1])
    review_finding(lab, K, 1, Verdict.REJECTED, "Deeper", person=find_person(lab, K, BYSTANDER))
    ask_second_review(lab, K, [1])
    add_call_note(lab, K, 1, "Surely him")
    handed_over(lab, workspace, tmp_path)
    bundle = (tmp_path / "bundle").read_bytes()
    hidden = (b"Limping", b"Deeper", b'"rejected"', b"Bruno", b"Surely", b"swindled")
    assert [each for each in hidden if each in bundle] == [] and b"Trembling" in bundle
    undecided = get_finding(workspace, K, 1)
    assert (headline(undecided), undecided.reviews, undecided.waits) == ("Lead: A", (), True)
    assert "blind second review" in list_notes(workspace, K, 1)[0].text
    assert review_finding(workspace, K, 1, Verdict.CONFIRMED, "Clear", "E-2").agreed_by == ("E-2",)


def test_a_cases_limit_travels_and_binds_only_the_senders_suspects(
    lab, enrolled, workspace, demo, tmp_path
):
    limit_suspects(lab, K, [find_suspect(lab, BYSTANDER).id])
    assert answers(lab)[0] == "Unattributed"
    handed_over(lab, enrolled, tmp_path)
    assert answers(enrolled) == answers(lab) and b"Bruno" not in (tmp_path / "bundle").read_bytes()
    identify(enrolled, demo / "calls/synthetic-b.opus", SearchOptions(case=K))
    handed_over(enrolled, workspace, tmp_path)
    assert answers(workspace) == [*answers(lab), "Lead: B"]


def test_a_bundle_carries_the_case(lab, enrolled, demo, tmp_path):
    review_finding(lab, K, 1, Verdict.CONFIRMED, "Clear", "E-2")
    identify(enrolled, demo / "calls/synthetic-b.opus")  # so that the ids differ
    handed_over(lab, enrolled, tmp_path)
    assert b"bruno" not in (tmp_path / "bundle").read_bytes().lower()
    assert answers(enrolled) == answers(lab) and len(list_archive(enrolled)) == 2
    for there, here in zip(list_findings(lab, K), list_findings(enrolled, K), strict=True):
        same = ("number", "call", "time", "ranges", "strength", "rate_of_tries", "blind", "waits")
        assert [getattr(here, name) for name in same] == [getattr(there, name) for name in same]
    assert get_call(enrolled, K, 1).details == get_call(lab, K, 1).details
    assert list_calls(enrolled, K, order="time", descending=True).calls[0].number == 1
    assert list_notes(enrolled, K, 2) == list_notes(lab, K, 2)
    assert conclusion_versions(enrolled, K)[0].text == "A swindled her, and masked didn't"
    assert list_links(enrolled, K, 5)[-1].reason == "Whistles, unlike masked"
    assert len(person_references(enrolled, K, find_person(enrolled, K, "Veronika"))) == 1

    second = get_finding(enrolled, K, 1)
    assert (second.agreed_by, second.reviews[0].reason) == (("E-1", "E-2"), "Limping, not masked")
    identify(enrolled, demo / "references/synthetic-d-2.opus", SearchOptions(case=K))
    assert headline(get_finding(enrolled, K, 6)) == "Known: Veronika (victim)"
    assert verify(enrolled).sound


def test_a_report_masks_call_records_and_peoples_names_as_a_bundle_does(lab, tmp_path):
    rename_person(lab, K, find_person(lab, K, "Bigboss"), f"Friend of {BYSTANDER}")
    write_report(lab, K, tmp_path / "report.pdf")
    pages = PdfReader(tmp_path / "report.pdf").pages
    text = " ".join(word for page in pages for word in page.extract_text().split())
    assert "Bruno" not in text and "To: masked" in text and "Linked: Friend of masked" in text


def test_a_refused_command_changes_no_note_and_marks_no_voice(lab, run):
    notes = list_notes(lab, K)
    for arguments in (
        ("calls", K, 3, "--correct", notes[0].id, "--note", "Meant for call 3"),
        ("findings", K, "--confirm", 1, "--person", "Zed", "--role", "witness", "--note", "Him"),
    ):
        assert run(*arguments, "--examiner", "E-1", workspace=lab.folder).exit_code == 1
    assert (list_notes(lab, K), answers(lab)) == (notes, ANSWERS)


def test_the_receiver_gets_no_fallen_lead_and_loses_no_confirmation(lab, workspace, demo, tmp_path):
    remove_suspect(lab, find_suspect(lab, "A").id)
    enrol(lab, "Cleo", [demo / "calls/synthetic-c.opus"])
    assert [answers(lab)[at] for at in (0, 3)] == ["Unattributed", "Confirmed: Cleo"]
    handed_over(lab, workspace, tmp_path)
    assert answers(workspace) == answers(lab)


def test_erasing_a_victim_takes_her_voices_and_offers_other_mentions(
    lab, workspace, left, tmp_path
):
    hers, his = voiceprints(lab, 2, 3), voiceprints(lab, 1)
    traces = (
        "Veronika",
        "Widow",
        "900222",
        "Trembling",
        "Sobbing",
        "Weeping",
        "synthetic-d-1",
        *hers,
    )
    assert left(lab, *traces) == list(traces)
    subject = person_subject(lab, K, "veronika")
    offered = plan_erasure(lab, subject).mentions
    assert [(each.where, each.name) for each in offered] == [
        ("A note, in call 3 of the case K-1", name) for name in ("Veronika", "07700900222")
    ]
    erase(lab, plan_erasure(lab, subject, mentions=[each.id for each in offered]))
    assert left(lab, *traces, *his, "900333") == [*his, "900333"]
    expected = ["Lead: A", "Unattributed", "Unattributed", *ANSWERS[3:]]
    assert update_case(lab, K) == [] and answers(lab) == expected
    assert [each.person.name for each in case_overview(lab, K).people] == ["A", "Bigboss"]
    assert len(list_archive(lab)) == 2 and plan_erasure(lab, subject).goes == ()
    handed_over(lab, workspace, tmp_path)
    assert answers(workspace) == expected


def test_erasing_a_caller_leaves_no_new_caller_in_their_place(lab, left):
    traces = ("Bigboss", "Whistles", "900333", "Rang", *voiceprints(lab, 4, 5))
    erase(lab, plan_erasure(lab, person_subject(lab, K, "Bigboss")))
    assert left(lab, *traces) == []
    assert answers(lab) == [*ANSWERS[:3], "Unattributed", "Unattributed"]


def test_erasing_a_call_a_suspect_and_then_the_case(lab, left):
    plan = plan_erasure(lab, suspect_subject(lab, "A"))
    assert {"+44 7700 900111", "07700 900222"} <= {each.name for each in plan.mentions}
    erase(lab, plan_erasure(lab, case_call_subject(lab, K, 1)))
    assert left(lab, "900111", "Limping", "a-d.wav", "Weeping") == ["Weeping"]
    assert answers(lab) == ANSWERS and waiting_findings(lab, K) == []
    erase(lab, plan_erasure(lab, case_subject(lab, K)))
    assert left(lab, "Veronika", "Bigboss", "900222", "Weeping", "Whistles", "swindled") == []
    assert [each.person.name for each in case_overview(lab, K).people] == ["A"]


def test_holds_and_retention_cover_a_person(lab, run):
    victim, case = person_subject(lab, K, "Veronika"), case_subject(lab, K)
    hold = place_hold(lab, victim, "Order 7")
    subjects = (victim, case, case_call_subject(lab, K, 2), case_call_subject(lab, K, 3))
    assert [bool(plan_erasure(lab, each).blocked) for each in subjects] == [True, True, True, False]
    release_hold(lab, hold.id)
    hold = place_hold(lab, case, "Appeal")
    with pytest.raises(CaseworkError, match="Appeal"):
        erase(lab, plan_erasure(lab, victim))
    release_hold(lab, hold.id)

    run("retention", "Veronika", "--case", K, "--until", "2020-01-01", workspace=lab.folder)
    set_retention(lab, subjects[2], date(2020, 1, 2))
    done = run("erase", "--due", "--yes", "--exhibits", "keep", workspace=lab.folder)
    assert done.exit_code == 0 and "From the case's people: Widow, Veronika." in done.stdout
    assert list_retention(lab) == []


def test_a_restore_erases_people_and_the_conclusion_again(lab, engine, left, tmp_path):
    hers = voiceprints(lab, 2, 3)
    back_up(lab, tmp_path / "backup")
    erase(lab, plan_erasure(lab, person_subject(lab, K, "Veronika")))
    restore(tmp_path / "backup", tmp_path / "first")
    first = Workspace(tmp_path / "first", engine=engine)
    assert answers(first) == answers(lab) != ANSWERS
    assert left(first, "Trembling", "Sobbing", "07700 900222", "Bigboss", *hers) == ["Bigboss"]
    erase(lab, plan_erasure(lab, case_subject(lab, K)))
    restore(tmp_path / "backup", tmp_path / "second")
    second = Workspace(tmp_path / "second", engine=engine)
    assert left(second, "Veronika", "Bigboss", "900333", "Limping", "swindled") == []


def test_verify_names_a_row_that_was_removed_from_any_casework_table(lab):
    with lab.store.connection() as raw:
        raw.execute("PRAGMA foreign_keys = OFF")
        for table in CASEWORK:
            raw.execute(f"DELETE FROM {table} WHERE rowid = (SELECT max(rowid) FROM {table})")
    said = " ".join(each.text for each in verify(lab, evidence=False).damages)
    assert [table for table in CASEWORK if f"of {table} was removed" not in said] == []
    assert list_entries(lab)


def test_the_log_words_the_casework(lab):
    said = {entry.text for entry in list_entries(lab)}
    assert said >= {
        "Marked victim Veronika; clip synthetic-d-1.opus",
        "Renamed caller Bigboss",
        "Link added; findings 4, 5",
        "Moved from Unfiled; call 4",
        "Changed the details of calls 1, 2, 3",
        "Confirmed finding 3; victim Veronika",
        "Reviewed finding 1, which waits for a blind second review",
        "Changed note 1 on call 2",
        "Added the conclusion",
    }


def test_the_csv_has_each_finding_once_as_its_latest_row(lab, tmp_path):
    export_searches(lab, K, tmp_path / "out.csv")
    text = (tmp_path / "out.csv").read_text("utf-8-sig")
    assert "bruno" not in text.lower() and "Limping" not in text
    rows = [row for row in csv.DictReader(io.StringIO(text)) if row["latest"] == "yes"]
    columns = ("finding", "call", "from", "exhibit", "person", "role", "status")
    assert sorted(tuple(row[column] for column in columns) for row in rows) == [
        ("1", "1", "'+44 7700 900111", "'=EX-1", "A", "suspect", "lead"),
        ("2", "1", "'+44 7700 900111", "'=EX-1", "Veronika", "victim", "known"),
        ("3", "2", "'07700 900222", "'007", "Veronika", "victim", "known"),
        ("4", "3", "'07700 900333", "From masked", "Bigboss", "unknown", "linked"),
        ("5", "4", "", "", "Bigboss", "unknown", "linked"),
    ]
    by_number = {row["finding"]: row for row in rows}
    assert by_number["1"]["time"] == "1999-03-04T17:05:00+01:00"
    assert "Reason: Trembling vowels" in by_number["3"]["reviews"]


def test_call_records_fill_in_details_and_wipe_none(lab, run, tmp_path):
    before, path = get_call(lab, K, 1).details, tmp_path / "records.csv"
    path.write_text(
        "File,Time,From,To\na-d.wav,05/06/2031 09:00,,0123\nlost.wav,05/06/2031 10:00,1,2\n"
    )
    unsure = run("calls", K, "--records", path, workspace=lab.folder)
    assert unsure.exit_code == 1 and "State the date order" in unsure.stderr
    assert get_call(lab, K, 1).details == before
    done = run("calls", K, "--records", path, "--date-order", "day-first", workspace=lab.folder)
    assert "Line 3: no call of the case is named lost.wav" in done.stderr
    after = replace(before, time=datetime(2031, 6, 5, 9), to_number="0123")
    assert get_call(lab, K, 1).details == after
