"""The neural converters of a training run, with the synthetic speech that they learn from."""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file
from tqdm import tqdm

from models.drafts import replacing
from models.training.converters import neural, tts
from models.training.speech.features import Features
from models.units import Floats

NEURAL = {"latent_matching": neural.latent_matching, "latent_regression": neural.latent_regression}
VOICES = ("ljspeech", "john")  # each has a vocoder of its own
TARGETS = {f"piper/{voice}": voice for voice in VOICES}  # by their names in labels


class PiperVoices:
    """Each voice synthesises this many `sentences` once, and they are cached in `folder`."""

    def __init__(self, folder: Path, features: Features, sentences: int) -> None:
        self._folder, self._features, self._sentences = folder, features, sentences
        self._frames: dict[str, neural.VoiceFrames] = {}

    def convert(
        self, family: str, samples: Floats, random: np.random.Generator
    ) -> tuple[str, Floats]:
        """The name of a random target, and the speech converted to it."""
        target = str(random.choice(list(TARGETS)))
        voice = TARGETS[target]
        if voice not in self._frames:
            said = [(latents, self._features(sound)) for latents, sound in self.speech(voice)]
            self._frames[voice] = neural.VoiceFrames.of(tts.Piper(voice), said)
        converted = NEURAL[family](self._frames[voice], self._features(samples), random)
        return target, converted

    def speech(self, voice: str) -> list[tuple[Floats, Floats]]:
        """The latent frames and the sound of each sentence, at several pitches."""
        path = self._folder / f"piper-{voice}.safetensors"
        if not path.exists():
            piper, random = tts.Piper(voice), np.random.default_rng(tuple(voice.encode()))
            said: dict[str, np.ndarray] = {}
            texts = random.permutation(tts.sentences())[: self._sentences]
            for number, text in enumerate(tqdm(texts, voice, mininterval=5)):
                latents = np.ascontiguousarray(piper.latents(text, random))
                said[f"latents {number}"] = latents
                said[f"sound {number}"] = piper.vocode(latents, random, random.uniform(-3, 3))
            self._folder.mkdir(parents=True, exist_ok=True)
            with replacing(path) as draft:
                save_file(said, draft)
        said = load_file(path)
        return [(said[f"latents {n}"], said[f"sound {n}"]) for n in range(len(said) // 2)]
