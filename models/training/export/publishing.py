"""Putting a finished model into its folder, without losing one that is there."""

import filecmp
import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tqdm import tqdm

from models.errors import TrainingError
from models.model import CALIBRATION, CARD, WEIGHTS

_FILES = (WEIGHTS, CARD, CALIBRATION)


def prepare_output(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if other := next(folder.glob("[!.]*.[oO][nN][nN][xX]"), None):
        raise TrainingError(f"{folder} already holds {other.name}. Choose another --output folder.")


@contextmanager
def draft_for(folder: Path) -> Iterator[Path]:
    """An empty folder, whose model moves into `folder` once all of it has been written."""
    prepare_output(folder)
    with TemporaryDirectory(prefix=".draft-", dir=folder) as name:
        draft = Path(name)
        yield draft

        def differs(file: str) -> bool:
            old, new = folder / file, draft / file
            return old.exists() and new.exists() and not filecmp.cmp(old, new, shallow=False)

        if any(map(differs, _FILES)):
            _keep(folder)
        if differs(WEIGHTS):  # a calibration belongs to the weights that it was fitted on
            (folder / CALIBRATION).unlink(missing_ok=True)
        for file in _FILES:
            if (draft / file).exists():
                (draft / file).replace(folder / file)


def _keep(folder: Path) -> None:
    """Copy the folder's model aside, since a search can be rerun only with its own model."""
    paths = [folder / file for file in _FILES if (folder / file).exists()]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()
    kept = folder / f"replaced-{digest[:8]}"
    kept.mkdir(exist_ok=True)
    for path in paths:
        shutil.copy2(path, kept)
    tqdm.write(f"The model that was in {folder} is kept in {kept}")
