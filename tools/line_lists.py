"""Builds lines.csv: an evaluation list of calls over poor lines, and of long calls.

The speech is that of a catalogue's rows with the role `evaluation`. A speaker's references come
from one session, and their calls from the others if there are any.
"""

import csv
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path

import click
import numpy as np
import soundfile
from tqdm import tqdm

from models.audio.channels import to_signal
from models.audio.decode import decode
from models.signal.lines import through
from models.trials.rows import cell_path, read_rows
from models.units import SAMPLE_RATE, Floats

POOR_LINES = (
    *("AMR 4.75", "G.723.1", "Opus 8k", "MP3 8k", "Codec 2"),
    *("room", "speakerphone", "denoiser"),
)
_USUAL_LINE = "Opus 24k"
_REFERENCES, _REFERENCE_S = 3, 8
_CALL_S = 23  # about 20 s of speech
_LONG_CALLS_S = (40, 60, 90, 180)  # the speakers take these in turn


@click.command(help=__doc__)
@click.argument("catalogue", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("output", type=click.Path(file_okay=False, path_type=Path))
def main(catalogue: Path, output: Path) -> None:
    sessions: dict[str, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for _, row in read_rows(catalogue, ("path", "speaker", "role", "session"), ()):
        if row["role"] == "evaluation":
            speaker = row["speaker"].rpartition("/")[2]
            sessions[speaker][row["session"]].append(cell_path(catalogue, row["path"]))
    output.mkdir(parents=True, exist_ok=True)
    random, rows = np.random.default_rng(1), [("path", "speaker", "role", "condition")]
    for speaker, long_s in zip(tqdm(sorted(sessions)), cycle(_LONG_CALLS_S)):
        first, *others = sorted(sessions[speaker].values(), key=len)
        enrolled = iter(first)
        clips = [
            ("reference", "genuine", _USUAL_LINE, _joined(enrolled, _REFERENCE_S))
            for _ in range(_REFERENCES)
        ]
        calls = cycle([path for paths in others for path in paths] or list(enrolled))
        clips += [("probe", line, line, _joined(calls, _CALL_S)) for line in POOR_LINES]
        clips.append(("probe", "long", _USUAL_LINE, _joined(calls, long_s)))
        for number, (role, condition, line, samples) in enumerate(clips):
            name = f"{speaker}-{number}.flac"
            soundfile.write(output / name, through(line, samples, random), SAMPLE_RATE)
            rows.append((name, speaker, role, condition))
    with (output / "lines.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def _joined(paths: Iterator[Path], seconds: float) -> Floats:
    """The next recordings end to end, cut off after so long."""
    pieces: list[Floats] = []
    while _seconds(pieces) < seconds and (path := next(paths, None)):
        pieces.append(to_signal(decode(path, str(path))).samples)
    return np.concatenate(pieces)[: round(seconds * SAMPLE_RATE)]


def _seconds(pieces: Sequence[Floats]) -> float:
    return sum(map(len, pieces)) / SAMPLE_RATE


if __name__ == "__main__":
    main()
