"""Protecting one speaker's clips, cloning them, and listening to the copies."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from benchmarks.protection.cloners import Attacker, Embed
from benchmarks.protection.copies import Copies
from benchmarks.protection.judging import CAM
from benchmarks.protection.material import Clip, Dataset
from benchmarks.protection.noise import NOISES, as_audible
from benchmarks.protection.plan import GENERATOR, GSM, MP3, NOISE, OPUS, OTHER_CLIP, WORDS, Plan
from models.engines.loading import load_engine
from models.model import bundled_model
from models.protection.protector import Protector
from models.signal import codecs
from models.signal.speech import Speech
from models.training.converters.words import Transcriber, word_errors
from models.units import SAMPLE_RATE, Floats
from models.voiceprint import DISGUISED_FROM, scores

UNPROTECTED, UNCODED, REPLAY = "Unprotected", "", "The copy itself"
LEAST_PESQ = 3.5  # the goal
_CODECS: Mapping[str, tuple[str, Callable[[Floats], Floats]]] = {
    MP3: ("MP3, 32 kbit/s", codecs.mp3),
    OPUS: ("Opus, 24 kbit/s", codecs.opus),
    GSM: ("GSM telephone", partial(codecs.telephone, subtype="GSM610")),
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
        plan: Plan,
    ) -> None:
        self._material, self._attackers, self._judges = material, attackers, judges
        self._plan, self._engine = plan, load_engine(bundled_model())
        self._copies = Copies(Protector(), plan.work / "copies")
        if WORDS in plan.lines:
            self._reader = Transcriber("openai/whisper-small")  # the clips come without their text
            self._encoder = Transcriber("openai/whisper-base")

    def run(self, speaker: int) -> Tally:
        tally, plan = Tally(), self._plan
        clip, *others = self._material.clips[speaker]
        original, speech, usual = clip.samples, clip.speech.samples, plan.usual.name.capitalize()
        copies = {}
        for strength in plan.strengths:
            name = strength.name.capitalize()
            copy = self._copies.protected(original, speech, strength)
            copies[name] = copy.samples
            tally.add(("check passes", name), copy.passed_before)
            tally.add(("check stops", name), copy.stopped, copy.passed_before)
        controls = {UNPROTECTED: original}
        for name, noise in NOISES.items() if NOISE in plan.lines else ():
            controls[name] = as_audible(original, noise(original), copies[usual], _pesq)
        self._listen(clip, controls | copies, tally)

        # What the attacker gets, under its codec's name and its own.
        versions = {(UNCODED, name): samples for name, samples in (controls | copies).items()}
        if GENERATOR in plan.lines:
            alone = self._copies.unrefined(original, speech, plan.usual)
            versions[UNCODED, f"{usual}, the generator alone"] = alone
        for other in others if OTHER_CLIP in plan.lines else ():
            elsewhere = self._copies.protected(original, other.speech.samples, plan.usual)
            versions[UNCODED, f"{usual}, fitted on another clip"] = elsewhere.samples
        for codec, code in (_CODECS[line] for line in _CODECS if line in plan.lines):
            for name in (*controls, usual):
                versions[codec, name] = code(versions[UNCODED, name])
        attack(clip, versions, self._attackers, self._judges, self._material, tally)
        return tally

    def _listen(self, clip: Clip, copies: Mapping[str, Floats], tally: Tally) -> None:
        from pystoi import stoi

        said = self._reader.words(clip.samples) if WORDS in self._plan.lines else []
        cam = self._judges[CAM]
        original = cam(clip.speech.samples)
        for name, copy in copies.items():
            voiceprint = self._engine.embed(Speech(clip.spoken(copy)))
            first = scores(voiceprint, self._material.gallery).argmax() == clip.speaker
            doubt = voiceprint.disguise.probability if voiceprint.disguise else 0
            tally.add(("first", name), first)
            tally.add(("disguised", name), doubt >= DISGUISED_FROM)
            tally.add(("likeness", name), float(cam(clip.spoken(copy)) @ original))
            tally.add(("stoi", name), stoi(clip.samples, copy, SAMPLE_RATE))
            tally.add(("pesq", name), quality := _pesq(clip.samples, copy))
            tally.add(("poor", name), quality < LEAST_PESQ)
            if said:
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
    judged: dict[bytes, dict[str, np.ndarray]] = {}

    def accepted(speech: Floats) -> dict[str, np.ndarray]:
        """For each judge, as which of all the speakers. The same sound is judged once."""
        if (sound := speech.tobytes()) not in judged:
            judged[sound] = {
                n: material.lines[n].accepts(hear(speech)) for n, hear in judges.items()
            }
        return judged[sound]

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
                if by_cam and key[0] == UNCODED:
                    tally.add(("stopped by CAM++", key[1], name), not then[CAM][own])


def _pesq(original: Floats, copy: Floats) -> float:
    from pesq import pesq

    return pesq(SAMPLE_RATE, original, copy, "wb")


def _replay(stolen: Floats) -> Callable[[Floats], Floats]:
    """The limit that a perfect cloner would reach."""
    return lambda words: stolen
