"""Calls whose every turn is known, built from the clips of evaluation lists."""

import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
import torch

from models.audio.decode import decode
from models.signal import codecs, lines
from models.signal.speech import at_level
from models.signal.vocoder import track_pitch
from models.trials.lists import Entry
from models.trials.rows import cell_path, read_rows
from models.units import SAMPLE_RATE, Floats

NOBODY, SEVERAL = -1, -2
_TURN_S, _MINOR_TURN_S, _MAJOR_TURN_S = (1, 8), (1, 3), (4, 8)
_PAUSE_S = (0.2, 0.8)
_LEAST_MATERIAL_S = 10
_QUESTION_S, _ANSWER_S = 3, 8
_HIGH_HZ = 160
# A hard call's kind: its speakers, its turns, and the limits of a turn's seconds.
_HARD = {
    "two alike, short turns": (2, 14, (0.7, 2.5)),
    "two alike, long turns": (2, 5, (2, 7)),
    "three people": (3, 9, (1, 5)),
    "four people": (4, 10, (1, 5)),
    "six people, one turn each": (6, 6, (3, 6)),
}
_HARD_LINES = ("G.711", "GSM-FR", "room", "Opus 24k", "room+G.711", "noise+GSM-FR")
_HARD_GAP_S = (-0.6, 0.7)  # between turns; below 0 they overlap


@dataclass(frozen=True, eq=False)
class Call:
    samples: Floats
    truth: np.ndarray  # (time,): an index of `speakers`, NOBODY between turns, or SEVERAL at once
    speakers: tuple[str, ...]
    kinds: tuple[str, ...]  # the rows of the table in which it counts

    def as_file(self) -> io.BytesIO:
        file = io.BytesIO()
        soundfile.write(file, self.samples, SAMPLE_RATE, "FLOAT", format="WAV")
        file.seek(0)
        return file


def half_of(entries: Sequence[Entry], held_out: bool) -> list[Entry]:
    """The entries of every other speaker: those that settings are chosen on, or the others."""
    speakers = sorted({entry.speaker for entry in entries})[int(held_out) :: 2]
    return [entry for entry in entries if entry.speaker in speakers]


def clips_by_speaker(entries: Sequence[Entry]) -> dict[str, list[Path]]:
    """Each speaker's undisguised clips, probes first, without the list's telephone copies."""
    clips = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: entry.role):
        if not entry.disguised and entry.condition != "phone":
            clips[entry.speaker].append(entry.path)
    return {
        speaker: paths
        for speaker, paths in sorted(clips.items())
        if sum(len(samples_of(path)) for path in paths) >= _LEAST_MATERIAL_S * SAMPLE_RATE
    }


@cache
def samples_of(path: Path) -> Floats:
    samples = decode(path).channels[0]
    return at_level(samples - samples.mean(), -26)


@cache
def _is_high(path: Path) -> bool:
    """Stands in for the speaker's sex, which most lists don't give."""
    pitch, voiced = track_pitch(torch.from_numpy(samples_of(path)))
    return bool(pitch[voiced].median() > _HIGH_HZ)


def joined(clips: dict[str, list[Path]]) -> Iterator[Call]:
    """All of each speaker's clips end to end, as recorded and over GSM."""
    for speaker, paths in clips.items():
        samples = _material(paths)
        truth = np.zeros(len(samples), np.int8)
        yield Call(samples, truth, (speaker,), ("as recorded",))
        yield Call(_over_gsm(samples), truth, (speaker,), ("over GSM",))


def conversations(
    clips: dict[str, list[Path]], size: int, number: int, random: np.random.Generator
) -> Iterator[Call]:
    """Calls between `size` speakers. Every eight in a row hold each mixture of conditions."""
    for index in range(number):
        pauses, equal, gsm = (bool(index >> bit & 1) for bit in range(3))
        speakers = tuple(random.choice(list(clips), size, replace=False).tolist())
        material = [
            _material(clips[speaker]) * np.float32(10 ** (random.uniform(-3, 3) / 20))
            for speaker in speakers
        ]
        samples, truth = take_turns(material, pauses, equal, random)
        kinds = (
            "pauses between turns" if pauses else "no pauses",
            "equal shares" if equal else "unequal shares",
            "over GSM" if gsm else "as recorded",
            "both high or both low"
            if len({_is_high(clips[s][0]) for s in speakers}) == 1
            else "one high, one low",
        )
        yield Call(_over_gsm(samples) if gsm else samples, truth, speakers, kinds)


def successions(
    clips: dict[str, list[Path]], number: int, random: np.random.Generator
) -> Iterator[Call]:
    """One speaker and then another, as in a reference that was cut too late."""
    for _ in range(number):
        speakers = tuple(random.choice(list(clips), 2, replace=False).tolist())
        halves = [_material(clips[who])[: _LEAST_MATERIAL_S * SAMPLE_RATE] for who in speakers]
        truth = np.repeat([0, 1], [len(half) for half in halves])
        yield Call(np.concatenate(halves), truth, speakers, ())


def questions(
    clips: dict[str, list[Path]], number: int, random: np.random.Generator
) -> Iterator[Call]:
    """A question, a pause and another speaker's answer. Every other one goes over GSM."""
    for index in range(number):
        speakers = tuple(random.choice(list(clips), 2, replace=False).tolist())
        question, answer = (
            _material(clips[who])[: seconds * SAMPLE_RATE]
            for who, seconds in zip(speakers, (_QUESTION_S, _ANSWER_S), strict=True)
        )
        pause = np.zeros(SAMPLE_RATE // 2, np.float32)
        samples = np.concatenate([question, pause, answer])
        truth = np.repeat([0, NOBODY, 1], [len(question), len(pause), len(answer)])
        yield Call(_over_gsm(samples) if index % 2 else samples, truth, speakers, ())


def hard_calls(
    clips: dict[str, list[Path]], number: int, random: np.random.Generator
) -> Iterator[Call]:
    """Calls whose turns may overlap, and whose speakers all share one room or line."""
    for index in range(number):
        kind = list(_HARD)[index % len(_HARD)]
        size, turns, limits = _HARD[kind]
        pool = random.permutation(list(clips)).tolist()
        if size == 2:
            high = _is_high(clips[pool[0]][0])
            pool.sort(key=lambda who: _is_high(clips[who][0]) != high)
        material = [_material(clips[who]) for who in pool[:size]]
        samples = np.zeros(turns * round(limits[1] + 1) * SAMPLE_RATE, np.float32)
        truth, start, end = np.full(len(samples), NOBODY, np.int8), 0, 0
        for turn in range(turns):
            who, length = turn % size, int(random.uniform(*limits) * SAMPLE_RATE)
            piece, material[who] = np.split(material[who], [length])
            here = slice(start, start + len(piece))
            samples[here] += piece
            truth[here] = np.where(truth[here] == NOBODY, who, SEVERAL)
            end = max(end, here.stop)
            start = max(here.stop + int(random.uniform(*_HARD_GAP_S) * SAMPLE_RATE), start)
        sent = lines.through(random.choice(_HARD_LINES), samples[:end], random)
        yield Call(sent, truth[: len(sent)], tuple(pool[:size]), (kind,))


def annotated(turns: Path) -> Iterator[Call]:
    """Real recordings, from a list of their turns."""
    of_path = defaultdict(list)
    for _, row in read_rows(turns, ("path", "start", "end", "speaker")):
        of_path[row["path"]].append(row)
    for path, rows in of_path.items():
        samples = decode(cell_path(turns, path)).channels[0]
        speakers = tuple(sorted({row["speaker"] for row in rows}))
        truth = np.full(len(samples), NOBODY, np.int8)
        for row in rows:
            here = slice(*(round(float(row[edge]) * SAMPLE_RATE) for edge in ("start", "end")))
            truth[here] = np.where(truth[here] == NOBODY, speakers.index(row["speaker"]), SEVERAL)
        yield Call(samples, truth, speakers, ())


def _over_gsm(samples: Floats) -> Floats:
    return codecs.telephone(np.pad(samples, (0, 2)), "GSM610")[: len(samples)]


def _material(paths: Sequence[Path]) -> Floats:
    return np.concatenate([samples_of(path) for path in paths])


def take_turns(
    material: list[Floats], pauses: bool, equal: bool, random: np.random.Generator
) -> tuple[Floats, np.ndarray]:
    """Three or four turns each, cut wherever they end, even inside a word. Nothing is reused."""
    pieces, truth = [], []
    for turn in range(len(material) * random.integers(3, 5)):
        who = turn % len(material)
        limits = _TURN_S if equal else _MINOR_TURN_S if who == 1 else _MAJOR_TURN_S
        piece, material[who] = np.split(material[who], [int(random.uniform(*limits) * SAMPLE_RATE)])
        pause = np.zeros(int(pauses * random.uniform(*_PAUSE_S) * SAMPLE_RATE), np.float32)
        pieces += [piece, pause]
        truth += [np.full(len(piece), who, np.int8), np.full(len(pause), NOBODY, np.int8)]
    return np.concatenate(pieces), np.concatenate(truth)
