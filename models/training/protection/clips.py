"""Short clips of many voices, each with its envelope, its pitch and any encoder's embedding."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from tqdm import tqdm

from models.diarisation.vad import SpeechDetector
from models.drafts import replacing
from models.errors import TrainingError
from models.protection.cloning.cloner import log_pitch_of
from models.signal.shifting import play_faster
from models.signal.vocoder import analyse
from models.training.speech import reading
from models.training.speech.lists import read_clips
from models.training.speech.shard import GENUINE, Label, Shard
from models.units import SAMPLE_RATE, Floats

_CLIP = 4 * SAMPLE_RATE
_TAKE_S = 14
_SEMITONES = (0.0, -1.2, 1.2, -2.4, 2.4)  # speed perturbation: each speed counts as another voice


class TrainingVoices:
    """Clips of a training list's genuine speech. They and their features are cached in `folder`."""

    def __init__(self, listing: Path, folder: Path) -> None:
        self._folder = folder
        if not Shard.exists(folder / "voices"):
            Shard.write(folder / "voices", _clips(listing))
        self._shard = Shard(folder / "voices")
        names = [take.label.speaker for take in self._shard.takes]
        if len(set(names)) < 2:
            raise TrainingError(
                f"{listing} needs two or more speakers with 5 s of genuine speech. "
                "Mend it, and choose another --work folder."
            )
        self.speakers = torch.from_numpy(np.unique(names, return_inverse=True)[1])
        analysed = self._cached("analysed", _analysed)
        self.envelopes, self.pitches = analysed["envelope"], analysed["pitch"]

    def __len__(self) -> int:
        return len(self.speakers)

    def samples(self, index: int) -> Floats:
        return self._shard.read(self._shard.takes[index])

    def embeddings(self, name: str, embed: Callable[[Floats], Floats]) -> Tensor:
        return self._cached(name, lambda samples: {name: torch.from_numpy(embed(samples))})[name]

    def _cached(self, name: str, make: Callable[[Floats], dict[str, Tensor]]) -> dict[str, Tensor]:
        path = self._folder / f"{name}.safetensors"
        if not path.exists():
            made = [make(self.samples(k)) for k in tqdm(range(len(self)), name, mininterval=5)]
            stacked = {key: torch.stack([one[key] for one in made]) for key in made[0]}
            with replacing(path) as draft:
                save_file(stacked, draft)
        return load_file(path)


def _analysed(samples: Floats) -> dict[str, Tensor]:
    parameters = analyse(samples)
    return {"envelope": parameters.envelope.half(), "pitch": log_pitch_of(parameters)}


def _clips(listing: Path) -> Iterator[tuple[Label, Floats]]:
    """One clip for every 2.5 s of a speaker's speech, each at another speed."""
    paths: dict[Label, list[Path]] = defaultdict(list)
    for label, own in read_clips(listing, "train", {}).items():
        if label.family == GENUINE:
            paths[Label(label.speaker)] += own
    random = np.random.default_rng(0)
    for label, speech in reading.takes(paths, _TAKE_S, SpeechDetector()):
        count = len(speech) * 2 // (5 * SAMPLE_RATE)
        for semitones in _SEMITONES[: count if count > 1 else 0]:
            played = play_faster(speech, semitones)
            start = random.integers(len(played) - _CLIP)
            yield label, played[start : start + _CLIP]
