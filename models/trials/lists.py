"""Lists of labelled recordings, as people and spreadsheets save them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from models.trials.rows import ListError, cell_path, folded, read_rows

REFERENCE, PROBE = "reference", "probe"
COHORT = "cohort"
ROLES = (REFERENCE, PROBE, COHORT, "train", "evaluation", "noise", "rir")  # of any list
UNCHOSEN = ""  # the role until `references.choose_references` has given one
DISGUISED_CONDITIONS = frozenset({"changer", "converted", "disguised"})

_REQUIRED = ("path", "speaker", "role")
_OPTIONAL = (
    *("condition", "method", "imitated", "utterance"),
    *("language", "sex", "gender", "imitated_sex"),
)
_SEXES = {"f": "female", "w": "female", "woman": "female", "m": "male", "man": "male"}


@dataclass(frozen=True)
class Entry:
    """One row of a list: a recording and its labels."""

    path: Path
    speaker: str
    role: str  # REFERENCE or PROBE, or COHORT in a cohort
    condition: str = "unspecified"
    method: str = ""
    imitated: str = ""  # the speaker whom a conversion imitates
    line: int = 0  # of its list; 0 in a folder
    language: str = ""
    sex: str = ""
    imitated_sex: str = ""
    utterance: str = ""  # shared by a recording and its conversions

    @property
    def disguised(self) -> bool:
        return self.condition in DISGUISED_CONDITIONS or self.imitated not in ("", self.speaker)


def read_list(path: Path, needs_roles: bool = True) -> list[Entry]:
    """One gallery's references and its probes. Without `needs_roles`, all may be `UNCHOSEN`."""
    rows = list(read_rows(path, _REQUIRED if needs_roles else _REQUIRED[:2], ("role", *_OPTIONAL)))
    if rows and not needs_roles and not any(row["role"] for _, row in rows):
        return list(_entries(path, rows, (UNCHOSEN,)))
    if not rows:
        raise ListError(f"{path} has no rows below its header. Add one for each recording.")
    entries = []
    for entry in _entries(path, rows, (REFERENCE, PROBE)):
        if entry.role not in (REFERENCE, PROBE):
            raise ListError(
                f"{path}, line {entry.line}: the role is '{entry.role}'. "
                f"Write '{REFERENCE}' or '{PROBE}'."
            )
        entries.append(entry)
    for role in (REFERENCE, PROBE):
        if not any(entry.role == role for entry in entries):
            raise ListError(f"{path} has no row whose role is '{role}'. It needs at least one.")
    return entries


def read_cohort(path: Path) -> list[Entry]:
    """The rows whose role is `cohort`. Rows with another of `ROLES` are passed over."""
    rows = read_rows(path, _REQUIRED, _OPTIONAL, largest_bytes=math.inf)  # often a training list
    every = _entries(path, rows, (COHORT,))
    entries = [entry for entry in every if known_role(path, entry.line, entry.role) == COHORT]
    if not entries:
        raise ListError(f"{path} has no row whose role is '{COHORT}'. It needs at least one.")
    return entries


def known_role(path: Path, line: int, cell: str) -> str:
    """The role in lower case, or empty. A mistyped one is refused, or its row would be lost."""
    role = folded(cell)
    if role and role not in ROLES:
        raise ListError(
            f"{path}, line {line}: the role is '{cell}', which Trident doesn't know. "
            f"Write one of {', '.join(ROLES)}, or remove the row."
        )
    return role


def merge_speakers(
    lists: Sequence[Sequence[Entry]], pairs: Sequence[tuple[str, str]]
) -> list[list[Entry]]:
    """Rename the second speaker of each pair to the first, so nobody is their own impostor."""
    labels = {entry.speaker: entry.speaker for entries in lists for entry in entries}
    for pair in pairs:
        for label in pair:
            if label not in labels:
                raise ListError(f"No list has a speaker called '{label}'. Check the spelling.")
        kept, dropped = (labels[label] for label in pair)
        labels = {label: kept if now == dropped else now for label, now in labels.items()}
    return [
        [
            replace(e, speaker=labels[e.speaker], imitated=labels.get(e.imitated, e.imitated))
            for e in entries
        ]
        for entries in lists
    ]


def _entries(
    path: Path, rows: Iterable[tuple[int, dict[str, str]]], roles: Sequence[str]
) -> Iterator[Entry]:
    """An entry for every row. Those with one of `roles` must be complete, and not repeated."""
    speakers: dict[str, str] = {"": ""}  # each label is spelled as where it first appears
    methods: dict[str, str] = {}
    lines: dict[tuple[Path, str], int] = {}
    for line, row in rows:
        role = folded(row["role"])
        for column in _REQUIRED if role in roles else ("role",):
            if not row[column] and (column != "role" or UNCHOSEN not in roles):
                raise ListError(f"{path}, line {line}: the {column} is empty. Fill it in.")
        recording = cell_path(path, row["path"])
        if role in roles and lines.setdefault((recording, role), line) != line:
            raise ListError(
                f"{path}, line {line}: {row['path']} is already a {role or 'recording'} on line "
                f"{lines[recording, role]}, and would count twice. Remove one of the rows."
            )
        yield Entry(
            path=recording,
            speaker=speakers.setdefault(folded(row["speaker"]), row["speaker"]),
            role=role,
            condition=folded(row["condition"]) or Entry.condition,
            method=methods.setdefault(folded(row["method"]), row["method"]),
            imitated=speakers.setdefault(folded(row["imitated"]), row["imitated"]),
            line=line,
            language=folded(row["language"]),
            sex=_sex(row["sex"] or row["gender"]),
            imitated_sex=_sex(row["imitated_sex"]),
            utterance=row["utterance"],
        )


def _sex(cell: str) -> str:
    return _SEXES.get(folded(cell), folded(cell))
