import numpy as np
import pytest
import scipy.signal
import torch

from models.signal import changers
from models.signal.shifting import move_formants, play_faster
from models.signal.vocoder import analyse, synthesise, track_pitch


def vowel(pitch=125, formant=1000, seconds=1.5):
    """A pulse train through one resonance."""
    pulses = np.zeros(round(16000 * seconds))
    pulses[:: 16000 // pitch] = 1
    pole = 0.96 * np.exp(2j * np.pi * formant / 16000)
    samples = scipy.signal.lfilter([1], np.poly([pole, pole.conjugate()]).real, pulses)
    return (0.1 * samples / samples.std()).astype(np.float32)


def pitch_of(samples):
    middle = samples[4000:-4000]
    correlation = scipy.signal.correlate(middle, middle)[len(middle) - 1 :]
    return 16000 / (40 + (correlation[40:160] * np.linspace(1, 0.7, 120)).argmax())


def formant_of(samples):
    hertz, power = scipy.signal.welch(samples, 16000, nperseg=1024)
    return np.average(hertz, weights=power**2)


@pytest.mark.parametrize("pitch", [80, 125, 320])
def test_the_tracker_finds_the_pitch(pitch):
    track, voiced = track_pitch(torch.from_numpy(vowel(pitch)))
    assert float(track.median()) == pytest.approx(pitch, rel=0.02)
    assert voiced[5:-5].all()


def test_the_vocoder_keeps_pitch_formant_and_length():
    rebuilt = synthesise(analyse(vowel()), np.random.default_rng(0))
    assert len(rebuilt) == 24000
    assert pitch_of(rebuilt) == pytest.approx(125, rel=0.02)
    assert formant_of(rebuilt) == pytest.approx(1000, rel=0.05)


@pytest.mark.parametrize(
    ("change", "pitch", "formant"),
    [
        (lambda x: play_faster(changers.stretch_by_overlap(x, 1.26, 900), 4), 157.5, 1260),
        (lambda x: play_faster(changers.stretch_by_phase(x, 1.26, 768), 4), 157.5, 1260),
        (lambda x: changers.psola(x, 1.26, 1), 157.5, 1000),
        (lambda x: move_formants(x, 4), 125, 1260),
    ],
    ids=["overlap", "phase vocoder", "psola", "formants"],
)
def test_a_changer_moves_what_it_should_and_keeps_the_length(change, pitch, formant):
    changed = change(vowel())
    assert len(changed) == pytest.approx(24000, abs=20)
    assert pitch_of(changed) == pytest.approx(pitch, rel=0.02)
    assert formant_of(changed) == pytest.approx(formant, rel=0.07)


def test_a_random_changer_is_labelled_with_the_shift_it_made():
    random = np.random.default_rng(0)
    changed = [changers.change(vowel(), random) for _ in range(12)]
    shifted = [one for one in changed if one.pitch > 0]
    assert len(shifted) >= 3
    for one in shifted:
        assert pitch_of(one.samples) == pytest.approx(125 * 2 ** (one.pitch / 12), rel=0.03)
