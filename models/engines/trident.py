"""The Trident engine: timbre and pronunciation, weighed by the evidence of disguise."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import torch
from safetensors.torch import load_file
from scipy.special import expit

from models.engines.blend import Blend
from models.engines.close_listening import PREFIX, CloseListener
from models.engines.disguise import CHANGER, DisguiseJudge
from models.engines.ge2e import Ge2e, Scan
from models.engines.listening import Impression, Listener
from models.engines.packing import pack
from models.engines.restoration import likely_shifts, undo
from models.model import Model
from models.network.detector import LEAKING, STRONG
from models.network.pronunciation import PronunciationSize
from models.network.trident import Size
from models.speech import Speech
from models.units import SAMPLE_RATE, Floats
from models.voiceprint import Disguise, Voiceprint, query

_RESTORED_S = 20  # of a changed voice; each restoration is another pass of the networks
_CONVERTED_BENEATH = 0.8  # above a half, because a changer's own artefacts outlast its undoing
# wav2vec2 hears so many windows of up to 12 s, and more of speech that may be converted.
FIRST_WINDOWS, _MOST_WINDOWS = 3, 15
_WORTH_MORE = 0.2  # the probability of disguise


@dataclass(frozen=True, eq=False)
class CloseImpression:
    """What a model that listens with wav2vec2 adds to an `Impression`."""

    pronunciation: Floats  # a unit vector
    kinds: Floats  # the detector's logits


def load_listeners(model: Model) -> tuple[Listener, CloseListener | None]:
    """A model that was trained without pronunciation has only the first."""
    settings, weights = model.settings, load_file(model.weights)
    listener = Listener(Size(**settings["size"]), settings["method_count"])
    listener.load_state_dict({k: v for k, v in weights.items() if not k.startswith(PREFIX)})
    if "pronunciation" not in settings:
        return listener, None
    size = PronunciationSize(**settings["pronunciation"])
    close = CloseListener(size, listener.probe.in_features, settings["back_end"])
    own = {k.removeprefix(PREFIX): v for k, v in weights.items() if k.startswith(PREFIX)}
    close.load_state_dict(own)
    return listener, close


class TridentEngine:
    def __init__(self, model: Model) -> None:
        settings = model.settings
        self._model = model
        self._blend = Blend(**settings["blend"])
        self._judge = DisguiseJudge(**settings["disguise"]) if model.hears_disguise else None
        if self._judge and model.synthetic_voices:  # a vocoder's marks are then no disguise
            self._judge = replace(self._judge, converted=None, closely=None)
        self.move_to(torch.device("cpu"))

    def move_to(self, device: torch.device) -> None:
        listener, close = load_listeners(self._model)
        if device.type == "cpu":
            pack(listener.network)
        self._listener, self._close = listener.to(device), close and close.to(device)

    def embed(self, batch: Sequence[Speech]) -> list[Voiceprint]:
        return [self.voiceprint(speech, self._listener.listen(speech.samples)) for speech in batch]

    @property
    def ge2e(self) -> Ge2e:
        """The model's copy of the bundled network."""
        return self._listener.ge2e

    def plain_voice(self, samples: Floats) -> Floats:
        return self._listener.plain_voice(samples)

    def follow(self, speech: Speech, scan: Scan | None = None) -> tuple[Voiceprint, list[float]]:
        """The voiceprint, and the probability of disguise in equal parts of about two seconds."""
        judge = self._judge
        heard, parts = self._listener.follow(speech.samples, scan, by_window=judge is not None)
        along = [judge.judge(part).probability for part in parts] if judge else []
        return self.voiceprint(speech, heard), along

    def voiceprint(self, speech: Speech, heard: Impression) -> Voiceprint:
        close = self._listen_closely(speech.samples, heard)
        disguise = self._judge.judge(heard, close and close.kinds) if self._judge else None
        parts = timbre = self._parts(heard, close)
        queries = self._query(parts, close, disguise)[None]
        if self._judge and disguise and disguise.family == CHANGER:
            restored = self._restored(speech, heard)
            middle = restored[len(restored) // 2]
            beneath = self._judge.judge(middle)
            if beneath.family != CHANGER and beneath.probability >= _CONVERTED_BENEATH:
                # Undoing the changer has uncovered an imitation, not the speaker's own voice.
                disguise = Disguise(max(disguise.probability, beneath.probability), beneath.family)
                timbre = self._parts(middle, close)
                queries = (queries + self._query(timbre, close, disguise)) / 2
            else:
                undone = (self._parts(each, close) for each in restored)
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

    def _listen_closely(self, samples: Floats, heard: Impression) -> CloseImpression | None:
        if self._close is None:
            return None
        coming = self._close.windows(samples)
        windows = list(islice(coming, FIRST_WINDOWS))
        kinds = self._close.kinds(windows, heard.statistics)
        first = self._judge and self._judge.judge(heard, kinds)
        if first and first.probability >= _WORTH_MORE and first.family != CHANGER:
            windows += islice(coming, _MOST_WINDOWS - FIRST_WINDOWS)
            kinds = self._close.kinds(windows, heard.statistics)
        return CloseImpression(self._close.embed(windows), kinds)

    def _parts(self, heard: Impression, close: CloseImpression | None) -> tuple[Floats, ...]:
        if self._close and close:
            return *self._close.compensated(heard.voices), close.pronunciation
        return heard.voices

    def _query(
        self, parts: Sequence[Floats], close: CloseImpression | None, disguise: Disguise | None
    ) -> Floats:
        leak = float(expit(close.kinds[LEAKING] - close.kinds[STRONG])) if close else 1.0
        weights = self._blend.who_spoke(disguise.probability if disguise else 0.0, leak)
        return query(parts, weights[: len(parts)])

    def _restored(self, speech: Speech, heard: Impression) -> list[Impression]:
        samples = speech.samples[: _RESTORED_S * SAMPLE_RATE]
        shifts = likely_shifts(heard.shifts, tuple(self._blend.offsets))
        return [self._listener.listen(undo(samples, shift)) for shift in shifts]


def _by_timbre(parts: Sequence[Floats], weights: Sequence[float]) -> Floats:
    """A query in which pronunciation, if the model hears it, counts for nothing."""
    return query(parts, [*weights, 0.0][: len(parts)])
