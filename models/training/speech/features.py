"""wav2vec2's features of training speech, computed once and kept on disk: 1 GB an hour."""

import hashlib
import os
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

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
            draft = path.with_suffix(f".{os.getpid()}.npy")
            np.save(draft, features.half().numpy())
            draft.replace(path)
        return torch.from_numpy(np.load(path))
