"""The Trident engine: timbre and pronunciation, weighed by the evidence of disguise."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, zip_longest

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file
from scipy.special import expit

from models.engines import added_voice
from models.engines.blend import Blend
from models.engines.disguise import CHANGER, DisguiseDetector
from models.engines.encoder import Encoder, Encoding
from models.engines.ge2e import Ge2e, WindowEmbeddings
from models.engines.heads import (
    FIRST_WINDOWS,
    PREFIX,
    SCRIPT,
    Heads,
    HeadsSize,
    WindowSummary,
)
from models.engines.restoration import likely_shifts, undo
from models.engines.speaker_models import embedding_of, load_network
from models.model import Model
from models.network.classifier import LEAKING, STRONG
from models.network.packing import pack
from models.network.pronunciation import PronunciationSize
from models.network.trident import Size
from models.same_words import SameWords
from models.signal.speech import Speech
from models.units import SAMPLE_RATE, Floats
from models.voiceprint import PRONUNCIATION, SYNTHETIC, UNKNOWN_FAMILY, Disguise, Voiceprint, query

_RESTORED_S = 20  # only this much is restored, since each try is another pass of the networks
# From this probability of conversion, wav2vec2 is run on up to `_MOST_WINDOWS` windows.
_MOST_WINDOWS, _MORE_WINDOWS_FROM = 15, 0.2
_PRONUNCIATION_FOLLOWS = 0.45  # a natural call's usual cosine of pronunciation, for a score of 1


def load_networks(model: Model) -> tuple[Encoder, Heads | None]:
    """A model that was trained without pronunciation has no heads."""
    settings, weights = model.settings, load_file(model.weights)
    weights.pop(added_voice.KEY, None)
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
        added = settings.get(added_voice.KEY)
        self._added = added_voice.AddedVoice(**added["voice"]) if added else None
        self.move_to(torch.device("cpu"))

    def move_to(self, device: torch.device) -> None:
        encoder, heads = load_networks(self._model)
        if device.type == "cpu":
            pack(encoder.network)
        self._encoder, self.heads = encoder.to(device), heads and heads.to(device)
        if self._added:
            with safe_open(self._model.weights, "np") as weights:
                content = weights.get_tensor(added_voice.KEY).tobytes()
            family = self._added.family
            self._speaker_model = load_network(self._model.weights, content, family, device)

    def embed(self, speech: Speech) -> Voiceprint:
        return self.voiceprint(speech, self._encoder.encode(speech.samples))

    @property
    def ge2e(self) -> Ge2e:
        """This model's copy of the bundled GE2E."""
        return self._encoder.ge2e

    def plain_voice(self, samples: Floats) -> Floats:
        """The target branch's unit embedding: whom the speech sounds like."""
        return self._encoder.plain_voice(samples)

    def by_segment(self, samples: Floats, length: int) -> tuple[Floats, Floats]:
        """The plain voice and the network's input features, for every `length` mel frames."""
        return self._encoder.by_segment(samples, length)

    def embed_by_window(
        self, speech: Speech, ge2e_windows: WindowEmbeddings | None = None, screen: bool = False
    ) -> tuple[Voiceprint, list[float]]:
        """The voiceprint, and the probability of disguise in equal parts of about two seconds.

        With `screen`, plainly natural speech gets a screened voiceprint.
        """
        detector = self._detector
        encoding, parts = self._encoder.encode_by_window(
            speech.samples, ge2e_windows, by_window=detector is not None
        )
        probabilities = [detector.detect(part).probability for part in parts] if detector else []
        screened = self.screened(speech, encoding, probabilities) if screen else None
        return screened or self.voiceprint(speech, encoding), probabilities

    def screened(
        self, speech: Speech, encoding: Encoding, by_window: Sequence[float]
    ) -> Voiceprint | None:
        """The voiceprint without wav2vec2, or None if there is any doubt that the voice is natural.

        Only wav2vec2 hears the converter that a model was adapted to, so such a model gives None.
        """
        if not (self.heads and self._detector) or self.heads.adaptation:
            return None
        by_phase = self.heads.classify_phase(speech.samples)
        if by_phase is None or not (
            disguise := self._detector.screen(encoding, by_window, by_phase)
        ):
            return None
        parts = self.heads.screened_parts(encoding)
        # Timbre stands in for the pronunciation, so that scores keep their usual size.
        queries = self._who_spoke(parts, disguise, None)[None]
        queries *= 1 + _PRONUNCIATION_FOLLOWS * self._blend.pronunciation[0]
        own = self._assembled(speech, encoding, parts, parts, queries, disguise)
        return replace(own, same_words=None)

    def voiceprint(self, speech: Speech, encoding: Encoding) -> Voiceprint:
        """Detect any disguise, and write the queries that suit it. docs/engine.md has the cases."""
        windows = self._windows(speech.samples, encoding)
        kind_logits = self.heads.classify(windows, encoding) if self.heads else None
        disguise = self._detector.detect(encoding, kind_logits) if self._detector else None
        parts = sounds_like = self._parts(windows, encoding)
        queries = self._who_spoke(parts, disguise, kind_logits)[None]
        if self.heads and disguise and (adapted := self.heads.hears_converter(windows)):
            family = UNKNOWN_FAMILY if disguise.family in (CHANGER, SYNTHETIC) else disguise.family
            # The calibration of a model that doesn't name this family has no such condition.
            family = self._model.settings.get("adapted_family", family)
            disguise = Disguise(max(disguise.probability, adapted), family)
            queries = self.heads.adapted_query(parts)[None]
        elif self._detector and disguise and disguise.family == CHANGER:
            restored = self._restored(speech, encoding)
            middle = restored[len(restored) // 2]
            if beneath := self._detector.beneath_changer(middle, kind_logits):
                # Undoing the changer has uncovered an imitation, not the speaker's own voice.
                disguise = Disguise(max(disguise.probability, beneath.probability), beneath.family)
                sounds_like = self._parts(windows, middle)
                both = (self._who_spoke(p, disguise, kind_logits) for p in (parts, sounds_like))
                queries = np.mean(list(both), axis=0, keepdims=True)
            else:
                (shift,) = likely_shifts(encoding.shifts, (0.0,))
                disguise = replace(disguise, pitch_shift=shift.pitch, formant_shift=shift.formants)
                undone = (self._parts(windows, each) for each in restored)
                queries = np.stack([_weighted(each, self._blend.restored) for each in undone])
                queries += _weighted(parts, self._blend.unrestored)
        return self._assembled(speech, encoding, parts, sounds_like, queries, disguise)

    def _assembled(
        self,
        speech: Speech,
        encoding: Encoding,
        parts: tuple[Floats, ...],
        sounds_like: Sequence[Floats],
        queries: Floats,
        disguise: Disguise | None,
    ) -> Voiceprint:
        """`sounds_like` are the parts of the voice that a converter may have lent."""
        own = Voiceprint(
            model=self._model.sha256,
            parts=parts,
            queries=self._with_penalty(queries, parts),
            net_speech_s=speech.seconds,
            narrowband=speech.narrowband,
            disguise=disguise,
            imitated=self._with_penalty(_weighted(sounds_like, self._blend.sounds_like), parts),
            degradation=self.heads.degradation_of(encoding) if self.heads else 0.0,
            same_words=self._same_words(parts, queries[0], speech),
        )
        if self._added is None:
            return own
        embedding = embedding_of(self._speaker_model, speech.samples)
        return self._added.weighed(added_voice.with_part(own, embedding))

    def _same_words(
        self, parts: Sequence[Floats], asked: Floats, speech: Speech
    ) -> SameWords | None:
        """`asked` is the query for who spoke, whose weight on pronunciation sets the loss."""
        if not (self.heads and self.heads.script):
            return None
        pronunciation, script = (
            query(parts, row) for row in np.eye(len(parts))[[PRONUNCIATION, SCRIPT]]
        )
        return SameWords.of(script, speech.seconds, float(asked @ pronunciation))

    def _windows(self, samples: Floats, encoding: Encoding) -> list[WindowSummary]:
        """wav2vec2's windows. Speech that may be converted gets more: its pronunciation decides."""
        if self.heads is None:
            return []
        remaining = self.heads.windows(samples)
        windows = list(islice(remaining, FIRST_WINDOWS))
        if self._detector:
            first = self._detector.detect(encoding, self.heads.classify(windows, encoding))
            converted = first.probability >= _MORE_WINDOWS_FROM and first.family != CHANGER
            if converted or self.heads.hears_converter(windows):
                windows += islice(remaining, _MOST_WINDOWS - FIRST_WINDOWS)
        return windows

    def _parts(self, windows: Sequence[WindowSummary], encoding: Encoding) -> tuple[Floats, ...]:
        return self.heads.parts(windows, encoding) if self.heads else encoding.voices

    def _who_spoke(
        self, parts: Sequence[Floats], disguise: Disguise | None, kind_logits: Floats | None
    ) -> Floats:
        """The query for the true speaker."""
        leak = (
            1.0 if kind_logits is None else float(expit(kind_logits[LEAKING] - kind_logits[STRONG]))
        )
        weights = self._blend.who_spoke(disguise.probability if disguise else 0.0, leak)
        weighted = _weighted(parts, weights[: len(parts)])
        if self.heads and disguise and disguise.family != CHANGER:
            return self.heads.normalised(weighted, disguise.probability)
        return weighted

    def _with_penalty(self, queries: Floats, parts: Sequence[Floats]) -> Floats:
        if self.heads is None:
            return queries
        return with_penalty(queries, parts[-1], self._blend.shared_surroundings)

    def _restored(self, speech: Speech, encoding: Encoding) -> list[Encoding]:
        """Encodings of the speech with its voice changer undone, one for each likely shift."""
        samples = speech.samples[: _RESTORED_S * SAMPLE_RATE]
        shifts = likely_shifts(encoding.shifts, tuple(self._blend.offsets))
        return [self._encoder.encode(undo(samples, shift)) for shift in shifts]


def with_penalty(queries: Floats, surroundings: Floats, penalty: float) -> Floats:
    """Set each query's last part so that a template loses up to `penalty` for these surroundings.

    Their last number, which marks clean speech, costs nothing.
    """
    penalised = queries.copy()
    penalised[..., -len(surroundings) : -1] = -penalty * surroundings[:-1]
    return penalised


def _weighted(parts: Sequence[Floats], weights: Sequence[float]) -> Floats:
    """A query in which the parts after the last weight count for nothing."""
    return query(parts, [weight for _, weight in zip_longest(parts, weights, fillvalue=0.0)])
