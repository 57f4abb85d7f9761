"""Build the bundled GE2E model: its published weights, with a linear back end fitted by us.

python -m models.training.ge2e_back_end PRETRAINED.pt SHARD OUT_FOLDER
"""

from collections import defaultdict
from pathlib import Path

import click
import numpy as np
import torch
from safetensors.torch import save_file
from tqdm import tqdm

from models.engines.ge2e import DIMENSION, WINDOW, Ge2e
from models.model import WEIGHTS, metadata
from models.network.precision import mixed_precision
from models.signal import codecs
from models.signal.band import to_narrowband
from models.signal.mel import HOP
from models.training.speech.shard import Shard
from models.units import Floats
from models.voiceprint import unit

_CORPORA = ("libri/", "commonvoice/")  # the ones with sentences and varied microphones
_LEAST_S = 9.6
# The share of the mean that is removed, and the whitening's ridge. Both were chosen on the
# development lists.
_CENTRING, _SHRINKAGE = 0.5, 4.0


def within_speaker_whitening(embeddings: Floats, shrinkage: float) -> Floats:
    """Within-class covariance normalisation: a matrix, from (speaker, clip, dimension)."""
    own_variation = (embeddings - embeddings.mean(axis=1, keepdims=True)).reshape(
        -1, embeddings.shape[-1]
    )
    variances, directions = np.linalg.eigh(np.cov(own_variation.T))
    return (directions / np.sqrt(variances / variances.mean() + shrinkage)).astype(np.float32)


@torch.inference_mode()
def _embeddings(network: Ge2e, shard: Shard) -> Floats:
    """(speaker, clip, dimension), of clips as recorded, in the telephone band and through GSM."""
    random, takes, embeddings = np.random.default_rng(0), defaultdict(list), []
    for take in shard.takes:
        if take.label.speaker.startswith(_CORPORA):
            takes[take.label.speaker].append(take)
    for own in tqdm(takes.values(), unit="speaker", mininterval=5):
        if sum(take.seconds for take in own) < _LEAST_S:
            continue
        clips = [shard.crop(own[k % len(own)], 2 * WINDOW * HOP, random) for k in range(4)]
        clips += [to_narrowband(clip) for clip in clips[:2]]
        clips += [codecs.telephone(clip, "GSM610") for clip in clips[2:4]]
        windows = torch.cat([network.frames(c)[: 2 * WINDOW].unflatten(0, (2, -1)) for c in clips])
        with mixed_precision(windows.device):
            embeddings.append(unit(network(windows).view(len(clips), 2, -1).mean(dim=1).numpy()))
    return np.stack(embeddings)


@click.command()
@click.argument("pretrained", type=click.Path(exists=True, path_type=Path))
@click.argument("shard", type=click.Path(path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
def build(pretrained: Path, shard: Path, out: Path) -> None:
    network = Ge2e()
    published = torch.load(pretrained, map_location="cpu", weights_only=True)["model_state"]
    network.load_state_dict(published, strict=False)
    embeddings = _embeddings(network, Shard(shard))
    whitening = within_speaker_whitening(embeddings, _SHRINKAGE)
    weights = network.state_dict()
    weights["back_end.weight"] = torch.from_numpy(whitening.T.copy())
    weights["back_end.bias"] = torch.from_numpy(
        -_CENTRING * embeddings.mean(axis=(0, 1)) @ whitening
    )
    out.mkdir(parents=True, exist_ok=True)
    save_file(weights, out / WEIGHTS, metadata("GE2E", "ge2e", DIMENSION, False, {}))


if __name__ == "__main__":
    build()
