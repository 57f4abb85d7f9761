"""A list's recordings with their voiceprints."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TypeAlias

from models.errors import AudioError
from models.signal.speech import LEAST_SPEECH_S
from models.trials.cache import Embed
from models.trials.lists import PROBE, Entry
from models.trials.rows import folded
from models.voiceprint import Voiceprint

Clip: TypeAlias = tuple[Entry, Voiceprint]


@dataclass(frozen=True)
class LeftOut:
    """A recording that gave no voiceprint."""

    entry: Entry
    outcome: str  # "cannot_assess" or "error"
    reason: str  # names the file


@dataclass(frozen=True)
class Corpus:
    name: str
    clips: tuple[Clip, ...]
    too_short: tuple[Entry, ...] = ()  # read, but with too little speech to assess
    unreadable: tuple[tuple[Entry, str], ...] = ()  # each with its cause

    @property
    def probes(self) -> list[Clip]:
        return [clip for clip in self.clips if clip[0].role == PROBE]

    @property
    def suspects(self) -> dict[str, list[Clip]]:
        """Each enrolled speaker's references, in order of name."""
        references = defaultdict(list)
        for entry, voiceprint in self.clips:
            if entry.role != PROBE:
                references[entry.speaker].append((entry, voiceprint))
        return dict(sorted(references.items()))

    def where(self, keep: Callable[[Entry], bool]) -> "Corpus":
        return Corpus(
            self.name,
            tuple(clip for clip in self.clips if keep(clip[0])),
            tuple(filter(keep, self.too_short)),
            tuple(failure for failure in self.unreadable if keep(failure[0])),
        )

    def with_cohort(self, cohort: "Corpus | None") -> "Corpus":
        """Add the cohort's speakers as suspects, except those whom this corpus already names."""
        named = {folded(n) for entry, _ in self.clips for n in (entry.speaker, entry.imitated)}
        clips = cohort.clips if cohort else ()
        strangers = [clip for clip in clips if folded(clip[0].speaker) not in named]
        return replace(self, clips=(*self.clips, *strangers))

    @property
    def left_out(self) -> list[LeftOut]:
        short = f"has under {LEAST_SPEECH_S:g} s of speech."
        found = [LeftOut(e, "cannot_assess", f"{e.path} {short}") for e in self.too_short]
        found += [LeftOut(entry, "error", cause) for entry, cause in self.unreadable]
        return sorted(found, key=lambda left: (left.entry.line, left.entry.path))


def embed_corpus(name: str, entries: Iterable[Entry], embed: Embed) -> Corpus:
    """Embed every entry. One that is unreadable or too short is noted, and stops no other."""
    clips, too_short, unreadable = [], [], []
    for entry in entries:
        try:
            voiceprint = embed(entry.path)
        except AudioError as error:
            unreadable.append((entry, str(error)))
            continue
        if voiceprint is None:
            too_short.append(entry)
        else:
            clips.append((entry, voiceprint))
    return Corpus(name, tuple(clips), tuple(too_short), tuple(unreadable))
