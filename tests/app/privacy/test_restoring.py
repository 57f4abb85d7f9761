"""What was erased after a backup stays erased when the backup is restored."""

import shutil
from functools import partial

import pytest

from app.audit import list_entries
from app.audit.verify import verify
from app.backup import back_up, restore
from app.batches.queue import add_batch
from app.cases import list_searches, open_case
from app.cases.archive import list_archive
from app.cases.details import add_note, case_details, describe_case
from app.encryption import change_passphrase, encrypt
from app.enrol import enrol
from app.errors import PassphraseError
from app.gallery.suspects import list_suspects
from app.identify import SearchOptions, identify
from app.privacy.erasing import erase, plan_erasure
from app.privacy.holds import place_hold, release_hold
from app.privacy.subjects import NAME_IN_TEXTS, call_subject, case_subject, suspect_subject
from app.report import write_report
from app.workspace import Workspace

PASSPHRASE = "a long passphrase"


@pytest.fixture
def restored(engine):
    def restored(backup, folder, passphrase=None, **options):
        made = restore(backup.folder, folder, passphrase=passphrase, set_aside=True, **options)
        workspace = Workspace(folder, engine=engine, passphrase=passphrase)
        assert verify(workspace).damages == ()
        return workspace, " ".join(made.notes)

    return restored


def names(workspace):
    return [each.name for each in list_suspects(workspace)]


def test_a_suspect_and_a_call_leave_the_raw_bytes(
    casework, zoe, demo, tmp_path, erased, restored, raw, column, traces
):
    hold = place_hold(casework, zoe, "Order 17")
    vectors = column(casework, "SELECT vector FROM templates WHERE suspect_id = ?", zoe.id)
    backup = back_up(casework, tmp_path / "backup")
    release_hold(casework, hold.id)
    erased(casework, zoe)
    erased(casework, call_subject(casework, 2))

    again, notes = restored(backup, casework.folder)

    assert "Erased again: 1 suspect, 1 archived call and 4 recordings." in notes
    assert (names(again), [call.id for call in list_archive(again)]) == (["A", "B", "C"], [1])
    files = [demo / "calls/synthetic-stranger.opus", *demo.glob("references/synthetic-d-*")]
    assert traces([*vectors, *(path.read_bytes() for path in files)], raw(again)) == []
    assert b"quillfeather" not in raw(again).lower()
    assert "Made again after a restore" in list_entries(again)[1].text


def test_only_the_chosen_mentions_go(casework, zoe, tmp_path, restored):
    add_note(casework, "Cold", f"{zoe.name} is not the poet {zoe.name}.")
    backup = back_up(casework, tmp_path / "backup")
    first = next(each for each in plan_erasure(casework, zoe).mentions if "poet" in each.after)
    erase(casework, plan_erasure(casework, zoe, mentions=[first.id]))
    again, notes = restored(backup, casework.folder)
    assert case_details(again, "Cold").notes[0].text == f"erased is not the poet {zoe.name}."
    assert "2 mentions of an erased name" in notes  # and the name of her call's file


def test_a_kept_report_that_was_erased_stays_erased(casework, tmp_path, erased, restored, column):
    describe_case(casework, "Other", requester="Mr Nightjar")
    write_report(casework, "Other", tmp_path / "report.pdf")
    describe_case(casework, "Other", requester="Unit 4")  # only the report still has the name
    backup = back_up(casework, tmp_path / "backup")
    erased(casework, NAME_IN_TEXTS, other_names=["Nightjar"])
    again, _ = restored(backup, casework.folder)
    assert column(again, "SELECT length(pdf) FROM report_copies") == [0]


def test_a_case_loses_its_recordings_but_not_what_another_case_shares(
    casework, demo, tmp_path, erased, restored, raw
):
    queued = shutil.copy(demo / "calls/synthetic-b.opus", tmp_path / "kitchen-tap.opus")
    add_batch(casework, [queued], SearchOptions("Cold"))
    backup = back_up(casework, tmp_path / "backup")
    erased(casework, case_subject(casework, "Cold"))
    expected = [list_searches(casework, case) for case in ("Warm", "Other")]
    again, _ = restored(backup, casework.folder)
    assert list_searches(again, "Cold")[0].recording.erased and b"kitchen-tap" not in raw(again)
    assert [list_searches(again, case) for case in ("Warm", "Other")] == expected


def test_what_was_stored_anew_after_an_erasure_stays(casework, demo, tmp_path, erased, restored):
    erased(casework, case_subject(casework, "Other"))
    identify(casework, demo / "calls/synthetic-stranger.opus", SearchOptions("Other"))
    again, notes = restored(back_up(casework, tmp_path / "backup"), casework.folder)
    assert [each.recording.erased for each in list_searches(again, "Other")] == [True, False]
    assert "Erased again" not in notes


def test_a_new_folder_gets_them_from_the_workspace_that_was_backed_up(
    enrolled, tmp_path, erased, restored
):
    backup = back_up(enrolled, tmp_path / "backup")
    erased(enrolled, suspect_subject(enrolled, "A"))
    assert names(restored(backup, tmp_path / "first")[0]) == ["B", "C"]
    moved = enrolled.folder.rename(tmp_path / "moved")
    assert "--erasures-from" in restored(backup, tmp_path / "second")[1]
    assert names(restored(backup, tmp_path / "third", erasures_from=[moved])[0]) == ["B", "C"]


@pytest.mark.parametrize("stand_in", ["empty", "an older copy", "a blind restore"])
def test_only_a_workspace_that_continues_the_backup_can_vouch_for_its_erasures(
    enrolled, engine, tmp_path, erased, restored, stand_in
):
    older = shutil.copytree(enrolled.folder, tmp_path / "older")
    open_case(enrolled, "Later")
    backup = back_up(enrolled, tmp_path / "backup")
    for name in "AB":
        erased(enrolled, suspect_subject(enrolled, name))
    moved = enrolled.folder.rename(tmp_path / "moved")
    if stand_in == "empty":
        Workspace(enrolled.folder, engine=engine)
    elif stand_in == "an older copy":
        older.rename(enrolled.folder)
    else:
        restored(backup, enrolled.folder)

    assert "later erasures are undone" in restored(backup, enrolled.folder)[1]

    again, notes = restored(backup, enrolled.folder, erasures_from=[moved])
    assert names(again) == ["C"] and "erasures are undone" not in notes


def test_a_workspace_that_went_its_own_way_still_gives_its_erasures(
    enrolled, engine, tmp_path, erased, restored
):
    fork = Workspace(shutil.copytree(enrolled.folder, tmp_path / "fork"), engine=engine)
    open_case(enrolled, "Later")
    backup = back_up(enrolled, tmp_path / "backup")
    erased(fork, suspect_subject(fork, "A"))
    assert names(restored(backup, fork.folder)[0]) == ["B", "C"]


def test_after_two_restores_the_right_person_of_one_number_goes(
    enrolled, demo, tmp_path, erased, restored
):
    def add(workspace, name, clip):
        open_case(workspace, "Notes")
        add_note(workspace, "Notes", name)
        return enrol(workspace, name, [demo / f"references/synthetic-d-{clip}.opus"]).suspect.id

    early = back_up(enrolled, tmp_path / "early")
    number = add(enrolled, "Gone", 1)
    with_gone = back_up(enrolled, tmp_path / "with gone")
    erased(enrolled, suspect_subject(enrolled, "Gone"))
    second, _ = restored(early, enrolled.folder)
    assert add(second, "Kept", 2) == number
    with_kept = back_up(second, tmp_path / "with kept")

    for backup, left, note in ((with_gone, [], "erased"), (with_kept, ["Kept"], "Kept")):
        again, _ = restored(backup, enrolled.folder)
        assert (names(again)[3:], case_details(again, "Notes").notes[0].text) == (left, note)


def test_a_workspace_that_lost_a_table_can_still_be_restored(enrolled, tmp_path, restored, column):
    backup = back_up(enrolled, tmp_path / "backup")
    column(enrolled, "DROP TABLE erased_calls")
    assert "can't be read, because it is damaged" in restored(backup, enrolled.folder)[1]


def test_an_encrypted_workspace_gives_its_erasures(enrolled, engine, tmp_path, erased, restored):
    plain = back_up(enrolled, tmp_path / "plain")
    vault = Workspace(enrolled.folder, engine=engine, passphrase=encrypt(enrolled, PASSPHRASE).key)
    locked = back_up(vault, tmp_path / "locked")
    erased(vault, suspect_subject(vault, "A"))
    change_passphrase(vault, "another passphrase")

    again, _ = restored(locked, vault.folder, PASSPHRASE)
    assert (names(again), len(list(again.store.evidence.files()))) == (["B", "C"], 6)

    over = partial(restored, plain, vault.folder)
    with pytest.raises(PassphraseError, match="Nothing was restored"):
        over()
    again, notes = over(PASSPHRASE)
    assert names(again) == ["B", "C"] and "Encrypt the workspace again" in notes
