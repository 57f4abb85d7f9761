"""A case's known people help to find their own turns. The victim is b's voice, played faster."""

import numpy as np
import pytest
import soundfile
import soxr

from app.cases.findings import list_findings
from app.enrol import enrol
from app.enrol.people import enrol_person
from app.identify import SearchOptions, identify_voices
from app.records.findings import Role
from app.rerun import RerunFinding, rerun_search
from app.voices import examine
from models.audio.decode import decode
from models.diarisation.timeline import seconds_in
from models.selection import overlap

RATE = 16_000
IN_K = SearchOptions(case="K-1")


@pytest.fixture(scope="module")
def files(tmp_path_factory, demo):
    """The caller speaks for 8 s and then the victim; and her reference."""
    folder = tmp_path_factory.mktemp("known")
    said, reference = (
        decode(demo / name).channels[0]
        for name in ("calls/synthetic-b.opus", "references/synthetic-b-1.opus")
    )
    answer, hers = (
        soxr.resample(s, 1.08 * RATE, RATE) for s in (said[8 * RATE : 12 * RATE], reference)
    )
    soundfile.write(folder / "call.wav", np.r_[said[: 8 * RATE], answer], RATE)
    soundfile.write(folder / "victim.wav", hers, RATE)
    return folder / "call.wav", folder / "victim.wav"


def test_a_victim_who_sounds_like_the_caller_gets_her_own_voice(enrolled, files):
    call, victim = files
    enrol_person(enrolled, "K-1", "Vera", Role.VICTIM, [victim])

    searches = identify_voices(enrolled, call, IN_K).searches

    caller, hers = (search.recording.speech_ranges for search in searches)
    assert seconds_in(overlap(caller, [(8, 12)])) < 0.3
    assert seconds_in(overlap(hers, [(8, 12)])) > 0.85 * seconds_in(hers)
    assert len(list_findings(enrolled, "K-1")) == 2
    assert rerun_search(enrolled, searches[1].id).finding is RerunFinding.SAME
    assert [voice.speech_ranges for voice in examine(enrolled, call)] == [caller, hers]


def test_suspects_absent_people_and_other_cases_people_change_no_voice(enrolled, files, demo):
    call, victim = files
    enrol_person(enrolled, "K-2", "Vera", Role.VICTIM, [victim])
    enrol_person(enrolled, "K-1", "Otto", Role.OFFICER, [demo / "references/synthetic-d-1.opus"])
    assert enrol(enrolled, "V", [victim]).suspect

    assert len(identify_voices(enrolled, call, IN_K).searches) == 1
