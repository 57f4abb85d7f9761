import pytest

from models.audio.decode import decode
from models.diarisation.vad import SpeechDetector


@pytest.fixture(scope="session")
def detector():
    return SpeechDetector()


@pytest.fixture(scope="session")
def speech_of(demo, detector):
    """The speech of a demo clip, such as "calls/synthetic-a.opus"."""
    return lambda name: detector.find(decode(demo / name).channels[0])
