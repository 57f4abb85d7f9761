"""Reading lists of training audio.

A list is a CSV file with the columns `path` (relative to the list) and `speaker`. Optional:
`session`; `method`, `imitated` and `utterance` for converted audio; and `role`, which is `train` by
default, `noise` or `rir` for augmentation, or an evaluation list's role for rows to leave out.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
from tqdm import tqdm

from models.audio.channels import to_signal
from models.audio.decode import decode
from models.diarisation.vad import SpeechDetector
from models.errors import AudioError
from models.training.speech.shard import GENUINE, Label
from models.trials.lists import known_role
from models.trials.rows import ListError, cell_path, folded, read_rows
from models.units import SAMPLE_RATE, Floats

PathsByLabel = Mapping[Label, Sequence[Path]]

_OPTIONAL = ("role", "session", "method", "imitated", "utterance")
_LEAST_TAKE_S = 1.0


def read_clips(
    path: Path,
    role: str,
    families: Mapping[str, Sequence[str]],
    spellings: dict[str, str] | None = None,
) -> PathsByLabel:
    """The rows with this role, grouped by label. `families` holds patterns of method names.

    A name is spelled as where it first appears; lists that share `spellings` agree on that.
    """
    clips, names = defaultdict(list), {} if spellings is None else spellings
    for line, row in read_rows(path, ("path", "speaker"), _OPTIONAL):
        if (known_role(path, line, row["role"]) or "train") != role:
            continue
        if not (row["path"] and row["speaker"]):
            raise ListError(f"{path}, line {line}: the path or the speaker is empty. Fill it in.")
        speaker, imitated, method = (
            names.setdefault(folded(row[column]), row[column])
            for column in ("speaker", "imitated", "method")
        )
        label = Label(speaker, session=row["session"])
        if folded(method) not in ("", GENUINE):
            label = Label(speaker, family_of(method, families), imitated, session=method)
        elif not method and imitated not in ("", speaker):
            raise ListError(
                f"{path}, line {line}: the clip imitates {imitated}, but has no method. "
                "Name its converter, or it would be learnt as genuine speech."
            )
        clips[replace(label, utterance=row["utterance"])].append(cell_path(path, row["path"]))
    return clips


def family_of(method: str, families: Mapping[str, Sequence[str]]) -> str:
    """The first family with a pattern that fits; otherwise the method is a family of its own."""
    fitting = (f for f, names in families.items() if any(_fits(method, name) for name in names))
    return next(fitting, method)


def _fits(method: str, pattern: str) -> bool:
    return fnmatchcase(folded(method), folded(pattern))


def sounds(clips: PathsByLabel) -> Iterator[tuple[Label, Floats]]:
    """The samples of each clip, pauses included. An unreadable one is reported and skipped."""
    for label, paths in clips.items():
        for path in paths:
            try:
                yield label, to_signal(decode(path, str(path))).samples
            except AudioError as error:
                tqdm.write(f"Skipped: {error}")


def takes(
    clips: PathsByLabel, longest_s: float, detector: SpeechDetector
) -> Iterator[tuple[Label, Floats]]:
    """The speech of each label's clips, joined, so that one-word clips make a usable take."""
    for label, paths in clips.items():
        joined: list[Floats] = []
        for _, samples in sounds({label: paths}):
            joined.append(samples)
            if sum(map(len, joined)) > longest_s * SAMPLE_RATE:
                break
        if joined and (speech := detector.find(np.concatenate(joined))).seconds >= _LEAST_TAKE_S:
            yield label, speech.samples
