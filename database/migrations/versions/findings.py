"""People, calls and findings. `database.findings.filing` fills them from the stored searches."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    _people()
    _calls()
    _findings()
    _reviews_and_links()
    op.create_index("ix_archive_search_id", "archive", ["search_id"])
    op.create_index("ix_hits_archive_id", "hits", ["archive_id"])


def _people() -> None:
    _numbered(
        "people",
        _key("case_id", "cases", index=True),
        *_required(sa.String, "role", "name"),
        *_required(sa.Boolean, "renamed"),
        *_required(sa.DateTime, "added_at"),
        *_optional(sa.DateTime, "removed_at"),
    )
    _numbered(
        "person_references",
        _key("person_id", "people", index=True),
        _key("analysis_id", "analyses", index=True),
        *_required(sa.String, "file_name"),
        *_required(sa.DateTime, "added_at"),
        *_optional(sa.DateTime, "removed_at"),
    )
    _numbered(
        "case_suspects",
        _key("case_id", "cases"),
        _key("suspect_id", "suspects"),
        sa.UniqueConstraint("case_id", "suspect_id", name="uq_case_suspects_case_id_suspect_id"),
    )


def _calls() -> None:
    _table(
        "case_counters",
        _key("case_id", "cases", primary_key=True),
        *_required(sa.Integer, "calls", "findings", "callers"),
    )
    _numbered(
        "calls",
        _key("case_id", "cases"),
        *_required(sa.Integer, "number"),
        _key("input_id", "search_inputs"),
        *_optional(sa.String, "time"),
        *_optional(sa.DateTime, "instant"),
        *_required(sa.String, "from_number", "to_number", "exhibit"),
        sa.UniqueConstraint("case_id", "number", name="uq_calls_case_id_number"),
    )
    _numbered(
        "call_notes",
        _key("call_id", "calls", index=True),
        _key("first_id", "call_notes", nullable=True),
        *_optional(sa.Double, "at_s"),
        *_required(sa.String, "text", "examiner"),
        *_required(sa.DateTime, "added_at"),
    )
    _numbered(
        "conclusions",
        _key("case_id", "cases", index=True),
        *_required(sa.String, "text", "examiner"),
        *_required(sa.DateTime, "added_at"),
    )


def _findings() -> None:
    _numbered(
        "findings",
        _key("case_id", "cases"),
        *_required(sa.Integer, "number"),
        _key("call_id", "calls", index=True),
        _key("voice_search_id", "searches"),
        *_required(sa.Boolean, "retired", "blind", "linked", "usable", "outdated", "disputed"),
        *_required(sa.String, "status", "model_sha256"),
        *_optional(sa.String, "basis", "compared_sha256"),
        _key("suspect_id", "suspects", nullable=True, index=True),
        _key("other_id", "suspects", nullable=True, index=True),
        _key("person_id", "people", nullable=True),
        _key("caller_id", "people", nullable=True, index=True),
        _key("search_id", "searches", nullable=True),
        _key("hit_id", "hits", nullable=True),
        *_required(sa.Double, "rate_of_tries"),
        *_optional(sa.Double, "asked_rate"),
        *_optional(sa.Integer, "waits"),
        *_optional(sa.JSON, "strength"),
        *_required(sa.JSON, "searches", "speech"),
        sa.UniqueConstraint("case_id", "number", name="uq_findings_case_id_number"),
    )
    _table(
        "finding_inputs",
        _key("input_id", "search_inputs", primary_key=True),
        _key("finding_id", "findings", index=True),
    )
    _table(
        "recognitions",
        _key("finding_id", "findings", primary_key=True),
        _key("person_id", "people"),
        *_optional(sa.JSON, "strength"),
    )


def _reviews_and_links() -> None:
    _numbered(
        "links",
        _key("first_id", "findings", index=True),
        _key("second_id", "findings", index=True),
        *_required(sa.String, "kind", "examiner", "note"),
        *_optional(sa.String, "model_sha256"),
        *_optional(sa.Double, "score", "threshold"),
        *_required(sa.Boolean, "disguised"),
        *_required(sa.DateTime, "made_at"),
    )
    _numbered(
        "finding_reviews",
        _key("finding_id", "findings", index=True),
        *_required(sa.JSON, "speech"),
        *_required(sa.String, "verdict", "reviewer", "note"),
        _key("suspect_id", "suspects", nullable=True, index=True),
        _key("person_id", "people", nullable=True),
        _key("hit_review_id", "reviews", nullable=True),
        _key("first_id", "finding_reviews", nullable=True),
        *_required(sa.DateTime, "reviewed_at"),
    )


def _numbered(name: str, *parts: Any) -> None:
    key = sa.Column("id", sa.Integer(), primary_key=True)
    _table(name, key, *parts, sqlite_autoincrement=True)


def _table(name: str, *parts: Any, **options: Any) -> None:
    keys = [
        sa.ForeignKeyConstraint([each.name], [f"{target}.id"], name=f"fk_{name}_{each.name}")
        for each in parts
        if (target := each.info.get("target"))
    ]
    op.create_table(name, *parts, *keys, **options)


def _key(name: str, target: str, nullable: bool = False, **options: Any) -> sa.Column[int]:
    return sa.Column(name, sa.Integer(), nullable=nullable, info={"target": target}, **options)


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind(), nullable=False) for name in names]


def _optional(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind()) for name in names]
