"""A telephone reference that holds the interviewer's questions."""

import numpy as np
import pytest
import soundfile

from app.enrol import enrol
from app.intake import Excerpt
from models.audio.decode import decode
from models.selection import overlap
from models.signal import codecs
from models.units import SAMPLE_RATE

QUESTION, ANOTHER = ("b-1", 1.5), ("b-2", 1.7)
ANSWER, MORE = ("a-1", 6), ("a-2", 6)


@pytest.fixture
def interview(demo, tmp_path):
    """Writes turns of (clip, seconds), a second apart. Gives the file and when B speaks."""

    def write(*turns):
        samples, asked = np.zeros(0, np.float32), []
        for name, seconds in turns:
            start = len(samples) / SAMPLE_RATE
            asked += [(start, start + seconds)] * name.startswith("b")
            said = decode(demo / f"references/synthetic-{name}.opus").channels[0]
            pause = np.zeros(SAMPLE_RATE, np.float32)
            samples = np.concatenate([samples, said[: round(seconds * SAMPLE_RATE)], pause])
        soundfile.write(tmp_path / "clip.wav", codecs.telephone(samples, "ULAW"), SAMPLE_RATE)
        return tmp_path / "clip.wav", asked

    return write


@pytest.fixture
def undivided(engine, monkeypatch):
    """Diarisation misses the second voice, as it often does between real people on one line."""
    monkeypatch.setattr(engine, "voices", lambda *asked: (engine.analyse(*asked[:4]),))


def test_a_question_is_a_second_voice(workspace, interview):
    clip, _ = interview(("b-1", 2.2), ("a-1", 60))
    (failure,) = enrol(workspace, "A", [clip]).failures
    asker, suspect = failure.voices
    assert asker.speech_ranges[-1][1] < 2.7 < suspect.speech_ranges[0][0]


@pytest.mark.parametrize(
    "turns",
    [
        (QUESTION, ANSWER, MORE),
        (ANSWER, QUESTION, MORE),
        (ANSWER, MORE, QUESTION),
        (QUESTION, ANSWER, ANOTHER, MORE),
        (ANSWER, ("b-1", 0.9), MORE),
    ],
    ids=["first", "middle", "last", "alternating", "under a second"],
)
def test_a_missed_question_is_left_out_wherever_it_stands(workspace, interview, undivided, turns):
    clip, asked = interview(*turns)
    (reference,) = enrol(workspace, "A", [clip]).added
    assert not overlap(reference.recording.speech_ranges, asked)
    assert reference.recording.net_speech_s > 9 and "second voice" in reference.warnings[0]


def test_the_analyst_can_say_that_it_is_one_voice(workspace, interview):
    clip, asked = interview(QUESTION, ANSWER, MORE)
    (whole,) = enrol(workspace, "A", [Excerpt(clip, one_voice=True)]).added
    assert overlap(whole.recording.speech_ranges, asked)


def test_of_two_equal_voices_neither_is_taken_for_the_suspect(workspace, interview, undivided):
    clip, _ = interview(("b-1", 3), ("a-1", 3), ("b-2", 3), ("a-2", 3))
    enrolment = enrol(workspace, "A", [clip])
    assert enrolment.suspect is None and "two voices" in enrolment.failures[0].reason


def test_the_suspects_own_turns_stay(workspace, interview):
    clip, _ = interview(("a-3", 1.5), ANSWER, ("a-2", 3))
    (reference,) = enrol(workspace, "A", [clip]).added
    assert not reference.recording.selection.ranges and reference.warnings == ()
