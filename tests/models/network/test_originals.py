"""The networks that Trident writes out itself give what their makers' code gives.

Whisper and wav2vec2 are downloaded from Hugging Face once, about 530 MB in all.
"""

import json
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pytest
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch.nn import functional as F

from models.audio.blocks import BLOCK
from models.audio.decode import decode
from models.engines.ge2e import bundled_ge2e
from models.network import wav2vec2, whisper
from models.network.int8 import Int8Linear
from models.protection.cloning.cloner import embedding_of
from models.signal.mel import HOP, MelPower
from models.signal.speech import LEVEL_DBFS, at_level
from models.units import SAMPLE_RATE
from tools import make_wav2vec2

WHISPER, WAV2VEC2 = "openai/whisper-tiny", "facebook/wav2vec2-base-960h"
WHISPER_DEPTH = 4


@pytest.fixture(scope="module")
def transformers():
    """Imported here, so that collecting the other tests doesn't wait for it."""
    import transformers

    return transformers


@pytest.fixture(scope="module")
def speech(speech_of):
    """Two seconds, which is one window of the Whisper layers."""
    return at_level(speech_of("calls/synthetic-a.opus").samples[: whisper.WINDOW * HOP], LEVEL_DBFS)


@pytest.fixture(scope="module")
def our_whisper():
    layers = whisper.WhisperLayers(WHISPER_DEPTH)
    layers.load_pretrained(load_file(hf_hub_download(WHISPER, "model.safetensors")))
    return layers.requires_grad_(False)


@pytest.fixture(scope="module")
def their_whisper(transformers):
    """From log-mel features to each layer's output, less the position embeddings, as ours are."""
    encoder = transformers.WhisperModel.from_pretrained(WHISPER).encoder.requires_grad_(False)
    # The original insists on 30 s, so it is cut to the first positions, which ours keeps.
    positions = encoder.embed_positions.weight[: whisper.WINDOW // 2]
    encoder.embed_positions = torch.nn.Embedding.from_pretrained(positions)
    encoder.config.max_source_positions = len(positions)
    encoder.layer_norm = torch.nn.Identity()  # ours ends before the final normalisation
    return lambda features: [
        state - positions for state in encoder(features, output_hidden_states=True).hidden_states
    ]


@pytest.fixture(scope="module")
def whisper_features(transformers, speech):
    """(1, band, frame), by the original's feature extractor."""
    extract = transformers.WhisperFeatureExtractor.from_pretrained(WHISPER)
    found = extract(speech, sampling_rate=SAMPLE_RATE, max_length=len(speech), return_tensors="pt")
    return found.input_features


def test_whispers_layers_agree_on_the_same_features(our_whisper, their_whisper, whisper_features):
    power = 10 ** (4 * whisper_features.mT - 4) - 1e-7  # what our layers turn into those features
    for ours, theirs in zip(our_whisper(power), their_whisper(whisper_features), strict=True):
        assert (ours - theirs).abs().max() < 1e-4 * theirs.abs().max()


def test_whispers_layers_agree_from_the_samples(
    our_whisper, their_whisper, whisper_features, speech
):
    """Ours floors the spectrum at a fixed level, and the original at 80 dB under its peak."""
    power = MelPower(whisper.BANDS)(torch.from_numpy(speech))[None, : whisper.WINDOW]
    for ours, theirs in zip(our_whisper(power), their_whisper(whisper_features), strict=True):
        assert F.cosine_similarity(ours, theirs, dim=-1).mean() > 0.995


@pytest.fixture(scope="module")
def wav2vec2_cosines(transformers, speech):
    """For a network of ours: its frames' cosines with the original's, as (output, frame)."""
    extract = transformers.Wav2Vec2FeatureExtractor.from_pretrained(WAV2VEC2)
    original = transformers.Wav2Vec2Model.from_pretrained(WAV2VEC2).requires_grad_(False)
    inputs = extract(speech, sampling_rate=SAMPLE_RATE, return_tensors="pt").input_values
    found = original(inputs, output_hidden_states=True)
    theirs = [found.extract_features[0], *(found.hidden_states[k][0] for k in wav2vec2.KEPT_LAYERS)]

    @torch.inference_mode()
    def cosines(network):
        ours = network(torch.from_numpy(speech)).split([each.shape[1] for each in theirs], dim=1)
        return torch.stack([F.cosine_similarity(*pair) for pair in zip(ours, theirs, strict=True)])

    return cosines


def test_wav2vec2_agrees_in_every_frame_before_it_is_quantised(wav2vec2_cosines, monkeypatch):
    monkeypatch.setattr(
        make_wav2vec2, "quantised", lambda weight: (weight, torch.ones(len(weight)))
    )
    monkeypatch.setattr(Int8Linear, "forward", lambda own, x: F.linear(x, own.weight, own.bias))
    published = load_file(hf_hub_download(WAV2VEC2, "model.safetensors"))
    network = wav2vec2.Wav2Vec2()
    network.load_state_dict(make_wav2vec2.from_pretrained(published), assign=True)
    assert wav2vec2_cosines(network).min() > 0.99  # the attention may run in bfloat16


def test_the_bundled_wav2vec2_agrees_as_far_as_int8_allows(wav2vec2_cosines):
    cosines = wav2vec2_cosines(wav2vec2.bundled_wav2vec2(torch.device("cpu")))
    convolutions, *layers = cosines.mean(dim=1)
    assert convolutions > 0.95
    assert min(layers) > 0.96


def test_ge2e_agrees_with_resemblyzer(demo):
    """`tools/resemblyzer_table.py` wrote the table."""
    table = json.loads(Path(__file__).with_name("resemblyzer.json").read_text())
    samples, network = decode(demo / table["clip"]).channels[0], bundled_ge2e()

    first_window = network.embed_windows(samples).embeddings[0, -1]

    assert first_window == pytest.approx(table["first_window"], abs=1e-4)
    # The later windows lie at slightly other times, because ours never pads the last one.
    assert embedding_of(network, samples) @ table["whole_clip"] > 0.99


@pytest.mark.filterwarnings("ignore:`torch.jit.load` is deprecated")
@torch.inference_mode()
def test_silero_agrees_across_the_end_of_a_block(demo, detector):
    # Only the network is loaded, because importing the package limits torch to one thread.
    published = distribution("silero-vad").locate_file("silero_vad/data/silero_vad.jit")
    original = torch.jit.load(published)
    samples = np.resize(decode(demo / "calls/synthetic-a.opus").channels[0], BLOCK + SAMPLE_RATE)

    (theirs,) = original.audio_forward(torch.from_numpy(samples), SAMPLE_RATE).numpy()

    assert theirs.min() < 0.1 and theirs.max() > 0.9
    assert detector.probabilities(samples) == pytest.approx(theirs, abs=1e-4)
