"""Queries on the chosen engine, adopted calibrations and exported protected copies."""

from collections.abc import Sequence

from sqlalchemy import bindparam, delete, select

from database.session import Session
from database.tables.settings import CalibrationRow, SettingRow

_ENGINE = "engine"
# The log has the copy's hash too, but finding it there would make every search read the whole log.
_PROTECTED_COPY = "protected_copy.{}"
_ADOPTED = (
    select(CalibrationRow)
    .filter_by(model_sha256=bindparam("model"), withdrawn_at=None)
    .order_by(CalibrationRow.id.desc())
    .limit(1)
)


def chosen_engine(session: Session) -> str | None:
    """A bundled model's name or a folder; None to follow the bundled default."""
    return session.scalar(select(SettingRow.value).filter_by(key=_ENGINE))


def choose_engine(session: Session, choice: str | None) -> None:
    session.execute(delete(SettingRow).filter_by(key=_ENGINE))
    if choice is not None:
        session.add(SettingRow(key=_ENGINE, value=choice))


def mark_protected_copy(session: Session, sha256: str) -> None:
    session.merge(SettingRow(key=_PROTECTED_COPY.format(sha256), value=""))


def is_protected_copy(session: Session, sha256: str) -> bool:
    return session.get(SettingRow, _PROTECTED_COPY.format(sha256)) is not None


def adopted_calibration(session: Session, model_sha256: str) -> CalibrationRow | None:
    return session.scalar(_ADOPTED, {"model": model_sha256})


def all_calibrations(session: Session) -> Sequence[CalibrationRow]:
    """Every calibration that was ever adopted, for any model."""
    return session.scalars(select(CalibrationRow)).all()
