"""Hits, links, and archived callers who become suspects."""

from dataclasses import replace

import pytest

from app.cases.archive import callers, list_archive
from app.cases.hits import list_hits, review_hit, search_archive_for
from app.cases.links import CONVERTER_WARNING, link_calls
from app.enrol import enrol, enrol_archived
from app.errors import CaseworkError
from app.gallery.confusion import easily_confused
from app.gallery.suspects import find_suspect, remove_suspect
from app.identify import SearchOptions, identify
from app.records import Review
from models.voiceprint import ADAPTED, Disguise


@pytest.fixture
def clips(demo):
    return sorted(demo.glob("references/synthetic-d-*"))


@pytest.fixture
def archived(enrolled, demo):
    """The unknown voice d, in case K-1, and a stranger."""
    identify(enrolled, demo / "calls/synthetic-d.opus", SearchOptions(case="K-1"))
    identify(enrolled, demo / "calls/synthetic-stranger.opus")
    return enrolled


def test_an_enrolment_finds_its_archived_call_and_waits_for_review(archived, clips, demo):
    enrolment = enrol(archived, "D", clips[:2])
    (hit,) = enrolment.hits
    assert (hit.suspect, hit.call.case, hit.call.recording.name) == ("D", "K-1", "synthetic-d.opus")
    assert (hit.review, hit.archive_size) == (Review.WAITING, 2)
    assert hit.score > hit.threshold.value
    assert list_hits(archived, Review.WAITING) == [hit]
    search = identify(archived, demo / "calls/synthetic-d.opus")
    assert hit.score == pytest.approx(search.candidates[0].score, abs=1e-5)

    review_hit(archived, hit.id, Review.CONFIRMED)
    review_hit(archived, hit.id, Review.DISMISSED, "E-7", " Was in\ncustody ")
    assert enrol(archived, "D", clips[2:]).hits == ()
    assert search_archive_for(archived, hit.suspect_id) == ([], [])
    (kept,) = list_hits(archived)
    assert (kept.review, kept.reviewer, kept.note) == (Review.DISMISSED, "E-7", "Was in\ncustody")
    with pytest.raises(CaseworkError, match="no hit 9"):
        review_hit(archived, 9, Review.CONFIRMED)


def test_a_larger_archive_has_a_higher_threshold(enrolled, clips, demo):
    identify(enrolled, demo / "calls/synthetic-d.opus")
    (alone,) = enrol(enrolled, "D", clips).hits
    remove_suspect(enrolled, alone.suspect_id)
    assert list_hits(enrolled) == []
    identify(enrolled, demo / "calls/synthetic-stranger.opus")
    (among,) = enrol(enrolled, "D", clips).hits
    assert among.threshold.value > alone.threshold.value


def test_calls_of_one_unknown_voice_are_linked(archived, clips, demo):
    identify(archived, clips[0], SearchOptions(case="K-2"))
    identify(archived, demo / "calls/synthetic-stranger.opus", SearchOptions(case="K-2"))
    linking = link_calls(archived)
    (group,) = linking.groups
    assert [call.case for call in group.calls] == ["K-1", "K-2"]
    assert {call.recording.name for call in group.calls} == {"synthetic-d.opus", clips[0].name}
    assert (linking.compared, linking.warnings) == (3, (CONVERTER_WARNING,))


def test_an_archived_caller_becomes_a_suspect_without_hitting_itself(archived, clips):
    _, call = list_archive(archived)
    enrolment = enrol_archived(archived, "Caller 1", [call.id])
    reference = enrolment.added[0].recording
    assert (replace(reference, disguise=call.recording.disguise), enrolment.hits) == (
        call.recording,
        (),
    )
    assert [each.enrolled_as for each in list_archive(archived)] == [None, "Caller 1"]
    assert identify(archived, clips[0]).candidates[0].name == "Caller 1"
    with pytest.raises(CaseworkError, match="no call 9"):
        enrol_archived(archived, "Caller 2", [9])


def test_a_disguised_caller_is_enrolled_with_a_warning(enrolled, imitating):
    identify(enrolled, imitating("calls/synthetic-d.opus"))
    warnings = enrol_archived(enrolled, "Caller 1", [list_archive(enrolled)[0].id]).warnings
    assert any("natural voice" in warning for warning in warnings)


def test_one_voice_under_two_names_is_easily_confused(enrolled, demo):
    first = find_suspect(enrolled, "A")
    assert easily_confused(enrolled, first.id) is None
    enrol(enrolled, "Alias", [demo / "calls/synthetic-a.opus"])
    confusion = easily_confused(enrolled, first.id)
    assert [rival.name for rival in confusion.rivals] == ["Alias"]
    assert confusion.note.startswith("Easily confused with Alias:")


def test_links_state_no_rates_among_the_calls_of_an_adapted_converter(archived, monkeypatch):
    assert link_calls(archived).measured_false_link_rate is not None

    def one_adapted(*arguments):
        first, *others = callers(*arguments)
        voiceprint = replace(first.voiceprint, disguise=Disguise(0.9, ADAPTED))
        return [replace(first, voiceprint=voiceprint), *others]

    monkeypatch.setattr("app.cases.links.callers", one_adapted)
    linking = link_calls(archived)
    assert (linking.measured_false_link_rate, linking.miss_rate) == (None, None)
