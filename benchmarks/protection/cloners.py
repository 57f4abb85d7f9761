"""The attackers. Each hears a recording, and then makes another speaker's words sound like it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from models.engines.ge2e import bundled_ge2e
from models.engines.trident import TridentEngine
from models.model import bundled_model
from models.protection.cloning.autoencoder import Bottleneck, InstanceNorm, Quantised
from models.protection.cloning.cloner import Cloner, embedding_of
from models.protection.generator import bundled_generator
from models.signal.shifting import HOP
from models.signal.vocoder import analyse
from models.training.converters.mapping import frame_matching
from models.training.converters.targets import Content
from models.training.protection.clips import TrainingVoices
from models.training.protection.cloner_stage import train_cloner
from models.units import Floats

Embed = Callable[[Floats], Floats]
Speak = Callable[[Floats], Floats]  # another speaker's words, in the stolen voice
Attacker = Callable[[Floats], Speak]

OURS = "Ours, on GE2E"


def attackers(listing: Path, cam: Embed, work: Path, steps: int) -> dict[str, Attacker]:
    """The one that protection was trained against, and then those that it never met.

    Two are first trained on `listing`, and kept in `work`.
    """

    def trained(name: str, bottleneck: Callable[[], Bottleneck], embed: Embed) -> Attacker:
        path = work / f"{name}-{steps}.safetensors"
        if not path.exists():
            voices = TrainingVoices(listing, work)
            embeddings = voices.embeddings(name, embed)
            torch.manual_seed(1)
            cloner = Cloner(bottleneck(), embeddings.shape[1])
            train_cloner(cloner, voices, embeddings, steps)
            save_file(cloner.state_dict(), path)
        weights = load_file(path)
        cloner = Cloner(bottleneck(), len(weights["centre"]))
        cloner.load_state_dict(weights)
        return partial(_by_embedding, cloner.eval(), embed)

    ours, plain = bundled_generator().cloner, TridentEngine(bundled_model("trident")).plain_voice
    return {
        OURS: partial(_by_embedding, ours, partial(embedding_of, bundled_ge2e())),
        "Quantised, on CAM++": trained("cam", Quantised, cam),
        "Instance norm, on Trident": trained("plain", InstanceNorm, plain),
        "Frame matching, no encoder": partial(_by_frames, Content()),
    }


def _by_embedding(cloner: Cloner, embed: Embed, stolen: Floats) -> Speak:
    embedding = torch.from_numpy(embed(stolen))
    return lambda words: cloner.speak(analyse(words), embedding)


def _by_frames(content: Content, stolen: Floats) -> Speak:
    pairs = stolen[: len(stolen) // (2 * HOP) * 2 * HOP - 1]  # a content frame spans two
    target = analyse(np.pad(pairs, (0, 1))), content(pairs)
    return lambda words: frame_matching(words, content(words), *target, np.random.default_rng(0))
