"""Builds evaluation lists of what casework has: poor lines, long calls and shared surroundings.

The speech is that of a catalogue's rows with the role `evaluation`. A speaker's references come
from one session, and their calls from the others if there are any.

\b
lines.csv    Clean references. Calls of 2 s to 3 minutes, clean and over each poor line.
rooms.csv    Three groups of speakers. A group's references and calls share one room.
shared.csv   Likewise, with a shared noise, speakerphone or codec.
babble.csv   Likewise, in two groups, each over the talk of four speakers who are left out.
changers.csv Clean references. Calls of 20 s through a voice changer, half of them by telephone.
             It needs an ffmpeg with Rubber Band.
minutes.csv  Clean references, and clean calls of two minutes, for a converter to work on.

Each list given with --by-phone is written again as NAME-by-phone.csv, with its references as they
are and its disguised calls over a telephone line.

One given with --long becomes NAME-long.csv. A speaker's conversions are joined if they have one
`method` and one `imitated`. They give two calls, the whole and its first 20 s, of which either goes
over a telephone line.
"""

import csv
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path

import click
import numpy as np
import soundfile
from numpy.random import Generator
from tqdm import tqdm

from models.audio.channels import read_samples
from models.signal.codecs import filtered
from models.signal.lines import PHONE_LINES, through, through_together, with_babble
from models.trials.lists import PROBE, read_list
from models.trials.rows import cell_path, read_rows
from models.units import SAMPLE_RATE, Floats

_POOR_LINES = (
    *("AMR 4.75", "G.723.1", "Opus 8k", "MP3 8k", "Codec 2"),
    *("room", "speakerphone", "denoiser"),
)
_BABBLE, _TALKERS, _BABBLE_SNR_DB = "babble", 4, 10
_SHARED = {
    "rooms.csv": {f"shared room {number}": "room+Opus 24k" for number in (1, 2, 3)},
    "shared.csv": {f"shared {line}": line for line in ("noise", "speakerphone", "AMR 4.75")},
    "babble.csv": {f"shared babble {number}": _BABBLE for number in (1, 2)},
}
# ffmpeg's filters, which training didn't hear. `ratio` is that of the new pitch to the old.
_CHANGERS = {
    "rubberband": "rubberband=pitch={ratio}",
    "rubberband-formants": "rubberband=pitch={ratio}:formant=preserved",
    "resampled": "asetrate={rate}*{ratio},aresample={rate},atempo=1/{ratio}",
}
_SEMITONES = 3, 7  # the least and the most, up or down
_USUAL_LINE = "Opus 24k"
_CALL_S = 23.0  # about 20 s of speech
_MINUTES_S = 140.0  # about two minutes of speech
_LEAST_LONG_S = 17.0  # about 15 s of speech, from which calls have a condition of their own
_LIST = click.Path(exists=True, dir_okay=False, path_type=Path)

Sessions = Sequence[Sequence[Path]]


@dataclass(frozen=True, eq=False)
class Clip:
    speaker: str
    role: str
    condition: str
    samples: Floats
    method: str = ""
    imitated: str = ""


@click.command(help=__doc__)
@click.argument("catalogue", type=_LIST)
@click.argument("output", type=click.Path(file_okay=False, path_type=Path))
@click.option("--by-phone", type=_LIST, multiple=True)
@click.option("--long", type=(str, _LIST), multiple=True, metavar="NAME LIST")
def main(
    catalogue: Path, output: Path, by_phone: Sequence[Path], long: Sequence[tuple[str, Path]]
) -> None:
    sessions: dict[str, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for _, row in read_rows(catalogue, ("path", "speaker", "role", "session"), ()):
        if row["role"] == "evaluation":
            speaker = row["speaker"].rpartition("/")[2]
            sessions[speaker][row["session"]].append(cell_path(catalogue, row["path"]))
    speakers = {name: sorted(sessions[name].values(), key=len) for name in sorted(sessions)}
    output.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(1)
    _write(output / "lines.csv", _over_lines(speakers, random))
    for name, groups in _SHARED.items():
        _write(output / name, _sharing(speakers, groups, random))
    _write(output / "changers.csv", _through_changers(speakers))
    _write(output / "minutes.csv", _for_minutes(speakers))
    for listing in by_phone:
        _write(output / f"{listing.stem}-by-phone.csv", _by_phone(listing))
    for name, listing in long:
        _write(output / f"{name}-long.csv", _long_conversions(listing))


def _by_phone(listing: Path) -> Iterator[Clip]:
    lines, random = cycle(PHONE_LINES), np.random.default_rng(1)
    for entry in read_list(listing):
        if entry.role == PROBE and not entry.disguised:
            continue
        samples = read_samples(entry.path)
        if entry.role == PROBE:
            samples = through(next(lines), samples, random)
        yield Clip(
            entry.speaker, entry.role, entry.condition, samples, entry.method, entry.imitated
        )


def _long_conversions(listing: Path) -> Iterator[Clip]:
    lines, random = cycle(PHONE_LINES), np.random.default_rng(1)
    conversions = defaultdict(list)
    for entry in read_list(listing):
        if entry.role != PROBE:
            yield Clip(entry.speaker, entry.role, entry.condition, read_samples(entry.path))
        elif entry.condition == "converted":
            conversions[entry.speaker, entry.method, entry.imitated].append(entry.path)
    lengths = cycle(((_CALL_S, _MINUTES_S), (_MINUTES_S, _CALL_S)))
    for (speaker, method, imitated), paths in conversions.items():
        direct, telephoned = (_joined(iter(paths), seconds) for seconds in next(lengths))
        if len(direct) >= _LEAST_LONG_S * SAMPLE_RATE:
            for samples in (direct, through(next(lines), telephoned, random)):
                yield Clip(speaker, PROBE, "converted", samples, method, imitated)


def _for_minutes(speakers: Mapping[str, Sessions]) -> Iterator[Clip]:
    for speaker, sessions in speakers.items():
        references, (call,) = _recordings(sessions, (8, 8, 8), (_MINUTES_S,))
        yield from (Clip(speaker, "reference", "genuine", samples) for samples in references)
        yield Clip(speaker, PROBE, "genuine", call)


def _over_lines(speakers: Mapping[str, Sessions], random: Generator) -> Iterator[Clip]:
    long_s, other_lines = cycle((40, 60, 90, 180)), cycle((*_POOR_LINES, "noise"))
    for speaker, sessions in speakers.items():
        calls = [(line, line, _CALL_S) for line in _POOR_LINES]
        calls += [("20 s", _USUAL_LINE, _CALL_S), ("long", _USUAL_LINE, next(long_s))]
        calls += [("brief", _USUAL_LINE, 2.6)]
        calls += [("short, poor line", next(other_lines), s) for s in (2.6, 4.5, 8, 13)]
        references, probes = _recordings(sessions, (8, 8, 8), [s for *_, s in calls])
        for samples in references:
            yield Clip(speaker, "reference", "genuine", through(_USUAL_LINE, samples, random))
        for (condition, line, _), samples in zip(calls, probes, strict=True):
            yield Clip(speaker, "probe", condition, through(line, samples, random))


def _through_changers(speakers: Mapping[str, Sessions]) -> Iterator[Clip]:
    methods, phone_lines, random = cycle(_CHANGERS), cycle(PHONE_LINES), np.random.default_rng(1)
    for speaker, sessions in speakers.items():
        references, probes = _recordings(sessions, (8, 8, 8), (_CALL_S, _CALL_S))
        for samples in references:
            yield Clip(speaker, "reference", "genuine", through(_USUAL_LINE, samples, random))
        for line, samples in zip((_USUAL_LINE, next(phone_lines)), probes, strict=True):
            method, semitones = next(methods), random.choice((-1, 1)) * random.uniform(*_SEMITONES)
            changer = _CHANGERS[method].format(ratio=2 ** (semitones / 12), rate=SAMPLE_RATE)
            call = through(line, filtered(samples, changer), random)
            yield Clip(speaker, PROBE, "changer", call, method)


def _sharing(
    speakers: Mapping[str, Sessions], groups: dict[str, str], random: Generator
) -> Iterator[Clip]:
    names = np.array_split(random.permutation(list(speakers)), len(groups))
    references_s = cycle(((3, 10), (12, 12), (30, 6), (180,), (8, 8)))
    for (condition, line), group in zip(groups.items(), names, strict=True):
        crowd, clips = group[:_TALKERS].tolist() if line == _BABBLE else [], []
        for name in group[len(crowd) :].tolist():
            references, probes = _recordings(speakers[name], next(references_s), (4, 11, _CALL_S))
            clips += [Clip(name, "reference", condition, samples) for samples in references]
            clips += [Clip(name, "probe", condition, samples) for samples in probes]
        if crowd:
            talkers = [_joined(iter(speakers[name][-1]), 60) for name in crowd]
            sent = [with_babble(clip.samples, talkers, _BABBLE_SNR_DB, random) for clip in clips]
        else:
            sent = through_together(line, [clip.samples for clip in clips], random)
        yield from (replace(clip, samples=each) for clip, each in zip(clips, sent, strict=True))


def _recordings(
    sessions: Sessions, references_s: Sequence[float], calls_s: Sequence[float]
) -> tuple[list[Floats], list[Floats]]:
    """References and calls of these lengths, which share no recording."""
    first, *others = sessions
    if not others:
        first, others = first[: len(first) // 2], [first[len(first) // 2 :]]
    enrolled, calls = iter(first), cycle([path for paths in others for path in paths])
    references = [_joined(enrolled, seconds) for seconds in references_s]
    return references, [_joined(calls, seconds) for seconds in calls_s]


def _joined(paths: Iterator[Path], seconds: float) -> Floats:
    """The next recordings end to end, cut off after so long."""
    length, joined = round(seconds * SAMPLE_RATE), np.zeros(0, np.float32)
    while len(joined) < length and (path := next(paths, None)):
        joined = np.append(joined, read_samples(path))
    return joined[:length]


def _write(listing: Path, clips: Iterator[Clip]) -> None:
    rows = [("path", "speaker", "role", "condition", "method", "imitated")]
    for number, clip in enumerate(tqdm(clips, listing.name, unit="clip", mininterval=5)):
        name = f"{listing.stem}-{number}.flac"
        soundfile.write(listing.with_name(name), clip.samples, SAMPLE_RATE)
        rows.append((name, clip.speaker, clip.role, clip.condition, clip.method, clip.imitated))
    with listing.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


if __name__ == "__main__":
    main()
