"""The Trident engine: timbre and pronunciation, weighed by the evidence of disguise."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, zip_longest

import numpy as np
import torch
from safetensors.torch import load_file
from scipy.special import expit

from models.engines.blend import Blend
from models.engines.disguise import CHANGER, DisguiseDetector
from models.engines.encoder import Encoder, Encoding
from models.engines.ge2e import Ge2e, Scan
from models.engines.heads import FIRST_WINDOWS, PREFIX, Heads, HeadsSize, Window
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
# wav2vec2 hears up to so many windows of speech whose probability of conversion is this high.
_MOST_WINDOWS, _WORTH_MORE = 15, 0.2


def load_networks(model: Model) -> tuple[Encoder, Heads | None]:
    """A model that was trained without pronunciation has no heads."""
    settings, weights = model.settings, load_file(model.weights)
    encoder = Encoder(Size(**settings["size"]), settings["method_count"])
    encoder.load_state_dict({k: v for k, v in weights.items() if not k.startswith(PREFIX)})
    if not (size := settings.get("heads")):
        return encoder, None
    heads = Heads(HeadsSize(**size | {"pronunciation": PronunciationSize(**size["pronunciation"])}))
    heads.load_state_dict({k[len(PREFIX) :]: v for k, v in weights.items() if k.startswith(PREFIX)})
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
        self._encoder, self.heads = encoder.to(device), heads and heads.to(device)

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
        windows = self._windows(speech.samples, encoding)
        kinds = self.heads.kinds(windows, encoding) if self.heads else None
        disguise = self._detector and self._detector.detect(encoding, kinds)
        parts = sounds_like = self._parts(windows, encoding)
        queries = self._who_spoke(parts, disguise, kinds)[None]
        if self._detector and disguise and disguise.family == CHANGER:
            restored = self._restored(speech, encoding)
            middle = restored[len(restored) // 2]
            beneath = self._detector.detect(middle)
            if beneath.family != CHANGER and beneath.probability >= _CONVERTED_BENEATH:
                # Undoing the changer has uncovered an imitation, not the speaker's own voice.
                disguise = Disguise(max(disguise.probability, beneath.probability), beneath.family)
                sounds_like = self._parts(windows, middle)
                queries = (queries + self._who_spoke(sounds_like, disguise, kinds)) / 2
            else:
                undone = (self._parts(windows, each) for each in restored)
                queries = np.stack([_weighted(each, self._blend.restored) for each in undone])
                queries += _weighted(parts, self._blend.unrestored)
        return Voiceprint(
            model=self._model.sha256,
            parts=parts,
            queries=self._normalised(queries, parts),
            net_speech_s=speech.seconds,
            narrowband=speech.narrowband,
            disguise=disguise,
            imitated=self._normalised(_weighted(sounds_like, self._blend.sounds_like), parts),
            degradation=self.heads.degradation_of(encoding) if self.heads else 0.0,
        )

    def _windows(self, samples: Floats, encoding: Encoding) -> list[Window]:
        """More of speech that may be converted, since its pronunciation then decides."""
        if self.heads is None:
            return []
        coming = self.heads.windows(samples)
        windows = list(islice(coming, FIRST_WINDOWS))
        if self._detector:
            first = self._detector.detect(encoding, self.heads.kinds(windows, encoding))
            if first.probability >= _WORTH_MORE and first.family != CHANGER:
                windows += islice(coming, _MOST_WINDOWS - FIRST_WINDOWS)
        return windows

    def _parts(self, windows: Sequence[Window], encoding: Encoding) -> tuple[Floats, ...]:
        return self.heads.parts(windows, encoding) if self.heads else encoding.voices

    def _who_spoke(
        self, parts: Sequence[Floats], disguise: Disguise | None, kinds: Floats | None
    ) -> Floats:
        leak = 1.0 if kinds is None else float(expit(kinds[LEAKING] - kinds[STRONG]))
        weights = self._blend.who_spoke(disguise.probability if disguise else 0.0, leak)
        return _weighted(parts, weights[: len(parts)])

    def _normalised(self, queries: Floats, parts: Sequence[Floats]) -> Floats:
        if self.heads is None:
            return queries
        return self.heads.normalised(queries, parts[-1], self._blend.shared_surroundings)

    def _restored(self, speech: Speech, encoding: Encoding) -> list[Encoding]:
        samples = speech.samples[: _RESTORED_S * SAMPLE_RATE]
        shifts = likely_shifts(encoding.shifts, tuple(self._blend.offsets))
        return [self._encoder.encode(undo(samples, shift)) for shift in shifts]


def _weighted(parts: Sequence[Floats], weights: Sequence[float]) -> Floats:
    """A query in which the parts after the last weight count for nothing."""
    return query(parts, [weight for _, weight in zip_longest(parts, weights, fillvalue=0.0)])
