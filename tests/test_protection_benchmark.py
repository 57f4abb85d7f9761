import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.protection.cloners import OURS, attackers
from benchmarks.protection.copies import Copies
from benchmarks.protection.judging import CAM, PLAIN, Line
from benchmarks.protection.material import Clip
from benchmarks.protection.neural import best_path, joined
from benchmarks.protection.noise import NOISES, as_audible, speech_shaped
from benchmarks.protection.plan import Plan
from benchmarks.protection.tables import defence_table, interval
from benchmarks.protection.trials import UNCODED, Tally, attack
from models.errors import TrainingError
from models.protection.strength import DEFAULT_STRENGTH
from models.signal.speech import Speech
from models.voiceprint import unit

TONE = np.sin(np.arange(16_000) * 2 * np.pi * 130 / 16_000).astype(np.float32)


def cells(table, title):
    (row,) = (line for line in table.splitlines() if line.startswith(f"| {title} |"))
    return [cell.strip() for cell in row.split("|")[2:-1]]


@pytest.mark.parametrize("noise", NOISES.values())
def test_the_noise_costs_as_much_quality_as_the_copy(noise):
    """This quality is deaf to the first half, so equal power would be three times too much."""
    copy = TONE * np.repeat([1.04, 1.01], 8000)

    noisy = as_audible(TONE, noise(TONE), copy, lambda clean, each: -(each - clean)[8000:].std())

    assert (noisy - TONE)[8000:].std() == pytest.approx(0.01 * TONE.std(), rel=0.03)


def test_shaped_noise_follows_the_speech_in_time_and_frequency():
    noise = speech_shaped(np.pad(TONE, (0, 8000)))
    power = np.abs(np.fft.rfft(noise[:16_000])) ** 2

    assert not noise[17_000:].any()
    assert power[60:200].sum() > 0.95 * power.sum()


def test_splicing_cuts_only_where_that_gains_enough():
    similarity = np.zeros((5, 9), np.float32)
    similarity[range(5), [1, 2, 3, 6, 7]] = 0.9
    similarity[1, 8] = 0.95
    assert best_path(similarity) == [1, 2, 3, 6, 7]


def test_spliced_waves_stay_in_step():
    sound = joined(TONE, [3, 4, 20, 9, 31, 32, 14, 40])[320:-320]
    assert sound.std() == pytest.approx(TONE.std(), rel=0.01)


def attacker_of(tmp_path, command):
    plan = Plan(tmp_path, (), {"mine": command}, (), (), None, 1)
    return attackers(plan, None)["mine"]


def test_a_command_gets_the_stolen_clip_as_its_target(tmp_path):
    copy = "import shutil, sys; shutil.copy(*sys.argv[2:])"
    command = f'"{sys.executable}" -c "{copy}" {{source}} {{target}} {{output}}'

    clone = attacker_of(tmp_path, command)(3 * TONE)(TONE[:8000])

    assert clone == pytest.approx(TONE / 2, abs=0.01)


def test_a_command_without_a_target_is_refused(tmp_path):
    with pytest.raises(TrainingError, match=r"needs \{target\}"):
        attacker_of(tmp_path, f'"{sys.executable}" {{source}} {{output}}')


def test_a_copy_is_fitted_once_for_each_sound_and_strength(tmp_path):
    fits = []

    def fit(speech, strength):
        fits.append(strength)
        check = SimpleNamespace(passed_before=True, stopped=False)
        return SimpleNamespace(check=check, filter=SimpleNamespace(change=lambda x: len(fits) * x))

    def gain(speech, strength):
        copy = Copies(SimpleNamespace(fit=fit), tmp_path).protected(TONE, speech, strength)
        assert (copy.passed_before, copy.stopped) == (True, False)
        return round(copy.samples.max())

    usual, other = DEFAULT_STRENGTH, replace(DEFAULT_STRENGTH, semitones=3)
    runs = (TONE, usual), (TONE, other), (-TONE, usual), (TONE, usual)
    assert [gain(*run) for run in runs] == [2, 3, 4, 2]


def test_a_judge_accepts_its_share_of_strangers():
    voices = unit(np.random.default_rng(0).standard_normal((41, 16)))
    line = Line(voices[:, None], dict(enumerate(voices[:, None])))

    accepted = np.array([line.accepts(voice) for voice in voices])

    assert accepted.diagonal().all()
    assert accepted[~np.eye(41, dtype=bool)].mean() == pytest.approx(0.025, abs=0.002)


def test_only_accepted_clones_count_and_both_judges_must_refuse():
    """Here a sound is two numbers, and a judge accepts it if its own one is 1 or more."""
    judges = {CAM: lambda sound: sound[0], PLAIN: lambda sound: sound[1]}
    line = SimpleNamespace(accepts=lambda value: np.array([value >= 1, False]))
    sentences = [np.array(words) for words in ([1, 1], [0, 3], [0, 0])]
    material = SimpleNamespace(lines={CAM: line, PLAIN: line}, sentences=lambda _: sentences)
    voice = np.ones(2, np.float32)
    clip = Clip(0, voice, Speech.cut(voice, [(0, 1)]))
    cloners = {OURS: lambda stolen: lambda words: words * stolen, "Mute": lambda _: np.zeros_like}
    versions = {(UNCODED, "Unprotected"): voice, (UNCODED, "Standard"): voice / 2}
    tally = Tally()

    attack(clip, versions, cloners, judges, material, tally)

    table = defence_table([tally])
    assert cells(table, "Unprotected clones that are accepted, and count")[:2] == [
        "2 of 3",
        "0 of 3",
    ]
    assert cells(table, "Unprotected")[:2] == ["0% (0–0)", ""]
    assert cells(table, "Standard") == ["50% (50–50)", "", "100% (100–100)"]
    assert cells(table, "Standard, before CAM++ alone")[0] == "1 of 1"


def test_the_interval_resamples_speakers_and_not_clones():
    assert interval(np.array([[50, 50], [0, 50], [0, 0]])) == "50% (0–100)"
