"""Fitting a shield to one voice: the generator proposes it, and it is then refined."""

from collections.abc import Callable

import numpy as np
import torch
from scipy.cluster.vq import kmeans

from models.engines.ge2e import bundled_ge2e
from models.engines.trident import TridentEngine
from models.model import bundled_model
from models.protection.checking import Checker
from models.protection.cloning.cloner import embedding_of
from models.protection.generator import bundled_generator
from models.protection.outcome import Shielded
from models.protection.refining import refine
from models.protection.shield import BANDS, Shield, memberships, shapes, spectra, triangles
from models.protection.strength import Strength
from models.signal.speech import LEVEL_DBFS
from models.signal.vocoder import analyse
from models.units import SAMPLE_RATE, Floats

FITTED_S = 20  # of a voice: more would fit no better
_LEAST_S = 2  # shorter speech is repeated
_KINDS = 24


class Protector:
    def __init__(self) -> None:
        self._generator = bundled_generator()
        self._encoder = bundled_ge2e().requires_grad_(False)
        judge = TridentEngine(bundled_model("trident")).plain_voice
        self._checker = Checker(self._generator.cloner, self._encoder, judge)

    def fit(
        self, speech: Floats, strength: Strength, progress: Callable[[float], None] = lambda _: None
    ) -> Shielded:
        """`speech` is one voice's, without its pauses, and at the recording's level."""
        heard = np.resize(speech, max(len(speech), _LEAST_S * SAMPLE_RATE))
        usual = self._generator.cloner.centre
        shield = refine(self.propose(heard), heard, self._encoder, usual, strength, progress)
        return Shielded(shield, self._checker.check(heard, heard + shield.change(heard)))

    @torch.no_grad()
    def propose(self, speech: Floats) -> Shield:
        """The generator's change, averaged over each kind of sound."""
        scale = 10 ** (LEVEL_DBFS / 20) / (float(np.sqrt(np.mean(np.square(speech)))) + 1e-9)
        features = shapes(spectra(speech * scale))
        kinds, _ = kmeans(features, features[:: len(features) // _KINDS][:_KINDS], thresh=1e-2)
        embedding = torch.from_numpy(embedding_of(self._encoder, speech))
        gains_db = self._generator(analyse(speech).envelope[None], embedding[None])[0].numpy()
        shares, bands = memberships(features, kinds), triangles(BANDS)
        curves = (shares / shares.sum(axis=0)).T @ gains_db @ (bands.T / bands.sum(axis=1))
        # What all kinds share is only another microphone, which a judge of the clone ignores.
        curves -= shares.mean(axis=0) @ curves
        return Shield(scale, kinds, curves.astype(np.float32))
