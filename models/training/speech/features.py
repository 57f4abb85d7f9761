"""wav2vec2's features of training speech, computed once and kept on disk: 1 GB an hour."""

import hashlib
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from models.drafts import replacing
from models.network import wav2vec2
from models.units import Floats


class Features:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __call__(self, samples: Floats) -> Tensor:
        """As `Wav2Vec2.forward`, in half precision: (frame, feature)."""
        path = self._folder / f"{hashlib.sha256(samples.tobytes()).hexdigest()[:24]}.npy"
        if not path.exists():
            self._folder.mkdir(parents=True, exist_ok=True)
            with torch.no_grad():
                features = wav2vec2.bundled_wav2vec2(torch.device("cpu"))(torch.from_numpy(samples))
            with replacing(path) as draft, draft.open("wb") as file:
                np.save(file, features.half().numpy())
        return torch.from_numpy(np.load(path))
