"""A telephone reference that opens with the interviewer's question."""

import numpy as np
import pytest
import soundfile

from app.enrol import enrol
from app.intake import Excerpt
from models.audio.decode import decode
from models.signal import codecs
from models.units import SAMPLE_RATE


@pytest.fixture
def interview(demo, tmp_path):
    def write(asker, seconds):
        question, answer = (
            decode(demo / f"references/synthetic-{name}.opus").channels[0]
            for name in (asker, "a-1")
        )
        pause = np.zeros(SAMPLE_RATE, np.float32)
        samples = np.concatenate([question[: round(seconds * SAMPLE_RATE)], pause, answer])
        soundfile.write(tmp_path / "clip.wav", codecs.telephone(samples, "ULAW"), SAMPLE_RATE)
        return tmp_path / "clip.wav"

    return write


def test_a_question_is_a_second_voice(workspace, interview):
    (failure,) = enrol(workspace, "A", [interview("b-1", 2.2)]).failures
    asker, suspect = failure.voices
    assert asker.speech_ranges[-1][1] < 2.7 < suspect.speech_ranges[0][0]


def test_a_question_too_brief_to_be_a_voice_is_left_out(workspace, interview):
    clip = interview("b-1", 1.5)
    (reference,) = enrol(workspace, "A", [clip]).added
    assert reference.recording.speech_ranges[0][0] > 2 and "second voice" in reference.warnings[0]
    (whole,) = enrol(workspace, "As one", [Excerpt(clip, one_voice=True)]).added
    assert whole.recording.speech_ranges[0][0] < 1


def test_the_suspects_own_first_words_stay(workspace, interview):
    (reference,) = enrol(workspace, "A", [interview("a-2", 3)]).added
    assert reference.recording.speech_ranges[0][0] < 1 and reference.warnings == ()
