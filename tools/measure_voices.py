"""Builds calls from evaluation lists, finds their voices, and prints docs/voices.md's table."""

import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import built_calls
import click
import numpy as np
import soundfile
from built_calls import Call

from models.analyser import Analyser
from models.evaluation.lists import PROBE, REFERENCE, Entry, read_list
from models.model import bundled_model
from models.selection import Selection
from models.speech import Speech
from models.units import SAMPLE_RATE, Range
from models.voiceprint import scores, template

_LEAST_PURITY = 0.7  # of a voice that counts as found
_WORDS = {2: "Two", 3: "Three", 4: "Four"}

_Trial = tuple[str, bool]  # a row of the table, and whether this trial counts in it


@click.command(help=__doc__)
@click.argument("lists", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--half", type=click.Choice(["held-out", "tuning"]), default="held-out")
@click.option("--calls", default=32, show_default=True, help="Of two speakers, for each list.")
def main(lists: Sequence[Path], half: str, calls: int) -> None:
    analyser = Analyser(bundled_model("ge2e"))
    table: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for path in lists:
        entries = read_list(path)
        speakers = sorted({entry.speaker for entry in entries})[int(half == "held-out") :: 2]
        for row, counts in _trials(analyser, [e for e in entries if e.speaker in speakers], calls):
            table[row][path.stem].append(counts)
            table[row]["All"].append(counts)
        _print(table, [path.stem], err=True)
    _print(table, [*(path.stem for path in lists), "All"])


def _trials(analyser: Analyser, entries: Sequence[Entry], calls: int) -> Iterator[_Trial]:
    random, clips = np.random.default_rng(0), built_calls.clips_by_speaker(entries)
    gallery = Gallery(analyser, entries)
    for size, number in ((2, calls), (3, calls // 4), (4, calls // 8)):
        for call in built_calls.conversations(clips, size, number, random):
            voices = analyser.turns(_as_file(call), "call")
            found = _found_exactly(call, voices)
            yield f"**{_WORDS[size]} speakers, exactly those found**", found
            if size == 2:
                yield from ((f"– {kind}", found) for kind in call.kinds)
                yield from gallery.searches(call, voices)
    for call in built_calls.successions(clips, calls // 4, random):
        voices = analyser.turns(_as_file(call), "call")
        yield "**10 s of one, then 10 s of another, both found**", _found_exactly(call, voices)
    for call in built_calls.joined(clips):
        split = len(analyser.turns(_as_file(call), "call")) > 1
        yield "**One speaker, split**", split
        yield f"– all their clips joined, {call.kinds[0]}", split
    for entry in entries:
        split = len(analyser.turns(entry.path)) > 1
        yield "**One speaker, split**", split
        kind = entry.condition if entry.disguised or entry.condition == "phone" else "genuine"
        yield f"– one clip, {kind}", split


class Gallery:
    """The list's suspects, to see whether the voices that were found are pure enough to search."""

    def __init__(self, analyser: Analyser, entries: Sequence[Entry]) -> None:
        self._analyser = analyser
        references = defaultdict(list)
        self._probe_samples: dict[str, int] = defaultdict(int)
        for entry in entries:
            if entry.role == REFERENCE and (known := analyser.analyse(entry.path).voiceprint):
                references[entry.speaker].append(known)
            elif entry.role == PROBE and not entry.disguised and entry.condition != "phone":
                self._probe_samples[entry.speaker] += len(built_calls.samples_of(entry.path))
        self._names = list(references)
        self._templates = np.stack([template(own) for own in references.values()])

    def searches(self, call: Call, voices: Sequence[Selection]) -> Iterator[_Trial]:
        """For each speaker whose turns hold nothing of their references."""
        heard = _heard(call, voices)
        for who, speaker in enumerate(call.speakers):
            own = call.truth == who
            if own.sum() <= self._probe_samples[speaker]:
                found = voices[int(heard[:, who].argmax())].ranges
                yield "– the speaker's voice ranks them first", self._first(call, found) == speaker
                alone = self._analyser.detector.find(call.samples * own).ranges
                yield "– their true turns do", self._first(call, alone) == speaker

    def _first(self, call: Call, ranges: tuple[Range, ...]) -> str | None:
        if not ranges:
            return None
        (voiceprint,) = self._analyser.embed([Speech.cut(call.samples, ranges)])
        return self._names[int(scores(voiceprint, self._templates).argmax())]


def _as_file(call: Call) -> io.BytesIO:
    file = io.BytesIO()
    soundfile.write(file, call.samples, SAMPLE_RATE, "FLOAT", format="WAV")
    file.seek(0)
    return file


def _heard(call: Call, voices: Sequence[Selection]) -> np.ndarray:
    """(voice, speaker): samples."""
    truths = [Speech.cut(call.truth, voice.ranges).samples for voice in voices]
    return np.array([[np.sum(t == who) for who in range(len(call.speakers))] for t in truths])


def _found_exactly(call: Call, voices: Sequence[Selection]) -> bool:
    if len(voices) != len(call.speakers):
        return False
    heard = _heard(call, voices)
    pure = heard.max(axis=1) >= _LEAST_PURITY * heard.sum(axis=1)
    return bool(pure.all()) and len(set(heard.argmax(axis=1))) == len(voices)


def _share(trials: list[bool]) -> str:
    return f"{sum(trials)}/{len(trials)} ({np.mean(trials):.1%})" if trials else ""


def _print(table: dict[str, dict[str, list[bool]]], columns: list[str], err: bool = False) -> None:
    lines = [["Recordings", *columns], ["---"] * (len(columns) + 1)]
    for row, cells in table.items():
        lines.append([row, *(_share(cells[column]) for column in columns)])
    click.echo("\n".join(f"| {' | '.join(line)} |" for line in lines) + "\n", err=err)


if __name__ == "__main__":
    main()
