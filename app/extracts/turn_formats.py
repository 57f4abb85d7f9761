"""Turns as the text of an RTTM file or a Praat TextGrid. Bad text raises `ValueError`."""

import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from app.records import Voice
from models.selection import merged, without
from models.units import Range, Seconds

# Praat reads only the strings and the free-standing numbers, in the long form as in the short.
_TOKEN = re.compile(r'"((?:[^"]|"")*)"|!.*|\[\d*\]|(?<![\w.])(-?[\d.]+(?:[eE][-+]?\d+)?)')
_TIME = r"-?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?"
# Some programs leave the spaces in a file's name, so the times are the last two numbers in a row.
_SPEAKER = re.compile(rf"SPEAKER (.+?) (\S+) ({_TIME}) ({_TIME}) (?!{_TIME} )\S+ \S+ (.+)")
_PAUSES = "", "silent", "non-speech"  # as Praat's own detectors label them
_CHANNEL = re.compile(r"channel (\d+)")


class Turn(NamedTuple):
    label: str
    channel: int  # 0 if none is given
    span: Range


def one_word(text: str) -> str:
    return "_".join(text.split())


def to_rttm(name: str, voices: Sequence[Voice]) -> str:
    if len({one_word(voice.label) for voice in voices}) < len(voices):
        raise ValueError("two voices would get the same label. Rename one")
    turns = sorted(
        (r, p.channel or 1, v.label) for v in voices for p in v.selections for r in p.ranges
    )
    return "".join(
        f"SPEAKER {one_word(PurePath(name).stem)} {channel} {start:.3f} {end - start:.3f} "
        f"<NA> <NA> {one_word(label)} <NA> <NA>\n"
        for (start, end), channel, label in turns
    )


def from_rttm(text: str, name: str) -> list[Turn]:
    """The turns of the recording `name`, or of the only recording that the text describes."""
    files: dict[str, list[Turn]] = {}
    for number, fields in enumerate(map(str.split, text.splitlines()), 1):
        if fields[:1] == ["SPEAKER"]:
            if not (line := _SPEAKER.fullmatch(" ".join(fields))):
                raise ValueError(f"line {number} lacks a start, a length or a speaker")
            start, length = (float(each.replace(",", ".")) for each in line.group(3, 4))
            first, *rest = line[5].split()
            channel = int(line[2]) if line[2].isdecimal() else 0
            turn = Turn(" ".join([first, *rest[:-2]]), channel, (start, start + length))
            files.setdefault(one_word(line[1]), []).append(turn)
    ours = [each for each in files if each in (one_word(name), one_word(PurePath(name).stem))]
    if len(files) > 1 and len(ours) != 1:
        raise ValueError(f"it describes {len(files)} recordings, and no one of them is {name}")
    return files[(ours or [*files])[0]] if files else []


def to_textgrid(duration_s: Seconds, voices: Sequence[Voice]) -> str:
    """The long form, with a tier for each voice and channel."""
    tiers = [(voice.label, part) for voice in voices for part in voice.selections]
    end_s = max(round(duration_s, 3), *(part.ranges[-1][1] for _, part in tiers))
    extent = ["xmin = 0", f"xmax = {end_s}"]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *extent]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, (label, part) in enumerate(tiers, 1):
        name, said = label.replace('"', '""'), f"channel {part.channel or 1}"
        pauses = [(span, "") for span in without([(0.0, end_s)], part.ranges)]
        intervals = sorted(pauses + [(span, said) for span in part.ranges])
        lines += [f"item [{number}]:", 'class = "IntervalTier"', f'name = "{name}"', *extent]
        lines.append(f"intervals: size = {len(intervals)}")
        for at, ((start, end), text) in enumerate(intervals, 1):
            lines += [f"intervals [{at}]:", f"xmin = {start}", f"xmax = {end}", f'text = "{text}"']
    return "\n".join(lines) + "\n"


def from_textgrid(text: str) -> list[Turn]:
    """A tier is a voice, which speaks wherever it has text. A lone tier's texts are voices."""
    found = (match for match in _TOKEN.finditer(text) if match.lastindex)
    tokens = (match[match.lastindex or 0].replace('""', '"').strip() for match in found)

    def take(count: int) -> list[str]:
        return [next(tokens) for _ in range(count)]

    tiers = []
    try:
        for _ in range(int(take(5)[-1])):
            kind, name, _, _, size = take(5)
            rows = [take(3 if kind == "IntervalTier" else 2) for _ in range(int(size))]
            spoken = [row for row in rows if row[-1] not in _PAUSES]
            if kind == "IntervalTier" and spoken:
                tiers.append((name, [((float(a), float(b)), said) for a, b, said in spoken]))
    except (StopIteration, ValueError):
        raise ValueError("it is cut short, or wasn't saved as a text or short text file") from None
    turns = []
    for name, intervals in tiers:
        channel = next((int(m[1]) for _, said in intervals if (m := _CHANNEL.fullmatch(said))), 0)
        if not channel and [other for other, _ in tiers].count(name) > 1:
            raise ValueError("two tiers have the same name. Give each voice its own")
        for other, theirs in () if channel else tiers:
            spans = (merged(span for span, _ in each) for each in (intervals, theirs))
            if theirs is not intervals and not without(*spans):
                raise ValueError(
                    f"the tier '{name}' lies wholly within '{other}', so they aren't two voices. "
                    "Keep only a tier for each voice, or one tier that names the voices"
                )
        by_text = len(tiers) == 1 and not channel
        turns += [Turn(said if by_text else name, channel, span) for span, said in intervals]
    return turns
