"""From a trained network to a model folder that the application loads."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save
from torch import Tensor, nn
from tqdm import tqdm

from models.calibration.fitting.fit import fit_calibration
from models.calibration.storage import save_calibration
from models.engines import ge2e
from models.engines.disguise import CHANGER, DisguiseDetector
from models.engines.encoder import Encoder
from models.engines.heads import PREFIX, Heads
from models.engines.trident import TridentEngine
from models.model import CARD, WEIGHTS, Model, metadata, open_model
from models.network.packing import pack
from models.training.data.dataset import Dataset
from models.training.export.card import model_card
from models.training.export.publishing import draft_for
from models.training.export.validating import Encodings, ValidationLists
from models.training.fitting.classifiers import fit_artefact_detector
from models.training.fitting.detector import detection_eers, fit_detector
from models.training.fitting.heads import fit_heads
from models.training.learning.loop import Learner
from models.training.recipe import Recipe
from models.training.speech.lists import family_of
from models.trials.cache import cached
from models.trials.corpus import Corpus, embed_corpus
from models.trials.lists import Entry

# The terms of these linear models nearly cancel, so half precision would spoil them.
_FULL_PRECISION = ("probe.", "classifier.", "degradation.", "back_end.shift.")


def export(
    learner: Learner,
    recipe: Recipe,
    dataset: Dataset,
    validation: ValidationLists,
    folder: Path,
    start: Model | None = None,
) -> Model:
    """Write the weights and the card and, given validation lists, the calibration.

    `start` is the model whose network the learner began as.
    """
    with draft_for(folder) as draft:
        _write(learner, recipe, dataset, validation, draft, start)
    return open_model(folder)


def _write(
    learner: Learner,
    recipe: Recipe,
    dataset: Dataset,
    validation: ValidationLists,
    folder: Path,
    start: Model | None,
) -> None:
    encoder = _encoder(learner, recipe)
    packed = deepcopy(encoder)  # fit and measure with the arithmetic that casework will use
    pack(packed.network)
    heads = _fit_to_clips(packed, recipe, dataset)
    encoder.probe = packed.probe
    encodings = Encodings(packed)
    families = [name.partition("/")[0] for name in dataset.classes.methods[1:]]
    detector, detection = None, {}
    if recipe.size.method_branch and families:
        examples = encodings.examples(validation.entries, heads)
        detector, detection = fit_detector(families, examples), detection_eers(families, examples)
    seen = {*dataset.methods, *(start.settings.get("converters_seen", ()) if start else ())}
    model = _save(encoder, heads, recipe, detector, sorted(seen), folder)

    engine = TridentEngine(model)
    if engine.heads:
        engine.heads.features = dataset.clips.features

    def corpus(name: str, entries: Sequence[Entry]) -> Corpus:
        embed = partial(encodings.voiceprint, engine)
        keep = cached(embed, model, validation.cache) if validation.cache else embed
        return embed_corpus(name, tqdm(entries, name, unit="clip", mininterval=5), keep)

    corpora = [corpus(name, entries) for name, entries in validation.lists]
    guesses = _family_guesses(corpora, recipe)
    card = model_card(model, recipe, dataset, corpora, detection, guesses, start)
    (folder / CARD).write_text(card, "utf-8")
    if corpora:
        cohort = corpus("cohort", validation.cohort) if validation.cohort else None
        save_calibration(fit_calibration(corpora, cohort).calibration, model.calibration)


def _fit_to_clips(encoder: Encoder, recipe: Recipe, dataset: Dataset) -> Heads | None:
    """Fit the encoder's artefact detector in place, and any heads that the recipe asks for."""
    clips = [clip for clip in dataset.clips.clips if dataset.trains_on(clip.label)]
    progress = tqdm(clips, "Encoding", unit="clip", mininterval=5)
    encodings = [encoder.encode(clip.read()) for clip in progress]
    if clips:
        statistics = torch.from_numpy(np.stack([each.statistics for each in encodings]))
        encoder.probe = fit_artefact_detector(statistics, [clip.label for clip in clips])
    if recipe.pronunciation is None:
        return None
    heads = fit_heads(clips, encodings, recipe.pronunciation)
    heads.load_state_dict(_halved(heads))
    return heads


def _family_guesses(corpora: Sequence[Corpus], recipe: Recipe) -> list[tuple[str, str]]:
    """The true and the guessed family of each disguised probe whose method is listed."""
    return [
        (CHANGER if e.condition == CHANGER else family_of(e.method, recipe.families), said.family)
        for corpus in corpora
        for e, voiceprint in corpus.probes
        if e.disguised and e.method and (said := voiceprint.disguise)
    ]


def _encoder(learner: Learner, recipe: Recipe) -> Encoder:
    encoder = Encoder(recipe.size, len(learner.losses.methods))
    encoder.network.load_state_dict(learner.network.state_dict())
    encoder.methods.copy_(learner.losses.methods.detach())
    encoder.ge2e = ge2e.bundled_ge2e()
    encoder.load_state_dict(_halved(encoder))  # from here on, measure what will be stored
    return encoder


def _halved(network: nn.Module) -> dict[str, Tensor]:
    """Matrices in half precision, which halves the file."""
    return {
        name: (t.half() if t.ndim > 1 and not name.startswith(_FULL_PRECISION) else t).contiguous()
        for name, t in network.state_dict().items()
    }


def _save(
    encoder: Encoder,
    heads: Heads | None,
    recipe: Recipe,
    detector: DisguiseDetector | None,
    seen: Sequence[str],
    folder: Path,
) -> Model:
    settings = {
        "size": asdict(recipe.size),
        "blend": asdict(recipe.blend),
        "method_count": len(encoder.methods),
        "converters_seen": seen,
        "disguise": detector and asdict(detector),
    }
    weights, dimension = _halved(encoder), ge2e.DIMENSION + 2 * recipe.size.embedding
    if heads:
        settings["heads"], dimension = asdict(heads.size), heads.size.dimension
        weights |= {PREFIX + name: tensor for name, tensor in _halved(heads).items()}
    facts = metadata(recipe.name, "trident", dimension, detector is not None, settings)
    (folder / WEIGHTS).write_bytes(save(weights, facts))  # `save_file` lets only its owner read
    return open_model(folder)
