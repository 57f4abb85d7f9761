"""The speech that scenes are made of, and what is done to it."""

import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import fftconvolve

from models.audio.decode import decode
from models.signal.speech import LEVEL_DBFS, at_level
from models.trials.lists import PROBE, REFERENCE, read_list
from models.units import SAMPLE_RATE, Floats, Seconds

_PAUSE_S = 0.4
_ROOM_S = 0.6  # in which the reverberation falls by 60 dB
_FFMPEG = "ffmpeg -nostdin -v error -y -i {source}"
# Each line's file suffix and command. Real files keep the codec's name, as evidence does.
LINES = {
    "AMR 4.75": ("amr", "sox -R -V1 {source} -r 8000 -t amr-nb -C 0 {target}"),
    "Opus 8k": ("opus", f"{_FFMPEG} -application voip -b:a 8k {{target}}"),
    "MP3 8k": ("mp3", f"{_FFMPEG} -ar 8000 -b:a 8k {{target}}"),
}


@dataclass(frozen=True)
class Person:
    name: str
    references: list[Path]
    calls: list[Path]


@dataclass(frozen=True)
class Studio:
    """Reads the lists, and writes one scene's files."""

    lists: Path
    folder: Path
    size: int  # speakers

    def readers(self) -> list[Person]:
        """Wideband speech, with calls from another session where the list has one."""
        return self._people("libri", "genuine")[: self.size]

    def callers(self) -> list[Person]:
        """Telephone speech: the scene's speakers, and then one more. Women first, who are alike."""
        people = self._people("telephone", "telephone")
        return sorted(people, key=lambda person: "_F_" not in person.name)[: self.size + 1]

    def save(self, name: str, samples: Floats) -> Path:
        path = self.folder / f"{name}.wav"
        soundfile.write(path, samples * min(1, 0.9 / np.abs(samples).max()), SAMPLE_RATE)
        return path

    def through(self, line: str, name: str, samples: Floats) -> Path:
        suffix, command = LINES[line]
        source = self.save(name, samples)
        target = source.with_name(f"{name}.{suffix}")
        words = [word.format(source=source, target=target) for word in command.split()]
        subprocess.run(words, check=True)
        return target

    def synthesised(self, name: str, voice: str, text: str) -> Path:
        path = self.folder / f"{name}.wav"
        subprocess.run(["espeak-ng", "-v", voice, "-s", "150", "-w", path, text], check=True)
        return path

    def _people(self, name: str, condition: str) -> list[Person]:
        clips: dict[str, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
        for entry in read_list(self.lists / f"{name}.csv"):
            if entry.condition == condition:
                clips[entry.speaker][entry.role].append(entry.path)
        return [Person(who, own[REFERENCE], own[PROBE]) for who, own in clips.items()]


def speech(*paths: Path, seconds: Seconds | None = None) -> Floats:
    """The clips at one level, end to end, or their first `seconds`."""
    joined = np.concatenate([at_level(decode(path).channels[0], LEVEL_DBFS) for path in paths])
    return joined[: None if seconds is None else round(seconds * SAMPLE_RATE)]


def in_turn(*turns: Floats) -> Floats:
    pause = np.zeros(round(_PAUSE_S * SAMPLE_RATE), np.float32)
    return np.concatenate([part for turn in turns for part in (pause, turn)][1:])


def in_the_room(samples: Floats) -> Floats:
    """Always the same room, whose reverberation is as loud as the direct sound."""
    times = np.arange(round(_ROOM_S * SAMPLE_RATE)) / SAMPLE_RATE
    response = np.random.default_rng(0).standard_normal(len(times)) * 10 ** (-3 * times / _ROOM_S)
    response[times < 0.005] = 0
    response /= np.linalg.norm(response)
    response[0] = 1
    return fftconvolve(samples, response).astype(np.float32)


def babble(people: list[Person]) -> Floats:
    voices = [speech(*person.references, *person.calls) for person in people]
    return np.sum([np.resize(voice, max(map(len, voices))) for voice in voices], axis=0)


def over(noise: Floats, samples: Floats, snr_db: float, random: np.random.Generator) -> Floats:
    """Each recording has its own stretch of the noise, as those made in one place do."""
    stretch = np.resize(np.roll(noise, random.integers(len(noise))), len(samples))
    return samples + at_level(stretch, LEVEL_DBFS - snr_db)
