"""A suspect past their retention date gives no lead until someone extends it."""

from datetime import UTC, date, datetime, timedelta

import pytest

from app.cases import list_comparisons
from app.cases.hits import list_hits, review_hit
from app.compare import compare
from app.enrol import enrol
from app.errors import CaseworkError
from app.gallery.confusion import easily_confused
from app.gallery.suspects import find_suspect
from app.identify import SearchOptions, identify
from app.privacy.retention import set_retention
from app.privacy.subjects import suspect_subject
from app.records import Review
from app.rerun import rerun_search

PAST, FUTURE = date(2020, 1, 1), date(2999, 1, 1)


def keep_until(workspace, name, day):
    return set_retention(workspace, suspect_subject(workspace, name), day)


def test_searches_leave_them_out_and_every_rerun_still_agrees(enrolled, demo):
    call, today = demo / "calls/synthetic-a.opus", datetime.now(UTC).date()
    keep_until(enrolled, "A", today)
    before = identify(enrolled, call)
    assert (before.outcome, before.candidates[0].name) == ("lead", "A")

    keep_until(enrolled, "A", today - timedelta(1))
    during = identify(enrolled, call)
    assert (during.outcome, during.gallery_size) == ("no_match", 2)
    assert "Not searched: 1 suspect whose retention date has passed" in during.warnings[0]
    closed = identify(enrolled, call, SearchOptions(closed_set=True))
    assert sorted(each.name for each in closed.candidates) == ["B", "C"]
    assert rerun_search(enrolled, before.id).finding == "same"

    (hit,), _ = keep_until(enrolled, "A", FUTURE)
    assert (hit.suspect, hit.call.search_id) == ("A", during.id)
    assert identify(enrolled, call).outcome == "lead"
    assert rerun_search(enrolled, during.id).finding == "same"


def test_they_are_not_named_as_the_imitated_person(enrolled, imitating):
    keep_until(enrolled, "A", PAST)
    search = identify(enrolled, imitating("calls/synthetic-a.opus"))
    assert sorted(each.name for each in search.imitated) == ["B", "C"]


def test_their_voice_is_not_matched_with_another_suspects(enrolled, demo):
    keep_until(enrolled, "A", PAST)
    enrolment = enrol(enrolled, "Alias", [demo / "calls/synthetic-a.opus"])
    both = enrolment.suspect.id, find_suspect(enrolled, "A").id
    assert enrolment.warnings == ()
    assert [easily_confused(enrolled, each) for each in both] == [None, None]
    keep_until(enrolled, "A", FUTURE)
    assert [easily_confused(enrolled, each).rivals[0].name for each in both] == ["A", "Alias"]


def test_a_gallery_of_expired_suspects_says_so(enrolled, demo):
    for name in "ABC":
        keep_until(enrolled, name, PAST)
    search = identify(enrolled, demo / "calls/synthetic-a.opus")
    assert (search.outcome, search.candidates) == ("cannot_assess", ())
    assert "retention date has passed" in search.reason


def test_a_comparison_and_the_confirmation_of_a_hit_are_refused(casework, zoe, demo):
    keep_until(casework, zoe.name, PAST)
    suspect, call = find_suspect(casework, zoe.name), demo / "calls/synthetic-d.opus"
    failure = compare(casework, call, suspect, SearchOptions("Cold"))
    assert (failure.outcome, "kept until 2020-01-01" in failure.reason) == ("error", True)
    assert list_comparisons(casework, "Cold") == []
    (hit,) = list_hits(casework)
    assert review_hit(casework, hit.id, Review.DISMISSED).review == "dismissed"
    with pytest.raises(CaseworkError, match="can't be confirmed"):
        review_hit(casework, hit.id, Review.CONFIRMED)


def test_another_clip_raises_no_hit(enrolled, demo):
    first, second, _ = sorted(demo.glob("references/synthetic-d-*"))
    enrol(enrolled, "D", [first])
    keep_until(enrolled, "D", PAST)
    assert identify(enrolled, demo / "calls/synthetic-d.opus").outcome == "no_match"
    added = enrol(enrolled, "D", [second])
    assert (added.hits, "Extend the retention date" in added.notes[0]) == ((), True)
    assert [hit.suspect for hit in keep_until(enrolled, "D", None)[0]] == ["D"]
