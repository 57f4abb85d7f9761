from dataclasses import replace

import numpy as np
import pytest
import torch

from models.engines.ge2e import bundled_ge2e
from models.protection.cloning.cloner import embedding_of
from models.protection.generator import bundled_generator
from models.protection.protector import Protector
from models.protection.strength import DEFAULT_STRENGTH, STRENGTHS
from models.signal.vocoder import analyse

QUICK = replace(DEFAULT_STRENGTH, steps=2)


@pytest.fixture(scope="module")
def protector():
    return Protector()


@pytest.fixture(scope="module")
def speech(speech_of):
    return speech_of("calls/synthetic-b.opus").samples[:96_000]


@pytest.fixture(scope="module")
def fitted(protector, speech):
    shares = []
    return protector.fit(speech, DEFAULT_STRENGTH, shares.append), shares


def test_a_clone_takes_the_voice_of_its_embedding_and_not_of_its_words(speech_of):
    encoder, cloner = bundled_ge2e(), bundled_generator().cloner
    voices = [speech_of(f"references/synthetic-{name}-2.opus").samples[:64_000] for name in "abc"]
    known, words = np.stack([encoder.embed(each) for each in voices]), analyse(voices[0])
    embeddings = (torch.from_numpy(embedding_of(encoder, each)) for each in voices)

    likeness = np.stack([known @ encoder.embed(cloner.speak(words, each)) for each in embeddings])

    assert likeness.argmax(axis=0).tolist() == [0, 1, 2]


def test_the_clone_moves_away_and_the_copy_stays_near(fitted):
    check = fitted[0].check
    assert check.after < check.before - 0.03
    assert check.copy > check.accepted_from + 0.2


def test_progress_rises_to_the_end(fitted):
    assert fitted[1] == sorted(set(fitted[1]))
    assert fitted[1][-1] == 1


def test_speech_that_it_was_not_fitted_on_is_protected_too(fitted, speech_of):
    embed, other = bundled_ge2e().embed, speech_of("references/synthetic-b-1.opus").samples
    change = fitted[0].filter.change(other)
    noise = np.random.default_rng(0).standard_normal(len(other), np.float32) * other.std() / 100

    assert embed(other + change) @ embed(other) < 0.85
    assert embed(other + noise) @ embed(other) > 0.95


def test_a_quiet_recording_gets_the_same_protection(protector, speech):
    loud, quiet = (protector.fit(speech[:40_000] * gain, QUICK).filter for gain in (1, 2**-9))
    difference = quiet.change(speech * 2**-9) * 2**9 - loud.change(speech)
    assert difference.std() < 0.02 * loud.change(speech).std()


@pytest.mark.parametrize("kind", ["a second of speech", "a steady tone", "noise"])
def test_anything_that_may_pass_for_a_voice_is_fitted(protector, speech, kind):
    sound = {
        "a second of speech": speech[:16_000],
        "a steady tone": 0.3 * np.sin(np.arange(32_000) * 2 * np.pi / 80),
        "noise": np.random.default_rng(0).normal(0, 0.1, 32_000),
    }[kind].astype(np.float32)

    fit = protector.fit(sound, QUICK)

    protected = sound + fit.filter.change(sound)
    assert 0.01 * sound.std() < (protected - sound).std()
    assert abs(20 * np.log10(protected.std() / sound.std())) < QUICK.limit_db
    assert all(-1 <= cosine <= 1 for cosine in (fit.check.before, fit.check.after))


def test_each_strength_changes_the_speech_more_than_the_last(protector, speech):
    fits = (protector.fit(speech[:32_000], replace(each, steps=2)) for each in STRENGTHS.values())
    light, standard, strong = (fit.filter.change(speech).std() for fit in fits)
    assert light < standard < strong
