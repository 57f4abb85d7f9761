"""Which part of a recording to analyse, as the analyst chooses, types and stores it."""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from models.errors import SelectionError
from models.units import Range, Seconds

MAX_CHANNELS = 32
MOST_SPEAKERS = 20  # that the analyst can ask for
SAMPLE_ENCODINGS = {  # the others are codecs, which hold one channel
    "mulaw": "G.711 µ-law",
    "alaw": "G.711 A-law",
    "s16le": "PCM, 16-bit little-endian",
    "s16be": "PCM, 16-bit big-endian",
    "u8": "PCM, 8-bit unsigned",
    "s8": "PCM, 8-bit signed",
}
ENCODINGS = SAMPLE_ENCODINGS | {
    "gsm": "GSM 6.10",
    "g722": "G.722",
    "g723_1": "G.723.1",
    **{
        kind + ("" if kbits == 32 else f"-{kbits}"): f"G.726, {kbits} kbit/s, {order}-endian"
        for kind, order in (("g726", "big"), ("g726le", "little"))
        for kbits in (32, 16, 24, 40)
    },
    "g728": "G.728",
    "g729": "G.729",
    "g729d": "G.729 Annex D",
    "ilbc-20": "iLBC, 20 ms",
    "ilbc-30": "iLBC, 30 ms",
    "amr-nb": "AMR-NB",
    "amr-wb": "AMR-WB",
    "vox": "Dialogic VOX",
}
FROM_HEADER = "header"  # in place of an encoding: the header is right in all but the rate
_WIDEBAND = ("g722", "amr-wb")
_SPELLINGS = {
    "mulaw": ("ulaw", "μlaw", "ul", "pcmu", "g711u"),
    "alaw": ("al", "pcma", "g711a"),
    "gsm": ("gsm610", "gsmfr"),
    "s16le": ("pcm", "pcm16", "pcms16le", "s16", "sln", "slin"),
    "g723_1": ("g723",),
    "g726": ("g72632", "g721"),
    "g726le": ("g726le32",),
    "g729": ("g729a",),
    "ilbc-30": ("ilbc",),
    "amr-nb": ("amr",),
    "vox": ("dialogic", "oki"),
}
_LOWEST_RATE, _HIGHEST_RATE = 4000, 192_000
_TIME = re.compile(r"(?:(?:(\d{1,3}):)?(\d{1,4}):)?(\d{1,9}(?:[.,]\d*)?|[.,]\d+)\s*s?")


@dataclass(frozen=True, init=False)
class RawFormat:
    """How to read a file that has no header or, with `FROM_HEADER`, one whose rate is wrong.

    Usual spellings, such as u-law, are accepted. The default rate is the encoding's usual one.
    """

    encoding: str  # a key of `ENCODINGS`, or `FROM_HEADER`
    rate: int
    channels: int

    def __init__(self, encoding: str, rate: int | None = None, channels: int = 1) -> None:
        encoding = _encoding_named(encoding)
        if rate is None and encoding == FROM_HEADER:
            raise SelectionError("Give the rate that is to replace the header's.")
        rate = usual_rate(encoding) if rate is None else rate
        if not _LOWEST_RATE <= rate <= _HIGHEST_RATE:
            raise SelectionError(
                f"A raw rate of {rate} Hz is not between {_LOWEST_RATE} and {_HIGHEST_RATE}. "
                "Telephone systems use 8000."
            )
        if not 1 <= channels <= most_channels(encoding):
            raise SelectionError(f"Raw {encoding} can't have {channels} channels.")
        vars(self).update(encoding=encoding, rate=rate, channels=channels)

    def __str__(self) -> str:
        if self.encoding == FROM_HEADER:
            return f"{self.rate} Hz"
        channels = f", {self.channels} channels" if self.channels > 1 else ""
        return f"{ENCODINGS[self.encoding]} at {self.rate} Hz{channels}"


def usual_rate(encoding: str) -> int:
    return 16000 if encoding in _WIDEBAND else 8000


def most_channels(encoding: str) -> int:
    return MAX_CHANNELS if encoding in SAMPLE_ENCODINGS else 1


def _encoding_named(typed: str) -> str:
    def plain(name: str) -> str:
        return re.sub(r"[-_. ]", "", name.casefold())

    for name in (*ENCODINGS, FROM_HEADER):
        if plain(typed) in (plain(name), *_SPELLINGS.get(name, ())):
            return name
    raise SelectionError(f"'{typed}' is not a raw format. Choose one of {', '.join(ENCODINGS)}.")


@dataclass(frozen=True)
class Selection:
    """The default is the whole recording. Ranges are sorted, merged and kept to the millisecond."""

    channel: int | None = None  # from 1; None means every channel
    ranges: tuple[Range, ...] = ()  # empty means the whole length
    raw: RawFormat | None = None  # an encoding is used only if the file has no header

    def __post_init__(self) -> None:
        if self.channel is not None and self.channel < 1:
            raise SelectionError(f"There is no channel {self.channel}: the first is channel 1.")
        object.__setattr__(self, "ranges", merged(_checked(span) for span in self.ranges))

    @property
    def text(self) -> str:
        """The stored form, equal for equal selections, and empty for the whole recording."""
        raw = self.raw
        parts = {
            "channel": self.channel,
            "ranges": ",".join(f"{start:.3f}-{end:.3f}" for start, end in self.ranges),
            "raw": raw and f"{raw.encoding}/{raw.rate}/{raw.channels}",
        }
        return ";".join(f"{key}={value}" for key, value in parts.items() if value)

    @classmethod
    def from_text(cls, text: str) -> "Selection":
        parts = dict(part.split("=") for part in text.split(";") if part)
        encoding, *numbers = parts.get("raw", "").split("/")
        return cls(
            int(parts["channel"]) if "channel" in parts else None,
            tuple(parse_range(span) for span in parts.get("ranges", "").split(",") if span),
            RawFormat(encoding, *map(int, numbers)) if encoding else None,
        )

    def __str__(self) -> str:
        """For the analyst: "channel 2, 0:12.5–0:40"."""
        parts = [f"channel {self.channel}"] if self.channel else []
        if len(self.ranges) > 3:
            extent = format_range((self.ranges[0][0], self.ranges[-1][1]))
            parts.append(f"{len(self.ranges)} ranges within {extent}")
        else:
            parts += map(format_range, self.ranges)
        parts = parts or ["the whole recording"]
        return ", ".join(parts + ([f"read as {self.raw}"] if self.raw else []))


def parse_range(text: str) -> Range:
    """Read `12.5-40`, `1:05-1:30` or `1:00:00-1:02:30.5`. Raises `SelectionError`."""
    ends = re.split(r"[-‐‒–—−]|\bto\b|\.\.", unicodedata.normalize("NFKC", text))
    times = [_TIME.fullmatch(end.strip()) for end in ends]
    if len(times) != 2 or not times[0] or not times[1]:
        raise SelectionError(
            f"'{text}' is not a range. Give its start and end, such as 12.5-40 or 1:05-1:30."
        )
    return _checked((_seconds(times[0], text), _seconds(times[1], text)))


def _seconds(time: re.Match[str], text: str) -> Seconds:
    hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in time.groups())
    if (time[2] and seconds >= 60) or (time[1] and minutes >= 60):
        raise SelectionError(f"'{text}' is not a range: a number after a colon must be below 60.")
    if re.fullmatch(r"[1-9]\d*,\d{3}", time[3]) and not time[2]:
        raise SelectionError(f"The comma in '{text}' is ambiguous. Use a decimal point, or none.")
    return 3600 * hours + 60 * minutes + seconds


def _checked(span: Range) -> Range:
    start, end = (round(float(time), 3) + 0.0 for time in span)
    if not (start >= 0 and math.isfinite(start + end) and end >= 0):
        raise SelectionError(f"The range {start:g} to {end:g} s lies outside any recording.")
    if end <= start:
        raise SelectionError(
            f"The range {format_range((start, end))} must end after it starts. "
            "Give the earlier time first."
        )
    return start, end


def format_time(seconds: Seconds) -> str:
    """`0:12.5` or `1:02:30`, as `parse_range` reads them."""
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    hours, minutes = divmod(minutes, 60)
    rest = f"{milliseconds / 1000:06.3f}".rstrip("0").rstrip(".")
    return f"{hours}:{minutes:02}:{rest}" if hours else f"{minutes}:{rest}"


def format_range(span: Range) -> str:
    return "–".join(map(format_time, span))


def merged(ranges: Iterable[Range]) -> tuple[Range, ...]:
    """The union of ranges, in order."""
    union: list[Range] = []
    for start, end in sorted(ranges):
        if union and start <= union[-1][1]:
            union[-1] = (union[-1][0], max(end, union[-1][1]))
        else:
            union.append((start, end))
    return tuple(union)


def overlap(first: Iterable[Range], second: Iterable[Range]) -> tuple[Range, ...]:
    """The time that lies in both."""
    ours, theirs = merged(first), merged(second)
    shared, i, j = [], 0, 0
    while i < len(ours) and j < len(theirs):
        start, end = max(ours[i][0], theirs[j][0]), min(ours[i][1], theirs[j][1])
        if start < end:
            shared.append((start, end))
        i, j = (i + 1, j) if ours[i][1] < theirs[j][1] else (i, j + 1)
    return tuple(shared)


def without(ranges: Iterable[Range], removed: Iterable[Range]) -> tuple[Range, ...]:
    """The time that lies in `ranges` and not in `removed`."""
    edges = [0.0, *(time for span in merged(removed) for time in span), math.inf]
    return overlap(ranges, zip(edges[::2], edges[1::2], strict=True))


WHOLE = Selection()
