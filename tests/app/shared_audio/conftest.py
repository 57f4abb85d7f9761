import numpy as np
import pytest
import soundfile

from app.intake import Excerpt
from models.audio.decode import decode
from models.units import SAMPLE_RATE

NOTICE_S = 7


@pytest.fixture(scope="module")
def cut(demo):
    return lambda name, end: decode(demo / f"{name}.opus").channels[0][: end * SAMPLE_RATE]


@pytest.fixture
def save(tmp_path):
    def save(name, samples):
        soundfile.write(tmp_path / name, samples, SAMPLE_RATE)
        return tmp_path / name

    return save


@pytest.fixture
def after_notice(cut, save):
    """Taken as one voice, as an analyst may say it is, so that diarisation doesn't part the two."""

    def make(name, speech, seconds=4):
        samples = np.concatenate([cut("references/synthetic-d-1", NOTICE_S), cut(speech, seconds)])
        return Excerpt(save(name, samples), one_voice=True)

    return make


@pytest.fixture
def announcer(demo):
    return sorted(demo.glob("references/synthetic-d-[23]*"))


@pytest.fixture
def calls(after_notice):
    return [after_notice(f"{name}.wav", f"calls/synthetic-{name}", 3) for name in "ab"]
