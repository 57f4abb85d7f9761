"""Cloning a voice before and after it is protected, to see how far the clone moves."""

from collections.abc import Callable

import torch

import resources
from models.audio.decode import decode
from models.engines.ge2e import Ge2e
from models.protection.cloning.cloner import Cloner, embedding_of
from models.protection.outcome import CloneCheck
from models.signal.vocoder import analyse
from models.units import Floats

ACCEPTED_FROM = 0.392  # 2.5% of strangers reach this cosine; `benchmarks.protection` prints it

_WORDS = resources.FOLDER / "demo" / "references" / "synthetic-a-1.opus"  # what each clone says


class Checker:
    """`encoder` gives the cloner its embedding, and `verifier` judges the clones.

    The verifier gives unit embeddings, and must take no part in fitting the filter.
    """

    def __init__(self, cloner: Cloner, encoder: Ge2e, verifier: Callable[[Floats], Floats]) -> None:
        self._cloner, self._encoder, self._verifier = cloner, encoder, verifier
        self._words = analyse(decode(_WORDS).channels[0])

    def check(self, original: Floats, protected: Floats) -> CloneCheck:
        voice = self._verifier(original)
        clones = self._clone(original), self._clone(protected)
        before, after, copy = (float(self._verifier(each) @ voice) for each in (*clones, protected))
        return CloneCheck(before, after, ACCEPTED_FROM, copy, *clones)

    def _clone(self, speech: Floats) -> Floats:
        embedding = torch.from_numpy(embedding_of(self._encoder, speech))
        return self._cloner.speak(self._words, embedding)
