"""Nothing shows that the first call holds D's notice, until a second call holds it too."""

import pytest

from app.audit.verify import verify
from app.cases.archive import list_archive
from app.cases.findings import list_findings
from app.cases.hits import list_hits, review_hit, search_archive_for
from app.cases.people import limit_suspects
from app.compare import compare
from app.enrol import enrol, enrol_archived
from app.errors import CaseworkError
from app.gallery.suspects import find_suspect
from app.identify import SearchOptions, identify, identify_voices
from app.identify.updating import update_case
from app.records import Outcome, Review
from app.records.findings import Status
from app.report.contents.since import shared_since
from tests.app.shared_audio.conftest import NOTICE_S

FIRST, LIMITED = SearchOptions(case="First"), SearchOptions(case="Limited")


@pytest.fixture
def archiving(workspace, demo):
    enrol(workspace, "C", [demo / "references/synthetic-c-1.opus"])
    return workspace


@pytest.mark.parametrize("diarised", [False, True])
def test_the_second_call_dismisses_the_hit_on_the_notice(archiving, announcer, calls, diarised):
    first, second = (call.source if diarised else call for call in calls)
    assert len(identify_voices(archiving, first).searches) == 1 + diarised
    (hit,) = enrol(archiving, "D", announcer).hits
    warnings = identify_voices(archiving, second).searches[0].warnings
    assert f"Hit {hit.id} rested on shared audio, and has been dismissed." in warnings
    assert [each.review for each in list_hits(archiving)] == [Review.DISMISSED]
    assert verify(archiving).sound

    review_hit(archiving, hit.id, Review.CONFIRMED)
    search_archive_for(archiving, hit.suspect_id)
    assert [each.review for each in list_hits(archiving)] == [Review.CONFIRMED]

    if diarised:
        with pytest.raises(CaseworkError, match="such as a notice"):
            enrol_archived(archiving, "Caller", [hit.call.id])
    else:
        (clip,) = enrol_archived(archiving, "Caller", [hit.call.id]).added
        assert clip.recording.speech_ranges[0][0] > NOTICE_S - 0.5


def test_a_second_call_that_points_to_nobody_dismisses_the_hit(archiving, announcer, calls, demo):
    identify(archiving, demo / "calls/synthetic-c.opus", LIMITED)
    limit_suspects(archiving, LIMITED.case, [find_suspect(archiving, "C").id])
    identify(archiving, calls[0])
    assert enrol(archiving, "D", announcer).hits
    second = identify(archiving, calls[1], LIMITED)
    assert second.outcome is Outcome.NO_MATCH and (second.candidates[0].ratio.value or 0) <= 1
    assert [each.review for each in list_hits(archiving)] == [Review.DISMISSED]


@pytest.mark.parametrize("diarised", [False, True])
def test_the_second_call_takes_the_first_calls_lead(workspace, announcer, calls, diarised):
    first, second = (call.source if diarised else call for call in calls)
    enrol(workspace, "D", announcer)
    assert identify(workspace, first, FIRST).outcome is Outcome.LEAD
    identify(workspace, second)
    assert Status.LEAD not in [each.status for each in list_findings(workspace, FIRST.case)]


def test_an_update_takes_the_lead_that_an_interruption_left(
    workspace, announcer, calls, monkeypatch
):
    monkeypatch.setattr("app.identify.after_shared_audio", lambda *_: None)
    enrol(workspace, "D", announcer)
    for call in calls:
        identify(workspace, call, FIRST)
    assert list_findings(workspace, FIRST.case)[0].status is Status.LEAD
    update_case(workspace, FIRST.case)
    assert list_findings(workspace, FIRST.case)[0].status is Status.UNATTRIBUTED


def test_a_lead_that_holds_without_the_notice_stays(workspace, announcer, calls, after_notice):
    enrol(workspace, "D", announcer)
    identify(workspace, after_notice("d.wav", "calls/synthetic-d", 8), FIRST)
    identify(workspace, calls[1])
    (finding,) = list_findings(workspace, FIRST.case)
    assert finding.status is Status.LEAD and finding.ranges[0][0] > NOTICE_S - 0.5


def test_a_comparison_that_finds_the_notice_dismisses_the_hit(archiving, announcer, calls):
    identify(archiving, calls[0])
    compare(archiving, calls[1], enrol(archiving, "D", announcer).suspect)
    assert [each.review for each in list_hits(archiving)] == [Review.DISMISSED]


def test_a_hit_that_holds_without_the_notice_stays(archiving, announcer, calls, after_notice):
    identify(archiving, after_notice("d.wav", "calls/synthetic-d", 8))
    assert enrol(archiving, "D", announcer).hits
    assert identify(archiving, calls[1]).shared_audio
    assert [each.review for each in list_hits(archiving)] == [Review.WAITING]


def test_the_caller_behind_the_notice_becomes_a_hit(archiving, announcer, calls, demo):
    identify(archiving, calls[0])
    (call,) = list_archive(archiving)
    caller = enrol(archiving, "A", sorted(demo.glob("references/synthetic-a-*")))
    assert not caller.hits
    enrol(archiving, "D", announcer)
    identify(archiving, calls[1])
    (hit,), _ = search_archive_for(archiving, caller.suspect.id)
    assert hit.call.id == call.id and hit.shared_audio


def test_the_report_of_the_first_lead_names_the_notice(workspace, announcer, calls):
    enrol(workspace, "D", announcer)
    first = identify(workspace, calls[0])
    assert first.outcome is Outcome.LEAD and not shared_since(workspace, first)
    second = identify(workspace, calls[1])
    assert "Search the call again" in "".join(shared_since(workspace, first))
    assert not shared_since(workspace, second)
