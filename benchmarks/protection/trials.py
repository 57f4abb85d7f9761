"""Protecting one speaker's clips, cloning them, and listening to the copies."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from benchmarks.protection.cloners import Attacker, Embed
from benchmarks.protection.judging import CAM
from benchmarks.protection.material import Clip, Dataset
from models.engines.loading import load_engine
from models.model import bundled_model
from models.protection.protector import Protector
from models.protection.strength import DEFAULT_STRENGTH, Strength
from models.protection.voice_filter import VoiceFilter
from models.signal import codecs
from models.signal.speech import Speech
from models.training.converters.words import Transcriber, word_errors
from models.units import SAMPLE_RATE, Floats
from models.voiceprint import DISGUISED_FROM, scores

UNPROTECTED, NOISE, UNCODED, REPLAY = "Unprotected", "White noise", "", "The copy itself"
_USUAL = DEFAULT_STRENGTH.name.capitalize()
CODECS: Mapping[str, Callable[[Floats], Floats]] = {
    "MP3, 32 kbit/s": codecs.mp3,
    "Opus, 24 kbit/s": codecs.opus,
    "GSM telephone": partial(codecs.telephone, subtype="GSM610"),
}

Sums = dict[tuple[str, ...], list[float]]


@dataclass
class Tally:
    """One speaker's sums, each with the count to divide it by."""

    sums: Sums = field(default_factory=lambda: defaultdict(_nothing))

    def add(self, key: tuple[str, ...], amount: float | np.bool_, count: float = 1) -> None:
        self.sums[key][0] += float(amount)
        self.sums[key][1] += count


def _nothing() -> list[float]:
    return [0.0, 0.0]


class Trials:
    def __init__(
        self,
        material: Dataset,
        attackers: Mapping[str, Attacker],
        judges: Mapping[str, Embed],
        strengths: Sequence[Strength],
    ) -> None:
        self._material, self._attackers, self._judges = material, attackers, judges
        self._strengths = strengths
        self._protector, self._engine = Protector(), load_engine(bundled_model())
        self._reader = Transcriber("openai/whisper-small")  # the clips come without their text
        self._encoder = Transcriber("openai/whisper-base")

    def run(self, speaker: int) -> Tally:
        tally, fit = Tally(), self._protector.fit
        clip, *others = self._material.clips[speaker]
        copies = {}
        for strength in self._strengths:
            name, fitted = strength.name.capitalize(), fit(clip.speech.samples, strength)
            copies[name], check = _under(fitted.filter, clip), fitted.check
            tally.add(("check passes", name), check.passed_before)
            tally.add(("check stops", name), check.stopped, check.passed_before)
        controls = {UNPROTECTED: clip.samples, NOISE: noisy(clip.samples, copies[_USUAL])}
        self._listen(clip, controls | copies, tally)
        versions = dict(_versions(controls, copies))
        proposed = self._protector.unrefined(clip.speech.samples)
        alone = replace(proposed, limit_db=DEFAULT_STRENGTH.limit_db)
        versions[UNCODED, f"{_USUAL}, the generator alone"] = _under(alone, clip)
        for other in others:
            elsewhere = fit(other.speech.samples, DEFAULT_STRENGTH).filter
            versions[UNCODED, f"{_USUAL}, fitted on another clip"] = _under(elsewhere, clip)
        attack(clip, versions, self._attackers, self._judges, self._material, tally)
        return tally

    def _listen(self, clip: Clip, copies: Mapping[str, Floats], tally: Tally) -> None:
        from pesq import pesq
        from pystoi import stoi

        said, cam = self._reader.words(clip.samples), self._judges[CAM]
        original = cam(clip.speech.samples)
        for name, copy in copies.items():
            voiceprint = self._engine.embed(Speech(clip.spoken(copy)))
            first = scores(voiceprint, self._material.gallery).argmax() == clip.speaker
            doubt = voiceprint.disguise.probability if voiceprint.disguise else 0
            tally.add(("first", name), first)
            tally.add(("disguised", name), doubt >= DISGUISED_FROM)
            tally.add(("likeness", name), float(cam(clip.spoken(copy)) @ original))
            tally.add(("stoi", name), stoi(clip.samples, copy, SAMPLE_RATE))
            tally.add(("pesq", name), pesq(SAMPLE_RATE, clip.samples, copy, "wb"))
            tally.add(("words", name), word_errors(said, self._encoder.words(copy)), len(said))


def attack(
    clip: Clip,
    versions: Mapping[tuple[str, str], Floats],
    attackers: Mapping[str, Attacker],
    judges: Mapping[str, Embed],
    material: Dataset,
    tally: Tally,
) -> None:
    """Counts the clones that pass unprotected, and how many of those each version stops."""

    def accepted(speech: Floats) -> dict[str, np.ndarray]:
        """For each judge, as which of all the speakers."""
        return {name: material.lines[name].accepts(hear(speech)) for name, hear in judges.items()}

    sentences, own = material.sentences(clip.speaker), clip.speaker
    for name, attacker in {**attackers, REPLAY: _replay}.items():
        speak, counted = attacker(clip.speech.samples), []
        for words in sentences[: 1 if name == REPLAY else None]:
            first = accepted(speak(words))
            either = np.any(list(first.values()), axis=0)
            tally.add(("accepted", name), either[own])
            tally.add(("strangers", name), either.sum() - either[own], len(either) - 1)
            if either[own]:
                counted.append((words, first[CAM][own]))
        for key, samples in versions.items() if counted else ():
            speak = attacker(clip.spoken(samples))
            for words, by_cam in counted:
                then = accepted(speak(words))
                tally.add(("stopped", *key, name), not any(each[own] for each in then.values()))
                if by_cam and key == (UNCODED, _USUAL):
                    tally.add(("stopped by CAM++", name), not then[CAM][own])


def _versions(
    controls: dict[str, Floats], copies: dict[str, Floats]
) -> Iterator[tuple[tuple[str, str], Floats]]:
    """What the attacker gets, under its codec's name and its own."""
    for title, samples in (controls | copies).items():
        yield (UNCODED, title), samples
    for codec, code in CODECS.items():
        for title, samples in (controls | {_USUAL: copies[_USUAL]}).items():
            yield (codec, title), code(samples)


def noisy(original: Floats, copy: Floats) -> Floats:
    """With white noise of the same power as the copy's change."""
    noise = np.random.default_rng(0).standard_normal(len(original), np.float32)
    return original + noise * np.sqrt(np.mean(np.square(copy - original)))


def _under(voice_filter: VoiceFilter, clip: Clip) -> Floats:
    return clip.samples + voice_filter.change(clip.samples)


def _replay(stolen: Floats) -> Callable[[Floats], Floats]:
    """The limit that a perfect cloner would reach."""
    return lambda words: stolen
