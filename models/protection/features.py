"""What fitting a filter needs to know about one voice, computed once."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.cluster.vq import kmeans
from torch import Tensor

from models.engines.ge2e import Ge2e
from models.protection.cloning.cloner import embedding_of
from models.protection.voice_filter import memberships, spectra, spectral_shapes
from models.signal.speech import LEVEL_DBFS
from models.units import Floats

_CLASSES = 24  # the voice's sounds are clustered into this many classes


@dataclass(frozen=True, eq=False)
class VoiceFeatures:
    speech: Floats  # (time,), at the recording's level
    scale: float  # brings the speech to `LEVEL_DBFS`
    frames: np.ndarray  # (frame, frequency): the spectra at that level
    centroids: Floats  # (class, feature)
    memberships: Floats  # (frame, class)
    embedding: Tensor  # the speaker embedding that a cloner would take

    @classmethod
    def of(cls, speech: Floats, encoder: Ge2e) -> "VoiceFeatures":
        scale = 10 ** (LEVEL_DBFS / 20) / (float(np.sqrt(np.mean(np.square(speech)))) + 1e-9)
        frames = spectra(speech * scale)
        shapes = spectral_shapes(frames)
        centroids, _ = kmeans(shapes, shapes[:: len(shapes) // _CLASSES][:_CLASSES], thresh=1e-2)
        embedding = torch.from_numpy(embedding_of(encoder, speech))
        return cls(speech, scale, frames, centroids, memberships(shapes, centroids), embedding)
