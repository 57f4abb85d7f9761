"""The options that choose a part of a recording, or say how to read its bytes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from models.errors import SelectionError

if TYPE_CHECKING:
    from app.intake import Excerpt
    from app.records import Recording
    from models.selection import RawFormat, Selection

Command = Callable[..., Any]

_RAW_ARGUMENTS = ("raw_format", "raw_rate", "raw_channels")
_PART_ARGUMENTS = ("channel", "range", "voice", "one_voice", "speakers", *_RAW_ARGUMENTS)


@dataclass(frozen=True)
class PartOptions:
    """What the options chose of each file that a command is given."""

    selection: "Selection"
    voice: int | None
    one_voice: bool
    speakers: int | None

    def of(self, source: "Path | Recording") -> "Excerpt":
        from app.intake import Excerpt

        return Excerpt(source, self.selection, self.voice, self.one_voice, self.speakers)

    def within(self, voice: "Recording") -> "Excerpt | Recording":
        """The stored voice as it is or, if the options choose a part, that part of its file."""
        chosen = self.selection
        if not (chosen.channel or chosen.ranges or self.voice or self.one_voice or self.speakers):
            return voice
        if not (chosen.channel or chosen.ranges):
            chosen = voice.selection
        return replace(self, selection=replace(chosen, raw=voice.selection.raw)).of(voice)


def raw_options(command: Command, prefix: str = "") -> Command:
    """Adds the arguments `raw_format`, `raw_rate` and `raw_channels`, for `to_raw`."""
    encoding = click.option(
        f"--{prefix}raw-format",
        metavar="FORMAT",
        help="How to read a file with no header: mulaw, alaw, s16le, s16be, u8, s8, gsm, g722, "
        "g723_1, g726, g726le, g728, g729, g729d, ilbc-20, ilbc-30, amr-nb, amr-wb or vox. "
        "G.726 is at 32 kbit/s, unless you add -16, -24 or -40.",
    )
    rate = click.option(
        f"--{prefix}raw-rate",
        type=int,
        metavar="HZ",
        help="Its sample rate. Alone, it states the true rate of a file whose header is wrong.  "
        "[default: 8000; 16000 for g722 and amr-wb]",
    )
    channels = click.option(
        f"--{prefix}raw-channels", type=int, metavar="N", help="Its channels.  [default: 1]"
    )
    return encoding(rate(channels(command)))


def to_raw(
    raw_format: str | None, raw_rate: int | None, raw_channels: int | None
) -> "RawFormat | None":
    from models.selection import FROM_HEADER, RawFormat

    if raw_format is None and raw_channels is not None:
        raise click.UsageError("--raw-channels needs --raw-format, such as --raw-format mulaw.")
    if raw_format is None and raw_rate is None:
        return None
    with _as_usage_error():
        encoding = FROM_HEADER if raw_format is None else raw_format
        return RawFormat(encoding, raw_rate, 1 if raw_channels is None else raw_channels)


def part_options(side: str = "") -> Callable[[Command], Command]:
    """Adds one argument, `part`. A `side` such as "other" gives --other-voice and `other_part`."""
    flag, key, of = (f"{side}-", f"{side}_", f" of {side.upper()}") if side else ("", "", "")
    number: dict[str, Any] = {"type": click.IntRange(min=1), "metavar": "N"}
    options = [
        click.option(f"--{flag}channel", **number, help=f"Only this channel{of}. The first is 1."),
        click.option(
            f"--{flag}range",
            multiple=True,
            metavar="FROM-TO",
            help=f"Only this time{of}, as 12.5-40 or 1:05-1:30. May be repeated.",
        ),
        click.option(f"--{flag}voice", **number, help=f"Only this one of the voices{of}."),
        click.option(
            f"--{flag}one-voice", is_flag=True, help=f"Take all the speech{of} as one person's."
        ),
        click.option(f"--{flag}speakers", **number, help=f"Divide the speech{of} among N people."),
    ]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def choosing(*args: Any, **given: Any) -> Any:
            part = _part(*(given.pop(key + name) for name in _PART_ARGUMENTS))
            return command(*args, **given, **{f"{key}part": part})

        decorated = raw_options(choosing, flag)
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


def _part(
    channel: int | None,
    ranges: tuple[str, ...],
    voice: int | None,
    one_voice: bool,
    speakers: int | None,
    *raw: Any,
) -> PartOptions:
    from models.selection import MOST_SPEAKERS, Selection, parse_range

    if voice and one_voice:
        raise click.UsageError("Give either --voice or --one-voice.")
    if speakers and one_voice:
        raise click.UsageError("Give either --speakers or --one-voice.")
    if speakers and speakers > MOST_SPEAKERS:
        raise click.UsageError(f"--speakers must be from 1 to {MOST_SPEAKERS}.")
    with _as_usage_error():
        selection = Selection(channel, tuple(map(parse_range, ranges)), to_raw(*raw))
    return PartOptions(selection, voice, one_voice, speakers)


@contextmanager
def _as_usage_error() -> Iterator[None]:
    try:
        yield
    except SelectionError as error:
        raise click.UsageError(str(error)) from error
