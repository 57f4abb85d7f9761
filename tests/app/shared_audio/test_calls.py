"""D recorded a notice that opens other people's calls, and none of D's references holds it."""

import numpy as np
import pytest

from app.audit.verify import verify
from app.bundles import export_case, import_case
from app.cases import get_search, list_searches
from app.cases.links import link_calls
from app.compare import compare
from app.enrol import enrol
from app.identify import SearchOptions, identify, identify_voices
from app.intake import Excerpt
from app.privacy.erasing import erase, plan_erasure
from app.privacy.subjects import case_subject
from app.records import Outcome
from app.rerun import RerunFinding, rerun_search
from app.workspace import Workspace
from models.signal import codecs
from models.units import SAMPLE_RATE
from tests.app.shared_audio.conftest import NOTICE_S

FIRST, SECOND = SearchOptions(case="First"), SearchOptions(case="Second")


@pytest.mark.parametrize("diarised", [False, True])
def test_the_announcer_is_no_hit_lead_or_link(workspace, demo, announcer, calls, diarised):
    calls = [call.source if diarised else call for call in calls]
    enrol(workspace, "C", [demo / "references/synthetic-c-1.opus"])
    for call in (*calls, demo / "calls/synthetic-d.opus"):
        identify_voices(workspace, call)
    assert link_calls(workspace).groups == ()
    (hit,) = enrol(workspace, "D", announcer).hits
    assert hit.call.recording.name == "synthetic-d.opus"

    for call in calls:
        searches = identify_voices(workspace, call).searches
        assert searches[0].shared_audio[0].search_id
        assert Outcome.LEAD not in [each.outcome for each in searches]
        assert {rerun_search(workspace, each.id).finding for each in searches} == {
            RerunFinding.SAME
        }
    assert identify(workspace, demo / "calls/synthetic-d.opus").outcome is Outcome.LEAD


def test_a_call_that_was_a_lead_or_was_cut_still_shows_the_notice(workspace, announcer, calls):
    suspect = enrol(workspace, "D", announcer).suspect
    first = identify(workspace, calls[0])
    assert first.outcome is Outcome.LEAD  # nothing shows yet that D's words are a notice
    second = identify(workspace, calls[1])
    assert second.outcome is Outcome.NO_MATCH
    assert f"of the call of record {first.id}." in second.warnings[0]
    assert identify(workspace, calls[0]).outcome is Outcome.NO_MATCH
    for against in (suspect, announcer[0]):
        assert compare(workspace, calls[0], against).outcome is Outcome.NO_MATCH


def test_the_announcers_own_call_stays_a_lead(workspace, announcer, calls, after_notice):
    enrol(workspace, "D", announcer)
    identify(workspace, calls[0])
    search = identify(workspace, after_notice("d.wav", "calls/synthetic-d", 8))
    assert search.outcome is Outcome.LEAD
    assert search.recording.speech_ranges[0][0] > NOTICE_S - 0.5


@pytest.mark.parametrize(
    "order", [("start", "overlapping end", "whole", "poor"), ("whole", "redacted", "spliced")]
)
def test_copies_and_parts_of_one_call_keep_their_lead(enrolled, cut, save, order):
    call, second = cut("calls/synthetic-a", 60), SAMPLE_RATE
    redacted = call.copy()
    redacted[3 * second : 5 * second] = 0
    noise = np.random.default_rng(0).normal(0, call.std() / 3, len(call))
    forms = {
        "start": call[: 6 * second],
        "overlapping end": call[3 * second :],
        "whole": call,
        "redacted": redacted,
        "spliced": np.concatenate([call[5 * second :], call[: 3 * second]]),
        "poor": codecs.opus((call + noise).astype(np.float32), 8_000),
    }
    for name in order:
        search = identify(enrolled, Excerpt(save(f"{name}.wav", forms[name]), one_voice=True))
        assert (name, search.candidates[0].name, search.shared_audio) == (name, "A", ())
        assert search.outcome is Outcome.LEAD or name == "poor"


def test_the_other_call_is_not_named_and_can_go(workspace, announcer, calls, tmp_path, run_json):
    enrol(workspace, "D", announcer)
    first, second = identify(workspace, calls[0], FIRST), identify(workspace, calls[1], SECOND)
    _, line = run_json("identify", calls[1].source, "--one-voice", workspace=workspace.folder)
    assert line["shared_audio"][0]["other"]["search"] == first.id and "a.wav" not in str(line)

    export_case(workspace, "Second", tmp_path / "case.tridentcase")
    receiver = Workspace(tmp_path / "receiver", engine=workspace.engine)
    import_case(receiver, tmp_path / "case.tridentcase")
    assert list_searches(receiver, "Second")[0].shared_audio[0].other is None

    erase(workspace, plan_erasure(workspace, case_subject(workspace, "First")))
    assert get_search(workspace, second.id).shared_audio[0].other.erased
    rerun = rerun_search(workspace, second.id)
    assert rerun.finding is RerunFinding.SAME and "can't be checked" in rerun.notes[0]
    assert verify(workspace).sound


def test_a_lost_call_stops_no_other_search(enrolled, demo):
    path = enrolled.store.evidence.path(
        identify(enrolled, demo / "calls/synthetic-b.opus").recording.sha256
    )
    path.chmod(0o600)
    path.unlink()
    assert identify(enrolled, demo / "calls/synthetic-a.opus").outcome is Outcome.LEAD
