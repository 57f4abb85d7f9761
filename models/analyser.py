"""The whole way from a file to the voiceprint of each voice in it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeVar, cast

import numpy as np
import torch

from models import onnx_file
from models.analysis import Analysis, DisguiseSpan
from models.audio.file import AudioFile
from models.diarisation import timeline
from models.diarisation.embeddings import BlockEmbeddings
from models.diarisation.legs import Leg, find_legs
from models.diarisation.vad import SpeechDetector
from models.diarisation.voices import diarise
from models.engines.base import Engine
from models.engines.ge2e import Ge2e, Scan, bundled_ge2e
from models.engines.loading import load_engine
from models.engines.trident import TridentEngine
from models.model import Model, bundled_model
from models.network.precision import mixed_precision
from models.protection.strength import Strength
from models.protection.survey import Survey, survey
from models.selection import WHOLE, RawFormat, Selection, merged
from models.signal.speech import LEAST_SPEECH_S, Speech
from models.units import Floats, Range
from models.voiceprint import Voiceprint, pool

if TYPE_CHECKING:
    from models.protection.outcome import FittedFilter
    from models.protection.protector import Protector

_Result = TypeVar("_Result")

_MIXED = (
    "The channels differ and were analysed together. If they are two sides of a call, the result "
    "mixes two speakers."
)


class Analyser:
    """Runs one model, on CUDA when there is one. If CUDA fails, it goes on with the CPU."""

    def __init__(self, model: Model) -> None:
        _reuse_memory()
        self.model = model
        self.detector = SpeechDetector()
        self.device = "CPU"
        self.device_notice: str | None = None
        self._engine: Engine = load_engine(model)
        self._on_cuda = torch.cuda.is_available() and model.engine != onnx_file.ENGINE
        if self._on_cuda:
            try:
                self._engine.move_to(torch.device("cuda"))
                self.device = f"CUDA ({torch.cuda.get_device_name()})"
            except (RuntimeError, AssertionError) as error:
                self._leave_cuda(error)

    def analyse(
        self, path: Path | BinaryIO, name: str | None = None, selection: Selection | None = None
    ) -> Analysis:
        """The excerpt as one voice. An `AudioError` calls the file `name`."""
        return self._as_one(*self._open(path, name, selection))

    def voices(
        self,
        path: Path | BinaryIO,
        name: str | None = None,
        selection: Selection | None = None,
        count: int | None = None,
    ) -> tuple[Analysis, ...]:
        """Each voice of the excerpt, in the order in which they first speak, and at least one.

        `count` asks for that many, as far as the speech allows; two legs are never one voice
        unless it is 1. The only voice of the only leg is exactly what `analyse` gives.
        """
        if count is not None and count < 1:
            raise ValueError("the number of voices must be at least 1")
        file, legs = self._open(path, name, selection)
        spoken = [leg for leg in legs if leg.seconds >= LEAST_SPEECH_S]
        if count == 1 or not spoken:
            return (self._as_one(file, legs),)
        heard, scans = zip(*(self._read(leg) for leg in spoken), strict=True)
        analyses = []
        for index, ranges in (found := diarise(heard, count)):
            leg, voice = spoken[index], file
            if len(found) > 1 or len(spoken) > 1:
                voice = replace(file, selection=Selection(leg.channel, ranges, file.selection.raw))
            scan = scans[index] if ranges == leg.ranges else None
            analyses.append(self._describe(voice, leg, ranges, scan))
        return tuple(analyses)

    def turns(self, path: Path | BinaryIO, name: str | None = None) -> tuple[Selection, ...]:
        """Who speaks when, as `voices` finds it, without the cost of their voiceprints."""
        return self._turns(self._open(path, name, None)[1])

    def survey(self, path: Path | BinaryIO, name: str, raw: RawFormat | None = None) -> Survey:
        """The voices that `voices` finds, if any, each with the speech to fit its filter on."""
        recording = AudioFile(path, name, raw)
        found = find_legs(recording, self.detector)
        brief = [leg.channel for leg in found.legs if 0 < leg.seconds < LEAST_SPEECH_S]
        return survey(recording, self._turns(found.legs), found.copies, brief)

    def fit(
        self, speech: Floats, strength: Strength, progress: Callable[[float], None]
    ) -> "FittedFilter":
        return self._protector.fit(speech, strength, progress)

    def embed(self, batch: Sequence[Speech]) -> list[Voiceprint]:
        return self._on_any_device(lambda: self._engine.embed(batch))

    def _open(
        self, path: Path | BinaryIO, name: str | None, selection: Selection | None
    ) -> tuple[Analysis, Sequence[Leg]]:
        """What is true of the file whoever speaks, and its legs."""
        selection = selection or WHOLE
        recording = AudioFile(path, name, selection.raw)
        found = find_legs(recording, self.detector, selection)
        file = Analysis(
            duration_s=recording.duration_s,
            codec=recording.codec,
            source_rate=recording.source_rate,
            speech_ranges=(),
            net_speech_s=0.0,
            voiceprint=None,
            device=self.device,
            device_notice=self.device_notice,
            warnings=found.warnings,
            selection=replace(selection, raw=recording.raw),  # a header outranks a given format
        )
        return file, found.legs

    def _turns(self, legs: Sequence[Leg]) -> tuple[Selection, ...]:
        legs = [leg for leg in legs if leg.seconds >= LEAST_SPEECH_S]
        found = diarise([self._read(leg)[0] for leg in legs])
        return tuple(Selection(legs[index].channel, ranges) for index, ranges in found)

    def _as_one(self, file: Analysis, legs: Sequence[Leg]) -> Analysis:
        longest, *others = sorted(legs, key=lambda leg: -leg.seconds)
        others = [leg for leg in others if leg.seconds >= LEAST_SPEECH_S]
        sides = [self._describe(file, leg, leg.ranges) for leg in (longest, *others)]
        whole = sides[0]
        voiceprints = [side.voiceprint for side in sides if side.voiceprint]
        if len(voiceprints) < 2:
            return whole
        ranges = merged(span for side in sides for span in side.speech_ranges)
        seconds = timeline.seconds_in(ranges)
        return replace(
            whole,
            speech_ranges=ranges,
            net_speech_s=seconds,
            voiceprint=replace(pool(voiceprints), net_speech_s=seconds),
            warnings=(*file.warnings, _MIXED),
            channel=None,
            quality=whole.quality and replace(whole.quality, net_speech_s=seconds),
            disguise_spans=(),
        )

    def _describe(
        self, file: Analysis, leg: Leg, ranges: tuple[Range, ...], scan: Scan | None = None
    ) -> Analysis:
        """One voice. A `scan` must be of exactly this speech, in one block."""
        voiceprints, spans, seconds, qualities = [], [], 0.0, []
        for speech in timeline.blocks(leg.pieces(ranges), ranges):
            seconds += speech.seconds
            qualities.append(leg.quality(speech))
            if speech.seconds >= LEAST_SPEECH_S:
                voiceprint, along = self._follow(speech, scan)
                voiceprints.append(voiceprint)
                spans += _spans(speech.ranges, along)
        typical = sorted(qualities, key=lambda quality: quality.snr_db or 0)[len(qualities) // 2]
        return replace(
            file,
            speech_ranges=ranges,
            net_speech_s=seconds,
            voiceprint=pool(voiceprints) if voiceprints else None,
            device=self.device,
            device_notice=self.device_notice,
            channel=leg.channel,
            quality=replace(typical, net_speech_s=seconds),
            disguise_spans=tuple(spans),
        )

    def _follow(self, speech: Speech, scan: Scan | None) -> tuple[Voiceprint, list[float]]:
        def follow() -> tuple[Voiceprint, list[float]]:
            if isinstance(self._engine, TridentEngine):
                return self._engine.follow(speech, scan)
            return self._engine.embed([speech])[0], []

        return self._on_any_device(follow)

    def _read(self, leg: Leg) -> tuple[list[BlockEmbeddings], Scan | None]:
        """The leg's blocks and, if there is only one, its scan, which the engine can use again."""
        blocks = []
        for speech in timeline.blocks(leg.pieces(), leg.ranges):
            block, scan = self._on_any_device(partial(self._read_block, speech))
            blocks.append(block)
        return blocks, scan if len(blocks) == 1 else None

    def _read_block(self, speech: Speech) -> tuple[BlockEmbeddings, Scan]:
        network = self._engine.ge2e if isinstance(self._engine, TridentEngine) else self._ge2e
        with mixed_precision(network.linear.weight.device):
            scan = network.scan(speech.samples)
        readings = BlockEmbeddings.of(speech, scan, network)
        return readings.with_rescoring(speech, self._plain_voice), scan

    def _plain_voice(self, samples: Floats) -> Floats:
        """By the bundled network, so that every engine finds the same voices."""
        return self._bundled_trident.plain_voice(samples)

    @cached_property
    def _bundled_trident(self) -> TridentEngine:
        model = bundled_model("trident")
        own = model.sha256 == self.model.sha256 and not self._on_cuda  # a card may yet fail
        return cast(TridentEngine, self._engine) if own else TridentEngine(model)

    @cached_property
    def _ge2e(self) -> Ge2e:
        return bundled_ge2e()

    @cached_property
    def _protector(self) -> "Protector":
        from models.protection.protector import Protector  # which no search should wait for

        return Protector()

    def _on_any_device(self, work: Callable[[], _Result]) -> _Result:
        try:
            return work()
        except RuntimeError as error:
            if not self._on_cuda:
                raise
            self._leave_cuda(error)
            return work()

    def _leave_cuda(self, error: Exception) -> None:
        cause = str(error).partition("\n")[0]
        self._on_cuda, self.device = False, "CPU"
        self.device_notice = f"CUDA failed ({cause}), so the CPU was used."
        self._engine = load_engine(self.model)  # weights on a failed card can't be copied back


def _reuse_memory() -> None:
    """glibc keeps freed blocks up to the largest that it has yet been given back, within 32 MB.

    Otherwise each layer's output is fresh memory, and its page faults take a sixth of the time.
    """
    np.empty(31 * 1024**2, np.uint8)


def _spans(ranges: Sequence[Range], probabilities: Sequence[float]) -> list[DisguiseSpan]:
    parts = timeline.divide_evenly(ranges, len(probabilities)) if probabilities else []
    return [
        DisguiseSpan(start, end, probability)
        for part, probability in zip(parts, probabilities, strict=True)
        for start, end in part
    ]
