"""A real worker that is asked only once about the same bytes, since the tests share a few clips."""

import hashlib
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from app.worker.child import Request
from app.worker.process import EngineProcess
from database.files.encrypted import EncryptedFile

_LARGEST_BYTES = 50 * 1024**2


class RememberingEngine(EngineProcess):
    """Only the worker's answer is replayed: starting it, progress and cancelling are as ever.

    An analysis doesn't hold the file's name. An error does, and is never remembered.
    """

    def __init__(self, model):
        super().__init__(model)
        self.remembers, self._answers = True, {}

    def _ask(self, worker, request, job, text=""):
        key = _key(request) if self.remembers else None
        if key is None:
            return super()._ask(worker, request, job, text)
        if key not in self._answers:
            self._answers[key] = super()._ask(worker, request, job, text)
        return deepcopy(self._answers[key])


def _key(request):
    """None for whatever the worker must see for itself, such as a file that can't be read."""
    if not isinstance(request, Request) or not isinstance(request.path, Path | EncryptedFile):
        return None
    encrypted = isinstance(request.path, EncryptedFile)  # the worker reads those another way
    stored = request.path.path if encrypted else request.path
    try:
        if not stored.is_file() or stored.stat().st_size > _LARGEST_BYTES:
            return None
        with request.path.open("rb") as file:
            digest = hashlib.sha256(file.read()).digest()
    except OSError:
        return None
    return digest, encrypted, replace(request, path=None, name="")
