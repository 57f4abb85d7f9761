"""The attackers. Each hears a recording, and then makes another speaker's words sound like it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
import torch
from safetensors.torch import load_file, save_file

from benchmarks.protection import neural
from benchmarks.protection.neural import Speak
from benchmarks.protection.plan import Plan
from models.audio.decode import decode
from models.engines.ge2e import bundled_ge2e
from models.engines.trident import TridentEngine
from models.errors import TrainingError
from models.model import bundled_model
from models.protection.cloning.autoencoder import Bottleneck, InstanceNorm, Quantised
from models.protection.cloning.cloner import Cloner, embedding_of
from models.protection.generator import bundled_generator
from models.signal.shifting import HOP
from models.signal.speech import below_full_scale
from models.signal.vocoder import analyse
from models.training.converters.external import Command, Convert
from models.training.converters.mapping import frame_matching
from models.training.converters.targets import Content
from models.training.protection.clips import TrainingVoices
from models.training.protection.cloner_stage import train_cloner
from models.training.speech.features import Features
from models.units import SAMPLE_RATE, Floats

Embed = Callable[[Floats], Floats]
Attacker = Callable[[Floats], Speak]

OURS = "ours"  # the only one that protection was trained against
TRAINED = QUANTISED, INSTANCE_NORM = "quantised", "instance-norm"
_WHISPER = "whisper-matching"
_NEURAL = {"matching": neural.matching, "splicing": neural.splicing}
CLONERS = (OURS, *TRAINED, _WHISPER, *_NEURAL)


def attackers(plan: Plan, cam: Embed) -> dict[str, Attacker]:
    """Only those that the plan names are built. The `TRAINED` are kept in its work folder."""
    commands = {name: _by_command(template) for name, template in plan.commands.items()}
    return {name: _built(name, plan, cam) for name in plan.cloners} | commands


def _built(name: str, plan: Plan, cam: Embed) -> Attacker:
    if name in _NEURAL:
        return partial(_NEURAL[name], Features(plan.work / "features"))
    if name == _WHISPER:
        return partial(_by_frames, Content())
    if name == QUANTISED:
        return _trained("cam", Quantised, cam, plan)
    if name == INSTANCE_NORM:
        plain = TridentEngine(bundled_model("trident")).plain_voice
        return _trained("plain", InstanceNorm, plain, plan)
    return partial(_by_embedding, bundled_generator().cloner, partial(embedding_of, bundled_ge2e()))


def _trained(name: str, bottleneck: Callable[[], Bottleneck], embed: Embed, plan: Plan) -> Attacker:
    path = plan.work / f"{name}-{plan.cloner_steps}.safetensors"
    if not path.exists():
        if plan.training is None:
            raise TrainingError(f"The cloners {' and '.join(TRAINED)} need a TRAINING_LIST.")
        voices = TrainingVoices(plan.training, plan.work)
        embeddings = voices.embeddings(name, embed)
        torch.manual_seed(1)
        cloner = Cloner(bottleneck(), embeddings.shape[1])
        train_cloner(cloner, voices, embeddings, plan.cloner_steps)
        save_file(cloner.state_dict(), path)
    weights = load_file(path)
    cloner = Cloner(bottleneck(), len(weights["centre"]))
    cloner.load_state_dict(weights)
    return partial(_by_embedding, cloner.eval(), embed)


def _by_command(template: str) -> Attacker:
    command = Command(template)
    if not command.takes_target:
        raise TrainingError("The command needs {target}, which is the clip that it clones.")
    return lambda stolen: partial(_converted, command, stolen)


def _converted(convert: Convert, stolen: Floats, words: Floats) -> Floats:
    with TemporaryDirectory() as folder:
        source, target, output = (Path(folder, f"{n}.wav") for n in ("source", "target", "output"))
        soundfile.write(source, below_full_scale(words), SAMPLE_RATE)
        soundfile.write(target, below_full_scale(stolen), SAMPLE_RATE)
        convert(source, target, output)
        return decode(output).channels[0]


def _by_embedding(cloner: Cloner, embed: Embed, stolen: Floats) -> Speak:
    embedding = torch.from_numpy(embed(stolen))
    return lambda words: cloner.speak(analyse(words), embedding)


def _by_frames(content: Content, stolen: Floats) -> Speak:
    pairs = stolen[: len(stolen) // (2 * HOP) * 2 * HOP - 1]  # a content frame spans two
    target = analyse(np.pad(pairs, (0, 1))), content(pairs)
    return lambda words: frame_matching(words, content(words), *target, np.random.default_rng(0))
