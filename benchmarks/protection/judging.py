"""Whether speech passes for a speaker, before encoders that no filter was fitted against."""

from collections.abc import Mapping, Sequence

import numpy as np

from benchmarks.protection.cloners import Embed
from models.engines.trident import TridentEngine
from models.model import bundled_model
from models.units import Floats
from models.voiceprint import unit

CAM, PLAIN = "CAM++", "Trident's plain branch"
STRANGERS_PASSING = 0.025  # of each judge


def judges(cam: Embed) -> dict[str, Embed]:
    return {CAM: cam, PLAIN: TridentEngine(bundled_model("trident")).plain_voice}


class Line:
    """One judge's gallery, and the cosine that few strangers' genuine speech reaches."""

    def __init__(
        self, references: Sequence[Sequence[Floats]], probes: Mapping[int, Sequence[Floats]]
    ) -> None:
        """Both hold the judge's embeddings, by the speaker's number."""
        self.voices = unit(np.stack([np.sum(own, axis=0) for own in references]))
        strangers = [np.delete(self.voices @ one, k) for k, own in probes.items() for one in own]
        self.accepted_from = float(np.quantile(strangers, 1 - STRANGERS_PASSING))

    def accepts(self, embedding: Floats) -> np.ndarray:
        """As each of the speakers."""
        return self.voices @ embedding >= self.accepted_from
