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
from models.diarisation.known_people import KnownVoice
from models.diarisation.legs import Leg, find_legs
from models.diarisation.odd_turns import odd_turns, phrases_of
from models.diarisation.overlap import POSSIBLE
from models.diarisation.vad import SpeechDetector
from models.diarisation.voices import diarise, without_overlap
from models.engines.base import Engine
from models.engines.ge2e import Ge2e, WindowEmbeddings, bundled_ge2e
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
        self,
        path: Path | BinaryIO,
        name: str | None = None,
        selection: Selection | None = None,
        screen: bool = False,
    ) -> Analysis:
        """Analyse all the selected speech as one voice. Error messages call the file `name`.

        With `screen`, a plainly natural voice may get a screened voiceprint.
        """
        return self._as_one(*self._open(path, name, selection), screen)

    def voices(
        self,
        path: Path | BinaryIO,
        name: str | None = None,
        selection: Selection | None = None,
        count: int | None = None,
        known: Sequence[KnownVoice] = (),
        screen: bool = False,
    ) -> tuple[Analysis, ...]:
        """The selection's voices, at least one, in the order in which they first speak.

        `count` asks for that many voices, as far as the speech allows. Unless it is 1, two legs
        (see `models.diarisation`) are never one voice. Speech in which several people are heard at
        once on a leg goes to no voice. Without any, a lone voice gets exactly what `analyse` gives.
        Without a count, a `known` person who would have had no voice can get one.
        """
        if count is not None and count < 1:
            raise ValueError("the number of voices must be at least 1")
        file, legs = self._open(path, name, selection)
        spoken = [leg for leg in legs if leg.seconds >= LEAST_SPEECH_S]
        if count == 1 or not spoken:
            return (self._as_one(file, legs, screen),)
        blocks_of_leg, windows_of_leg = zip(*(self._embed_leg(leg) for leg in spoken), strict=True)
        found = without_overlap(diarise(blocks_of_leg, count, known), blocks_of_leg)
        analyses = []
        for index, ranges in found:
            leg, voice = spoken[index], file
            if len(found) > 1 or len(spoken) > 1 or ranges != leg.ranges:
                voice = replace(file, selection=Selection(leg.channel, ranges, file.selection.raw))
            windows = windows_of_leg[index] if ranges == leg.ranges else None
            analyses.append(self._analyse_voice(voice, leg, ranges, screen, windows))
        return tuple(analyses)

    def turns(
        self,
        path: Path | BinaryIO,
        name: str | None = None,
        count: int | None = None,
        known: Sequence[KnownVoice] = (),
    ) -> tuple[Selection, ...]:
        """Who speaks when, as `voices` finds it, without the cost of their voiceprints."""
        return self._turns(self._open(path, name, None)[1], count, known)

    def known_voice(
        self, path: Path | BinaryIO, name: str | None = None, selection: Selection | None = None
    ) -> KnownVoice | None:
        """From a known person's reference, unless it has too little speech."""
        blocks = self.embeddings(path, name, selection)
        return KnownVoice.of(blocks[0]) if blocks else None

    def embeddings(
        self, path: Path | BinaryIO, name: str | None = None, selection: Selection | None = None
    ) -> list[BlockEmbeddings]:
        """What diarisation hears of the leg with most speech. Too little speech gives no blocks."""
        leg = max(self._open(path, name, selection)[1], key=lambda leg: leg.seconds)
        return self._embed_leg(leg)[0] if leg.seconds >= LEAST_SPEECH_S else []

    def odd_turns(
        self, path: Path | BinaryIO, name: str, selection: Selection
    ) -> tuple[Range, ...]:
        """The turns of one voice that seem to be someone else's. It makes no voiceprint."""
        leg = max(self._open(path, name, selection)[1], key=lambda leg: leg.seconds)
        found: list[Range] = []
        for speech in timeline.blocks(leg.pieces(), leg.ranges):
            phrases = phrases_of(speech, self._ge2e, self._bundled_trident.plain_voice)
            found += odd_turns(list(phrases), speech.narrowband)
        return merged(found)

    def possible_overlap(
        self, path: Path | BinaryIO, name: str, selection: Selection
    ) -> tuple[Range, ...]:
        """Where several people may be speaking at once on one leg, even if it is unlikely."""
        _, legs = self._open(path, name, selection)
        spoken = (leg for leg in legs if leg.seconds >= LEAST_SPEECH_S)
        blocks = (block for leg in spoken for block in self._embed_leg(leg)[0])
        return merged(span for block in blocks for span in block.overlapping(POSSIBLE))

    def survey(self, path: Path | BinaryIO, name: str, raw: RawFormat | None = None) -> Survey:
        """For protection: the voices that `voices` finds, each with speech to fit its filter on."""
        recording = AudioFile(path, name, raw)
        found = find_legs(recording, self.detector)
        brief = [leg.channel for leg in found.legs if 0 < leg.seconds < LEAST_SPEECH_S]
        return survey(recording, self._turns(found.legs, whole=True), found.copies, brief)

    def fit(
        self, speech: Floats, strength: Strength, progress: Callable[[float], None]
    ) -> "FittedFilter":
        """Fit the filter that protects this speech against cloning."""
        return self._protector.fit(speech, strength, progress)

    def embed(self, speech: Speech) -> Voiceprint:
        return self._with_cpu_fallback(lambda: self._engine.embed(speech))

    def _open(
        self, path: Path | BinaryIO, name: str | None, selection: Selection | None
    ) -> tuple[Analysis, Sequence[Leg]]:
        """An `Analysis` with only the facts of the file filled in, and the file's legs."""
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

    def _turns(
        self,
        legs: Sequence[Leg],
        count: int | None = None,
        known: Sequence[KnownVoice] = (),
        whole: bool = False,
    ) -> tuple[Selection, ...]:
        """If `whole`, overlapping speech goes to one of its speakers."""
        legs = [leg for leg in legs if leg.seconds >= LEAST_SPEECH_S]
        blocks = [self._embed_leg(leg)[0] for leg in legs]
        found = diarise(blocks, count, known)
        found = found if whole else without_overlap(found, blocks)
        return tuple(Selection(legs[index].channel, ranges) for index, ranges in found)

    def _as_one(self, file: Analysis, legs: Sequence[Leg], screen: bool) -> Analysis:
        """Treat the legs as one voice, by pooling their voiceprints."""
        longest, *others = sorted(legs, key=lambda leg: -leg.seconds)
        others = [leg for leg in others if leg.seconds >= LEAST_SPEECH_S]
        screen = screen and not others  # a pool must not mix screened and full voiceprints
        sides = [self._analyse_voice(file, leg, leg.ranges, screen) for leg in (longest, *others)]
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

    def _analyse_voice(
        self,
        file: Analysis,
        leg: Leg,
        ranges: tuple[Range, ...],
        screen: bool,
        windows: WindowEmbeddings | None = None,
    ) -> Analysis:
        """`windows`, if given, must be of exactly this speech, and the speech must be one block."""
        voiceprints, spans, seconds, qualities = [], [], 0.0, []
        screen = screen and timeline.count_blocks(ranges) == 1  # wav2vec2 hears little of more
        for speech in timeline.blocks(leg.pieces(ranges), ranges):
            seconds += speech.seconds
            qualities.append(leg.quality(speech))
            if speech.seconds >= LEAST_SPEECH_S:
                voiceprint, probabilities = self._embed_by_window(speech, windows, screen)
                voiceprints.append(voiceprint)
                spans += _spans(speech.ranges, probabilities)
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

    def _embed_by_window(
        self, speech: Speech, windows: WindowEmbeddings | None, screen: bool
    ) -> tuple[Voiceprint, list[float]]:
        """The voiceprint and, if the engine gives them, probabilities of disguise over time."""

        def embed() -> tuple[Voiceprint, list[float]]:
            if isinstance(self._engine, TridentEngine):
                return self._engine.embed_by_window(speech, windows, screen)
            return self._engine.embed(speech), []

        return self._with_cpu_fallback(embed)

    def _embed_leg(self, leg: Leg) -> tuple[list[BlockEmbeddings], WindowEmbeddings | None]:
        """The embeddings that diarisation needs, for each block of the leg.

        If there is only one block, GE2E's windows are returned too, for the engine to use again.
        """
        blocks = []
        for speech in timeline.blocks(leg.pieces(), leg.ranges):
            block, windows = self._with_cpu_fallback(partial(self._embed_block, speech))
            blocks.append(block)
        return blocks, windows if len(blocks) == 1 else None

    def _embed_block(self, speech: Speech) -> tuple[BlockEmbeddings, WindowEmbeddings]:
        network = self._engine.ge2e if isinstance(self._engine, TridentEngine) else self._ge2e
        with mixed_precision(network.linear.weight.device):
            windows = network.embed_windows(speech.samples)
        by_segment = self._bundled_trident.by_segment
        return BlockEmbeddings.of(speech, windows, network, by_segment), windows

    @cached_property
    def _bundled_trident(self) -> TridentEngine:
        """Diarisation always uses it, so that the voices are the same under every engine."""
        model = bundled_model("trident")
        # On CUDA a separate copy is loaded, because the card may fail later.
        own = model.sha256 == self.model.sha256 and not self._on_cuda
        return cast(TridentEngine, self._engine) if own else TridentEngine(model)

    @cached_property
    def _ge2e(self) -> Ge2e:
        return bundled_ge2e()

    @cached_property
    def _protector(self) -> "Protector":
        from models.protection.protector import Protector  # slow, and no search needs it

        return Protector()

    def _with_cpu_fallback(self, work: Callable[[], _Result]) -> _Result:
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
    """Allocate and free one large block, so that glibc reuses freed memory from now on.

    glibc keeps freed blocks up to the largest size yet freed, to a limit of 32 MB. Otherwise each
    layer's output is fresh memory, and its page faults take a sixth of the time.
    """
    np.empty(31 * 1024**2, np.uint8)


def _spans(ranges: Sequence[Range], probabilities: Sequence[float]) -> list[DisguiseSpan]:
    """Spread the probabilities evenly over the speech, and give their times in the recording."""
    parts = timeline.divide_evenly(ranges, len(probabilities)) if probabilities else []
    return [
        DisguiseSpan(start, end, probability)
        for part, probability in zip(parts, probabilities, strict=True)
        for start, end in part
    ]
