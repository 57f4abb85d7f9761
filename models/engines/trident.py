"""The Trident engine: timbre and pronunciation, weighed by the evidence of disguise."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import torch
from safetensors.torch import load_file
from scipy.special import expit

from models.engines.blend import Blend
from models.engines.disguise import CHANGER, DisguiseDetector
from models.engines.encoder import Encoder, Encoding
from models.engines.ge2e import Ge2e, Scan
from models.engines.heads import PREFIX, Heads
from models.engines.restoration import likely_shifts, undo
from models.model import Model
from models.network.classifier import LEAKING, STRONG
from models.network.packing import pack
from models.network.pronunciation import PronunciationSize
from models.network.trident import Size
from models.signal.speech import Speech
from models.units import SAMPLE_RATE, Floats
from models.voiceprint import Disguise, Voiceprint, query

_RESTORED_S = 20  # of a changed voice; each restoration is another pass of the networks
_CONVERTED_BENEATH = 0.8  # above a half, because a changer's own artefacts outlast its undoing
# wav2vec2 hears so many windows of up to 12 s, and more of speech that may be converted.
FIRST_WINDOWS, _MOST_WINDOWS = 3, 15
_WORTH_MORE = 0.2  # the probability of disguise


@dataclass(frozen=True, eq=False)
class HeadOutputs:
    """What a model that listens with wav2vec2 adds to an `Encoding`."""

    pronunciation: Floats  # a unit vector
    kinds: Floats  # the detector's logits


def load_networks(model: Model) -> tuple[Encoder, Heads | None]:
    """A model that was trained without pronunciation has only the first."""
    settings, weights = model.settings, load_file(model.weights)
    encoder = Encoder(Size(**settings["size"]), settings["method_count"])
    encoder.load_state_dict({k: v for k, v in weights.items() if not k.startswith(PREFIX)})
    if "pronunciation" not in settings:
        return encoder, None
    size = PronunciationSize(**settings["pronunciation"])
    heads = Heads(size, encoder.probe.in_features, settings["back_end"])
    own = {k.removeprefix(PREFIX): v for k, v in weights.items() if k.startswith(PREFIX)}
    heads.load_state_dict(own)
    return encoder, heads


class TridentEngine:
    def __init__(self, model: Model) -> None:
        settings = model.settings
        self._model = model
        self._blend = Blend(**settings["blend"])
        self._detector = DisguiseDetector(**settings["disguise"]) if model.hears_disguise else None
        if self._detector and model.synthetic_voices:  # a vocoder's marks are then no disguise
            self._detector = replace(self._detector, converted=None, with_classifier=None)
        self.move_to(torch.device("cpu"))

    def move_to(self, device: torch.device) -> None:
        encoder, heads = load_networks(self._model)
        if device.type == "cpu":
            pack(encoder.network)
        self._encoder, self._heads = encoder.to(device), heads and heads.to(device)

    def embed(self, batch: Sequence[Speech]) -> list[Voiceprint]:
        return [self.voiceprint(speech, self._encoder.encode(speech.samples)) for speech in batch]

    @property
    def ge2e(self) -> Ge2e:
        """The model's copy of the bundled network."""
        return self._encoder.ge2e

    def plain_voice(self, samples: Floats) -> Floats:
        return self._encoder.plain_voice(samples)

    def follow(self, speech: Speech, scan: Scan | None = None) -> tuple[Voiceprint, list[float]]:
        """The voiceprint, and the probability of disguise in equal parts of about two seconds."""
        detector = self._detector
        encoding, parts = self._encoder.follow(speech.samples, scan, by_window=detector is not None)
        along = [detector.detect(part).probability for part in parts] if detector else []
        return self.voiceprint(speech, encoding), along

    def voiceprint(self, speech: Speech, encoding: Encoding) -> Voiceprint:
        heads = self._listen_closely(speech.samples, encoding)
        disguise = (
            self._detector.detect(encoding, heads.kinds if heads else None)
            if self._detector
            else None
        )
        parts = timbre = self._parts(encoding, heads)
        queries = self._query(parts, heads, disguise)[None]
        if self._detector and disguise and disguise.family == CHANGER:
            restored = self._restored(speech, encoding)
            middle = restored[len(restored) // 2]
            beneath = self._detector.detect(middle)
            if beneath.family != CHANGER and beneath.probability >= _CONVERTED_BENEATH:
                # Undoing the changer has uncovered an imitation, not the speaker's own voice.
                disguise = Disguise(max(disguise.probability, beneath.probability), beneath.family)
                timbre = self._parts(middle, heads)
                queries = (queries + self._query(timbre, heads, disguise)) / 2
            else:
                undone = (self._parts(each, heads) for each in restored)
                queries = np.stack([_by_timbre(each, self._blend.restored) for each in undone])
                queries += _by_timbre(parts, self._blend.unrestored)
        return Voiceprint(
            model=self._model.sha256,
            parts=parts,
            queries=queries,
            net_speech_s=speech.seconds,
            narrowband=speech.narrowband,
            disguise=disguise,
            imitated=_by_timbre(timbre, self._blend.sounds_like),
        )

    def _listen_closely(self, samples: Floats, encoding: Encoding) -> HeadOutputs | None:
        if self._heads is None:
            return None
        coming = self._heads.windows(samples)
        windows = list(islice(coming, FIRST_WINDOWS))
        kinds = self._heads.kinds(windows, encoding.statistics)
        first = self._detector and self._detector.detect(encoding, kinds)
        if first and first.probability >= _WORTH_MORE and first.family != CHANGER:
            windows += islice(coming, _MOST_WINDOWS - FIRST_WINDOWS)
            kinds = self._heads.kinds(windows, encoding.statistics)
        return HeadOutputs(self._heads.embed(windows), kinds)

    def _parts(self, encoding: Encoding, heads: HeadOutputs | None) -> tuple[Floats, ...]:
        if self._heads and heads:
            return *self._heads.compensated(encoding.voices), heads.pronunciation
        return encoding.voices

    def _query(
        self, parts: Sequence[Floats], heads: HeadOutputs | None, disguise: Disguise | None
    ) -> Floats:
        leak = float(expit(heads.kinds[LEAKING] - heads.kinds[STRONG])) if heads else 1.0
        weights = self._blend.who_spoke(disguise.probability if disguise else 0.0, leak)
        return query(parts, weights[: len(parts)])

    def _restored(self, speech: Speech, encoding: Encoding) -> list[Encoding]:
        samples = speech.samples[: _RESTORED_S * SAMPLE_RATE]
        shifts = likely_shifts(encoding.shifts, tuple(self._blend.offsets))
        return [self._encoder.encode(undo(samples, shift)) for shift in shifts]


def _by_timbre(parts: Sequence[Floats], weights: Sequence[float]) -> Floats:
    """A query in which pronunciation, if the model hears it, counts for nothing."""
    return query(parts, [*weights, 0.0][: len(parts)])
