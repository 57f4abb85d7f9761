"""Build the material of a fraud-ring case, and its true answer, from evaluation lists.

    PYTHONPATH=. python tools/make_fraud_ring.py LISTS FOLDER    # needs ffmpeg, and sox with AMR

LISTS holds libri.csv, whose readers play the parts. Their words mean nothing.
No stretch of a clip is used twice. The telephone numbers are Ofcom's for drama.

| In FOLDER | Holds |
| --- | --- |
| suspects/ | A folder of references for each of eight suspects. Three are in no call |
| late-suspect/ | One more, to enrol after the calls have been searched |
| victims/ | A clip of each of two victims |
| calls/ | 20 calls |
| call-records.csv | Their times and numbers, as a carrier gives them |
| answer.csv | Who really speaks in each call, when, and through what |
"""

import argparse
import csv
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
from built_calls import take_turns

from benchmarks.scenes.material import LINES, Studio, in_the_room, speech
from models.trials.lists import REFERENCE, Entry, read_list
from models.trials.rows import ListError
from models.units import SAMPLE_RATE, Floats

LATE = "Suspect 9"
# The caller, their disguise, who answers if anyone does, and the line.
CALLS = (
    ("Suspect 1", "", "Victim 1", "mono"),
    ("Stranger 1", "", "Victim 1", "stereo"),
    ("Suspect 2", "", "Victim 1", "AMR 4.75"),
    ("Suspect 1", "", "Suspect 2", "stereo"),
    (LATE, "", "Victim 1", "mono"),
    ("Stranger 1", "", "Victim 2", "mono"),
    ("Suspect 1", "", "Victim 2", "Opus 8k"),
    ("Suspect 3", "changer", "Victim 2", "stereo"),
    ("Stranger 2", "", "Suspect 2", "mono"),
    ("Suspect 4", "converted", "Victim 1", "stereo"),
    (LATE, "", "Victim 2", "stereo"),
    ("Stranger 1", "", "Suspect 1", "MP3 8k"),
    ("Suspect 3", "changer", "", "mono"),
    ("Suspect 4", "converted", "", "mono"),
    ("Stranger 3", "", "Victim 2", "mono"),
    ("Stranger 2", "", "Victim 2", "AMR 4.75"),
    ("Suspect 5", "", LATE, "mono"),
    ("Suspect 4", "converted", "Suspect 2", "mono"),
    ("Stranger 4", "", "", "mono"),
    ("Suspect 5", "", "Victim 1", "room"),
)
DISGUISES = {caller: disguise for caller, disguise, _, _ in CALLS}
# How many calls each part has, the busiest first.
PARTS = dict(Counter(who for call in CALLS for who in call[::2] if who).most_common())
PARTS |= {"Suspect 6": 0, "Suspect 7": 0, "Suspect 8": 0}

_LONGEST_PART_S = 15


def clips_of(part: str, own: Sequence[Entry]) -> tuple[list[Path], list[Path]]:
    """The references of a speaker who plays this part, and the clips for their calls."""
    kept = {"Suspect": 3, "Victim": 1, "Stranger": 0}[part.split()[0]]
    references = [entry.path for entry in own if entry.role == REFERENCE][:kept]
    condition = DISGUISES.get(part) or "genuine"
    rest = [entry for entry in own if entry.condition == condition and entry.path not in references]
    if condition == "converted" and rest:  # a caller keeps to one converter
        method = Counter(entry.method for entry in rest).most_common(1)[0][0]
        rest = [entry for entry in rest if entry.method == method]
    return references, [entry.path for entry in rest]


def cast(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    """Each part goes to the free speaker with most speech for it, judged by the files' sizes."""
    free, parts = defaultdict(list), {}
    for entry in entries:
        free[entry.speaker].append(entry)
    for part in PARTS:
        sizes = {
            who: sum(path.stat().st_size for path in clips_of(part, own)[1])
            for who, own in free.items()
        }
        if not any(sizes.values()):
            raise ListError(f"No speaker is left to play {part}. Use a list with more speakers.")
        parts[part] = free.pop(max(sizes, key=sizes.__getitem__))
    return parts


def record(
    studio: Studio, name: str, line: str, voices: list[Floats], random: np.random.Generator
) -> tuple[Path, np.ndarray]:
    """The call's file, and which of the voices speaks in each sample."""
    samples, truth = voices[0], np.zeros(len(voices[0]))
    if len(voices) > 1:
        samples, truth = take_turns(voices, pauses=True, equal=True, random=random)
    if line in LINES:
        path = studio.through(line, name, samples)
        path.with_suffix(".wav").unlink()
        return path, truth
    if line == "stereo":
        samples = np.stack([samples * (truth == side) for side in (0, 1)], axis=1)
    return studio.save(name, in_the_room(samples) if line == "room" else samples), truth


def ranges(speaking: np.ndarray) -> str:
    edges = np.flatnonzero(np.diff(speaking, prepend=False, append=False)) / SAMPLE_RATE
    return " ".join(f"{start:.1f}-{end:.1f}" for start, end in edges.reshape(-1, 2))


def write_table(path: Path, rows: Iterable[Sequence[object]], delimiter: str = ",") -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)


def build(lists: Path, folder: Path) -> None:
    parts, shares = cast(read_list(lists / "libri.csv")), {}
    studio, random = Studio(lists, folder / "calls", len(parts)), np.random.default_rng(0)
    studio.folder.mkdir(parents=True)
    for part, own in parts.items():
        references, clips = clips_of(part, own)
        group = "late-suspect" if part == LATE else f"{part.split()[0].lower()}s"
        for number, clip in enumerate(references, 1):
            (folder / group / part).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(clip, folder / group / part / f"{part} clip {number}{clip.suffix}")
        if PARTS[part]:
            shares[part] = np.array_split(speech(*clips), PARTS[part])

    numbers = {part: f"+44 7700 900{101 + 37 * at}" for at, part in enumerate(parts)}
    records: list[Sequence[object]] = [
        ["Call data records"],
        [],
        ["Date", "Start time", "A-number", "B-number", "Duration (s)", "Recording", "Exhibit"],
    ]
    answer = [["file", "person", "speaker", "disguise", "line", "seconds"]]
    time = datetime(2025, 3, 10, 9)
    for number, (caller, disguise, other, line) in enumerate(CALLS, 1):
        time += timedelta(seconds=int(random.integers(1200, 80_000)))
        people = list(filter(None, (caller, other)))
        voices = [shares[who].pop()[: _LONGEST_PART_S * SAMPLE_RATE] for who in people]
        path, truth = record(studio, f"TI-{number:03}_{time:%Y%m%d_%H%M%S}", line, voices, random)
        ends = numbers[caller], numbers[other or "Victim 1"]
        when, seconds = (f"{time:%d/%m/%Y}", f"{time:%H:%M:%S}"), len(truth) // SAMPLE_RATE
        records.append([*when, *ends, seconds, path.name, f"TI/{number}"])
        for at, who in enumerate(people):
            through = "" if at else disguise
            answer.append(
                [path.name, who, parts[who][0].speaker, through, line, ranges(truth == at)]
            )
    write_table(folder / "call-records.csv", records, ";")
    write_table(folder / "answer.csv", answer)


def main() -> None:
    parser = argparse.ArgumentParser(description="Build the material of a fraud-ring case.")
    parser.add_argument("lists", type=Path, help="a folder of evaluation lists, with libri.csv")
    parser.add_argument("folder", type=Path, help="a new or empty folder")
    asked = parser.parse_args()
    if asked.folder.is_file() or any(asked.folder.glob("*")):
        parser.error(f"{asked.folder} is in use. Name a new or empty folder.")
    try:
        build(asked.lists, asked.folder)
    except ListError as error:
        parser.error(str(error))
    print(f"{len(CALLS)} calls, their records and the true answer are in {asked.folder}")


if __name__ == "__main__":
    main()
