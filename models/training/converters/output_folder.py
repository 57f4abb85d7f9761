"""The folder that a converter's run fills, and that a rerun resumes.

A source's files are named after its line in the list.
`convert.json` records what they were made with, and the hashes of the lists that were written.
"""

import csv
import json
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from models.drafts import replacing
from models.errors import TrainingError
from models.training.speech.corpora import fingerprint

LIST, TRAINING_LIST, LEFT_OUT = "list.csv", "training.csv", "left-out.csv"

_RECORD, _AUDIO, _SCRATCH, _LOCK = "convert.json", "audio", "scratch", ".convert.lock"
_LINES_PER_FOLDER = 1000


class OutputFolder:
    def __init__(self, path: Path) -> None:
        self.path, self.scratch = path, path / _SCRATCH
        self._record: dict[str, Any] = {}

    @contextmanager
    def claimed(self, listing: Path, settings: Mapping[str, Any]) -> Iterator[None]:
        """Hold the folder, unless that would overwrite someone's file or mix two runs."""
        if listing.is_dir() and self.path.resolve().is_relative_to(listing.resolve()):
            raise TrainingError(
                f"{self.path} is inside the corpus. Choose another --output folder."
            )
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.path / _LOCK).acquire(blocking=False)
        except Timeout:
            raise TrainingError(f"Another run is converting into {self.path}.") from None
        with lock:
            self._read_record()
            self._require_own(listing)
            self._adopt({"list": [str(listing.resolve()), fingerprint(listing)], **settings})
            shutil.rmtree(self.scratch, ignore_errors=True)
            self.scratch.mkdir(exist_ok=True)
            try:
                yield
            finally:
                shutil.rmtree(self.scratch, ignore_errors=True)

    def audio(self, line: int, number: int = 0) -> Path:
        """Number 0 is the genuine source, and its conversions count from 1."""
        return self.path / _AUDIO / str(line // _LINES_PER_FOLDER) / f"{line}-{number}.flac"

    def reject(self) -> None:
        """Leave the audio to be listened to, but have the next run start again."""
        self._save(rejected=True)

    def write_list(self, name: str, columns: Sequence[str], rows: Iterable[dict[str, str]]) -> Path:
        draft = self.scratch / name
        with draft.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, columns, extrasaction="ignore")
            writer.writeheader()
            writer.writerows(rows)
        self._save(written=sorted({*self._record["written"], fingerprint(draft)}))
        return draft.replace(self.path / name)

    def _read_record(self) -> None:
        try:
            record = json.loads((self.path / _RECORD).read_bytes())
            self._record = {key: record[key] for key in ("settings", "written", "rejected")}
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            self._record = {}

    def _require_own(self, listing: Path) -> None:
        lists = [self.path / name for name in (LIST, TRAINING_LIST, LEFT_OUT)]
        written = self._record.get("written", ())
        foreign = [
            path
            for path in lists
            if path.exists() and (path.samefile(listing) or fingerprint(path) not in written)
        ]
        if not self._record:
            foreign += filter(Path.exists, (self.path / n for n in (_RECORD, _AUDIO, _SCRATCH)))
        if foreign:
            raise TrainingError(
                f"{foreign[0]} would be overwritten. Choose another --output folder."
            )

    def _adopt(self, settings: dict[str, Any]) -> None:
        pattern = f"{_AUDIO}/[0-9]*/[0-9]*-[0-9]*.flac"
        if self._record.get("rejected"):
            for path in (*self.path.glob(pattern), self.path / LIST, self.path / TRAINING_LIST):
                path.unlink(missing_ok=True)
        if any(self.path.glob(pattern)):
            for name, value in settings.items():
                if self._record["settings"].get(name) != value:
                    raise TrainingError(
                        f"{self.path} holds conversions made with another {name}. "
                        "Choose another --output folder, or undo the change to resume."
                    )
        self._save(settings=settings, written=self._record.get("written", []), rejected=False)

    def _save(self, **changes: Any) -> None:
        self._record |= changes
        with replacing(self.path / _RECORD) as draft:
            draft.write_text(json.dumps(self._record, indent=1), "utf-8")
