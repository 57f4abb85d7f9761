from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.protection.cloners import OURS
from benchmarks.protection.judging import CAM, PLAIN, Line
from benchmarks.protection.material import Clip
from benchmarks.protection.tables import defence_table, interval
from benchmarks.protection.trials import UNCODED, Tally, attack, noisy
from models.signal.speech import Speech
from models.voiceprint import unit


def cells(table, title):
    (row,) = (line for line in table.splitlines() if line.startswith(f"| {title} |"))
    return [cell.strip() for cell in row.split("|")[2:-1]]


def test_the_noise_is_as_strong_as_the_change():
    original = np.sin(np.arange(16_000), dtype=np.float32)
    assert (noisy(original, 1.2 * original) - original).std() == pytest.approx(0.141, abs=0.003)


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
    assert cells(table, "Standard") == ["50% (50–50)", "", "", "100%"]
    assert cells(table, "Standard, before CAM++ alone")[0] == "1 of 1"


def test_the_interval_resamples_speakers_and_not_clones():
    assert interval(np.array([[50, 50], [0, 50], [0, 0]])) == "50% (0–100)"
