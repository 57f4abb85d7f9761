"""A recording that is open in the workbench: the voices found in it, and the analyst's edits."""

import math
from collections.abc import Sequence
from dataclasses import replace

from app import records
from app.intake import Excerpt
from app.outcome.disguise import disguise_spans
from app.records import Recording, Search
from app.records.findings import Call, CallNote
from forensics_gui.pages.workbench.history import History
from forensics_gui.pages.workbench.stored import StoredVoices
from forensics_gui.timeline.draft import ChannelTurns, Draft, DraftVoice
from models.analysis import DisguiseSpan
from models.selection import Selection, overlap, without
from models.signal.speech import LEAST_SPEECH_S


class Document:
    def __init__(
        self, case: str, found: Sequence[Recording], stored: StoredVoices | None = None
    ) -> None:
        """With `stored`, the voices start as they were searched."""
        self.case = case
        self.call: Call | None = None  # None until it has been searched in its case
        self.notes: Sequence[CallNote] = ()
        self.file = found[0]
        self.found = tuple(found)
        self.channel_count = max(voice.channel or 1 for voice in found)  # corrected on decoding
        self.analysed: dict[ChannelTurns, Recording] = {}  # the engine's analysis of each part
        self.answers: dict[
            tuple[ChannelTurns, ...], Search
        ] = {}  # keyed by parts, so an edit hides one
        self._as_found = Draft()
        for voice in found:
            self._as_found = self._as_found.added([self.learn(voice)])
        self.history = History(self._as_searched(stored) if stored else self._as_found)
        self.saved_voices = {
            *self._as_found.voices,
            *self.draft.voices,
        }  # no loss if closed

    @property
    def draft(self) -> Draft:
        return self.history.now

    @property
    def edited(self) -> bool:
        return replace(self.draft, selected=()) != self._as_found

    @property
    def has_unsaved_edits(self) -> bool:
        return not self.saved_voices.issuperset(self.draft.voices)

    @property
    def channels(self) -> list[int]:
        """The channels to play: the chosen one, or else each that holds a voice."""
        if self.draft.channel:
            return [self.draft.channel]
        return sorted({voice.channel for voice in self.found if voice.channel})

    @property
    def disguise(self) -> list[DisguiseSpan]:
        analysed = (voice for voice in self.found if self.draft.channel in (None, voice.channel))
        return [span for voice in analysed for span in disguise_spans(voice)]

    def holds(self, recording: Recording) -> bool:
        ours = self.file
        return (ours.sha256, ours.selection.raw) == (recording.sha256, recording.selection.raw)

    def learn(self, voice: Recording) -> ChannelTurns:
        part = _part(voice)
        self.analysed.setdefault(part, voice)
        return part

    def selection(self, part: ChannelTurns) -> Selection:
        """The part's selection. An unedited part keeps its own, so its analysis is reused."""
        if part in self.analysed:
            return self.analysed[part].selection
        return Selection(part.channel, part.ranges, self.file.selection.raw)

    def excerpts(self, parts: Sequence[ChannelTurns]) -> list[Excerpt]:
        return [Excerpt(self.file, self.selection(part), one_voice=True) for part in parts]

    def whole(self) -> Excerpt:
        return Excerpt(self.file, Selection(self.draft.channel, raw=self.file.selection.raw))

    def to_store(self, voice: DraftVoice) -> records.Voice:
        return records.Voice(voice.name, tuple(map(self.selection, voice.parts)), voice.excluded)

    def with_voices(self, found: Sequence[Recording], channel: int | None) -> Draft:
        """The draft with these voices in place of all on the channel, or on every channel.

        One whose speech was mostly excluded stays excluded, to protect a victim.
        """
        before = self.draft
        barred = [part for voice in before.voices if voice.excluded for part in voice.parts]
        cleared = replace(before, channel=channel, selected=((0.0, math.inf),)).left_out()
        draft = replace(cleared, channel=before.channel)
        for part in map(self.learn, found):
            draft = draft.added([part], excluded=_mostly_in([part], barred))
        return draft

    def _as_searched(self, stored: StoredVoices) -> Draft:
        draft = Draft()
        barred = [
            (voice.label, [part for each in voice.selections for part in self._parts_of(each)])
            for voice in stored.excluded
        ]
        earlier: dict[int, Search] = {}  # of voices that were searched before they were excluded
        for voice in stored.voices:
            parts = [self.learn(each) for each in voice.recordings if self.holds(each)]
            within = [at for at, (_, others) in enumerate(barred) if _mostly_in(parts, others)]
            if within:
                earlier[within[0]] = voice.search
            elif any(part.ranges for part in parts):
                draft = draft.added(parts, voice.label)
                self.answers[draft.voices[-1].parts] = voice.search
            else:
                self.answers[()] = voice.search  # a recording without speech has no lane
        for at, (label, parts) in enumerate(barred):
            draft = draft.added(parts, label, excluded=True)
            if at in earlier:
                self.answers[draft.voices[-1].parts] = earlier[at]
        for found in self._as_found.voices:  # speech that wasn't searched is shown as excluded
            (part,) = found.parts
            placed = (p for v in draft.voices for p in v.parts if p.channel in (None, part.channel))
            rest = without(part.ranges, [turn for each in placed for turn in each.ranges])
            if sum(end - start for start, end in rest) >= LEAST_SPEECH_S:
                name = f"Left out {len(draft.voices) + 1}"
                draft = draft.added([ChannelTurns(part.channel, rest)], name, excluded=True)
        return draft

    def _parts_of(self, selection: Selection) -> list[ChannelTurns]:
        found = [_part(voice) for voice in self.found if voice.selection == selection]
        return found or [
            ChannelTurns(selection.channel, selection.ranges or ((0.0, self.file.duration_s),))
        ]


def _mostly_in(parts: Sequence[ChannelTurns], others: Sequence[ChannelTurns]) -> bool:
    pairs = ((a, b) for a in parts for b in others if b.channel in (None, a.channel))
    shared = sum(end - start for a, b in pairs for start, end in overlap(a.ranges, b.ranges))
    return shared > sum(end - start for part in parts for start, end in part.ranges) / 2


def _part(voice: Recording) -> ChannelTurns:
    """The voice's ranges, rounded to milliseconds like a selection so that no sliver is left."""
    return ChannelTurns(voice.channel, Selection(ranges=voice.speech_ranges).ranges)
