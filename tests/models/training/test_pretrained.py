"""Given SpeechBrain's weights, our networks give the embedding that its own code gives."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from torch.nn import functional as F

from app.added_voice.folder import write_weights
from app.added_voice.speaker_model import read_speaker_model
from app.job import Job
from models.engines.trident import TridentEngine, load_networks
from models.errors import TrainingError
from models.model import bundled_model
from models.network.ecapa import WEIGHTS, load_ecapa, read_ecapa
from models.network.trident import SIZES
from models.signal.band import to_narrowband
from models.signal.mel import MelPower
from models.signal.speech import Speech, at_level
from models.training.data.dataset import Dataset
from models.training.export.model_folder import export
from models.training.export.validating import ValidationLists
from models.training.learning.loop import Learner
from models.training.learning.pretrained import checked_ecapa, start_from_ecapa
from models.training.processes import Process
from models.training.recipe import read_recipe
from models.units import SAMPLE_RATE

RECIPE = """
name = "Narrow"
size = "paper"
network = { channels = 64, squeeze = 16, attention = 16 }
clips = { seconds = { "*" = [0, 0] } }

[[stage]]
steps = 1
batch = 4
mix = { "speech:*" = 1 }
augmentation = { equalise = 0, telephone_band = 0, drop = 0 }  # these change the mel power itself
"""
SIZE = replace(SIZES["paper"], channels=64, squeeze=16, attention=16)
KINDS = {
    "wideband": lambda speech: speech,
    "telephone": to_narrowband,
    "short": lambda speech: speech[:SAMPLE_RATE],
    "quiet": lambda speech: at_level(speech, -60),
    "partly silent": lambda speech: np.insert(speech, 20_000, np.zeros(2 * SAMPLE_RATE)),
    "long": lambda speech: np.resize(speech, 45 * SAMPLE_RATE),
}


@pytest.fixture(scope="module")
def speech(speech_of):
    return speech_of("calls/synthetic-a.opus").samples[: 5 * SAMPLE_RATE + 77]


@pytest.fixture(scope="module")
def started(repository, lab, tmp_path_factory):
    """A run before its first step: its network, its batches, and the exported model."""
    work = tmp_path_factory.mktemp("started")
    (work / "recipe.toml").write_text(RECIPE)
    recipe = read_recipe(str(work / "recipe.toml"))
    dataset = Dataset([lab / "speech.csv"], recipe, work, Process(torch.device("cpu")))
    learner = Learner(recipe.size, dataset.classes).eval()
    start_from_ecapa(learner.network, repository)
    model = export(learner, recipe, dataset, ValidationLists([]), work / "model")
    return learner.network, dataset.batches(recipe.stages[0], (0,)), model


def embedding(classifier, samples):
    return classifier.encode_batch(torch.as_tensor(samples))[0, 0]


def cosine(one, other):
    return F.cosine_similarity(torch.as_tensor(one), other, dim=0).item()


def test_their_network_tells_the_clips_apart(theirs, speech, speech_of):
    """Otherwise any front end would reach the cosines below."""
    others = speech_of("calls/synthetic-b.opus").samples[: len(speech)], to_narrowband(speech)
    assert max(cosine(embedding(theirs, speech), embedding(theirs, x)) for x in others) < 0.9


@pytest.mark.parametrize("kind", [*KINDS, "below their floor"])
def test_a_loaded_ecapa_gives_their_embedding(theirs, repository, speech, kind):
    samples = KINDS[kind](speech) if kind in KINDS else at_level(speech, -100)
    ours = load_ecapa(read_ecapa(repository))(torch.from_numpy(samples))
    np.testing.assert_allclose(ours, embedding(theirs, samples), atol=1e-3)


def test_an_ecapa_of_any_widths_loads(their_classifier, speech):
    other = their_classifier(60, channels=[24] * 4 + [40], res2net_scale=4, lin_neurons=7)
    ours = load_ecapa(other.mods.embedding_model.state_dict())(torch.from_numpy(speech))
    np.testing.assert_allclose(ours, embedding(other, speech), atol=1e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_both_voices_of_the_exported_model_start_as_their_embedding(theirs, started, speech, kind):
    samples = KINDS[kind](speech)
    voiceprint = TridentEngine(started[2]).embed(Speech(samples))
    _, plain, recovered = voiceprint.parts
    wanted = embedding(theirs, samples)
    assert min(cosine(plain, wanted), cosine(recovered, wanted)) >= 0.9999


def test_a_training_batch_starts_as_their_embeddings(theirs, started, monkeypatch):
    network, batches, _ = started
    crops, forward = [], MelPower.forward
    monkeypatch.setattr(MelPower, "forward", lambda mel, x: crops.append(x) or forward(mel, x))
    batch = batches[0]
    found = network(batch.power, batch.auxiliary).source
    # A crop's last sample would begin one more frame, which a batch leaves out.
    pairs = zip(found, crops, strict=True)
    assert min(cosine(ours, embedding(theirs, crop[:-1])) for ours, crop in pairs) >= 0.9999


def test_unbroken_speech_is_still_judged_by_window_and_shows_its_line(started, speech):
    encoder, _ = load_networks(started[2])
    wide, windows = encoder.encode_by_window(speech)
    assert len(windows) == 3
    lost = wide.statistics - encoder.encode(to_narrowband(speech)).statistics
    assert lost[65] > 10  # decibels, in the band at 4.7 kHz


def test_the_weights_may_be_a_file_or_its_folder(repository, tmp_path):
    save_file(read_ecapa(repository), tmp_path / "own.safetensors")
    for file in (repository / WEIGHTS, tmp_path / "own.safetensors"):
        assert checked_ecapa(file, SIZE) == file
    assert checked_ecapa(repository, SIZE) == repository / WEIGHTS


@pytest.mark.parametrize(
    ("size", "message"),
    [
        (replace(SIZE, channels=32), r"stem.linear.weight is \(64, 400\) there and \(32, 400\)"),
        (replace(SIZE, scale=4), "doesn't fit this network"),
        (replace(SIZE, embedding=128), "doesn't fit this network"),
        (replace(SIZE, stride=2), "Use the size 'paper'"),
        (SIZES["compact"], "Use the size 'paper'"),
    ],
)
def test_a_network_of_another_size_is_refused(repository, size, message):
    with pytest.raises(TrainingError, match=message):
        checked_ecapa(repository, size)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda weights: {"weight": torch.ones(2)}, "aren't the weights of a SpeechBrain ECAPA"),
        (lambda weights: {k: v for k, v in weights.items() if "asp_bn" not in k}, "is missing"),
        (lambda weights: weights | {"blocks.4.x": torch.ones(1)}, "is extra"),
        (lambda weights: weights | {"fc.conv.bias": torch.full((192,), torch.nan)}, "damaged"),
        (lambda weights: {"model": weights}, "plain weights"),
        (lambda weights: weights | {"code": SIZE}, "plain weights"),
    ],
)
def test_other_weights_are_refused(repository, tmp_path, change, message):
    torch.save(change(read_ecapa(repository)), tmp_path / WEIGHTS)
    with pytest.raises(TrainingError, match=message):
        checked_ecapa(tmp_path, SIZE)


def test_an_incomplete_download_is_refused(repository, tmp_path):
    with pytest.raises(TrainingError, match=f"{WEIGHTS} is missing"):
        checked_ecapa(tmp_path, SIZE)
    whole = (repository / WEIGHTS).read_bytes()
    for content in (b"", whole[:30_000], b"version https://git-lfs.github.com/spec/v1\n"):
        (tmp_path / WEIGHTS).write_bytes(content)
        with pytest.raises(TrainingError, match="Download it again"):
            checked_ecapa(tmp_path, SIZE)


def test_their_folder_can_be_added_to_trident(theirs, repository, speech, tmp_path, monkeypatch):
    monkeypatch.setattr("app.added_voice.speaker_model.run_once", lambda task, *_: task(print))
    added = read_speaker_model(str(repository), Job())
    engine = TridentEngine(write_weights(bundled_model(), added, 192, tmp_path))
    found = torch.from_numpy(engine.embed(Speech(speech)).parts[-1])
    assert F.cosine_similarity(found, embedding(theirs, speech), dim=0) > 0.9999
