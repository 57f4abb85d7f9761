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
from models.protection.covering import Cover
from models.protection.shield import BANDS, Shield, shapes, spectra
from models.protection.voices import Heard
from models.selection import RawFormat
from tests.models.audio.test_formats import RAW, WAYS


@pytest.fixture(scope="module")
def call(demo):
    return decode(demo / "calls/synthetic-b.opus").channels[0, : 2 * 16000]


@pytest.fixture(scope="module")
def shield(call):
    kinds = shapes(spectra(call))[::25]
    return Shield(1.0, kinds, np.random.default_rng(0).uniform(-5, 5, (len(kinds), BANDS)))


def cover_of(*shields, channels=1):
    """They take turns of a second."""
    voices = (Heard(1, ((n, n + 1),), np.zeros(0), (1.0,) * channels) for n in itertools.count())
    return Cover(list(zip(voices, shields, strict=False)), {})


def copy_of(samples, rate, cover, cuts=()):
    return np.concatenate(list(protected(np.split(samples[None], cuts, 1), rate, 1, cover)))[:, 0]


@pytest.mark.parametrize("rate", [7919, 16000, 44100, 192_000])
def test_blocks_of_any_length_leave_no_seams_and_lose_no_sample(call, shield, rate):
    samples = soxr.resample(call, 16000, rate)[:-3]
    cover = cover_of(shield, replace(shield, curves_db=-shield.curves_db))
    cuts = [1, 2, *sorted(np.random.default_rng(rate).integers(3, len(samples), 9))]
    whole, pieced = copy_of(samples, rate, cover), copy_of(samples, rate, cover, cuts)
    assert len(whole) == len(pieced) == len(samples)
    assert np.abs(whole - pieced).max() < 1e-5 < 0.01 < np.abs(whole - samples).max()


@pytest.mark.parametrize(("rate", "offset"), [(16000, 0), (44100, 0), (16000, 0.3)])
def test_the_copy_has_the_change_that_was_fitted(call, shield, rate, offset):
    samples = soxr.resample(call, 16000, rate) + np.float32(offset)
    added = soxr.resample(copy_of(samples, rate, cover_of(shield)) - samples, rate, 16000)
    fitted = shield.change(call)
    assert np.std(added - fitted) < 0.05 * np.std(fitted)


def test_the_originals_own_samples_pass_through_no_resampling(shield):
    samples = np.random.default_rng(0).normal(0, 0.1, 44100).astype(np.float32)
    flat = replace(shield, curves_db=0 * shield.curves_db)
    assert np.abs(copy_of(samples, 44100, cover_of(flat)) - samples).max() < 1e-6


def test_a_longer_recording_takes_no_more_memory(call, shield):
    def most_bytes(count):
        tracemalloc.start()
        blocks = protected(itertools.repeat(call[None], count), 16000, 1, cover_of(shield))
        assert sum(map(len, blocks)) == count * len(call)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert most_bytes(30) < most_bytes(3) + 4 * call.nbytes


@pytest.mark.parametrize("way", WAYS)
def test_every_format_is_copied_at_its_own_rate_and_length(call, shield, way):
    file, raw = io.BytesIO(WAYS[way](call)), RawFormat(way) if way in RAW else None
    heard = AudioFile(file, "call", raw)
    rate, channels = heard.highest_rate, heard.channel_count
    reader, cover = Reader(file, "call", raw, rate), cover_of(shield, channels=channels)
    copy = np.concatenate(list(protected(reader, rate, channels, cover)))
    assert rate == {"joined wav": 24000, "two rates": 32000}.get(way, rate) >= heard.source_rate
    assert copy.shape == (pytest.approx(heard.duration_s * rate, abs=3), channels)
    assert np.isfinite(copy).all()
