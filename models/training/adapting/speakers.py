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
        if row.cells["role"] == REFERENCE:
            speaker.references += [row.path] if row.genuine else []
        elif row.genuine and _condition(row) == usual:
            speaker.genuine.append(row.path)
        elif source and folded(row.cells["method"]) == folded(converter):
            speaker.pairs.append((row.path, source))
        else:
            imitated = names.get(folded(row.cells["imitated"]), row.cells["imitated"])
            labels = _condition(row), row.cells["method"], imitated, row.line
            speaker.others.append(Entry(row.path, speaker.name, PROBE, *labels))
    return list(speakers.values())


def _condition(row: Row) -> str:
    return folded(row.cells["condition"]) or GENUINE
