import numpy as np
import soundfile

from app.cases.calls import get_call
from app.enrol.people import enrol_person
from app.extracts.saving import Extract
from app.identify import SearchOptions, identify
from app.job import Job
from app.records import Voice
from app.records.findings import Role
from app.voices import examine
from models.audio.decode import decode
from models.selection import Selection
from models.signal.speech import at_level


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


def test_a_victims_words_are_silenced_even_where_the_turns_give_them_to_the_caller(
    enrolled, demo, tmp_path
):
    """She speaks over the caller from 5 to 7 s, and her turn is marked 0.8 s late."""
    caller, victim = (
        at_level(decode(demo / f"calls/synthetic-{v}.opus").channels[0], -26) for v in "ab"
    )
    samples = np.concatenate([caller[: 10 * 16000], victim[: 3 * 16000]])
    samples[5 * 16000 : 7 * 16000] += 0.7 * victim[4 * 16000 : 6 * 16000]
    soundfile.write(tmp_path / "call.wav", samples, 16000)
    recording = examine(enrolled, tmp_path / "call.wav", count=1)[0]
    voices = [
        Voice("Caller", (Selection(ranges=((0, 10.8),)),)),
        Voice("Victim", (Selection(ranges=((10.8, 13),)),), excluded=True),
    ]

    Extract(enrolled, None, recording, tmp_path / "copy.wav").save_without_victim(voices, Job())

    copy, original = (soundfile.read(tmp_path / name)[0] for name in ("copy.wav", "call.wav"))
    assert not copy[5 * 16000 : 7 * 16000].any() and not copy[10 * 16000 :].any()
    assert np.mean(copy[: 4 * 16000] == original[: 4 * 16000]) > 0.75
