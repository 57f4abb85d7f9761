"""What a fit states and guards, on voices that are random directions."""

from pathlib import Path

import numpy as np
import pytest

from models.calibration import Gallery, decide
from models.calibration.fitting.fit import fit_calibration
from models.trials.corpus import Corpus
from models.trials.lists import Entry
from models.voiceprint import Disguise, Voiceprint, unit

DIMENSION = 48


def voiceprint(vector, disguise):
    heard = Disguise(disguise, "unknown")
    return Voiceprint("model", (vector,), vector[None], 10, False, heard, vector)


def corpus(name, line):
    """20 natural speakers, to whom a shared line adds one direction."""
    random, clips = np.random.default_rng(list(name.encode())), []
    for number, voice in enumerate(unit(random.normal(size=(20, DIMENSION)))):
        for role in ("reference", "probe", "probe"):
            noise = 0.3 * unit(random.normal(size=DIMENSION))
            vector = unit(voice + noise + line * np.eye(DIMENSION)[0])
            entry = Entry(Path(), f"{name}{number}", role, "genuine")
            clips.append((entry, voiceprint(vector, random.uniform(0, 0.05))))
    return Corpus(name, tuple(clips))


@pytest.fixture(scope="module")
def fit():
    return fit_calibration([corpus("studio", 0), corpus("phone", 1)])


def test_the_stated_false_leads_are_those_of_the_worse_kind_of_gallery(fit):
    peers, mixed = (
        np.mean([[rates.false_lead for rates in getattr(check, kind)] for check in fit.checks], 0)
        for kind in ("among_peers", "among_strangers")
    )
    stated = [r.false_lead for r in fit.calibration.measured["search"]["wideband natural long"]]
    assert (mixed > peers + 0.01).any()
    assert np.array(stated) == pytest.approx(np.maximum(peers, mixed), abs=1e-6)


@pytest.mark.parametrize(("disguise", "lead"), [(0.02, True), (0.3, False)])
def test_natural_recordings_alone_teach_a_fit_to_doubt_a_call(fit, disguise, lead):
    voice = np.eye(DIMENSION, dtype=np.float32)[1]
    suspect = Gallery.of([[voiceprint(voice, 0)]])
    decision = decide(fit.calibration, voiceprint(voice, disguise), suspect, 0.01)
    assert (decision.lead, decision.ratios[0].value is not None) == (lead, lead)
    assert lead or "may be disguised" in decision.withheld


def test_the_rate_holds_against_a_suspect_of_the_callers_own_sex():
    random = np.random.default_rng(0)

    def voice(sex):
        return unit(unit(random.normal(size=DIMENSION)) + sex * np.eye(DIMENSION)[0])

    clips = [
        (Entry(Path(), str(number), role, "genuine"), voiceprint(unit(own + 0.1 * voice(0)), 0))
        for number, own in enumerate(voice(sex) for sex in (1, -1) * 40)
        for role in ("reference", "probe")
    ]
    calibration = fit_calibration([Corpus("both", tuple(clips))]).calibration
    suspects = (Gallery.of([[voiceprint(voice(1), 0)]]) for _ in range(500))
    leads = [decide(calibration, voiceprint(voice(1), 0), each, 0.2).lead for each in suspects]
    assert np.mean(leads) == pytest.approx(0.2, abs=0.06)


def test_links_state_the_rates_of_the_nearest_measured_size(fit):
    by_list = [check.links[-1] for check in fit.checks]
    stated = fit.calibration.rates("links", "", 30)
    assert stated.gallery_size == 20
    assert stated.miss == pytest.approx(np.mean([rates.miss for rates in by_list], 0), abs=1e-6)
    assert fit.calibration.rates("links", "", 61) is None
    assert fit.calibration.rates("imitation", "", 20) is None
