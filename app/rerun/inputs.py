"""What a rerun needs: the search's own model, calibration and evidence."""

import hashlib
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from enum import StrEnum
from pathlib import Path

from app.errors import CaseworkError
from app.job import Job
from app.names import file_name
from app.records import Search
from app.version import EARLIER_MODELS
from app.worker.process import EngineProcess
from app.workspace import Workspace
from app.workspace.calibrations import NamedCalibration
from database.errors import WorkspaceError
from database.queries import settings
from database.session import Session
from models.analysis import Analysis
from models.calibration import storage
from models.errors import AudioError, ModelError
from models.model import BUNDLED, Model, find_model, open_model


class Obstacle(StrEnum):
    MODEL = "model"
    CALIBRATION = "calibration"
    EVIDENCE = "evidence"
    ERASED = "erased"
    GALLERY = "gallery"


class Stopped(Exception):
    """Something that the rerun needs is gone."""

    def __init__(self, obstacle: Obstacle, why: str) -> None:
        super().__init__(why)
        self.obstacle = obstacle


def original_model(workspace: Workspace, search: Search, folder: Path | None) -> Model:
    wanted = f"{search.model_name} (SHA-256 {search.model_sha256[:12]}…)"
    if folder:
        model = open_model(folder.expanduser())
        if model.sha256 == search.model_sha256:
            return model
        raise Stopped(Obstacle.MODEL, f"It was made by {wanted}, and {folder} holds another.")
    if workspace.model.sha256 == search.model_sha256:
        return workspace.model
    with workspace.store.reading() as session:
        chosen = settings.chosen_engine(session)
    for name in filter(None, (*BUNDLED, chosen)):
        with suppress(ModelError):
            if (model := find_model(name)).sha256 == search.model_sha256:
                return model
    if search.model_sha256 in EARLIER_MODELS:
        release, bundled_in = EARLIER_MODELS[search.model_sha256]
        raise Stopped(
            Obstacle.MODEL,
            f"Its model, {wanted}, is no longer bundled. Trident {release} has it, and reruns the "
            "search from a backup that it made. To rerun it here, point at that release's folder "
            f"{bundled_in} (--model).",
        )
    raise Stopped(
        Obstacle.MODEL,
        f"Its model, {wanted}, is no longer here. Point at the model's folder (--model).",
    )


def engine_of(workspace: Workspace, model: Model) -> AbstractContextManager[EngineProcess]:
    """The workspace's engine if it runs this model, or else one that closes with the block."""
    model, own = workspace.as_run_here(model), model.sha256 == workspace.model.sha256
    return nullcontext(workspace.engine) if own else closing(EngineProcess(model))


def analyse_again(workspace: Workspace, search: Search, model: Model, job: Job) -> list[Analysis]:
    try:
        files = [workspace.store.evidence.source(r.sha256, r.name) for r in search.recordings]
    except WorkspaceError as error:
        raise Stopped(Obstacle.EVIDENCE, str(error)) from error
    with engine_of(workspace, model) as engine:
        try:
            return [
                engine.analyse(
                    file,
                    each.name,
                    job.part(index, len(files)),
                    each.selection,
                    bool(each.disguise and each.disguise.screened),
                )
                for index, (file, each) in enumerate(zip(files, search.recordings, strict=True))
            ]
        except AudioError as error:
            raise Stopped(Obstacle.EVIDENCE, str(error)) from error


def original_calibration(
    session: Session, search: Search, model: Model, file: Path | None
) -> NamedCalibration:
    assert search.calibration  # every search with rates has one
    wanted = search.calibration.sha256
    contents = [row.content.encode() for row in settings.all_calibrations(session)]
    with suppress(OSError):
        contents.append(model.calibration.read_bytes())
    if file:
        try:
            given = file.expanduser().read_bytes()
        except OSError as error:
            raise CaseworkError(
                f"{file_name(file)} can't be read: {error.strerror}. Check the path."
            ) from error
        as_adopted = storage.calibration_text(storage.parse_calibration(given, file_name(file)))
        contents += [given, as_adopted.encode()]
    for content in contents:
        if hashlib.sha256(content).hexdigest() == wanted:
            try:
                parsed = storage.parse_calibration(content, "Its calibration")
                return NamedCalibration(parsed, search.calibration)
            except ModelError as error:
                raise Stopped(Obstacle.CALIBRATION, str(error)) from error
    advice = f"{file_name(file)} is another." if file else "Point at its file (--calibration)."
    if search.calibration.adopted_at is None:
        advice = f"It lay beside the model in Trident {search.software_version}. {advice}"
    raise Stopped(
        Obstacle.CALIBRATION,
        f"Its calibration (SHA-256 {wanted[:12]}…) is no longer here. {advice}",
    )
