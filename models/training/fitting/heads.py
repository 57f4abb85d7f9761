"""Fitting all of a model's heads to the whole clips of its dataset."""

from collections.abc import Sequence

import numpy as np
import torch
from tqdm import tqdm

from models.engines.encoder import Encoding
from models.engines.heads import Heads, HeadsSize
from models.errors import TrainingError
from models.network import script
from models.network.classifier import statistics_of
from models.network.pronunciation import PronunciationSize
from models.training.data.clips import WholeClip
from models.training.fitting.back_end import fit_back_end
from models.training.fitting.classifiers import fit_classifier
from models.training.fitting.crop_classifiers import (
    FRAME_WIDTH,
    PHASE_WIDTH,
    fit_frame_classifier,
    fit_phase_classifier,
)
from models.training.fitting.pronunciation import fit_pronunciation
from models.training.fitting.script import fit_script
from models.training.speech.shard import GENUINE

_COHORT = 400  # the most clips in the cohort, each of another speaker
_LEAST_SPEAKERS = 3


def fit_heads(
    clips: Sequence[WholeClip], encodings: Sequence[Encoding], size: PronunciationSize
) -> Heads:
    genuine = [row for row, clip in enumerate(clips) if clip.label.family == GENUINE]
    if all(clips[row].original for row in genuine):
        raise TrainingError(
            "The back end is learnt from clips over poor lines, and there are none. "
            "Give the recipe's clips some hours of natural_lines."
        )
    statistics = torch.from_numpy(np.stack([each.statistics for each in encodings]))
    voices = zip(*(each.voices for each in encodings), strict=True)
    embeddings = [torch.from_numpy(np.stack(each)) for each in voices]
    shuffled = np.random.default_rng(0).permutation(genuine).tolist()
    cohort = list({clips[row].label.speaker: row for row in shuffled}.values())[:_COHORT]
    if len(cohort) < _LEAST_SPEAKERS:
        raise TrainingError(
            f"Pronunciation needs whole clips of {_LEAST_SPEAKERS} or more speakers, and there are "
            f"{len(cohort)}. Give longer recordings, or lower the recipe's clips.seconds."
        )
    sizes = [each.shape[1] for each in embeddings]

    shape = size, statistics.shape[1], sizes, len(cohort), script.DIMENSION
    heads = Heads(HeadsSize(*shape, frame_classifier=FRAME_WIDTH, phase_classifier=PHASE_WIDTH))
    heads.features = clips[0].extract_features
    heads.back_end, heads.degradation = fit_back_end(clips, embeddings, statistics)
    heads.pronunciation = fit_pronunciation(clips, size)
    assert heads.script
    fit_script(heads.script, clips, heads.pronunciation.directions)
    both = torch.cat([_wav2vec2_statistics(clips), statistics], dim=1)
    fitted = fit_classifier(both, [clip.label for clip in clips])
    heads.classifier.load_state_dict(fitted.state_dict())
    heads.frame_classifier = fit_frame_classifier(clips)
    heads.phase_classifier = fit_phase_classifier(clips)
    for place, row in enumerate(cohort):
        parts = heads.parts(list(heads.windows(clips[row].read())), encodings[row])
        heads.cohort[place] = torch.from_numpy(np.concatenate(parts))
    return heads


def _wav2vec2_statistics(clips: Sequence[WholeClip]) -> torch.Tensor:
    progress = tqdm(clips, "Statistics", unit="clip", mininterval=5)
    return torch.stack([statistics_of(clip.features) for clip in progress])
