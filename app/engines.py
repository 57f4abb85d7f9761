"""Choosing the model that a workspace runs."""

from contextlib import ExitStack
from pathlib import Path

from app.cases.archive import embed_archive
from app.errors import CaseworkError
from app.gallery.templates import complete_gallery
from app.identify.updating import update_cases
from app.job import Job
from app.names import printable
from app.records import EngineInfo
from app.workspace import Workspace
from app.workspace.calibrations import calibration_in_use
from database import audit
from database.queries import settings
from models.model import BUNDLED, bundled_model, find_model


class PlainEngineError(CaseworkError):
    """The model can't hear disguise, and the user hasn't accepted that."""


def engine_info(workspace: Workspace) -> EngineInfo:
    model = workspace.model
    with workspace.store.reading() as session:
        choice, in_use = settings.chosen_engine(session), calibration_in_use(workspace, session)
    bundled = any(model.folder == bundled_model(name).folder for name in BUNDLED)
    return EngineInfo(
        name=model.name,
        sha256=model.sha256,
        folder=None if bundled else model.folder,
        chosen=choice is not None,
        hears_disguise=model.hears_disguise,
        calibration=in_use.info if in_use else None,
        notice=workspace.engine_notice,
    )


def choose_engine(
    workspace: Workspace, name_or_folder: str | None, job: Job | None = None, *, plain: bool = True
) -> None:
    """Re-embed with a bundled model or a lab's own, and remember it. None follows the default.

    The choice is stored once all is embedded, and the cases' voices are then searched again. An
    interrupted run resumes when it is repeated. `workspace` itself keeps its model: open the
    folder again to use the new one. Without `plain`, one that can't hear disguise is refused.
    """
    job, choice = job or Job(), _absolute(name_or_folder)
    workspace.store.check_writable()
    model = bundled_model() if choice is None else find_model(choice)
    if not (model.hears_disguise or plain or model.sha256 == workspace.model.sha256):
        raise PlainEngineError(
            f"{model.name} can't hear disguise, so it points at whoever a voice converter imitates."
        )
    with ExitStack() as stack:
        new = workspace
        if model != workspace.model:
            new = stack.enter_context(Workspace(workspace.folder, model, passphrase=workspace.key))
            new.store.examiner = workspace.store.examiner
            new.engine.device(job.part(0, 2))  # raises if the model can't start
        embed_archive(new, job.part(0, 2))
        with complete_gallery(new, [], job.part(1, 2)) as session:
            calibration_in_use(new, session)  # raises if the calibration is damaged
            settings.choose_engine(session, choice)
            what = "engine chosen" if choice else "engine follows the default"
            audit.record(session, audit.Action.SETTING, what=what, model=model.sha256)
        update_cases(new, job.part(1, 2))  # what it can't update stays marked as outdated


def _absolute(name_or_folder: str | None) -> str | None:
    """A bundled model's name as it is, or a folder as an absolute path."""
    if name_or_folder is None or name_or_folder in BUNDLED:
        return name_or_folder
    if not name_or_folder.strip():
        raise CaseworkError("The model's name is empty. Give a bundled model or a folder.")
    folder = str(Path(name_or_folder).expanduser().resolve())
    if printable(folder) != folder:
        raise CaseworkError(f"The name of {printable(folder)} isn't plain text. Rename the folder.")
    return folder
