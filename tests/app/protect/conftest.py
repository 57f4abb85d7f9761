from dataclasses import replace

import numpy as np
import pytest
import soundfile
import soxr

from app.protect import prepare_protection
from app.workspace import Workspace
from models.audio.decode import decode
from models.protection.outcome import CloneCheck, FittedFilter
from models.protection.voice_filter import BANDS, VoiceFilter, spectra, spectral_shapes


@pytest.fixture(scope="session")
def call(demo):
    return decode(demo / "calls/synthetic-b.opus").channels[0, : 3 * 16000]


def gain_of(decibels, speech):
    """A fit whose filter is a plain gain, which a test can measure in the copy."""
    voice_filter = VoiceFilter(
        1.0, spectral_shapes(spectra(speech))[:1], np.full((1, BANDS), decibels)
    )
    return FittedFilter(voice_filter, CloneCheck(0.6, 0.1, 0.3, 0.9, speech, speech))


@pytest.fixture
def plain_fits(engine, monkeypatch):
    """A test's first voice is lowered by 3 dB, its second by 6 dB, and so on."""
    decibels = iter(range(-3, -99, -3))
    monkeypatch.setattr(engine, "fit", lambda speech, *_: gain_of(next(decibels), speech))


@pytest.fixture(scope="session")
def appeal(tmp_path_factory, call):
    """A WAV file at 22,050 Hz, whose name and tags name the witness."""
    path = tmp_path_factory.mktemp("appeal") / "Okubo.wav"
    with soundfile.SoundFile(path, "w", 22050, 1) as sound:
        sound.title = sound.artist = sound.comment = "Okubo"
        sound.write(soxr.resample(call / np.abs(call).max() / 2, 16000, 22050))
    return path


@pytest.fixture(scope="session")
def with_gain(tmp_path_factory, engine, appeal):
    """The appeal's protection, with a filter of so many decibels."""
    workspace = Workspace(tmp_path_factory.mktemp("preparing"), engine=engine)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(engine, "fit", lambda speech, *_: gain_of(0, speech))
        prepared = prepare_protection(workspace, appeal)
    (voice,) = prepared.voices
    return lambda decibels: replace(
        prepared, voices=(replace(voice, filter=gain_of(decibels, voice.surveyed.speech).filter),)
    )


@pytest.fixture
def protection(with_gain):
    return with_gain(-3)


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"
