"""An open workspace: its files, its gallery and the engine that serves it."""

import logging
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from app.job import Job
from app.records import Device
from app.worker.process import EngineProcess
from database.erasure import blanking
from database.errors import WorkspaceError
from database.files import unfinished
from database.files.keys import Key
from database.queries import settings
from database.store import Store
from models.calibration.nearest import StoredCall
from models.errors import ModelError
from models.model import Model, bundled_model, find_model, for_synthetic_voices

if TYPE_CHECKING:
    from database.index.gallery_index import GalleryIndex

DEMO_MARK = "DEMO.txt"


class Workspace:
    """What every use case works on. Threads may share one, and processes may share its folder.

    It is made if it is missing, unless `create` is false. `model` defaults to the one that was
    chosen for it, or else the bundled one. Workspaces can share a running `engine` instead, which
    its maker then closes.

    An encrypted workspace needs its `passphrase`, or the `key` of a `Workspace` that has it open.
    A new one that is given a passphrase is encrypted under it.
    """

    def __init__(
        self,
        folder: Path,
        model: Model | None = None,
        *,
        create: bool = True,
        engine: EngineProcess | None = None,
        passphrase: str | Key | None = None,
    ) -> None:
        if model and engine and model != engine.model:
            raise ValueError("the engine runs another model")
        self.folder = folder.expanduser().absolute()
        unfinished.refuse(self.folder)
        self.store = Store(self.folder, create=create, passphrase=passphrase)
        self.erasure_notice = self._finish_erasures()  # why one that was cut short still waits
        self.engine_notice: str | None = None  # why the chosen model isn't the one in use
        self.engine = engine or EngineProcess(self.as_run_here(model or self._chosen_model()))
        self.model = self.engine.model
        self._owns_engine = engine is None
        self.unshared: set[bytes] = set()  # digests of pairs of voices known to share no audio
        self.stored_calls: dict[int, StoredCall] = {}  # the searched voices, by analysis id

    @property
    def read_only(self) -> bool:
        return self.store.read_only

    @property
    def is_demo(self) -> bool:
        """Whether it is the demo's workspace, the only one that accepts synthetic voices."""
        return (self.folder / DEMO_MARK).exists()

    @property
    def key(self) -> Key | None:
        return self.store.key

    @property
    def encrypted(self) -> bool:
        return self.key is not None

    @cached_property
    def index(self) -> "GalleryIndex":
        from database.index.gallery_index import (
            GalleryIndex,
        )  # FAISS is slow to import, and lists don't need it

        return GalleryIndex(self.model.sha256, self.model.dimension, self.store)

    def as_run_here(self, model: Model) -> Model:
        """The model for any engine that works on this workspace's recordings."""
        return for_synthetic_voices(model) if self.is_demo else model

    def _finish_erasures(self) -> str | None:
        try:
            blanking.finish(self.store)
        except WorkspaceError as error:  # a full disk, say, which must not lock the analyst out
            logging.getLogger(__name__).warning("An erasure in this workspace isn't finished.")
            return str(error)
        return None

    def _chosen_model(self) -> Model:
        with self.store.reading() as session:
            choice = settings.chosen_engine(session)
        try:
            return bundled_model() if choice is None else find_model(choice)
        except ModelError as error:
            if choice is None:
                raise
            self.engine_notice = (
                f"The workspace's own engine can't be used, so {bundled_model().name} stands in. "
                f"{error} Put it back, or choose another engine."
            )
            return bundled_model()

    def close(self) -> None:
        """From any thread. A job that is waiting for the engine raises `Cancelled`."""
        self.store.release()
        if self._owns_engine:
            self.engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def device_in_use(workspace: Workspace, job: Job | None = None) -> Device:
    """The device that the engine runs on. This starts the engine, which takes seconds."""
    return workspace.engine.device(job or Job())
