"""A's reference opens with a notice in D's voice, which stays in A's template."""

from dataclasses import replace

import numpy as np
import pytest

from app.cases import get_search
from app.compare import compare
from app.enrol import enrol
from app.gallery.suspects import find_suspect
from app.identify import identify
from app.intake import Excerpt
from app.records import Outcome
from app.rerun import RerunFinding, rerun_search
from app.shared_audio.wording import LEAD_WITHHELD
from models.selection import Selection
from tests.app.shared_audio.conftest import NOTICE_S


@pytest.fixture
def reference(after_notice):
    return after_notice("reference.wav", "references/synthetic-a-1", 3)


def test_the_announcer_is_no_lead_in_a_search_its_rerun_or_a_comparison(
    workspace, reference, after_notice
):
    enrol(workspace, "A", [reference])
    call = after_notice("call.wav", "references/synthetic-d-2", 8)
    search = identify(workspace, call)
    (suspect,) = search.candidates
    assert suspect.score > search.threshold.value
    assert (search.outcome, search.reason) == (Outcome.NO_MATCH, LEAD_WITHHELD)
    assert (suspect.lead, suspect.ratio.value) == (False, None)
    assert get_search(workspace, search.id) == search
    assert rerun_search(workspace, search.id).finding is RerunFinding.SAME

    found = compare(workspace, call, find_suspect(workspace, "A"))
    assert (found.outcome, found.reason) == (Outcome.NO_MATCH, LEAD_WITHHELD)
    assert found.ratio.value is None


@pytest.mark.parametrize("speech", ["references/synthetic-d-2", "calls/synthetic-a"])
def test_a_notice_beside_the_voice_is_cut_from_the_reference(workspace, after_notice, demo, speech):
    """The call's notice is a voice of its own, so the voice that is searched shares nothing."""
    true = speech == "calls/synthetic-a"
    whole = after_notice("call.wav", speech, 8)
    call = replace(whole, selection=Selection(ranges=((NOTICE_S, NOTICE_S + 8),)))
    enrol(workspace, "C", [demo / "references/synthetic-c-1.opus"])
    identify(workspace, call)
    reference = after_notice("reference.wav", "references/synthetic-a-1", 8 if true else 3)
    enrolment = enrol(workspace, "A", [reference])
    assert len(enrolment.hits) == true

    search, comparison = identify(workspace, call), compare(workspace, call, enrolment.suspect)
    for result in (search, comparison):
        assert result.shared_audio[0].ranges[-1][1] < NOTICE_S + 1
        expected = (Outcome.LEAD, None) if true else (Outcome.NO_MATCH, LEAD_WITHHELD)
        assert (result.outcome, result.reason) == expected
    assert rerun_search(workspace, search.id).finding is RerunFinding.SAME


def test_the_announcer_is_no_hit(workspace, reference, after_notice, demo):
    enrol(workspace, "C", [demo / "references/synthetic-c-1.opus"])
    identify(workspace, after_notice("call.wav", "references/synthetic-d-2", 8))
    enrolment = enrol(workspace, "A", [reference])
    assert not enrolment.hits
    assert any("With that left out, it is no hit" in text for text in enrolment.warnings)


def test_the_suspect_is_a_lead_by_the_rest_of_the_only_reference(workspace, after_notice):
    enrol(workspace, "A", [after_notice("reference.wav", "references/synthetic-a-1", 8)])
    search = identify(workspace, after_notice("call.wav", "calls/synthetic-a", 8))
    assert search.shared_audio and search.outcome is Outcome.LEAD
    assert search.candidates[0].ratio.value > 1


def test_a_reference_that_the_call_contains_drops_out(workspace, demo, cut, save):
    clip = cut("references/synthetic-a-1", 6)
    enrol(workspace, "A", [save("reference.wav", clip)])
    samples = np.concatenate([clip, cut("calls/synthetic-a", 8)])
    call = Excerpt(save("call.wav", samples), one_voice=True)
    withheld = identify(workspace, call)
    assert withheld.reason == LEAD_WITHHELD

    enrol(workspace, "A", [demo / "references/synthetic-a-2.opus"])
    assert identify(workspace, call).outcome is Outcome.LEAD
    assert rerun_search(workspace, withheld.id).finding is RerunFinding.SAME
