"""What a list gives a converter: recordings to convert, and speakers to imitate.

The list is read again for each pass, so memory grows with its speakers and not with its rows.
"""

import hashlib
import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from models.training.speech.corpora import corpus_files
from models.training.speech.shard import GENUINE
from models.trials.lists import DISGUISED_CONDITIONS, PROBE, REFERENCE, known_role
from models.trials.rows import ListError, cell_path, folded, read_rows

LABELS = ("condition", "method", "imitated", "utterance", "session", "language", "sex")
SAMPLE = 12  # the sources on which a converter is tried and checked

_TRAINING = ""  # the role that both `trident train` and `trident evaluate` read
_TARGET_FILES = 30  # the most that are remembered of each speaker
_SPARE_TARGETS = 10  # drawn in case some speakers' recordings can't be used


@dataclass(frozen=True)
class Row:
    line: int
    path: Path
    cells: dict[str, str]  # the speaker, the role and `LABELS`
    is_source: bool = False

    @property
    def speaker(self) -> str:
        """In the form for comparing."""
        return folded(self.cells["speaker"])

    @property
    def genuine(self) -> bool:
        return (
            folded(self.cells["method"]) in ("", GENUINE)
            and folded(self.cells["condition"]) not in DISGUISED_CONDITIONS
            and folded(self.cells["imitated"]) in ("", self.speaker)
        )

    @property
    def utterance(self) -> str:
        """The list's own, or one that is the same for every conversion of this file."""
        return self.cells["utterance"] or hashlib.sha256(bytes(self.path)).hexdigest()[:16]


class Sources:
    """An evaluation list's genuine probes, or the genuine rows of a training list or a corpus."""

    def __init__(self, listing: Path, per_speaker: int | None = None) -> None:
        self.listing, self._per_speaker, self.count = listing, per_speaker or math.inf, 0
        self.sample: list[Row] = []  # drawn evenly from the whole list
        self.first: dict[str, Row] = {}  # of each speaker who can be imitated
        self._files: dict[str, list[str]] = defaultdict(list)
        roles: dict[str, int] = {}
        draw = random.Random(0)
        for row in self.rows():
            roles.setdefault(row.cells["role"], row.line)
            if row.genuine and row.cells["role"] != PROBE:
                self.first.setdefault(row.speaker, row)
                if len(self._files[row.speaker]) < _TARGET_FILES:
                    self._files[row.speaker].append(str(row.path))
            if row.is_source:
                self.count += 1
                place = self.count - 1 if self.count <= SAMPLE else draw.randrange(self.count)
                if place < SAMPLE:
                    self.sample[place : place + 1] = [row]
        self.speakers = sorted(self.first)
        self.for_evaluation = _TRAINING not in roles
        self._check(roles)

    def _check(self, roles: dict[str, int]) -> None:
        if _TRAINING in roles and len(roles) > 1:
            raise ListError(
                f"{self.listing}, line {roles[_TRAINING]}: this row is for training, but others "
                "are references or probes. Give it such a role too, or split the list."
            )
        if not self.count:
            raise ListError(f"{self.listing} has no undisguised probe or training row to convert.")
        if self.for_evaluation and REFERENCE not in roles:
            raise ListError(f"{self.listing} has no row whose role is '{REFERENCE}'. Add some.")

    def rows(self) -> Iterator[Row]:
        """References, probes and training rows. Cohorts, noises and rooms are passed over."""
        listing = self.listing.parent.resolve() / self.listing.name
        counts: Counter[str] = Counter()
        for line, cells in _cells(listing, quiet=self.count > 0):  # only the first pass reports
            role = known_role(self.listing, line, cells["role"])
            if role not in (_TRAINING, "train", REFERENCE, PROBE):
                continue
            if not (cells["path"] and cells["speaker"]):
                raise ListError(
                    f"{self.listing}, line {line}: the path or the speaker is empty. Fill it in."
                )
            cells["role"] = _TRAINING if role == "train" else role
            cells["sex"] = cells["sex"] or cells["gender"]
            row = Row(line, cell_path(listing, cells["path"]), cells)
            if role != REFERENCE and row.genuine:
                counts[row.speaker] += 1
                row = replace(row, is_source=counts[row.speaker] <= self._per_speaker)
            yield row

    def place(self, row: Row) -> str:
        """For a message."""
        return str(row.path) if self.listing.is_dir() else f"{self.listing}, line {row.line}"

    def targets(self, source: Row, count: int, seed: str) -> list[Row]:
        """Other speakers, with some to spare, in an order that the list and the seed decide."""
        draw = random.Random(f"{seed} {source.line}")
        drawn = draw.sample(self.speakers, min(count + _SPARE_TARGETS, len(self.speakers)))
        return [self.first[speaker] for speaker in drawn if speaker != source.speaker]

    def files_of(self, speaker: str) -> list[Path]:
        """The speaker's first references, or their first training rows."""
        return list(map(Path, self._files.get(speaker, ())))


def _cells(listing: Path, quiet: bool) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line and cells. A corpus's folder counts as a list with a file on each line."""
    optional = ("role", "gender", *LABELS)
    if not listing.is_dir():
        yield from read_rows(listing, ("path", "speaker"), optional, largest_bytes=math.inf)
        return
    for line, file in enumerate(corpus_files(listing, quiet), 1):
        yield line, dict.fromkeys(optional, "") | file._asdict() | {"path": str(file.path)}
