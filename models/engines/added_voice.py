"""Another maker's speaker model as a further part of Trident's voiceprints. No torch.

Such a model follows whom a call sounds like, so it counts only as far as no disguise is heard. A
disguised call is scored exactly as without it, and so is whom any call imitates. The calibration
of disguise that came with Trident's model therefore still holds.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.units import Floats
from models.voiceprint import DISGUISED_FROM, Voiceprint

KEY = "added_voice"  # of its settings in a model, and of its bytes among the weights
SPEECHBRAIN = "speechbrain"

_FADES_FROM = 0.25  # the probability of disguise from which it counts less, so that no score jumps


@dataclass(frozen=True)
class AddedVoice:
    name: str
    family: str  # `SPEECHBRAIN`, or one of `models.onnx_file`'s
    sha256: str  # of the maker's file
    # For an undisguised call: the factors on GE2E's term of Trident's score and on the rest of that
    # score, and the weight of this voice's cosine.
    weights: Sequence[float] = (1.0, 1.0, 0.0)

    def weighed(self, voiceprint: Voiceprint) -> Voiceprint:
        """Apply the weights to a voiceprint that `with_part` has made."""
        without = np.array(AddedVoice.weights)
        ge2e, rest, own = (without + presence(voiceprint) * (self.weights - without)).tolist()
        first, *_, added = voiceprint.parts
        queries, words = voiceprint.queries * rest, voiceprint.same_words
        queries[:, : len(first)] = voiceprint.queries[:, : len(first)] * ge2e
        queries[:, -len(added) :] = own * added
        words = words and replace(words, weights=words.weights * rest)
        return replace(voiceprint, queries=queries, same_words=words)


def presence(voiceprint: Voiceprint) -> float:
    """How far an added voice counts: 1 without a sign of disguise, and 0 for a disguised call."""
    probability = voiceprint.disguise.probability if voiceprint.disguise else 0.0
    return float(np.interp(probability, (_FADES_FROM, DISGUISED_FROM), (1, 0)))


def with_part(voiceprint: Voiceprint, embedding: Floats) -> Voiceprint:
    """The voiceprint with a last part that counts for nothing yet."""

    def widened(queries: Floats) -> Floats:
        return np.pad(queries, [(0, 0)] * (queries.ndim - 1) + [(0, len(embedding))])

    imitated, words = voiceprint.imitated, voiceprint.same_words
    return replace(
        voiceprint,
        parts=(*voiceprint.parts, embedding),
        queries=widened(voiceprint.queries),
        imitated=None if imitated is None else widened(imitated),
        same_words=words and replace(words, queries=widened(words.queries)),
    )
