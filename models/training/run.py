"""A whole training run: prepare, learn stage by stage, export."""

import hashlib
import os
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from tqdm import tqdm

from models.model import Model
from models.network.whisper import WINDOW
from models.training.checks import (
    require_disjoint_speakers,
    require_enough_to_calibrate,
    require_files,
)
from models.training.converters.spectral import SpectralConverter
from models.training.converters.targets import whisper_weights
from models.training.data.dataset import Dataset
from models.training.export.model_folder import export
from models.training.export.publishing import prepare_output
from models.training.export.validating import ValidationLists
from models.training.learning.continuing import place_centres, require_continuable, start_from_model
from models.training.learning.fresh import fit_converter, load_converter
from models.training.learning.loop import Learner, train_stage
from models.training.learning.pretrained import checked_ecapa, start_from_ecapa
from models.training.processes import Process, process_group
from models.training.recipe import Recipe


def train(
    lists: Sequence[Path],
    recipe: Recipe,
    validation: ValidationLists,
    output: Path,
    work: Path,
    ecapa: Path | None = None,
    workers: int = 0,
    start: Model | None = None,
) -> Model | None:
    """The network begins as that of `start`, as an `ecapa`, or afresh.

    Under `torchrun` the main process exports the model, and the others return None.
    """
    if start:
        require_continuable(start, recipe.size, output)
    ecapa = ecapa and checked_ecapa(ecapa, recipe.size)
    with process_group() as process:
        dataset = Dataset(lists, recipe, work, process, workers)
        if process.is_main:
            _check(validation, dataset)
            prepare_output(output)
        learner = learn(recipe, dataset, work / "checkpoints", process, ecapa, workers, start)
    return export(learner, recipe, dataset, validation, output, start) if process.is_main else None


def _check(validation: ValidationLists, dataset: Dataset) -> None:
    listed = validation.entries
    require_disjoint_speakers([*validation.cohort, *listed], dataset.speakers, dataset.paths)
    for name, entries in (*validation.lists, ("The cohort", validation.cohort)):
        require_files(name, (entry.path for entry in entries))
    if listed:
        require_enough_to_calibrate(listed)


def _compile(learner: Learner) -> None:
    if any(map(shutil.which, (os.environ.get("CXX", "g++"), "clang++", "cl"))):
        learner.network.compile()
    else:
        tqdm.write("No C++ compiler was found, so training goes without torch.compile.")


def learn(
    recipe: Recipe,
    dataset: Dataset,
    folder: Path,
    process: Process,
    ecapa: Path | None = None,
    workers: int = 0,
    start: Model | None = None,
) -> Learner:
    """Each stage keeps its checkpoint and curves in `folder`, and resumes from there."""
    classes = dataset.classes
    torch.manual_seed(recipe.seed)
    learner = Learner(recipe.size, classes)
    if start:
        start_from_model(learner, start)
    elif recipe.size.whisper_depth is not None:
        learner.network.whisper.load_pretrained(whisper_weights())
    if ecapa:
        start_from_ecapa(learner.network, ecapa)
    if recipe.compile:
        _compile(learner)
    folder.mkdir(parents=True, exist_ok=True)
    # A checkpoint is named after all that led to it, so a changed recipe never resumes a stale
    # one, and recipes that begin alike share their first stages.
    origin = recipe.size, recipe.fresh_converter, recipe.seed, classes, process.count
    history = hashlib.sha256(repr(origin).encode())
    history.update(ecapa.read_bytes() if ecapa else b"")
    history.update(start.sha256.encode() if start else b"")
    converter = _fresh_converter(recipe, dataset, folder, process, workers)
    for number, stage in enumerate(recipe.stages, 1):
        history.update(repr(stage).encode())
        checkpoint = folder / f"stage-{number}-{history.hexdigest()[:8]}.pt"
        seed = recipe.seed, number, process.rank
        batches = dataset.batches(stage, seed)
        if start and number == 1 and not checkpoint.exists():
            unconverted = dataset.batches(replace(stage, fresh=0), seed) if stage.fresh else batches
            place_centres(learner, unconverted, stage.batch, process.device, workers)
        train_stage(learner, batches, recipe, stage, checkpoint, process, workers, converter)
    return learner.cpu().eval()


def _fresh_converter(
    recipe: Recipe, dataset: Dataset, folder: Path, process: Process, workers: int
) -> SpectralConverter | None:
    """The main process fits it, if any stage needs it. Recipes in one folder share it."""
    stage = next((stage for stage in recipe.stages if stage.fresh), None)
    if stage is None:
        return None
    own, bands = recipe.fresh_converter, "htk" if recipe.size.whisper_depth is None else "whisper"
    path = folder / f"converter-{bands}-{own.width}-{own.steps}x{own.batch}.safetensors"
    crops = replace(stage, fresh=0, batch=own.batch, crop_frames=WINDOW)
    batches = dataset.batches(crops, (recipe.seed, 0))
    if process.is_main and not path.exists():
        fit_converter(recipe, batches, path, process.device, workers)
    process.wait_for_all()
    return load_converter(recipe, path, process.device)
