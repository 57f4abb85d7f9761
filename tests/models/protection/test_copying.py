import io
import itertools
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import soxr

from models.audio.decode import decode
from models.audio.file import AudioFile
from models.audio.reader import Reader
from models.protection.copying import protected
from models.protection.schedule import FilterSchedule
from models.protection.survey import SurveyedVoice
from models.protection.voice_filter import BANDS, VoiceFilter, spectra, spectral_shapes
from models.selection import RawFormat
from tests.models.audio.test_formats import RAW, WAYS


@pytest.fixture(scope="module")
def call(demo):
    return decode(demo / "calls/synthetic-b.opus").channels[0, : 2 * 16000]


@pytest.fixture(scope="module")
def voice_filter(call):
    centroids = spectral_shapes(spectra(call))[::25]
    return VoiceFilter(
        1.0, centroids, np.random.default_rng(0).uniform(-5, 5, (len(centroids), BANDS))
    )


def schedule_of(*voice_filters, channels=1):
    """They take turns of a second."""
    voices = (
        SurveyedVoice(1, ((n, n + 1),), np.zeros(0), (1.0,) * channels) for n in itertools.count()
    )
    return FilterSchedule(list(zip(voices, voice_filters, strict=False)), {})


def copy_of(samples, rate, schedule, cuts=()):
    return np.concatenate(list(protected(np.split(samples[None], cuts, 1), rate, 1, schedule)))[
        :, 0
    ]


@pytest.mark.parametrize("rate", [7919, 16000, 44100, 192_000])
def test_blocks_of_any_length_leave_no_seams_and_lose_no_sample(call, voice_filter, rate):
    samples = soxr.resample(call, 16000, rate)[:-3]
    schedule = schedule_of(voice_filter, replace(voice_filter, curves_db=-voice_filter.curves_db))
    cuts = [1, 2, *sorted(np.random.default_rng(rate).integers(3, len(samples), 9))]
    whole, pieced = copy_of(samples, rate, schedule), copy_of(samples, rate, schedule, cuts)
    assert len(whole) == len(pieced) == len(samples)
    assert np.abs(whole - pieced).max() < 1e-5 < 0.01 < np.abs(whole - samples).max()


@pytest.mark.parametrize(("rate", "offset"), [(16000, 0), (44100, 0), (16000, 0.3)])
def test_the_copy_has_the_change_that_was_fitted(call, voice_filter, rate, offset):
    samples = soxr.resample(call, 16000, rate) + np.float32(offset)
    added = soxr.resample(copy_of(samples, rate, schedule_of(voice_filter)) - samples, rate, 16000)
    fitted = voice_filter.change(call)
    assert np.std(added - fitted) < 0.05 * np.std(fitted)


def test_the_originals_own_samples_pass_through_no_resampling(voice_filter):
    samples = np.random.default_rng(0).normal(0, 0.1, 44100).astype(np.float32)
    flat = replace(voice_filter, curves_db=0 * voice_filter.curves_db)
    assert np.abs(copy_of(samples, 44100, schedule_of(flat)) - samples).max() < 1e-6


def test_a_longer_recording_takes_no_more_memory(call, voice_filter):
    def most_bytes(count):
        tracemalloc.start()
        blocks = protected(itertools.repeat(call[None], count), 16000, 1, schedule_of(voice_filter))
        assert sum(map(len, blocks)) == count * len(call)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert most_bytes(30) < most_bytes(3) + 4 * call.nbytes


@pytest.mark.parametrize("way", WAYS)
def test_every_format_is_copied_at_its_own_rate_and_length(call, voice_filter, way):
    file, raw = io.BytesIO(WAYS[way](call)), RawFormat(way) if way in RAW else None
    recording = AudioFile(file, "call", raw)
    rate, channels = recording.highest_rate, recording.channel_count
    reader, schedule = Reader(file, "call", raw, rate), schedule_of(voice_filter, channels=channels)
    copy = np.concatenate(list(protected(reader, rate, channels, schedule)))
    assert rate == {"joined wav": 24000, "two rates": 32000}.get(way, rate) >= recording.source_rate
    assert copy.shape == (pytest.approx(recording.duration_s * rate, abs=3), channels)
    original = np.concatenate([block[0] for block in Reader(file, "call", raw, rate)])
    assert 0.05 * original.std() < (copy[:, 0] - original).std() < 0.8 * original.std()
