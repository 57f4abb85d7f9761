import numpy as np
import soundfile

from app.cases.calls import get_call
from app.enrol.people import enrol_person
from app.extracts.saving import Extract
from app.identify import SearchOptions, identify
from app.job import Job
from app.records import Voice
from app.records.findings import Role
from models.selection import Selection


def test_a_known_victim_is_silenced_with_overlap_and_unassigned_speech(
    enrolled, two_party, demo, run, tmp_path
):
    call = two_party("a", "d", stereo=False)
    recording = identify(enrolled, call, SearchOptions("Case")).recording
    enrol_person(enrolled, "Case", "V", Role.VICTIM, [demo / "references/synthetic-d-1.opus"])
    assert get_call(enrolled, "Case", 1).findings[1].person.role is Role.VICTIM

    assert run("calls", "Case", 1, "--save", tmp_path / "a.wav", "--without-victim").exit_code == 0
    copy = soundfile.read(tmp_path / "a.wav")[0]
    assert len(copy) == 16 * 16000 and copy.any() and not copy[8 * 16000 :].any()

    # The caller's turns now leave a gap, and run on into the victim's.
    caller = Voice("Caller", (Selection(ranges=((0, 2), (3, 10))),))
    Extract(enrolled, "Case", recording, tmp_path / "b.wav").save_without_victim([caller], Job())
    copy, original = soundfile.read(tmp_path / "b.wav")[0], soundfile.read(call)[0]
    assert np.array_equal(copy[:32000], original[:32000])
    assert not copy[32000:48000].any() and np.abs(copy[8 * 16000 :]).max() < 0.01

    refused = run("calls", "Case", 1, "--save", call, "--finding", 1, "--overwrite")
    assert "is evidence" in refused.output
