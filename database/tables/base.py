"""What all the tables share."""

from datetime import UTC, datetime
from typing import Any, ClassVar

from sqlalchemy import JSON, DateTime, Dialect, Index, MetaData, TypeDecorator, text
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


class _Utc(TypeDecorator[datetime]):
    """A time in UTC. The column stores no time zone, so reading puts it back."""

    impl = DateTime
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.replace(tzinfo=UTC) if value else None


def now() -> datetime:
    return datetime.now(UTC)


def partial_index(name: str, *columns: str, where: str, unique: bool = False) -> Index:
    """An index of only some rows. SQLAlchemy takes the condition for each dialect separately."""
    return Index(name, *columns, unique=unique, sqlite_where=text(where))


class Row(DeclarativeBase):
    # SQLite alters a table by rebuilding it, for which Alembic needs constraints to have names.
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
        }
    )
    type_annotation_map: ClassVar = {datetime: _Utc, list[Any]: JSON, dict[str, Any]: JSON}


class NumberedRow(Row):
    """A row with an id, which is never reused."""

    __abstract__ = True

    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-1)
