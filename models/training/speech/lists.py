"""Reading lists of training audio, of any length.

A list is a CSV file with the columns `path` (relative to the list) and `speaker`. Optional:
`session`; `method`, `imitated` and `utterance` for converted audio; and `role`, which is `train` by
default, `noise` or `rir` for augmentation, or an evaluation list's role for rows to leave out. A
corpus's folder can stand for a list.
"""

import math
import os
import pickle
import weakref
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import numpy as np
from tqdm import tqdm
from xxhash import xxh3_64_intdigest

from models.training.speech.corpora import corpus_files
from models.training.speech.shard import GENUINE, Label
from models.training.speech.table import Table
from models.trials.lists import known_role
from models.trials.rows import ListError, folded, read_rows

TRAIN, NOISES, ROOMS = "train", "noise", "rir"  # the roles of the rows that training reads

_OPTIONAL = ("role", "session", "method", "imitated", "utterance")


class Row(NamedTuple):
    path: str
    role: str
    speaker: str
    family: str = GENUINE
    imitated: str = ""
    session: str = ""  # for converted audio, the converter's name
    utterance: str = ""

    @property
    def label(self) -> Label:
        return Label(
            self.speaker, self.family, self.imitated, self.session, utterance=self.utterance
        )

    @property
    def session_label(self) -> Label:
        """The label of the take that this row's recording is joined into."""
        return Label(self.speaker, self.family, self.imitated, self.session)


# The columns of names are `role`, `speaker` and `family`. `session` and `recording` number the
# rows' `session_label` and `label` in the order in which those first appear. `pair` is a hash that
# a recording shares with its conversions, in any list.
Rows = Table[Row]
PathsByLabel = Mapping[Label, Sequence[Path]]


def read_training_list(
    path: Path, families: Mapping[str, Sequence[str]], spellings: dict[str, str] | None = None
) -> Rows:
    """The rows of a list or a corpus's folder. `families` holds patterns of method names.

    A name is spelled as where it first appears; lists that share `spellings` agree on that.
    """
    rows: Iterable[Row]
    spellings = {} if spellings is None else spellings
    if path.is_dir():
        rows = (
            Row(str(file), TRAIN, spellings.setdefault(name, name), GENUINE, "", session, utterance)
            for file, name, session, utterance in corpus_files(path)
        )
    else:
        rows = _listed(path, families, spellings)
    return _table(tqdm(rows, path.name, unit="row", unit_scale=True, mininterval=5, delay=5))


def read_clips(path: Path, role: str, families: Mapping[str, Sequence[str]]) -> PathsByLabel:
    """The rows with this role, grouped by label, for a list that fits in memory."""
    clips = defaultdict(list)
    for row in read_training_list(path, families).where("role", role.__eq__):
        clips[row.label].append(Path(row.path))
    return clips


def family_of(method: str, families: Mapping[str, Sequence[str]]) -> str:
    """The first family with a pattern that fits; otherwise the method is a family of its own."""
    fitting = (f for f, names in families.items() if any(_fits(method, name) for name in names))
    return next(fitting, method)


def _fits(method: str, pattern: str) -> bool:
    return fnmatchcase(folded(method), folded(pattern))


def _listed(
    path: Path, families: Mapping[str, Sequence[str]], spellings: dict[str, str]
) -> Iterator[Row]:
    # Names recur millions of times, so each is worked out once. A `Path` a row is too slow too.
    spelled = cache(lambda name: spellings.setdefault(folded(name), name))
    family = cache(lambda m: GENUINE if folded(m) in ("", GENUINE) else family_of(m, families))
    roles: dict[str, str] = {}
    folder = str(path.parent)
    for line, row in read_rows(path, ("path", "speaker"), _OPTIONAL, largest_bytes=math.inf):
        if row["role"] not in roles:
            roles[row["role"]] = known_role(path, line, row["role"]) or TRAIN
        if (role := roles[row["role"]]) not in (TRAIN, NOISES, ROOMS):
            continue
        if not (row["path"] and row["speaker"]):
            raise ListError(f"{path}, line {line}: the path or the speaker is empty. Fill it in.")
        file = os.path.join(folder, row["path"].replace("\\", "/"))  # noqa: PTH118
        speaker, imitated = spelled(row["speaker"]), spelled(row["imitated"])
        method = spelled(row["method"])
        if family(method) != GENUINE:
            yield Row(file, role, speaker, family(method), imitated, method, row["utterance"])
        elif method or imitated in ("", speaker):
            yield Row(file, role, speaker, GENUINE, "", row["session"], row["utterance"])
        else:
            raise ListError(
                f"{path}, line {line}: the clip imitates {imitated}, but has no method. "
                "Name its converter, or it would be learnt as genuine speech."
            )


def _table(rows: Iterable[Row]) -> Rows:
    """The rows' text goes to a temporary file, which lives as long as the table."""
    file = TemporaryFile()  # noqa: SIM115

    def fetch(offset: int) -> Row:
        file.seek(offset)
        return Row._make(pickle.load(file))

    weakref.finalize(fetch, file.close)
    names: dict[str, int] = defaultdict(lambda: len(names))
    offsets, sessions, recordings, pairs = array("q"), array("q"), array("q"), array("Q")
    roles, speakers, families = array("i"), array("i"), array("i")
    offset = 0
    for number, row in enumerate(rows):
        offsets.append(offset)
        offset += file.write(pickle.dumps(tuple(row)))
        roles.append(names[row.role])
        speakers.append(names[row.speaker])
        families.append(names[row.family])
        sessions.append(hash(row[1:-1]))
        recordings.append(hash(row[1:]))
        pairs.append(xxh3_64_intdigest(f"{row.speaker}\n{row.utterance or number}".encode()))
    columns = {"session": _first_rows(sessions)}
    del sessions
    columns["recording"] = _first_rows(recordings)
    kept = {
        "offset": offsets,
        "pair": pairs,
        "role": roles,
        "speaker": speakers,
        "family": families,
    }
    columns |= {name: np.asarray(values) for name, values in kept.items()}
    return Table(columns, list(names), fetch, np.arange(len(offsets), dtype=np.int32))


def _first_rows(hashes: array) -> np.ndarray:
    """For each row, the number of the first row with the same hash."""
    values = np.asarray(hashes)
    order = np.argsort(values, kind="stable").astype(np.int32)
    ascending, first = values[order], np.empty_like(order)
    first[order] = order[ascending.searchsorted(ascending)]
    return first
