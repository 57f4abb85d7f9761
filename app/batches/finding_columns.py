"""What a CSV export says, beside each search, of the findings that the search is behind."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from app.batches.spreadsheet import Cell, as_text
from app.cases.calls import list_calls
from app.outcome.findings import agreement_sentence, review_sentence
from app.privacy.masked_records import OwnKinds
from app.privacy.masking import TextKind
from app.records import Search
from app.records.findings import CallDetails, Finding, Status
from app.workspace import Workspace

COLUMNS = (
    *("finding", "latest", "call", "time", "from", "to", "exhibit"),
    *("person", "role", "status", "known_as", "caller", "reviews"),
)


@dataclass(frozen=True)
class FindingCells:
    searches: tuple[int, ...]
    facts: dict[str, Cell]
    typed: dict[str, str]  # which may name an uninvolved suspect


OWN_KINDS: OwnKinds = {FindingCells: {"typed": TextKind.TYPED}}


def read_findings(workspace: Workspace, case: str) -> list[FindingCells]:
    calls = list_calls(workspace, case).calls
    return [_cells(finding, call.details) for call in calls for finding in call.findings]


def by_search(
    findings: Sequence[FindingCells], searches: Sequence[Search]
) -> dict[int, dict[str, Cell]]:
    """The cells for each of these searches. A pool joins those of its findings."""
    by_id = {search.id: search for search in searches}
    rows: dict[int, list[dict[str, Cell]]] = defaultdict(list)
    for each in findings:
        listed = [id_ for id_ in each.searches if id_ in by_id]
        alone = [id_ for id_ in listed if len({r.sha256 for r in by_id[id_].recordings}) == 1]
        for id_ in listed:
            latest = "yes" if id_ == (alone or listed)[-1] else "no"
            rows[id_].append({**each.facts, **each.typed, "latest": latest})
    return {
        id_: {c: _joined(c, [row[c] for row in of]) for c in COLUMNS} for id_, of in rows.items()
    }


def _joined(column: str, cells: list[Cell]) -> Cell:
    cell = cells[0] if len(cells) == 1 else " | ".join(map(str, cells)) * any(cells)
    return as_text(cell) if isinstance(cell, str) and column != "time" else cell


def _cells(finding: Finding, call: CallDetails) -> FindingCells:
    # As in a report, nobody is named who is merely ranked.
    person = None if finding.status is Status.WORTH_LISTENING else finding.person
    facts: dict[str, Cell] = {
        "finding": finding.number,
        "call": finding.call,
        "time": call.time.isoformat() if call.time else "",
        "role": person.role if person else "",
        "status": finding.status,
    }
    named = {"person": person, "known_as": finding.known_as, "caller": finding.caller}
    reviews = [*map(review_sentence, finding.reviews), agreement_sentence(finding)]
    typed = {"from": call.from_number, "to": call.to_number, "exhibit": call.exhibit}
    typed |= {column: each.name if each else "" for column, each in named.items()}
    return FindingCells(
        finding.searches, facts, typed | {"reviews": "\n".join(filter(None, reviews))}
    )
