"""Which calibration a workspace decides by: the model's own, or one that the lab adopted."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from app.errors import CaseworkError
from app.names import clean_name, file_name
from app.records import CalibrationInfo
from app.workspace import Workspace
from database import audit
from database.queries import settings
from database.session import Session
from database.tables.settings import CalibrationRow
from models.calibration import Calibration, NotCalibratedError, load_calibration, storage

_SUPPLIED = "Supplied with the model"


@dataclass(frozen=True)
class NamedCalibration:
    """A calibration, with the name and hash that results record of it."""

    calibration: Calibration
    info: CalibrationInfo


def calibration_in_use(workspace: Workspace, session: Session) -> NamedCalibration | None:
    """The adopted calibration, or else the model's own. None if there is neither."""
    if row := settings.adopted_calibration(session, workspace.model.sha256):
        return NamedCalibration(_parsed(row.content), _info(row))
    try:
        calibration = load_calibration(workspace.model)
        digest = hashlib.sha256(workspace.model.calibration.read_bytes()).hexdigest()
    except (NotCalibratedError, FileNotFoundError):
        return None
    return NamedCalibration(calibration, CalibrationInfo(_SUPPLIED, digest, None))


def find_calibration(workspace: Workspace, sha256: str) -> Calibration | None:
    """The one with this hash, if it was ever adopted here or comes with the workspace's model."""
    with workspace.store.reading() as session:
        for row in settings.all_calibrations(session):
            if _info(row).sha256 == sha256:
                return _parsed(row.content)
    with suppress(OSError, NotCalibratedError):
        if hashlib.sha256(workspace.model.calibration.read_bytes()).hexdigest() == sha256:
            return load_calibration(workspace.model)
    return None


def adopt_calibration(workspace: Workspace, calibration: Calibration, name: str) -> CalibrationInfo:
    """Use this calibration for the model's later searches. Earlier ones keep theirs."""
    name = clean_name(name, "calibration")
    if calibration.model != workspace.model.sha256:
        raise CaseworkError(
            f"The calibration {name} was fitted for another model than {workspace.model.name}. "
            "Validate this model, or choose that one as the engine first."
        )
    with workspace.store.writing() as session:
        content = storage.calibration_text(calibration)
        row = session.insert(
            CalibrationRow(model_sha256=calibration.model, name=name, content=content)
        )
        audit.record(session, audit.Action.CALIBRATION, what="adopted", calibration=row.id)
        return _info(row)


def adopt_calibration_file(workspace: Workspace, path: Path) -> CalibrationInfo:
    name = file_name(path)
    try:
        content = path.read_bytes()
    except OSError as error:
        raise CaseworkError(f"{name} can't be read: {error.strerror}. Check the path.") from error
    return adopt_calibration(workspace, storage.parse_calibration(content, name), name)


def restore_calibration(workspace: Workspace) -> CalibrationInfo | None:
    """Go back to the calibration that was in use before the last adoption, and return it."""
    with workspace.store.writing() as session:
        row = settings.adopted_calibration(session, workspace.model.sha256)
        if row is None:
            raise CaseworkError(
                f"No calibration has been adopted for {workspace.model.name}, "
                "so there is none to go back from."
            )
        row.withdrawn_at = datetime.now(UTC)
        audit.record(session, audit.Action.CALIBRATION, what="withdrawn", calibration=row.id)
        in_use = calibration_in_use(workspace, session)
        return in_use.info if in_use else None


@lru_cache(maxsize=4)
def _parsed(content: str) -> Calibration:
    return storage.parse_calibration(content)


def _info(row: CalibrationRow) -> CalibrationInfo:
    digest = hashlib.sha256(row.content.encode()).hexdigest()
    return CalibrationInfo(row.name, digest, row.adopted_at)
