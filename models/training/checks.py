"""Checks of a run's inputs, made before it spends hours on them."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from models.calibration.fitting.fit import LEAST_SPEAKERS
from models.errors import TrainingError
from models.training.speech.corpora import speaker_at, usual_name
from models.trials.lists import PROBE, Entry
from models.trials.rows import folded

_MOST_MISSING = 0.1  # the share of a list's files; more suggests a moved list or an unmounted drive


def require_files(listing: str, paths: Iterable[Path | str]) -> None:
    count, missing, example = 0, 0, None
    for path in paths:
        count += 1
        if not os.path.isfile(path):  # noqa: PTH113 (making millions of `Path`s is slow)
            missing, example = missing + 1, example or Path(path)
    if missing > _MOST_MISSING * count:
        raise TrainingError(
            f"{listing}: {missing:,} of its {count:,} files can't be found, such as "
            f"{example}. Paths are relative to the list. Correct them, or remove those rows."
        )


def named_among(names: Iterable[str], speakers: Iterable[str]) -> list[str]:
    """The names that are among the speakers. `corpus/name` and a bare `name` are one person."""
    whole = set(map(usual_name, speakers))
    either = whole | {speaker.rpartition("/")[2] for speaker in whole}
    return sorted(
        {n for n in names if usual_name(n) in either or folded(n).rpartition("/")[2] in whole}
    )


def require_one_name(from_folders: set[str], speakers: set[str]) -> None:
    """Under two names, a corpus's speaker would be learnt as two people."""
    if twice := named_among(speakers - from_folders, from_folders):
        raise TrainingError(
            f"{twice[0]} in a list may be {named_among(from_folders, twice[:1])[0]} in a corpus's "
            f"folder ({len(twice)} such names). Write it that way, or as lab/NAME for someone else."
        )


def require_disjoint_speakers(
    entries: Collection[Entry], speakers: Collection[str], paths: Iterable[Path | str]
) -> None:
    """Refuse validation `entries` that share a speaker or a file with training.

    Rates measured on training speakers would be too optimistic.
    """
    if both := named_among((entry.speaker for entry in entries), speakers):
        raise TrainingError(
            f"{both[0]} speaks in a training list and in a validation list ({len(both)} do). "
            "Remove such speakers from one side, or rename them if they are different people."
        )
    own = {entry.path.resolve() for entry in entries}
    placed = {speaker: path for path in sorted(own) if (speaker := speaker_at(path))}
    if both := named_among(placed, speakers):
        raise TrainingError(
            f"{placed[both[0]]} is in a validation list, and its folder is that of {both[0]}, who "
            "speaks in a training list. Remove that speaker from one side."
        )
    # Resolving millions of paths is slow, so only those with a matching size and time are resolved.
    stamps = set(map(_stamp, own))
    alike = (Path(path) for path in paths if _stamp(path) in stamps)
    if own and (shared := next((path for path in alike if path.resolve() in own), None)):
        raise TrainingError(
            f"{shared} is in a training list and in a validation list. "
            "Remove its speaker from one side."
        )


def _stamp(path: Path | str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns


def require_enough_to_calibrate(entries: Collection[Entry]) -> None:
    enrolled = {entry.speaker for entry in entries if entry.role != PROBE}
    count = len(enrolled & {e.speaker for e in entries if e.role == PROBE and not e.disguised})
    if count < LEAST_SPEAKERS:
        raise TrainingError(
            f"A calibration needs at least {LEAST_SPEAKERS} speakers with both a reference and an "
            f"undisguised probe, and the validation lists have {count}. Add speakers, or train "
            "without --validate."
        )
