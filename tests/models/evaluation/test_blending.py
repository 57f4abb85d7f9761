from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from models.engines.added_voice import AddedVoice, with_part
from models.evaluation import blending
from models.evaluation.figures import top
from models.same_words import SameWords
from models.trials.corpus import Corpus
from models.trials.lists import Entry, ListError
from models.trials.scores import Trials
from models.voiceprint import Disguise, Voiceprint, query, scores, template, unit

VOICE = AddedVoice("lab", "wespeaker", "")


def corpus(own_noise, added_noise, disguise=0.0):
    random, clips = np.random.default_rng(0), []
    for number, voice in enumerate(unit(random.normal(size=(20, 3, 32)))):
        for role in ("reference", "probe", "probe"):
            noise = np.array([[own_noise], [own_noise], [added_noise]])
            *parts, added = unit(voice + noise * unit(random.normal(size=(3, 32))))
            asked, heard = query(parts, [0.5, 0.5]), Disguise(disguise, "unknown")
            own = Voiceprint("", tuple(parts), asked[None], 10, False, heard, asked)
            clips.append((Entry(Path(), str(number), role), with_part(own, added)))
    return Corpus("lab", tuple(clips))


@pytest.mark.parametrize(("disguise", "counts"), [(0.1, 1), (0.375, 0.5), (0.5, 0), (0.99, 0)])
def test_the_added_voice_counts_only_as_far_as_no_disguise_is_heard(disguise, counts):
    one = np.ones(1, np.float32)
    words = SameWords.of(query([one, one], [0, 1]), 10, 0.1)
    asked = query([one, one], [0.4, 0.3])
    own = Voiceprint(
        "", (one, one), asked[None], 10, False, Disguise(disguise, ""), asked, 0, words
    )
    call = replace(VOICE, weights=(0.0, 0.5, 0.8)).weighed(with_part(own, one))
    before, after = 0.4 + 0.3 - 0.1, 0.5 * (0.3 - 0.1) + 0.8
    found = scores(call, template([call])[None])[0]
    assert found == pytest.approx(before + counts * (after - before))
    assert call.imitated @ template([call]) == pytest.approx(0.7)


def test_a_better_model_wins_on_other_speakers_and_scores_keep_their_scale():
    lab = corpus(own_noise=2, added_noise=0.5)
    before, after = Trials.of(lab), blending.cross_validated(VOICE, lab)
    assert top(1, before).value < 0.7 and top(1, after).value == 1
    fitted = Trials.of(blending.blended(blending.fitted(VOICE, lab), lab))
    own = before.is_target
    assert fitted.scores[own].mean() == pytest.approx(before.scores[own].mean(), abs=0.005)
    assert not np.allclose(fitted.scores, after.scores)


def test_a_useless_model_costs_nothing():
    lab = corpus(own_noise=0.8, added_noise=100)
    assert blending.fitted(VOICE, lab).weights[2] < 0.1
    assert top(1, blending.alone(lab)).value < 0.3
    assert top(1, blending.cross_validated(VOICE, lab)).value == 1


def test_calls_that_all_sound_disguised_fit_nothing():
    with pytest.raises(ListError, match="too few probes that sound undisguised"):
        blending.fitted(VOICE, corpus(1, 1, disguise=0.9))
