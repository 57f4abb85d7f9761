"""Fitting an added voice's weights to labelled recordings, and measuring them on other speakers.

Every corpus here has that voice as its voiceprints' last part, which counts for nothing yet. Its
embeddings aren't centred on the corpus: that would make these few speakers look less alike than
strangers are, and so set the calibration's thresholds too low.
"""

from dataclasses import replace

import numpy as np

from models.calibration.labelled_pairs import FOLDS
from models.calibration.ratios import logistic_weights
from models.engines.added_voice import AddedVoice, presence
from models.trials.corpus import Corpus
from models.trials.lists import PROBE
from models.trials.rows import ListError
from models.trials.scores import Trials
from models.voiceprint import Voiceprint


def fitted(voice: AddedVoice, corpus: Corpus) -> AddedVoice:
    """The weights that best tell speakers apart in the undisguised probes.

    They are scaled so that a speaker's own score keeps its mean, which the imitation guard reads.
    """
    clips = tuple(
        (entry, voiceprint)
        for entry, voiceprint in corpus.clips
        if entry.role != PROBE or (presence(voiceprint) == 1 and not entry.disguised)
    )
    natural = Corpus(corpus.name, clips)
    same = Trials.of(natural).is_target.ravel() if natural.probes else np.zeros(0, bool)
    if same.all() or not same.any():
        raise ListError(
            f"{corpus.name} has too few probes that sound undisguised to fit a blend. Add speakers "
            "with two natural recordings each."
        )
    each = [replace(voice, weights=tuple(row)) for row in np.eye(len(voice.weights))]
    scores = np.array([Trials.of(blended(one, natural)).scores.ravel() for one in each]).T
    weights = logistic_weights(np.column_stack([np.ones(len(same)), scores]), same)[1:].clip(0)
    own = scores[same].mean(axis=0)
    if own @ weights <= 0:
        raise ListError(f"No model tells the speakers of {corpus.name} apart. Check their labels.")
    weights *= own @ AddedVoice.weights / (own @ weights)
    return replace(voice, weights=tuple(weights.round(3).tolist()))


def blended(voice: AddedVoice, corpus: Corpus, model: str = "") -> Corpus:
    """With the voiceprints that the `model` of this hash, which holds `voice`, would make."""
    clips = ((entry, replace(voice.weighed(v), model=model)) for entry, v in corpus.clips)
    return replace(corpus, clips=tuple(clips))


def cross_validated(voice: AddedVoice, corpus: Corpus) -> Trials:
    """Each probe is scored by weights that were fitted without its speaker."""
    trials = Trials.of(corpus)
    speakers = sorted({entry.speaker for entry, _ in corpus.clips})
    scores = np.empty_like(trials.scores)
    for fold in range(FOLDS):
        held_out = speakers[fold::FOLDS]
        others = replace(
            corpus, clips=tuple(c for c in corpus.clips if c[0].speaker not in held_out)
        )
        rows = np.isin([entry.speaker for entry in trials.probes], held_out)
        scores[rows] = Trials.of(blended(fitted(voice, others), corpus)).scores[rows]
    return replace(trials, scores=scores)


def alone(corpus: Corpus) -> Trials:
    """Scored by the added voice's cosine, whatever the disguise."""
    clips = (
        (entry, Voiceprint(v.model, v.parts[-1:], v.parts[-1][None], v.net_speech_s, v.narrowband))
        for entry, v in corpus.clips
    )
    return Trials.of(replace(corpus, clips=tuple(clips)))
