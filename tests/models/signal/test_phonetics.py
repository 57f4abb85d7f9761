"""Pitch and formants against Praat's, and every measure against speech whose values are known."""

from functools import cache

import numpy as np
import parselmouth
import pytest
from scipy.signal import butter, lfilter, sosfilt

import resources
from app.intake.phonetics import band_hz, tracks, voice_profile
from models.audio.decode import decode
from models.signal.band import to_narrowband
from models.signal.pitch import pitch_track
from models.signal.syllables import speaking_rate

RATE = 16_000
SYLLABLES = {"a": 49, "b": 47, "c": 48, "d": 47, "stranger": 48}  # in each demo call's text
both_bands = pytest.mark.parametrize("band", [8000, 4000])


def through(samples, band):
    if band == 8000:
        return samples
    telephone = sosfilt(butter(4, (300, 3400), "band", fs=RATE, output="sos"), samples)
    return to_narrowband(telephone.astype(np.float32))


@cache
def call(voice, band):
    path = resources.FOLDER / "demo" / "calls" / f"synthetic-{voice}.opus"
    return through(decode(path).channels[0], band)


def vowel(pitch, seconds):
    """Pulses through the resonances of a uniform tube: 500 Hz, 1500 Hz and so on."""
    pulses = np.diff(np.floor(np.arange(round(seconds * RATE) + 1) * pitch / RATE))
    samples = lfilter([1], [1, -0.9], pulses - pulses.mean())
    for hertz in range(500, 8000, 1000):
        pole = np.exp(np.pi * (-90 + 2j * hertz) / RATE)
        samples = lfilter([1], np.poly([pole, pole.conjugate()]), samples)
    return (samples / np.abs(samples).max()).astype(np.float32)


@both_bands
@pytest.mark.parametrize("voice", "ab")
def test_pitch_and_formants_are_praats(voice, band):
    samples = call(voice, band)[: 6 * RATE - 2]  # at this length, Praat's frames fall on ours
    assert band_hz(samples) == band
    ours, sound = tracks(samples, (0, 6), band), parselmouth.Sound(samples.astype(float), RATE)
    track = sound.to_pitch_ac(0.01, 60, pitch_ceiling=600)
    pitch = np.nan_to_num([track.get_value_at_time(at) for at in ours.times_s])
    voiced = (pitch > 0) & (ours.pitch > 0)
    assert voiced.sum() > 200 and np.mean((pitch > 0) == (ours.pitch > 0)) > 0.93
    assert np.mean(np.abs(ours.pitch[voiced] / pitch[voiced] - 1) < 0.02) > 0.95
    formants = sound.to_formant_burg(0.01, *{8000: (5, 5500), 4000: (4, 4000)}[band])
    for number, found in enumerate(ours.formants[voiced].T, 1):
        praats = [formants.get_value_at_time(number, at) for at in ours.times_s[voiced]]
        assert np.mean(np.abs(found / praats - 1) < 0.05) > 0.95


@both_bands
@pytest.mark.parametrize("pitch", [80, 125, 200])
def test_a_built_vowel_gives_its_own_pitch_and_formants(pitch, band):
    found = tracks(through(vowel(pitch, 0.5), band), (0.2, 0.3), band)
    assert np.median(found.pitch) == pytest.approx(pitch, rel=0.01)
    # Linear prediction is drawn to the nearest harmonic, so a higher voice is measured worse.
    tube = pytest.approx([500, 1500, 2500], rel=0.07, abs=0.7 * pitch)
    assert np.median(found.formants, axis=0) == tube


@both_bands
@pytest.mark.parametrize("rate", [3, 5, 7])
def test_syllables_at_a_known_rate_give_it_whatever_the_pauses(rate, band):
    phrase = vowel(125, 2) * (0.55 - 0.45 * np.cos(2 * np.pi * rate * np.arange(2 * RATE) / RATE))
    samples = through(np.concatenate([phrase, np.zeros(RATE), phrase], dtype=np.float32), band)
    assert speaking_rate(samples, pitch_track(samples)) == pytest.approx(rate, rel=0.05)


@both_bands
@pytest.mark.parametrize("voice", SYLLABLES)
def test_the_rate_of_a_known_text_is_within_a_fifth(voice, band):
    wide, samples = call(voice, 8000), call(voice, band)
    intensity = parselmouth.Sound(wide.astype(float), RATE).to_intensity(time_step=0.01).values[0]
    gaps = np.diff(np.flatnonzero(intensity > intensity.max() - 30)) / 100
    known = SYLLABLES[voice] / gaps[gaps < 0.3].sum()
    assert speaking_rate(samples, pitch_track(samples)) == pytest.approx(known, rel=0.2)


def test_a_profile_holds_nothing_of_the_other_speaker():
    samples = np.concatenate([vowel(100, 1), vowel(200, 2), vowel(100, 1)])
    profile = voice_profile(samples, [(0, 1), (3, 4)])
    assert profile.measured_s == 2 and profile.pitches.max() < 110
    assert 90 < profile.tracks.pitch.max() < 110 and not profile.levels[:, 210:].any()


@pytest.mark.parametrize("length", [100, RATE])
def test_silence_has_no_pitch_and_no_rate(length):
    profile = voice_profile(np.zeros(length, np.float16), [(0, length / RATE)])
    assert profile.rate is None and not profile.pitches.size and not profile.tracks.formants.any()
