"""The tests share a few clips, so the real code is asked only once about the same bytes."""

import hashlib
import os
import pickle
import platform
import sys
import sysconfig
from dataclasses import replace
from functools import cache
from pathlib import Path

from app.records import Device
from app.worker.child import Request
from app.worker.process import EngineProcess
from database.errors import WorkspaceError
from database.files.encrypted import EncryptedFile
from models.drafts import replacing

_ROOT = Path(__file__).parents[1]
_ANSWERS = _ROOT / ".pytest_cache/d/answers"  # which pytest's --cache-clear empties
_WORKER_FILES = (
    *("app/worker/*.py", "app/faults.py", "database/files/*.py", "models/**/*.py"),
    *("resources/*.py", "resources/*/*.safetensors", "tests/remembering.py"),
)
_LARGEST_BYTES = 50 * 1024**2


class RememberingEngine(EngineProcess):
    """A real worker, which starts only when it is asked something new.

    Its answers are kept on disk, for other test processes and later runs, until the code, the
    weights or a package changes. An analysis doesn't hold the file's name. An error does, and is
    never remembered.
    """

    remembers = True

    def _start(self, job):
        if self.remembers and (kept := self._file("start")).exists():
            self._device = Device(*pickle.loads(kept.read_bytes()))
            return None
        return super()._start(job)

    def _ask(self, worker, request, job, text=""):
        question = _question(request) if self.remembers else None
        kept = question and self._file(question)
        if kept and request and kept.exists():
            return pickle.loads(kept.read_bytes())
        # A late start reports nothing, so that a job's progress is the same on every run.
        answer = super()._ask(worker or super()._start(job.silent()), request, job, text)
        if kept:
            kept.parent.mkdir(parents=True, exist_ok=True)
            with replacing(kept) as draft:
                draft.write_bytes(pickle.dumps(answer))
        return answer

    def _file(self, question):
        asked = repr((_worker_digest(), replace(self.model, folder=None), question))
        return _ANSWERS / hashlib.sha256(asked.encode()).hexdigest()


def remembering_fingerprints(take):
    """Wraps `SharedAudioFinder._take_fingerprint`. A lost or changed file is still read afresh."""
    known = {}

    def remembered(finder, recording):
        if not (contents := _contents(finder._source(recording))):
            return take(finder, recording)
        key = contents, recording.channel, recording.speech_ranges, recording.selection.raw
        if key not in known:
            known[key] = take(finder, recording)
        return known[key]

    return remembered


@cache
def _worker_digest():
    """Of everything besides the request and the model that could change an answer."""
    packages = sorted(p.name for p in Path(sysconfig.get_path("platlib")).glob("*.dist-info"))
    settings = [os.environ.get(name) for name in ("OMP_NUM_THREADS", "CUDA_VISIBLE_DEVICES")]
    total = hashlib.sha256(repr((platform.node(), sys.version, packages, settings)).encode())
    for path in sorted(path for pattern in _WORKER_FILES for path in _ROOT.glob(pattern)):
        with path.open("rb") as file:
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()


def _question(request):
    """None for whatever the worker must see for itself, such as a file that can't be read."""
    if request is None:
        return "start"
    contents = isinstance(request, Request) and _contents(request.path)
    return (contents, replace(request, path=None, name="")) if contents else None


def _contents(source):
    """A file's digest, and whether it is encrypted, since those are read another way."""
    if not isinstance(source, Path | EncryptedFile):
        return None
    encrypted = isinstance(source, EncryptedFile)
    stored = source.path if encrypted else source
    try:
        if not stored.is_file() or stored.stat().st_size > _LARGEST_BYTES:
            return None
        with source.open("rb") as file:
            return hashlib.sha256(file.read()).hexdigest(), encrypted
    except (OSError, WorkspaceError):
        return None
