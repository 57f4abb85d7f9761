"""Grouping linked voices into unknown callers, who keep their names as the groups change."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from database.queries import case_calls, findings
from database.session import Session
from database.tables.findings import FindingRow, LinkKind, LinkRow
from database.tables.people import PersonRow, Role

_JOINING = (LinkKind.FOUND, LinkKind.ADDED)


def with_their_callers(
    session: Session, ids: Iterable[int]
) -> tuple[list[FindingRow], list[LinkRow]]:
    """These findings, with all that are or were grouped with them, and all their links."""
    rows: dict[int, FindingRow] = {}
    links: dict[int, LinkRow] = {}
    new = set(ids)
    while new:
        found, touching = findings.by_ids(session, new), findings.links(session, new)
        rows |= {row.id: row for row in found}
        links |= {link.id: link for link in touching}
        callers = {row.caller_id for row in found if row.linked and row.caller_id}
        new = {row.id for row in findings.of_callers(session, callers)} if callers else set()
        new |= {e for k in touching if k.kind in _JOINING for e in (k.first_id, k.second_id)}
        new -= rows.keys()
    return sorted(rows.values(), key=lambda row: row.id), list(links.values())


def grouped(rows: Sequence[FindingRow], links: Collection[LinkRow]) -> dict[int, set[int]]:
    """The ids in each finding's group. No chain of links joins two voices that were cut apart.

    The examiner's links are taken first, and then the engine's from the strongest down.
    """
    cases, groups = {row.id: row.case_id for row in rows}, {row.id: {row.id} for row in rows}
    cuts = [{link.first_id, link.second_id} for link in links if link.kind == LinkKind.CUT]
    joining = (k for k in links if k.kind in _JOINING and {k.first_id, k.second_id} <= cases.keys())
    for link in sorted(joining, key=lambda k: (k.kind != LinkKind.ADDED, -(k.score or 0), k.id)):
        first, second = groups[link.first_id], groups[link.second_id]
        if first is not second and cases[link.first_id] == cases[link.second_id]:
            both = first | second
            if not any(cut <= both for cut in cuts):
                groups |= dict.fromkeys(both, both)
    return groups


def name_callers(session: Session, rows: Sequence[FindingRow], groups: dict[int, set[int]]) -> None:
    """Give each group that spans several calls its caller. In a split the larger keeps the name."""
    by_id = {row.id: row for row in rows}
    distinct = sorted({tuple(sorted(ids)) for ids in groups.values()}, key=lambda g: (-len(g), g))
    callers: dict[int, int] = {}
    for members in ([by_id[id_] for id_ in ids] for ids in distinct):
        if len({row.call_id for row in members}) > 1:
            caller = _caller_of(session, members, by_id.keys(), set(callers.values()))
            callers |= {row.id: caller.id for row in members}
    for row in rows:
        row.linked, row.caller_id = row.id in callers, callers.get(row.id, row.caller_id)


def _caller_of(
    session: Session, members: Sequence[FindingRow], settling: Collection[int], taken: set[int]
) -> PersonRow:
    earlier = Counter(row.caller_id for row in members if row.caller_id)
    elsewhere = findings.of_callers(session, earlier) if earlier else ()
    taken = taken | {row.caller_id or 0 for row in elsewhere if row.id not in settling}
    if free := [session.get_one(PersonRow, id_) for id_ in earlier if id_ not in taken]:
        return min(free, key=lambda row: (not row.renamed, -earlier[row.id], row.id))
    case_id = members[0].case_id
    name = f"Unknown {case_calls.next_number(session, case_id, 'callers')}"
    return session.insert(PersonRow(case_id=case_id, role=Role.UNKNOWN, name=name))
