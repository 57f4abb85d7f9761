"""Copies of a case's records that name only the suspects who are involved in it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeAlias, TypeVar

from app.cases import existing_case
from app.cases.details import CaseDetails
from app.privacy.involvement import involved_in
from app.privacy.masking import MASKED, Masker, TextKind
from app.records import ArchiveHit, Candidate, Case, Comparison, Failure, Recording, Ruling
from app.workspace import Workspace
from database.erased import ERASED

Records = TypeVar("Records")
OwnKinds: TypeAlias = Mapping[
    type, dict[str, TextKind]
]  # fields that hold a name in one record alone

# The fields of a case's records that may hold a name, whichever record they are in.
_KINDS = {
    **dict.fromkeys(("case", "number", "requester", "request", "text"), TextKind.TYPED),
    **dict.fromkeys(("label", "description", "note", "amendment"), TextKind.TYPED),
    **dict.fromkeys(("warnings", "reason"), TextKind.GENERATED),
    "damaged": TextKind.FILE_NAME,
}
_OWN_KINDS: OwnKinds = {
    Recording: {"name": TextKind.FILE_NAME},
    Failure: {"name": TextKind.FILE_NAME},
    Case: {"name": TextKind.TYPED},
    CaseDetails: {"name": TextKind.TYPED},
    Ruling: {"reason": TextKind.TYPED},
}
_WITHOUT_NAMES = {"calibrations", "impostor_cdf", "distributions", "speech_ranges", "ratio"}


def masked_records(
    workspace: Workspace, case: str, records: Records, include: Collection[str], own: OwnKinds
) -> tuple[Records, Records]:
    """Returns the records to hand on, and a copy with masked suspects but the stored texts.

    `include` names further suspects to show. `own` describes the caller's own types of record.
    """
    texts: set[tuple[str, TextKind]] = set()

    def collect(text: str, kind: TextKind) -> str:
        texts.add((text, kind))
        if kind is TextKind.FILE_NAME:  # a batch names a file by its path, and a warning without it
            texts.add((text.rpartition("/")[2], kind))
        return text

    _Edit(own, collect, lambda record: record).of(records)
    with workspace.store.reading() as session:
        involved = involved_in(session, existing_case(session, case).id, include)
        masker = Masker(session, involved, texts)

    def mask_person(record: Any) -> Any:
        if isinstance(record, Candidate) and record.name != ERASED:
            return record if record.suspect_id in involved else replace(record, name=MASKED)
        if isinstance(record, ArchiveHit) and record.suspect != ERASED:
            return record if record.suspect_id in involved else replace(record, suspect=MASKED)
        if isinstance(record, Comparison) and record.suspect not in (None, ERASED):
            shown = record.suspect in masker.involved_names  # a comparison holds no suspect id
            return record if shown else replace(record, suspect=MASKED)
        return record

    sources = _Edit(own, lambda text, _: text, mask_person).of(records)
    return _Edit(own, masker.masked, lambda record: record).of(sources), sources


class _Edit:
    """Copies records, and all records within them, with each text and each record edited."""

    def __init__(
        self, own: OwnKinds, text: Callable[[str, TextKind], str], record: Callable[[Any], Any]
    ) -> None:
        self._own, self._text, self._record = {**_OWN_KINDS, **own}, text, record
        self._done: dict[int, Any] = {}  # by id: a search is listed several times

    def of(self, value: Any, kind: TextKind | None = None) -> Any:
        if isinstance(value, str):
            return self._text(value, kind) if kind else value
        if isinstance(value, list | tuple):
            return type(value)(self.of(each, kind) for each in value)
        if isinstance(value, dict):
            return {key: self.of(each, kind) for key, each in value.items()}
        if isinstance(value, Candidate):  # a short cut: candidates are many, and hold no other text
            return self._record(value)
        if not is_dataclass(value) or isinstance(value, type):
            return value
        if id(value) not in self._done:
            kinds = _KINDS | self._own.get(type(value), {})
            names = [each.name for each in fields(value) if each.name not in _WITHOUT_NAMES]
            edited = {name: self.of(getattr(value, name), kinds.get(name)) for name in names}
            self._done[id(value)] = self._record(replace(value, **edited))
        return self._done[id(value)]
