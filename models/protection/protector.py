"""Fitting the filter that protects one voice against cloning.

The filter changes the speech slightly, so that a voice cloner takes another voice from it while a
listener, or a search, still finds the same one. The generator proposes the filter, gradient descent
refines it, and a clone of the result checks it.
"""

from collections.abc import Callable

import numpy as np
import torch

from models.engines.ge2e import bundled_ge2e
from models.engines.trident import TridentEngine
from models.model import bundled_model
from models.protection.checking import Checker
from models.protection.features import VoiceFeatures
from models.protection.generator import bundled_generator
from models.protection.outcome import FittedFilter
from models.protection.refining import refine
from models.protection.strength import Strength
from models.protection.voice_filter import BANDS, VoiceFilter, triangles
from models.signal.vocoder import analyse
from models.units import SAMPLE_RATE, Floats

_LEAST_S = 2  # shorter speech is repeated


class Protector:
    def __init__(self) -> None:
        self._generator = bundled_generator()
        self._encoder = bundled_ge2e().requires_grad_(False)
        verifier = TridentEngine(bundled_model("trident")).plain_voice
        self._checker = Checker(self._generator.cloner, self._encoder, verifier)

    def fit(
        self, speech: Floats, strength: Strength, progress: Callable[[float], None] = lambda _: None
    ) -> FittedFilter:
        """`speech` is one voice's, without its pauses, and at the recording's level."""
        speech = np.resize(speech, max(len(speech), _LEAST_S * SAMPLE_RATE))
        voice, average = VoiceFeatures.of(speech, self._encoder), self._generator.cloner.centre
        refined = refine(self._propose(voice), voice, self._encoder, average, strength, progress)
        return FittedFilter(refined, self._checker.check(speech, speech + refined.change(speech)))

    def unrefined(self, speech: Floats) -> VoiceFilter:
        """The filter that `fit` starts from, for measuring what the generator does alone."""
        return self._propose(VoiceFeatures.of(speech, self._encoder))

    @torch.no_grad()
    def _propose(self, voice: VoiceFeatures) -> VoiceFilter:
        """The generator's gains, averaged over each class of sound."""
        envelope = analyse(voice.speech).envelope
        gains_db = self._generator(envelope[None], voice.embedding[None])[0].numpy()
        shares, bands = voice.memberships, triangles(BANDS)
        curves = (shares / shares.sum(axis=0)).T @ gains_db @ (bands.T / bands.sum(axis=1))
        # A gain that all classes share acts as another microphone, which a verifier ignores.
        curves -= shares.mean(axis=0) @ curves
        return VoiceFilter(voice.scale, voice.centroids, curves.astype(np.float32))
