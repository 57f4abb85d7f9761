"""Who speaks when in one recording, as the analyst has it so far. Each edit gives a new draft."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

from app.errors import CaseworkError
from app.names import clean_name
from models.selection import merged, overlap, without
from models.units import Range

Ranges: TypeAlias = tuple[Range, ...]  # sorted, and not overlapping


@dataclass(frozen=True)
class ChannelTurns:
    """A voice's turns on one channel."""

    channel: int | None  # from 1; None for whichever hold speech
    ranges: Ranges


@dataclass(frozen=True)
class DraftVoice:
    key: int  # stays through edits, and gives the voice its colour
    name: str
    parts: tuple[ChannelTurns, ...]
    excluded: bool = False

    @cached_property
    def ranges(self) -> Ranges:
        return merged(turn for part in self.parts for turn in part.ranges)


@dataclass(frozen=True)
class Draft:
    voices: tuple[DraftVoice, ...] = ()
    selected: Ranges = ()
    channel: int | None = None  # the only one to hear, edit and search; None for all

    @cached_property
    def shown(self) -> tuple[DraftVoice, ...]:
        """The voices, with only their parts on the chosen channel."""
        on_channel = (replace(v, parts=tuple(filter(self._hears, v.parts))) for v in self.voices)
        return tuple(voice for voice in on_channel if voice.parts)

    @property
    def included(self) -> tuple[DraftVoice, ...]:
        return tuple(voice for voice in self.shown if not voice.excluded)

    def selection_parts(self) -> tuple[ChannelTurns, ...]:
        """The selection as one voice, without the turns of those who are excluded."""
        channels = dict.fromkeys(p.channel for v in self.included for p in _inside(v.parts, self))
        if not channels and any(_inside(voice.parts, self) for voice in self.shown):
            return ()
        legs = {part.channel for voice in self.shown for part in voice.parts}
        barred = [part for voice in self.shown if voice.excluded for part in voice.parts]
        return _joined(
            ChannelTurns(channel, without(self.selected, _on(channel, barred)))
            for channel in channels or legs or [self.channel]
        )

    def added(
        self, parts: Sequence[ChannelTurns], name: str = "", excluded: bool = False
    ) -> "Draft":
        key = max((voice.key for voice in self.voices), default=0) + 1
        names = {voice.name for voice in self.voices}
        free = (f"Voice {n}" for n in itertools.count(key) if f"Voice {n}" not in names)
        voice = DraftVoice(key, name or next(free), _joined(parts), excluded)
        return replace(self, voices=(*self.voices, voice)) if voice.parts else self

    def renamed(self, key: int, name: str) -> "Draft":
        name = clean_name(name, "voice")
        if any(voice.name == name and voice.key != key for voice in self.voices):
            raise CaseworkError(f"Another voice is called {name}. If they are one, merge them.")
        return self._changed(key, lambda voice: replace(voice, name=name))

    def excluding(self, key: int, excluded: bool) -> "Draft":
        return self._changed(key, lambda voice: replace(voice, excluded=excluded))

    def merging(self, key: int, into: int) -> "Draft":
        """Merge two voices. If either is excluded, so is the result, to protect a victim."""
        gone = self._voice(key)
        return self._changed(key, lambda voice: replace(voice, parts=()))._changed(
            into,
            lambda voice: replace(
                voice,
                parts=_joined((*voice.parts, *gone.parts)),
                excluded=voice.excluded or gone.excluded,
            ),
        )

    def split(self, key: int) -> "Draft":
        """What the voice says within the selection becomes a new voice."""
        voice = self._voice(key)
        taken = _inside([part for part in voice.parts if self._hears(part)], self)
        if not taken:
            raise CaseworkError(f"{voice.name} doesn't speak in the selection.")
        return replace(self.divided(key, taken), selected=())

    def divided(self, key: int, taken: Sequence[ChannelTurns]) -> "Draft":
        voice = self._voice(key)
        rest = _joined(
            ChannelTurns(p.channel, without(p.ranges, _on(p.channel, taken))) for p in voice.parts
        )
        if not rest:
            raise CaseworkError(f"That is all of {voice.name}. Select only the other speaker.")
        draft = self._changed(key, lambda voice: replace(voice, parts=rest))
        return draft.added(taken, excluded=voice.excluded)

    def gathered(self, parts: Sequence[ChannelTurns]) -> "Draft":
        """These parts of the selection become a new voice, and the other voices lose them."""
        channels = {part.channel for part in parts}
        others = self._cut(lambda voice, part: part.channel in channels and not voice.excluded)
        return others.added(parts)

    def assigned(self, key: int) -> "Draft":
        """The selection goes to this voice, from whoever had it on the same channel."""
        channel = next(part.channel for part in self._voice(key).parts if self._hears(part))
        given = ChannelTurns(channel, self.selected)
        others = self._cut(lambda voice, part: voice.key != key and part.channel == channel)
        return others._changed(key, lambda v: replace(v, parts=_joined((*v.parts, given))))

    def left_out(self) -> "Draft":
        """The selection belongs to no voice, as with a recorded announcement."""
        return self._cut(lambda voice, part: self._hears(part))

    def _cut(self, chosen: Callable[[DraftVoice, ChannelTurns], bool]) -> "Draft":
        def cut(voice: DraftVoice, part: ChannelTurns) -> ChannelTurns:
            return ChannelTurns(
                part.channel, without(part.ranges, self.selected * chosen(voice, part))
            )

        voices = (replace(v, parts=_joined(cut(v, p) for p in v.parts)) for v in self.voices)
        return replace(self, voices=tuple(v for v in voices if v.parts), selected=())

    def _hears(self, part: ChannelTurns) -> bool:
        return self.channel is None or part.channel == self.channel

    def _voice(self, key: int) -> DraftVoice:
        return next(voice for voice in self.voices if voice.key == key)

    def _changed(self, key: int, change: Callable[[DraftVoice], DraftVoice]) -> "Draft":
        voices = (change(voice) if voice.key == key else voice for voice in self.voices)
        return replace(self, voices=tuple(voice for voice in voices if voice.parts))


def _inside(parts: Iterable[ChannelTurns], draft: Draft) -> tuple[ChannelTurns, ...]:
    return _joined(
        ChannelTurns(part.channel, overlap(part.ranges, draft.selected)) for part in parts
    )


def _on(channel: int | None, parts: Iterable[ChannelTurns]) -> Ranges:
    return merged(turn for part in parts if part.channel == channel for turn in part.ranges)


def _joined(parts: Iterable[ChannelTurns]) -> tuple[ChannelTurns, ...]:
    """One part for each channel, and none that is empty."""
    given = list(parts)
    channels = sorted({part.channel for part in given}, key=lambda channel: channel or 0)
    return tuple(ChannelTurns(channel, on) for channel in channels if (on := _on(channel, given)))
