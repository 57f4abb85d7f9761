"""A lab's own converter, run over a list in parallel and resumably.

The new list keeps the roles. `trident train` holds references and probes out, so an evaluation
list also gets a copy without roles. A training list has none, and both commands read it.
"""

import json
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from models.audio.channels import read_samples
from models.errors import AudioError, TrainingError
from models.training.converters.command import Command as Command
from models.training.converters.conversions import Conversions
from models.training.converters.conversions import Convert as Convert
from models.training.converters.likeness import Example, Likeness, NotConverting, checked_likeness
from models.training.converters.output_folder import LEFT_OUT, LIST, TRAINING_LIST, OutputFolder
from models.training.converters.sources import LABELS, Row, Sources
from models.training.speech.shard import GENUINE, SYNTHETIC
from models.trials.lists import REFERENCE
from models.trials.rows import folded
from models.units import SAMPLE_RATE, Seconds

TARGET_S = 30

_COLUMNS = ("path", "speaker", "role", *LABELS, "imitated_sex")
_FAILURES_IN_A_ROW = 3  # after these, the converter must show that it still works
_EXAMPLE = 20 * SAMPLE_RATE


@dataclass(frozen=True)
class Converted:
    listing: Path
    training_list: Path  # the same as `listing`, unless that has references and probes
    likeness: Likeness  # of a sample
    sources: int  # that were converted, in this run or an earlier one
    left_out: int  # sources that weren't. `LEFT_OUT` in the folder gives the causes


def convert_list(
    listing: Path,
    convert: Convert,
    name: str,
    folder: Path,
    *,
    takes_target: bool,
    jobs: int = 1,
    each: int = 1,
    per_speaker: int | None = None,
    target_s: Seconds = TARGET_S,
    transcribed: int = 0,
) -> Converted:
    """Convert every source `each` times, once a sample has shown that the converter converts.

    `name` becomes the conversions' method, and `per_speaker` limits the sources to each speaker's
    first. A rerun tries again what is missing.
    """
    name = name.strip()
    if folded(name) in ("", GENUINE, SYNTHETIC) or not name.isprintable():
        raise TrainingError(f"A converter can't be called {name!r}. Choose another --name.")
    sources, output = Sources(listing, per_speaker), OutputFolder(folder)
    if takes_target and len(sources.speakers) <= each:
        raise TrainingError(
            f"Targets are other speakers of {listing}, so it needs {each + 1} with an undisguised "
            f"{REFERENCE if sources.for_evaluation else 'recording'}, and has "
            f"{len(sources.speakers)}."
        )
    settings = {
        "command": convert.arguments if isinstance(convert, Command) else takes_target,
        "name": name,
        "--each": each,
        "--target-seconds": target_s,
    }
    conversions = Conversions(sources, output, convert, name, takes_target, each, target_s)
    with output.claimed(listing, settings):
        run = _Run(conversions, jobs)
        run.convert(sources.sample)
        likeness = _check(conversions, transcribed)
        tried = {row.line for row in sources.sample}
        rest = (row for row in sources.rows() if row.is_source and row.line not in tried)
        with tqdm(rest, name, sources.count - len(tried), mininterval=5, delay=5) as progress:
            run.convert(progress)
        left_out = run.write_left_out()
        written = training = output.write_list(LIST, _COLUMNS, _listed(conversions))
        if sources.for_evaluation:
            probes = (
                row | {"role": ""} for row in _listed(conversions) if row["role"] != REFERENCE
            )
            training = output.write_list(TRAINING_LIST, _COLUMNS, probes)
    return Converted(written, training, likeness, sources.count - left_out, left_out)


class _Run:
    """Goes on past a file that fails, and stops if the converter itself is broken."""

    def __init__(self, conversions: Conversions, jobs: int) -> None:
        self._conversions, self._jobs = conversions, jobs
        self._log = conversions.folder.scratch / "failures"  # on disk, since all may fail
        self._log.touch()
        self._worked: Row | None = None
        self._in_a_row = 0
        self._first_cause = ""

    def convert(self, rows: Iterable[Row]) -> None:
        convert, pool = self._conversions.convert, ThreadPoolExecutor(self._jobs)
        waiting: deque[tuple[Row, Future[None]]] = deque()
        try:
            for row in rows:
                if self._conversions.is_done(row):
                    self._worked = row
                    continue
                waiting.append((row, pool.submit(self._conversions.make, row)))
                # Until one has worked they run singly: a first run may download the weights.
                while len(waiting) > (4 * (self._jobs - 1) if self._worked else 0):
                    self._finish(*waiting.popleft())
            while waiting:
                self._finish(*waiting.popleft())
        finally:
            with convert.stopped() if isinstance(convert, Command) else nullcontext():
                pool.shutdown(cancel_futures=True)
        if not self._worked:
            raise TrainingError(f"Nothing was converted. {self._first_cause}")

    def write_left_out(self) -> int:
        """Returns how many sources were left out."""
        folder = self._conversions.folder
        with self._log.open(encoding="utf-8") as log:
            if not (count := sum(1 for _ in log)):
                (folder.path / LEFT_OUT).unlink(missing_ok=True)
                return 0
            log.seek(0)
            folder.write_list(LEFT_OUT, ("line", "path", "cause"), map(json.loads, log))
        return count

    def _finish(self, row: Row, future: Future[None]) -> None:
        try:
            future.result()
        except (AudioError, TrainingError) as error:
            cause = f"{self._conversions.sources.place(row)}: {error}"
            self._first_cause = self._first_cause or cause
            with self._log.open("a", encoding="utf-8") as log:
                failure = {"line": row.line, "path": str(row.path), "cause": str(error)}
                print(json.dumps(failure), file=log)
            self._in_a_row += isinstance(error, TrainingError)
            if self._in_a_row == _FAILURES_IN_A_ROW:
                self._require_working(cause)
        else:
            self._worked, self._in_a_row = row, 0

    def _require_working(self, cause: str) -> None:
        """A few hard files in a row are no reason to stop, if an earlier one still converts."""
        if self._worked:
            with suppress(TrainingError):
                self._conversions.try_on(self._worked)
                self._in_a_row = 0
        if self._in_a_row:
            raise TrainingError(
                f"Stopped after {self._in_a_row} failures in a row. What is done is kept. {cause}"
            )


def _check(conversions: Conversions, transcribed: int) -> Likeness:
    examples = []
    for row in filter(conversions.is_done, conversions.sources.sample):
        source, output = (
            read_samples(path)[:_EXAMPLE].copy() for path in conversions.files(row)[:2]
        )
        imitated = conversions.imitated(row)[0]
        examples.append(Example(source, output, conversions.speech_of(imitated)))
    try:
        return checked_likeness(conversions.name, examples, transcribed)
    except NotConverting as error:
        conversions.folder.reject()
        raise TrainingError(
            f"{error} Listen to the files in {conversions.folder.path}; a rerun replaces them."
        ) from None


def _listed(conversions: Conversions) -> Iterator[dict[str, str]]:
    """The references as they are, and each finished source followed by its conversions."""
    sources = conversions.sources
    for row in sources.rows():
        if row.cells["role"] == REFERENCE:
            yield row.cells | {"path": str(row.path)}
        elif row.is_source and conversions.is_done(row):
            genuine, *converted = (
                path.relative_to(conversions.folder.path).as_posix()
                for path in conversions.files(row)
            )
            cells = row.cells | {"utterance": row.utterance, "method": "", "imitated": ""}
            yield cells | {"path": genuine, "condition": cells["condition"] or GENUINE}
            cells |= {"condition": "converted", "method": conversions.name}
            for path, imitated in zip(converted, conversions.imitated(row), strict=True):
                target = sources.first[imitated].cells if imitated else {"speaker": "", "sex": ""}
                labels = {"imitated": target["speaker"], "imitated_sex": target["sex"]}
                yield cells | labels | {"path": path}
