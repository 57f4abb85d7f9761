"""Running other makers' speaker models: ONNX exports, and SpeechBrain's ECAPA-TDNN."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import numpy as np
import safetensors.torch
import torch

from models import onnx_file
from models.engines.added_voice import SPEECHBRAIN
from models.network.ecapa import load_ecapa, read_ecapa
from models.signal.kaldi import HAMMING, POVEY, log_filter_banks
from models.signal.speech import at_level
from models.units import SAMPLE_RATE, Floats
from models.voiceprint import unit

Network: TypeAlias = Callable[[Floats], Floats]  # from samples to one vector

# The full scale of the samples, and the window, that each toolkit trains with.
_FRONT_ENDS = {onnx_file.WESPEAKER: (32768, HAMMING), onnx_file.SPEAKER_3D: (1, POVEY)}
_LEVEL_DBFS = -24.0  # keeps a quiet recording off the logarithm's floor
_PIECE_S = 30  # bounds the memory that a long call takes


def features(samples: Floats, family: str) -> Floats:
    """(frame, band): log filter banks with each band's mean removed, as both toolkits use."""
    full_scale, window = _FRONT_ENDS[family]
    banks = log_filter_banks(samples * full_scale, window, onnx_file.BANDS)
    return banks - banks.mean(axis=0)


def load_network(path: Path, content: bytes, family: str, device: torch.device) -> Network:
    """`content` is a model that was read from `path`. An ONNX model always runs on the CPU."""
    if family == SPEECHBRAIN:
        ecapa = load_ecapa(safetensors.torch.load(content)).to(device)
        return lambda samples: ecapa(torch.from_numpy(samples).to(device)).cpu().numpy()
    session = onnx_file.open_session(path, torch.get_num_threads(), content)
    return lambda samples: onnx_file.run(session, features(samples, family))[0]


def embedding_of(network: Network, samples: Floats) -> Floats:
    """The unit embedding of speech of any length and level."""
    samples = at_level(samples, _LEVEL_DBFS)
    pieces = np.array_split(samples, -(-len(samples) // (_PIECE_S * SAMPLE_RATE)))
    embeddings = np.array([network(piece) for piece in pieces])
    if not np.isfinite(embeddings).all():
        raise ValueError("the speaker model gave no number")
    return unit(unit(embeddings).mean(axis=0))


def ecapa_content(path: Path) -> bytes:
    """SpeechBrain's checkpoint as safetensors, so that no model folder holds a pickle."""
    weights = read_ecapa(path)
    load_ecapa(weights)  # raises if they are another network's
    return safetensors.torch.save(
        {name: each.contiguous().clone() for name, each in weights.items()}
    )
