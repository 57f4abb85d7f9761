"""From a trained network to a model folder that the application loads."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors.torch import save_file
from tqdm import tqdm

from models.audio.channels import to_signal
from models.audio.decode import decode
from models.calibration.fitting.fit import fit_calibration
from models.calibration.storage import save_calibration
from models.diarisation.vad import SpeechDetector
from models.engines import ge2e
from models.engines.disguise import CHANGER, DisguiseDetector
from models.engines.encoder import Encoder, Encoding
from models.engines.trident import TridentEngine
from models.errors import AudioError
from models.model import CARD, WEIGHTS, Model, metadata, open_model
from models.network.packing import pack
from models.signal.speech import LEAST_SPEECH_S, Speech
from models.training.data.dataset import Dataset
from models.training.export.card import model_card
from models.training.export.publishing import draft_for
from models.training.fitting.detector import Heard, detection_eers, fit_detector
from models.training.fitting.probe import fit_probe
from models.training.learning.loop import Learner
from models.training.recipe import Recipe
from models.training.speech.lists import family_of
from models.trials.cache import cached
from models.trials.corpus import Corpus, embed_corpus
from models.trials.lists import Entry
from models.voiceprint import Voiceprint


@dataclass(frozen=True)
class Validation:
    """Speakers whom the network never heard."""

    lists: Sequence[tuple[str, Sequence[Entry]]]  # each with its name
    cohort: Sequence[Entry] = ()
    cache: Path | None = None  # where to leave their voiceprints for `trident evaluate`


def export(
    learner: Learner, recipe: Recipe, dataset: Dataset, validation: Validation, folder: Path
) -> Model:
    """Write the weights and the card and, given validation lists, the calibration."""
    with draft_for(folder) as draft:
        _write(learner, recipe, dataset, validation, draft)
    return open_model(folder)


def _write(
    learner: Learner, recipe: Recipe, dataset: Dataset, validation: Validation, folder: Path
) -> None:
    encoder = _encoder(learner, recipe)
    in_use = deepcopy(encoder)  # fit and measure with the arithmetic that casework will use
    pack(in_use.network)
    fit_probe(in_use, dataset)
    encoder.probe = in_use.probe
    hearing = _Hearing(in_use)
    families = [name.partition("/")[0] for name in dataset.classes.methods[1:]]
    detector, detection = None, {}
    if recipe.size.method_branch and families:
        entries = [entry for _, entries in validation.lists for entry in entries]
        encoding = hearing.of_all(entries)
        detector, detection = fit_detector(families, encoding), detection_eers(families, encoding)
    model = _save(encoder, recipe, detector, dataset.methods, folder)

    engine = TridentEngine(model)

    def corpus(name: str, entries: Sequence[Entry]) -> Corpus:
        def embed(path: Path) -> Voiceprint | None:
            return engine.voiceprint(*found) if (found := hearing.of(path)) else None

        keep = cached(embed, model, validation.cache) if validation.cache else embed
        return embed_corpus(name, tqdm(entries, name, unit="clip", mininterval=5), keep)

    corpora = [corpus(name, entries) for name, entries in validation.lists]
    card = model_card(model, recipe, dataset, corpora, detection, _namings(corpora, recipe))
    (folder / CARD).write_text(card, "utf-8")
    if corpora:
        cohort = corpus("cohort", validation.cohort) if validation.cohort else None
        save_calibration(fit_calibration(corpora, cohort).calibration, model.calibration)


def _namings(corpora: Sequence[Corpus], recipe: Recipe) -> list[tuple[str, str]]:
    """The true and the named family of each disguised probe whose method is listed."""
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


def _halved(encoder: Encoder) -> dict[str, torch.Tensor]:
    """Matrices in half precision, which halves the file. The probe's terms nearly cancel."""
    return {
        name: tensor.half() if tensor.ndim > 1 and not name.startswith("probe.") else tensor
        for name, tensor in encoder.state_dict().items()
    }


class _Hearing:
    """Remembers each recording, since the detector is fitted before voiceprints can be made."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder, self._detector = encoder, SpeechDetector()
        self._heard: dict[Path, tuple[Speech, Encoding] | None] = {}

    def of(self, path: Path) -> tuple[Speech, Encoding] | None:
        if path not in self._heard:
            speech = self._detector.find(to_signal(decode(path, str(path))).samples)
            enough = speech.seconds >= LEAST_SPEECH_S
            self._heard[path] = (speech, self._encoder.encode(speech.samples)) if enough else None
        return self._heard[path]

    def of_all(self, entries: Sequence[Entry]) -> Heard:
        found = []
        for entry in tqdm(entries, "Disguise", mininterval=5):
            try:
                if encoding := self.of(entry.path):
                    found.append((entry, encoding[1]))
            except AudioError as error:
                tqdm.write(f"Skipped: {error}")
        return found


def _save(
    encoder: Encoder,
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
    dimension = ge2e.DIMENSION + 2 * recipe.size.embedding
    facts = metadata(recipe.name, "trident", dimension, detector is not None, settings)
    save_file(_halved(encoder), folder / WEIGHTS, facts)
    return open_model(folder)
