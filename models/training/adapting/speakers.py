"""The speakers of a list, each with their recordings sorted by use."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from models.training.converters.sources import Row, Sources
from models.training.speech.shard import GENUINE
from models.trials.lists import PROBE, REFERENCE, Entry
from models.trials.rows import folded


@dataclass
class Speaker:
    name: str
    references: list[Path] = field(default_factory=list)
    genuine: list[Path] = field(default_factory=list)  # undisguised, in the list's usual condition
    pairs: list[tuple[Path, Path]] = field(default_factory=list)  # a conversion, and its source
    others: list[Entry] = field(default_factory=list)  # in another condition or disguise
    # These aren't in the `repr`, after which a work folder is named.
    sessions: dict[Path, str] = field(default_factory=dict, repr=False)  # of the genuine recordings
    targets: dict[Path, str] = field(default_factory=dict, repr=False)  # whom conversions imitate

    @property
    def shares_a_session(self) -> bool:
        """Whether references that were chosen from the genuine ones may share theirs with calls."""
        enrolled = {self.sessions.get(path) for path in self.references}
        return any(self.sessions[path] in enrolled for path in self.genuine)


def read_speakers(listing: Path, converter: str) -> list[Speaker]:
    """In the list's order. `converter` is the method whose conversions make the pairs."""
    rows = list(Sources(listing).rows())
    sources = {(r.speaker, r.cells["utterance"]): r.path for r in rows if r.is_source}
    ((usual, _),) = Counter(_condition(row) for row in rows if row.is_source).most_common(1)
    names = {row.speaker: row.cells["speaker"] for row in reversed(rows)}  # as first spelled
    speakers = {row.speaker: Speaker(names[row.speaker]) for row in rows}
    for row in rows:
        speaker = speakers[row.speaker]
        source = row.cells["utterance"] and sources.get((row.speaker, row.cells["utterance"]))
        imitated = names.get(folded(row.cells["imitated"]), row.cells["imitated"])
        if row.cells["role"] == REFERENCE:
            speaker.references += [row.path] if row.genuine else []
        elif row.genuine and _condition(row) == usual:
            speaker.genuine.append(row.path)
            speaker.sessions[row.path] = folded(row.cells["session"])
        elif source and folded(row.cells["method"]) == folded(converter):
            speaker.pairs.append((row.path, source))
            speaker.targets[row.path] = imitated
        else:
            labels = _condition(row), row.cells["method"], imitated, row.line
            speaker.others.append(Entry(row.path, speaker.name, PROBE, *labels))
    return list(speakers.values())


def _condition(row: Row) -> str:
    return folded(row.cells["condition"]) or GENUINE
