"""Which references are set aside, and what examiners have ruled of them."""

from collections.abc import Sequence
from enum import StrEnum

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session, aliased

from database.tables.gallery import ReferenceRow, RulingRow


class RulingKind(StrEnum):
    """The values are stored, so they never change."""

    CHECKED = "checked"  # the engine found the clip consistent with the suspect's other clips
    SET_ASIDE = "set-aside"  # the engine found it unlike them, so it stays out of the template
    ACCEPTED = "accepted"  # an examiner let it into the template, for good
    NATURAL = "natural"  # an examiner overruled the disguise detector
    DETECTOR = "detector"  # an examiner withdrew that overruling


def set_aside(clip_id: ColumnElement[int], revision_id: int | None = None) -> ColumnElement[bool]:
    """Whether a clip stays out of its suspect's template, now or at that revision."""
    rulings = select(RulingRow.reference_id)
    if revision_id is not None:
        rulings = rulings.where(RulingRow.revision_id <= revision_id)
    put_out, let_in = (
        rulings.filter_by(kind=kind) for kind in (RulingKind.SET_ASIDE, RulingKind.ACCEPTED)
    )
    return clip_id.in_(put_out) & clip_id.not_in(let_in)


_ASIDE = set_aside(ReferenceRow.id.expression) & ReferenceRow.removed_in.is_(None)
_COUNTS = (
    select(ReferenceRow.suspect_id, func.count()).where(_ASIDE).group_by(ReferenceRow.suspect_id)
)
_OTHER = aliased(ReferenceRow)
_IN_USE = select(_OTHER.id).where(
    _OTHER.suspect_id == ReferenceRow.suspect_id,
    _OTHER.removed_in.is_(None),
    ~set_aside(_OTHER.id.expression),
)
_WAITING = select(ReferenceRow.suspect_id).where(_ASIDE, ~_IN_USE.exists()).distinct()


def set_aside_counts(session: Session) -> dict[int, int]:
    """How many clips each suspect has set aside. Suspects with none are left out."""
    return {suspect_id: count for suspect_id, count in session.execute(_COUNTS)}  # noqa: C416


def waiting_suspects(session: Session) -> set[int]:
    """The suspects whose clips are all set aside. They have no template to search."""
    return set(session.scalars(_WAITING))


def up_to(reference: ReferenceRow, revision_id: int | None = None) -> Sequence[RulingRow]:
    """The reference's rulings up to that revision, or all, oldest first."""
    return [r for r in reference.rulings if revision_id is None or r.revision_id <= revision_id]


def is_set_aside(rulings: Sequence[RulingRow]) -> bool:
    return any(each.kind == RulingKind.SET_ASIDE for each in rulings) and not acceptance(rulings)


def acceptance(rulings: Sequence[RulingRow]) -> RulingRow | None:
    return next((each for each in rulings if each.kind == RulingKind.ACCEPTED), None)


def overruling(rulings: Sequence[RulingRow]) -> RulingRow | None:
    """The ruling that the voice is natural, unless it was taken back."""
    on_disguise = [
        each for each in rulings if each.kind in (RulingKind.NATURAL, RulingKind.DETECTOR)
    ]
    return on_disguise[-1] if on_disguise and on_disguise[-1].kind == RulingKind.NATURAL else None
