"""The Trident engine: a plain voice and a recovered one, weighed by the evidence of disguise."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from safetensors.torch import load_file

from models.engines.disguise import CHANGER, DisguiseJudge
from models.engines.ge2e import Ge2e, Scan
from models.engines.listening import Impression, Listener
from models.engines.packing import pack
from models.engines.restoration import likely_shifts, undo
from models.model import Model
from models.network.trident import Size
from models.speech import Speech
from models.units import SAMPLE_RATE, Floats
from models.voiceprint import Disguise, Voiceprint, query

_RESTORED_S = 20  # of a changed voice; each restoration is another pass of the networks
_CONVERTED_BENEATH = 0.8  # above a half, because a changer's own artefacts outlast its undoing


@dataclass(frozen=True)
class Blend:
    """The weights of an `Impression`'s three voices in a score: general, plain and recovered."""

    genuine: Sequence[float] = (0.5, 0.15, 0.35)
    converted: Sequence[float] = (0.0, 0.0, 1.0)
    restored: Sequence[float] = (0.4, 0.05, 0.15)  # after a changer has been undone
    unrestored: Sequence[float] = (0.0, 0.0, 0.4)  # added to that, in case the shift is misjudged
    offsets: Sequence[float] = (-1.0, 0.0, 1.0)  # semitones tried around the estimated shift


class TridentEngine:
    def __init__(self, model: Model) -> None:
        settings = model.settings
        self._model = model
        self._blend = Blend(**settings["blend"])
        self._judge = DisguiseJudge(**settings["disguise"]) if model.hears_disguise else None
        self.move_to(torch.device("cpu"))

    def move_to(self, device: torch.device) -> None:
        settings = self._model.settings
        listener = Listener(Size(**settings["size"]), settings["method_count"])
        listener.load_state_dict(load_file(self._model.weights))
        if device.type == "cpu":
            pack(listener.network)
        self._listener = listener.to(device)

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
        disguise = self._judge.judge(heard) if self._judge else None
        queries, timbre = self._query(heard, disguise)[None], heard
        if self._judge and disguise and disguise.family == CHANGER:
            restored = self._restored(speech, heard)
            middle = restored[len(restored) // 2]
            beneath = self._judge.judge(middle)
            if beneath.family != CHANGER and beneath.probability >= _CONVERTED_BENEATH:
                # Undoing the changer has uncovered an imitation, not the speaker's own voice.
                disguise = Disguise(max(disguise.probability, beneath.probability), beneath.family)
                queries, timbre = (queries + self._query(middle, disguise)) / 2, middle
            else:
                queries = np.stack([query(r.voices, self._blend.restored) for r in restored])
                queries += query(heard.voices, self._blend.unrestored)
        return Voiceprint(
            model=self._model.sha256,
            parts=heard.voices,
            queries=queries,
            net_speech_s=speech.seconds,
            narrowband=speech.narrowband,
            disguise=disguise,
            imitated=query(timbre.voices, self._sounds_like()),
        )

    def _query(self, heard: Impression, disguise: Disguise | None) -> Floats:
        blend, doubt = self._blend, disguise.probability if disguise else 0.0
        weights = (1 - doubt) * np.array(blend.genuine) + doubt * np.array(blend.converted)
        return query(heard.voices, weights.tolist())

    def _restored(self, speech: Speech, heard: Impression) -> list[Impression]:
        samples = speech.samples[: _RESTORED_S * SAMPLE_RATE]
        shifts = likely_shifts(heard.shifts, tuple(self._blend.offsets))
        return [self._listener.listen(undo(samples, shift)) for shift in shifts]

    def _sounds_like(self) -> tuple[float, float, float]:
        general, plain, _ = self._blend.genuine
        total = general + plain or 1.0
        return general / total, plain / total, 0.0
