import shutil
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest

from app.batches.queue import add_batch
from app.cases.details import add_note
from app.cases.hits import list_hits, review_hit
from app.compare import compare
from app.errors import CaseworkError
from app.gallery.suspects import find_suspect, merge_suspects, rename_suspect
from app.identify import SearchOptions, identify
from app.privacy.erasing import erase, plan_erasure
from app.privacy.holds import list_holds, place_hold, release_hold
from app.privacy.retention import list_retention, set_retention
from app.privacy.subjects import call_subject, case_subject, suspect_subject
from app.records import Review


def test_a_hold_blocks_even_a_plan_made_before_it(casework, zoe, snapshot, raw, erased):
    plan = plan_erasure(casework, zoe)
    hold = place_hold(casework, zoe, f"Order 17 on {zoe.name}", "Examiner 1")
    before = snapshot(casework.folder)
    with pytest.raises(
        CaseworkError, match=r"Hold 1 is on the suspect .* by Examiner 1 .*Order 17"
    ):
        erase(casework, plan)
    assert snapshot(casework.folder) == before

    release_hold(casework, hold.id)
    erased(casework, zoe)
    assert list_holds(casework) == []
    assert list_holds(casework, released=True)[0].reason == "Order 17 on erased"


def test_a_held_case_protects_whom_it_points_to_or_names(casework, zoe):
    def blocked(subject):
        return " ".join(plan_erasure(casework, subject).blocked)

    place_hold(casework, case_subject(casework, "Other"), "Appeal")
    assert blocked(zoe) == ""  # who was only ranked there
    assert "Appeal" in blocked(case_subject(casework, "Other"))
    assert "Appeal" in blocked(call_subject(casework, 2))
    add_note(casework, "Other", f"Ask {zoe.name}.")
    ids = [mention.id for mention in plan_erasure(casework, zoe).mentions]
    assert "which has the suspect's name" in plan_erasure(casework, zoe, mentions=ids).blocked[0]

    place_hold(casework, case_subject(casework, "Warm"), "Trial")
    assert "Warm, in which the suspect is a lead" in blocked(zoe)
    assert blocked(suspect_subject(casework, "A")) == ""
    assert "Trial" in blocked(call_subject(casework, 1))  # the same speech, searched in Warm
    assert blocked(case_subject(casework, "Cold")) == ""


def test_a_held_suspect_protects_the_calls_that_point_to_them(casework, zoe):
    place_hold(casework, zoe, "Order 17")
    assert "to whom a result" in plan_erasure(casework, case_subject(casework, "Warm")).blocked[0]
    assert plan_erasure(casework, case_subject(casework, "Other")).blocked == ()


def test_a_merge_passes_on_holds_and_the_later_date(enrolled):
    a, b = (suspect_subject(enrolled, name) for name in "AB")
    place_hold(enrolled, a, "Order 17")
    set_retention(enrolled, a, date(2099, 1, 1))
    set_retention(enrolled, b, date(2020, 1, 1))
    merge_suspects(enrolled, a.id, b.id)
    assert "Order 17" in plan_erasure(enrolled, b).blocked[0]
    assert [(r.subject, r.until.year) for r in list_retention(enrolled)] == [(b, 2099)]


def test_a_date_falls_due_the_day_after_and_ends_with_the_erasure(casework, zoe, erased):
    today = datetime.now(UTC).date()
    set_retention(casework, zoe, today - timedelta(1))
    set_retention(casework, call_subject(casework, 2), today)
    assert [each.subject for each in list_retention(casework, due_only=True)] == [zoe]
    erased(casework, zoe)
    set_retention(casework, call_subject(casework, 2), None)
    assert list_retention(casework) == []


@pytest.mark.parametrize("place", ["searched file", "compared file", "batch path", "review"])
def test_a_held_case_protects_a_name_wherever_the_case_has_it(casework, demo, tmp_path, place):
    rename_suspect(casework, suspect_subject(casework, "B").id, "Bruno Bystander")
    call = shutil.copy(demo / "calls/synthetic-d.opus", tmp_path / "to bruno bystander.opus")
    options = SearchOptions("Cold")
    if place == "searched file":
        identify(casework, call, options)
    elif place == "compared file":
        compare(casework, call, find_suspect(casework, "A"), options)
    elif place == "batch path":
        folder = tmp_path / "Bruno Bystander" / "calls"
        folder.mkdir(parents=True)
        add_batch(casework, [Path(shutil.move(call, folder / "1.opus"))], options)
    else:
        review_hit(casework, list_hits(casework)[0].id, Review.DISMISSED, note="Bruno Bystander?")
    place_hold(casework, case_subject(casework, "Cold"), "Appeal")
    plan = plan_erasure(casework, suspect_subject(casework, "Bruno Bystander"))
    assert plan.blocked == ()  # it changes nothing of the case until the mention is chosen
    plan = plan_erasure(casework, plan.subject, mentions=[plan.mentions[0].id])
    assert "Cold, which has the suspect's name" in plan.blocked[0]
