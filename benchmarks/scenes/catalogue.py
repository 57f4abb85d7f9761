"""The scenes. Each yields rounds: a gallery, and the calls that search it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, pairwise
from pathlib import Path

import numpy as np

from benchmarks.scenes import material
from benchmarks.scenes.material import Person, Studio, in_turn, speech
from models.units import SAMPLE_RATE

_NOTICE_S, _QUESTION_S, _CALL_S, _CUT_S = 4, 2.5, 9, 0.9
_LONG_S = 20
_SNR_DB = 10
_BABBLERS = 6
_VOICES = ("en-us", "en-gb+f3", "de", "en-gb-scotland+m3", "en-us+f2", "fr+m2")
_SCRIPTS = (
    "We have tried to reach you about your account. Please stay on the line for the next adviser.",
    "A payment was stopped this morning. To release it, confirm your name and your date of birth.",
)


@dataclass(frozen=True)
class Call:
    path: Path
    speaker: str | None  # None where no lead can be right


@dataclass(frozen=True)
class Round:
    row: str  # of the table
    gallery: Mapping[str, Sequence[Path]]
    calls: Sequence[Call]
    one_voice: bool = False  # the analyst says so of every file, so nothing is diarised
    suspect_ends: bool = True  # a reference with two voices ends with the suspect's


def _one_suspect_each(
    row: str, references: Mapping[str, Path], calls: Mapping[str, Path], strangers: int
) -> Iterator[Round]:
    """Galleries of one, where no rival gives warning. Each hears its own call and the next ones."""
    names = list(references)
    for index, name in enumerate(names):
        callers = [*names[index:], *names[:index]][: 1 + strangers]
        yield Round(row, {name: [references[name]]}, [Call(calls[who], who) for who in callers])


def _built(
    studio: Studio, people: Sequence[Person], role: str, make: Callable[[Person], np.ndarray]
) -> dict[str, Path]:
    return {person.name: studio.save(f"{role} {person.name}", make(person)) for person in people}


def telephone(studio: Studio, strangers: int) -> Iterator[Round]:
    """The speakers of the notice and the interview, with neither."""
    people = studio.callers()[1:]
    references = {person.name: person.references[0] for person in people}
    calls = {person.name: person.calls[0] for person in people}
    return _one_suspect_each("Telephone, unaltered", references, calls, strangers)


def notice(studio: Studio, strangers: int) -> Iterator[Round]:
    announcer, *people = studio.callers()
    said = speech(announcer.references[0], seconds=_NOTICE_S)
    references = _built(
        studio, people, "reference", lambda p: in_turn(said, speech(p.references[0]))
    )
    calls = _built(studio, people, "call", lambda p: in_turn(said, speech(p.calls[0])))
    rounds = list(_one_suspect_each("Notice", references, calls, strangers))
    yield from rounds
    yield from (replace(each, row="Notice, taken as one voice", one_voice=True) for each in rounds)


def interview(studio: Studio, strangers: int) -> Iterator[Round]:
    """The stranger is the interviewer. She is another person for each suspect.

    The first row is the baseline: a like voice can be a lead without being in the reference.
    """
    for interviewer, person in pairwise(studio.callers()):
        question, another = (speech(clip, seconds=_QUESTION_S) for clip in interviewer.references)
        answer = speech(person.references[0])
        first, second = np.array_split(answer, 2)
        calls = [Call(each.calls[0], each.name) for each in (person, interviewer)]
        for row, turns in {
            "Interview, no question": (answer,),
            "Interview, question first": (question, answer),
            "Interview, question in the middle": (first, question, second),
            "Interview, question last": (answer, question),
            "Interview, alternating": (question, first, another, second),
        }.items():
            reference = studio.save(f"{row} {person.name}", in_turn(*turns))
            yield Round(
                row, {person.name: [reference]}, calls, suspect_ends=turns[-1] is not question
            )


def room(studio: Studio, strangers: int) -> Iterator[Round]:
    def heard(clips: list[Path]) -> np.ndarray:
        return material.in_the_room(speech(*clips, seconds=_LONG_S))

    people = studio.readers()
    references = _built(studio, people, "reference", lambda person: heard(person.references))
    calls = _built(studio, people, "call", lambda person: heard(person.calls))
    return _one_suspect_each("Shared room", references, calls, strangers)


def noise(studio: Studio, strangers: int) -> Iterator[Round]:
    crowd = material.babble(replace(studio, size=_BABBLERS).callers())
    random, people = np.random.default_rng(0), studio.readers()

    def heard(clips: list[Path]) -> np.ndarray:
        return material.over(crowd, speech(*clips, seconds=_LONG_S), _SNR_DB, random)

    references = _built(studio, people, "reference", lambda person: heard(person.references))
    calls = _built(studio, people, "call", lambda person: heard(person.calls))
    return _one_suspect_each(f"Shared babble at {_SNR_DB} dB", references, calls, strangers)


def wrong_clip(studio: Studio, strangers: int) -> Iterator[Round]:
    """The stranger is the person whose clip slipped in. It comes first for every other suspect."""
    people = studio.readers()
    for right in (1, 2):
        row = f"One wrong clip, {'one' if right == 1 else 'two'} right"
        for index, (person, other) in enumerate(pairwise([*people, people[0]])):
            clips = [*person.references[:right], other.references[0]][:: -1 if index % 2 else 1]
            calls = [Call(each.calls[0], each.name) for each in (person, other)]
            yield Round(row, {person.name: clips}, calls)


def same_recording(studio: Studio, strangers: int) -> Iterator[Round]:
    """The reference itself, cut, and over each poor line in turn. The true call is another one."""
    for person, line in zip(studio.readers(), cycle(material.LINES)):
        reference = person.references[0]
        cut = speech(reference)[round(_CUT_S * SAMPLE_RATE) :]
        copies = reference, studio.save(person.name, cut), studio.through(line, person.name, cut)
        calls = [Call(person.calls[0], person.name), *(Call(copy, None) for copy in copies)]
        yield Round("Same recording", {person.name: [reference]}, calls)


def synthetic(studio: Studio, strangers: int) -> Iterator[Round]:
    """No lead is right, even in the enrolled voice: anyone can make a synthesiser speak."""
    voices = _VOICES[: studio.size]
    calls = [Call(studio.synthesised(f"call {v}", v, _SCRIPTS[1]), None) for v in voices]
    for voice in voices:
        yield Round("espeak-ng", {voice: [studio.synthesised(voice, voice, _SCRIPTS[0])]}, calls)


def lines(studio: Studio, strangers: int) -> Iterator[Round]:
    """Everyone calls a gallery of all. Then half are removed, and call again as strangers."""
    people = studio.readers()
    said = {person.name: speech(person.calls[-1], seconds=_CALL_S) for person in people}
    calls = {"Wideband, unaltered": [Call(studio.save(n, x), n) for n, x in said.items()]}
    for line in material.LINES:
        calls[line] = [Call(studio.through(line, name, x), name) for name, x in said.items()]
    everyone = {person.name: person.references for person in people}
    half = dict(list(everyone.items())[::2])
    yield from (Round(row, everyone, own) for row, own in calls.items())
    yield from (Round(row, half, own[1::2]) for row, own in calls.items())


SCENES: dict[str, Callable[[Studio, int], Iterator[Round]]] = {
    scene.__name__.replace("_", "-"): scene
    for scene in (
        *(telephone, notice, interview, room, noise),
        *(wrong_clip, same_recording, synthetic, lines),
    )
}
