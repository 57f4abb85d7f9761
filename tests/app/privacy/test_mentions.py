"""An erasure changes only what belongs to the person. Other mentions are chosen one by one."""

import shutil

import pytest

from app.audit.verify import verify
from app.batches.queue import add_batch, get_batch
from app.cases import list_cases, list_searches, open_case
from app.cases.details import add_exhibit, add_note, case_details, describe_case
from app.enrol import enrol
from app.errors import CaseworkError
from app.gallery.suspects import find_suspect, list_references, list_suspects, rename_suspect
from app.identify import SearchOptions, identify_together
from app.privacy.erasing import erase, plan_erasure
from app.privacy.holds import list_holds, place_hold, release_hold
from app.privacy.subjects import suspect_subject

NOTE = "Will says he will kill her"


@pytest.fixture
def will(enrolled):
    rename_suspect(enrolled, find_suspect(enrolled, "A").id, "Will")
    open_case(enrolled, "Threats")
    add_note(enrolled, "Threats", NOTE)
    return suspect_subject(enrolled, "Will")


def note(workspace):
    return case_details(workspace, "Threats").notes[0].text


def test_nothing_of_another_case_changes_unasked(enrolled, will, demo, tmp_path):
    open_case(enrolled, "Last will")
    describe_case(enrolled, "Last will", request="Who forged the will?")
    add_exhibit(enrolled, "Last will", "Will 1", "The will")
    call = shutil.copy(demo / "calls/synthetic-b.opus", tmp_path / "reading the will.opus")
    batch = add_batch(enrolled, [call], SearchOptions("Last will"))
    before = case_details(enrolled, "Last will"), list_cases(enrolled), batch

    plan = erase(enrolled, plan_erasure(enrolled, will))

    assert note(enrolled) == NOTE
    after = case_details(enrolled, "Last will"), list_cases(enrolled), get_batch(enrolled, batch.id)
    assert after == before
    assert sorted(map(str, plan.mentions)) == [
        "A detail of the case Last will: Who forged the [will]?",
        "A file's or folder's name of the case Last will: reading the [will].opus",
        "A note of the case Threats: Will says he [will] kill her",
        "A note of the case Threats: [Will] says he will kill her",
        "An exhibit of the case Last will: The [will]",
        "An exhibit of the case Last will: [Will] 1",
        "The name of the case Last will: Last [will]",
    ]
    assert "7 mentions of the name that you haven't chosen." in plan.stays


def test_their_own_records_and_warnings_go_unasked(enrolled, will, demo, tmp_path):
    clip = shutil.copy(demo / "references/synthetic-d-1.opus", tmp_path / "will at home.opus")
    enrol(enrolled, "Will", [clip])
    other = enrol(enrolled, "Other", [demo / "references/synthetic-a-1.opus"]).suspect
    assert "a reference of Will." in list_references(enrolled, other.id)[0].warnings[0]
    release_hold(enrolled, place_hold(enrolled, will, "Appeal of Will").id)

    plan = erase(enrolled, plan_erasure(enrolled, will))

    assert len(plan.mentions) == 2  # those in the note
    assert "a reference of erased." in list_references(enrolled, other.id)[0].warnings[0]
    assert list_holds(enrolled, released=True)[0].reason == "Appeal of erased"


def test_a_file_name_is_chosen_once_for_every_record_of_it(enrolled, will, demo, tmp_path):
    call = shutil.copy(demo / "calls/synthetic-b.opus", tmp_path / "to will.opus")
    identify_together(enrolled, [call, call], SearchOptions("Taps"))
    (name,) = (each for each in plan_erasure(enrolled, will).mentions if each.after == ".opus")

    erase(enrolled, plan_erasure(enrolled, will, mentions=[name.id]))

    (search,) = list_searches(enrolled, "Taps")
    assert search.recording.name == "to erased.opus"
    assert "Left out: to erased.opus repeats the speech of to erased.opus." in search.warnings
    assert note(enrolled) == NOTE and verify(enrolled).sound


def test_a_mention_that_was_not_shown_stops_the_erasure(enrolled, will):
    plan = plan_erasure(enrolled, will)
    add_note(enrolled, "Threats", "Ask Will")
    with pytest.raises(CaseworkError, match="has changed"):
        erase(enrolled, plan)
    with pytest.raises(CaseworkError, match="no mention 0123"):
        plan_erasure(enrolled, will, mentions=["0123"])


def test_the_command_asks_about_each(run, enrolled, will):
    result = run("erase", "Will", typed="y\nn\ny\n")
    assert "he [will] kill her\n  Erase it?" in result.stderr
    assert note(enrolled) == "erased says he will kill her"


def test_yes_keeps_them_and_they_can_be_chosen_later(run, run_json, enrolled, will):
    assert "stays  A note of the case Threats" in run("erase", "Will", "--yes").stdout
    assert (note(enrolled), len(list_suspects(enrolled))) == (NOTE, 2)
    first, _ = run_json("erase", "--also", "Will", "--dry-run")[1]["mentions"]
    assert run("erase", "--also", "Will", "--mention", first["id"], "--yes").exit_code == 0
    assert note(enrolled) == "erased says he will kill her" and verify(enrolled).sound
