"""Reading back what a bundle stored, so that nothing is kept which Trident can't show."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from pydantic import ConfigDict, TypeAdapter

from app.bundles.container import Malformed
from app.bundles.contents import Rows, values_of
from app.bundles.storing import NewIds
from app.cases.findings import to_findings
from app.cases.hits import to_hits
from app.job import Job
from app.names import MAX_NAME_LENGTH, printable
from app.outcome import sentence
from app.records import Comparison, Outcome, Review, Search
from app.records.decisions import Decision
from app.records.findings import LinkKind, Role, Verdict
from app.records.rows import to_analysis, to_archived_call, to_comparison, to_reference, to_search
from app.workspace import Workspace
from database.ranking import RANKING
from database.session import Session
from database.tables.gallery import ReferenceRow
from database.tables.recordings import AnalysisRow, ExcerptRow
from database.tables.results import ArchiveRow, ComparisonRow, HitRow, SearchRow
from models.calibration import Ratio
from models.selection import Selection

_NAMES = {"name", "suspect_name", "examiner", "reviewer", "label", "model_name"}


def check_rows(rows: Rows) -> None:
    """The checks that must pass before any row is stored or any ratio is unpacked."""
    if len(rows["cases"]) != 1:
        raise Malformed("it doesn't hold exactly one case")
    for name, row in ((name, row) for name, table in rows.items() for row in table):
        for text in (row[column] for column in row.keys() & _NAMES):
            # Masking can lengthen a name.
            if len(text) > 3 * MAX_NAME_LENGTH or printable(text) != text:
                raise Malformed(f"one of its {name} has an impossible name")
        if not isinstance(row.get("warnings", []), list):
            raise Malformed(f"one of its {name} can't be read")
        if "grounds" in row:
            _check_decision(row)
    for review in rows["reviews"]:
        Review(review["verdict"])
    _check_casework(rows)


def _check_casework(rows: Rows) -> None:
    """A bundle from before format 3 has no findings, and gets them from its searches."""
    filed = values_of(rows["finding_inputs"], "input_id")
    if (rows["calls"] or rows["findings"]) and filed != values_of(rows["search_inputs"]):
        raise Malformed("its findings don't fit its searches")
    for name in ("calls", "findings"):
        last = max(values_of(rows["case_counters"], name), default=0)
        if not all(0 < row["number"] <= last for row in rows[name]):
            raise Malformed(f"one of its {name} has an impossible number")
    if any(Role(row["role"]) is Role.SUSPECT for row in rows["people"]):
        raise Malformed("one of its people has an impossible role")
    for row in rows["finding_reviews"]:  # a blind one isn't read back
        Verdict(row["verdict"])
    for row in (*rows["findings"], *rows["finding_reviews"]):
        _adapter(tuple[int, float, float]).validate_python([*map(tuple, row["speech"])])
    reviewed = {row["id"]: row["finding_id"] for row in rows["finding_reviews"]}
    firsts = {row["id"]: row["call_id"] for row in rows["call_notes"] if not row["first_id"]}
    if (
        any(row["blind"] and row["id"] not in reviewed.values() for row in rows["findings"])
        or any(
            r["first_id"] and reviewed[r["first_id"]] != r["finding_id"]
            for r in rows["finding_reviews"]
        )
        or any(r["first_id"] and firsts[r["first_id"]] != r["call_id"] for r in rows["call_notes"])
    ):
        raise Malformed("one of its reviews or notes follows nothing")
    for row in rows["links"]:
        if LinkKind(row["kind"]) in (LinkKind.FOUND, LinkKind.NEAR) and row["score"] is None:
            raise Malformed("one of its links has no score")
        if row["kind"] == LinkKind.LAPSED:
            raise Malformed("one of its links is of a kind that is never stored")


def read_back(session: Session, new: NewIds, job: Job) -> None:
    """Read every imported result as the window would, so that a malformed one raises now."""
    for record in _records(session, new):
        job.check()
        _check_types(record)


def read_findings_back(workspace: Workspace, session: Session, new: NewIds) -> None:
    """The same for the findings, once they are settled."""
    for finding in to_findings(workspace, session, list(new["findings"].values())):
        _check_types(finding)


def _check_decision(row: dict[str, Any]) -> None:
    if row["grounds"] is None:
        return
    ranked = len(row["ranking"]) // RANKING.itemsize if "ranking" in row else 1
    runs = row["grounds"]["ratios"]
    for _, ratio in runs:
        _check_types(Ratio(**ratio))
    counts = [count for count, _ in runs]
    if (
        min(counts, default=0) < 0
        or sum(counts) > ranked
        or any(ratio["value"] is not None and ratio["value"] <= 0 for _, ratio in runs)
    ):
        raise Malformed("its likelihood ratios don't fit its scores")
    decision = Decision.from_json(row["grounds"] | {"ratios": []}, Outcome.RANKED, None)
    curves = vars(decision.distributions).values() if decision.distributions else [()]
    _check_types(decision)
    if len(set(map(len, curves))) != 1:
        raise Malformed("one of its thresholds can't be read")


def _records(session: Session, new: NewIds) -> Iterator[Any]:
    def stored(kind: Any) -> list[Any]:
        return [session.get_one(kind, id_) for id_ in new[kind.__tablename__].values()]

    results: list[Search | Comparison] = [
        *(to_search(session, row, top=2) for row in stored(SearchRow)),
        *map(to_comparison, stored(ComparisonRow)),
    ]
    for result in results:
        if result.outcome is Outcome.ERROR or not sentence(result):
            raise Malformed("one of its results has no outcome")
    yield from results
    yield from map(to_reference, stored(ReferenceRow))
    yield from (to_archived_call(row, {}) for row in stored(ArchiveRow))
    yield from to_hits(session, stored(HitRow))
    for row in stored(AnalysisRow):
        yield to_analysis(row).selection
    for row in stored(ExcerptRow):
        yield Selection.from_text(row.selection)


def _check_types(record: Any) -> None:
    """Raise `ValueError` unless a dataclass, and all within it, has the types that it declares."""
    kind: Any = type(record)
    _adapter(kind).validate_python([record])


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    # Only a container takes a configuration, which it passes on to the dataclasses within.
    config = ConfigDict(strict=True, revalidate_instances="always")
    return TypeAdapter(list[kind], config=config)
