"""Making a shard from lists, part by part, so that workers share it and a rerun resumes.

A worker writes a part as a small shard of its own. The main process appends the parts in the lists'
order, and notes how many it has. The parts depend on the lists alone, and so does the shard.
"""

import math
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from tqdm import tqdm

from models.training.speech import reading
from models.training.speech.lists import Row, Rows
from models.training.speech.shard import Piece, Shard, ShardWriter
from models.training.speech.workers import in_order

PARTS = "parts"  # the note of how many have been appended

_PART_ROWS = 100
_MOST_ROWS = 50_000  # of a part; only a session that a limit cuts short can have so many


def write_takes(path: Path, lists: Sequence[Rows], limit_s: float, workers: int) -> None:
    """Each session's speech, up to `limit_s`. The shard's notes say what that left out."""
    ordered = (rows.sorted_by("session", "recording") for rows in lists)
    parts = [part for rows in ordered for part in _by_session(rows, limit_s)]
    _write(path, parts, partial(_takes, limit_s), workers)


def write_clips(
    path: Path, lists: Sequence[Rows], read: Callable[[list[Row]], Iterable[Piece]], workers: int
) -> None:
    """What `read` makes of the rows, each on its own. A worker must be able to import `read`."""
    ordered = (rows.sorted_by("recording") for rows in lists)
    parts = [
        rows.select(slice(start, start + _PART_ROWS))
        for rows in ordered
        for start in range(0, len(rows), _PART_ROWS)
    ]
    _write(path, parts, partial(_clips, read), workers)


def _by_session(rows: Rows, limit_s: float) -> Iterator[Rows]:
    """Parts that end where a session does. A long session is divided, unless it has a limit."""
    sessions, start = rows.column("session"), 0
    while start < len(rows):
        end = min(start + _PART_ROWS, len(rows))
        session_end = int(sessions.searchsorted(sessions[end - 1], "right"))
        if math.isfinite(limit_s) or session_end - end < _PART_ROWS:
            end = session_end
        yield rows.select(slice(start, end))
        start = end


# Each of these writes a part, given its first rows and the number of any others.
def _takes(limit_s: float, path: Path, rows: list[Row], more: int) -> None:
    tally: Counter = Counter()
    with ShardWriter(path) as writer:
        for session in reading.sessions(rows):
            for piece in reading.takes(session, limit_s, reading.speech_detector(), tally):
                writer.add(piece)
        each_s = tally[reading.LEFT_SECONDS] / max(tally[reading.LEFT_FILES], 1)
        tally.update({reading.LEFT_FILES: more, reading.LEFT_SECONDS: round(more * each_s)})
        writer.notes.update(tally)
        writer.finish()


def _clips(
    read: Callable[[list[Row]], Iterable[Piece]], path: Path, rows: list[Row], _more: int
) -> None:
    Shard.write(path, read(rows))


def _write(
    path: Path, parts: Sequence[Rows], write: Callable[[Path, list[Row], int], None], workers: int
) -> None:
    folder = path.with_suffix(".parts")

    def job(number: int) -> Callable[[], Path]:
        rows = list(parts[number].select(slice(_MOST_ROWS)))
        return partial(_part, write, folder / str(number), rows, len(parts[number]) - len(rows))

    with ShardWriter(path) as writer:
        done = writer.notes.get(PARTS, 0)
        made = in_order(map(job, range(done, len(parts))), workers)
        with closing(made):
            for part_path in tqdm(
                made, path.name, len(parts), initial=done, unit="part", mininterval=5, delay=1
            ):
                part = Shard(part_path)
                writer.append(part)
                for name, count in (part.notes | {PARTS: 1}).items():
                    writer.notes[name] = writer.notes.get(name, 0) + count
                writer.save()
                for file in folder.glob(f"{part_path.name}.*"):
                    file.unlink()
        shutil.rmtree(folder, ignore_errors=True)
        writer.finish()


def _part(
    write: Callable[[Path, list[Row], int], None], path: Path, rows: list[Row], more: int
) -> Path:
    if not Shard.exists(path):  # it may have been waiting for its turn when a run was killed
        write(path, rows, more)
    return path
