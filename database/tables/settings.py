"""What a laboratory has chosen for its workspace."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from database.tables.base import NumberedRow, Row, now


class CalibrationRow(NumberedRow):
    """A lab's calibration. A model's newest that hasn't been withdrawn is in use."""

    __tablename__ = "calibrations"

    model_sha256: Mapped[str]
    name: Mapped[str]
    adopted_at: Mapped[datetime] = mapped_column(default=now)
    withdrawn_at: Mapped[datetime | None]
    content: Mapped[str]  # the text of a calibration.json


class SettingRow(Row):
    __tablename__ = "settings"

    key: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]
