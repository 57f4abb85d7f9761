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
from models.calibration.fitting import fit_calibration
from models.calibration.storage import save_calibration
from models.engines import ge2e
from models.engines.disguise import CHANGER, DisguiseJudge
from models.engines.listening import Impression, Listener
from models.engines.packing import pack
from models.engines.trident import TridentEngine
from models.errors import AudioError
from models.evaluation.cache import cached
from models.evaluation.corpus import Corpus, embed_corpus
from models.evaluation.lists import Entry
from models.model import CARD, WEIGHTS, Model, metadata, open_model
from models.speech import LEAST_SPEECH_S, Speech
from models.training.artefacts import fit_probe
from models.training.card import model_card
from models.training.corpus import family_of
from models.training.judging import Heard, detection_eers, fit_judge
from models.training.loop import Learner
from models.training.material import Material
from models.training.publishing import draft_for
from models.training.recipe import Recipe
from models.vad import SpeechDetector
from models.voiceprint import Voiceprint


@dataclass(frozen=True)
class Validation:
    """Speakers whom the network never heard."""

    lists: Sequence[tuple[str, Sequence[Entry]]]  # each with its name
    cohort: Sequence[Entry] = ()
    cache: Path | None = None  # where to leave their voiceprints for `trident evaluate`


def export(
    learner: Learner, recipe: Recipe, material: Material, validation: Validation, folder: Path
) -> Model:
    """Write the weights and the card and, given validation lists, the calibration."""
    with draft_for(folder) as draft:
        _write(learner, recipe, material, validation, draft)
    return open_model(folder)


def _write(
    learner: Learner, recipe: Recipe, material: Material, validation: Validation, folder: Path
) -> None:
    listener = _listener(learner, recipe)
    in_use = deepcopy(listener)  # fit and measure with the arithmetic that casework will use
    pack(in_use.network)
    fit_probe(in_use, material)
    listener.probe = in_use.probe
    hearing = _Hearing(in_use)
    families = [name.partition("/")[0] for name in material.classes.methods[1:]]
    judge, detection = None, {}
    if recipe.size.method_branch and families:
        entries = [entry for _, entries in validation.lists for entry in entries]
        heard = hearing.of_all(entries)
        judge, detection = fit_judge(families, heard), detection_eers(families, heard)
    model = _save(listener, recipe, judge, material.methods, folder)

    engine = TridentEngine(model)

    def corpus(name: str, entries: Sequence[Entry]) -> Corpus:
        def embed(path: Path) -> Voiceprint | None:
            return engine.voiceprint(*found) if (found := hearing.of(path)) else None

        keep = cached(embed, model, validation.cache) if validation.cache else embed
        return embed_corpus(name, tqdm(entries, name, unit="clip", mininterval=5), keep)

    corpora = [corpus(name, entries) for name, entries in validation.lists]
    card = model_card(model, recipe, material, corpora, detection, _namings(corpora, recipe))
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


def _listener(learner: Learner, recipe: Recipe) -> Listener:
    listener = Listener(recipe.size, len(learner.losses.methods))
    listener.network.load_state_dict(learner.network.state_dict())
    listener.methods.copy_(learner.losses.methods.detach())
    listener.ge2e = ge2e.bundled_ge2e()
    listener.load_state_dict(_halved(listener))  # from here on, judge what will be stored
    return listener


def _halved(listener: Listener) -> dict[str, torch.Tensor]:
    """Matrices in half precision, which halves the file. The probe's terms nearly cancel."""
    return {
        name: tensor.half() if tensor.ndim > 1 and not name.startswith("probe.") else tensor
        for name, tensor in listener.state_dict().items()
    }


class _Hearing:
    """Remembers each recording, since the judge is fitted before voiceprints can be made."""

    def __init__(self, listener: Listener) -> None:
        self._listener, self._detector = listener, SpeechDetector()
        self._heard: dict[Path, tuple[Speech, Impression] | None] = {}

    def of(self, path: Path) -> tuple[Speech, Impression] | None:
        if path not in self._heard:
            speech = self._detector.find(to_signal(decode(path, str(path))).samples)
            enough = speech.seconds >= LEAST_SPEECH_S
            self._heard[path] = (speech, self._listener.listen(speech.samples)) if enough else None
        return self._heard[path]

    def of_all(self, entries: Sequence[Entry]) -> Heard:
        found = []
        for entry in tqdm(entries, "Disguise", mininterval=5):
            try:
                if heard := self.of(entry.path):
                    found.append((entry, heard[1]))
            except AudioError as error:
                tqdm.write(f"Skipped: {error}")
        return found


def _save(
    listener: Listener,
    recipe: Recipe,
    judge: DisguiseJudge | None,
    seen: Sequence[str],
    folder: Path,
) -> Model:
    settings = {
        "size": asdict(recipe.size),
        "blend": asdict(recipe.blend),
        "method_count": len(listener.methods),
        "converters_seen": seen,
        "disguise": judge and asdict(judge),
    }
    dimension = ge2e.DIMENSION + 2 * recipe.size.embedding
    facts = metadata(recipe.name, "trident", dimension, judge is not None, settings)
    save_file(_halved(listener), folder / WEIGHTS, facts)
    return open_model(folder)
