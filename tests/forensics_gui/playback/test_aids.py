import itertools

import numpy as np
import pytest
from scipy.signal import lfilter, welch

from forensics_gui.playback.aids import Aids, PlayedVoice, aided
from models.voiceprint import Disguise

RATE = 16000


def vowel(pitch, formant, seconds=2):
    """Pulses through one resonance."""
    pulses = np.diff(np.floor(np.arange(seconds * RATE + 1) * pitch / RATE))
    sound = lfilter([1, -1], [1, -2 * 0.96 * np.cos(2 * np.pi * formant / RATE), 0.96**2], pulses)
    return (0.5 * sound / np.abs(sound).max()).astype(np.float32)


def heard(samples, aids, **voice):
    pieces = iter(np.array_split(samples, 3))
    return np.concatenate(list(aided(pieces, samples, aids, PlayedVoice(**voice))))


def pitch_of(sound):
    middle = sound[8000:12000]
    return RATE / (60 + np.correlate(middle[60:], middle[:-220]).argmax())


def formant_of(sound):
    hertz, power = welch(sound, RATE, nperseg=128, nfft=2048)
    return hertz[power.argmax()]


def decibels(sound):
    return 10 * np.log10(np.mean(sound**2))


@pytest.mark.parametrize("speed", [0.5, 0.75])
def test_slow_playback_keeps_the_pitch_and_each_moment_in_its_place(speed):
    samples = np.concatenate([vowel(100, 800, 1), np.zeros(20 * RATE, np.float32), vowel(100, 800)])
    slow = heard(samples, Aids(speed))
    assert pitch_of(slow) == pytest.approx(100, abs=1)
    onset = 5 * RATE + np.argmax(np.abs(slow[5 * RATE :]) > 0.1)
    assert onset / RATE * speed == pytest.approx(21, abs=0.03)


@pytest.mark.parametrize(("pitch", "formants"), [(5, 5), (-4, -4), (6, 0)])
def test_a_restored_voice_has_its_own_pitch_and_formants_in_the_recordings_time(pitch, formants):
    changed = vowel(125 * 2 ** (pitch / 12), 1500 * 2 ** (formants / 12))
    restored = heard(changed, Aids(restored=True), disguise=Disguise(1, "changer", pitch, formants))
    assert pitch_of(restored) == pytest.approx(125, rel=0.02)
    assert formant_of(restored) == pytest.approx(1500, rel=0.06)
    assert len(restored) / RATE == pytest.approx(2, abs=0.1)


def test_a_voice_without_a_changer_is_left_as_it_is():
    samples = vowel(125, 800)
    same = heard(samples, Aids(restored=True), disguise=Disguise(0.1, "unknown"))
    assert same[: len(samples)] == pytest.approx(samples, abs=1e-6)


@pytest.mark.parametrize("band", [None, (300, 3400)])
def test_matched_voices_are_equally_loud_whatever_else_their_recordings_hold(band):
    hum = 0.3 * np.sin(np.arange(2 * RATE) * 2 * np.pi * 50 / RATE, dtype=np.float32)
    call = np.concatenate([vowel(100, 800) / 30, vowel(200, 800) * 1.8])
    before, aids = call.copy(), Aids(band=band, matched=True)
    caller = heard(call, aids, speech=[(0, 2)])
    reference = heard(vowel(125, 1500) + hum, aids)
    assert decibels(caller[:30000]) == pytest.approx(decibels(reference[:30000]), abs=0.5)
    assert band or np.abs(caller).max() <= 1  # the loud voice doesn't clip
    assert np.array_equal(call, before)


@pytest.mark.parametrize(("hertz", "passes"), [(100, False), (1000, True), (6000, False)])
def test_the_band_filter_passes_only_its_band(hertz, passes):
    tone = 0.5 * np.sin(np.arange(RATE) * 2 * np.pi * hertz / RATE).astype(np.float32)
    change = decibels(heard(tone, Aids(band=(300, 3400)))[4000:12000]) - decibels(tone)
    assert abs(change) < 0.1 if passes else change < -40


def test_playback_starts_without_reading_far_ahead():
    second, taken = vowel(100, 800, 1).astype(np.float16), itertools.count()
    endless = (second for _ in taken)
    voice = PlayedVoice(disguise=Disguise(1, "changer", 4, 0))
    assert len(next(aided(endless, second, Aids(0.5, (300, 3400), True, True), voice)))
    assert next(taken) == 1
