import numpy as np
import pytest
from scipy.signal import lfilter, welch

from models.protection.voice_filter import (
    BANDS,
    CONTEXT,
    HOP,
    VoiceFilter,
    spectra,
    spectral_shapes,
)


def vowel(formant_hz, pitch_hz=125):
    pulses = np.zeros(32_000)
    pulses[:: 16_000 // pitch_hz] = 1
    poles = [1, -2 * 0.95 * np.cos(2 * np.pi * formant_hz / 16_000), 0.95**2]
    sound = lfilter([1], poles, pulses)
    return (0.05 * sound / sound.std()).astype(np.float32)


def centroid(samples, around_hz):
    hertz, power = welch(samples, 16_000, nperseg=2048)
    return np.average(hertz, weights=power * (np.abs(hertz - around_hz) < 700))


def filter_of(samples, decibels=0.0, semitones=0.0, limit_db=None):
    centroids = spectral_shapes(spectra(samples))[50:51]
    return VoiceFilter(1.0, centroids, np.full((1, BANDS), decibels), semitones, limit_db)


def test_an_empty_filter_changes_nothing():
    assert np.abs(filter_of(vowel(1500)).change(vowel(1500))).max() < 1e-7


@pytest.mark.parametrize("formant_hz", [1500, 3000])
def test_a_formant_falls_by_about_its_semitone_and_the_pitch_stays(formant_hz):
    sound = vowel(formant_hz)
    lowered = sound + filter_of(sound, semitones=1).change(sound)

    moved = 12 * np.log2(centroid(lowered, formant_hz) / centroid(sound, formant_hz))
    assert -1.2 < moved < -0.6
    assert np.corrcoef(lowered[2000:20_000], lowered[2128:20_128])[0, 1] > 0.99


def test_no_gain_passes_the_limit():
    sound = vowel(1500)
    gains = filter_of(sound, 30, 9, limit_db=4).gains_db(spectra(sound))
    assert 3.9 < np.abs(gains).max() <= 4


def test_a_piece_agrees_with_the_whole_beyond_its_context(speech_of):
    speech, random = speech_of("calls/synthetic-a.opus").samples[:48_000], np.random.default_rng(0)
    centroids = spectral_shapes(spectra(speech))[::40]
    voice_filter = VoiceFilter(
        1.0, centroids, random.uniform(-2, 2, (len(centroids), BANDS)), 1.5, 8
    )

    piece = voice_filter.change(speech[100 * HOP : 200 * HOP])[CONTEXT:-CONTEXT]

    whole = voice_filter.change(speech)[100 * HOP + CONTEXT : 200 * HOP - CONTEXT]
    assert np.abs(piece - whole).max() < 1e-4 * np.abs(whole).max()


def test_digital_silence_stays_silent():
    assert not filter_of(vowel(1500), 5, 1, 8).change(np.zeros(4000, np.float32)).any()
