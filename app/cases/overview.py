"""A case at a glance: its people, their calls, and who talks with whom."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations, permutations

from app.cases import existing_case
from app.cases.findings import Names
from app.cases.notes import to_version
from app.records.findings import Contact, Overview, Person, PersonCalls, Role, Status
from app.sorting import in_order
from app.workspace import Workspace
from app.workspace.calibrations import calibration_in_use
from database.queries import case_calls, findings, people


def case_overview(workspace: Workspace, case: str) -> Overview:
    with workspace.store.reading() as session:
        row = existing_case(session, case)
        tallies, limit = findings.tallies(session, row.id), people.limit_of(session, row.id) or ()
        own = people.of_case(session, row.id)
        suspects = [*(id_ for each in tallies for id_ in each[1:3]), *limit]
        names = Names(session, suspects, (each.id for each in own))
        pending = findings.count_pending(session, row.id, workspace.model.sha256)
        if pending and calibration_in_use(workspace, session) is None:
            pending = 0  # without thresholds there is nothing to work out
        conclusions = case_calls.conclusions(session, row.id)
        call_count = case_calls.count(session, row.id)

    counts, waiting = dict.fromkeys(Status, 0), 0
    calls: dict[Person, set[int]] = {
        each: set() for each in names.others.values() if each.role is not Role.UNKNOWN
    }
    settled: dict[Person, set[int]] = defaultdict(set)
    for status, suspect_id, second_id, person_id, caller_id, count, waits, numbers in tallies:
        counts[Status(status)] += count
        waiting += waits
        named = [names.suspects.get(suspect_id), names.others.get(person_id)]
        if status in (Status.REJECTED, Status.WORTH_LISTENING) or not any(named):
            named = [names.others.get(caller_id)]
        its_calls = set(map(int, numbers.split(",")))
        if second_id:
            calls.setdefault(names.suspects[second_id], set()).update(its_calls)
        for person in filter(None, named):
            calls.setdefault(person, set()).update(its_calls)
            if not (status == Status.LEAD and person.role is Role.SUSPECT):
                settled[person] |= its_calls
    listed = sorted(in_order(calls, lambda each: each.name), key=lambda p: list(Role).index(p.role))
    found = tuple(
        PersonCalls(each, tuple(sorted(calls[each])), tuple(sorted(calls[each] - settled[each])))
        for each in listed
    )
    return Overview(
        case=row.name,
        examiner=row.examiner,
        call_count=call_count,
        counts=counts,
        people=found,
        contacts=_contacts(found, _one_voice(tallies, names)),
        waiting=waiting,
        pending=pending,
        limited_to=tuple(in_order((names.suspects[id_] for id_ in limit), lambda p: p.name)),
        conclusion=to_version(conclusions[-1]) if conclusions and conclusions[-1].text else None,
    )


def _one_voice(tallies: Sequence[tuple], names: Names) -> dict[tuple[Person, Person], set[int]]:
    """The calls in which one voice passes for two people, who thus don't talk."""
    found: dict[tuple[Person, Person], set[int]] = defaultdict(set)
    for _, suspect_id, second_id, person_id, *_, numbers in tallies:
        named = *map(names.suspects.get, (suspect_id, second_id)), names.others.get(person_id)
        for pair in permutations(filter(None, named), 2):
            found[pair].update(map(int, numbers.split(",")))
    return dict(found)


def _contacts(
    found: Sequence[PersonCalls], one_voice: dict[tuple[Person, Person], set[int]]
) -> tuple[Contact, ...]:
    present, shared = defaultdict(list), defaultdict(list)
    for at, each in enumerate(found):
        for call in each.calls:
            present[call].append(at)
    for call in sorted(present):
        for ends in combinations(present[call], 2):
            shared[ends].append(call)
    contacts = []
    for (first, second), calls in sorted(shared.items()):
        pair = found[first].person, found[second].person
        if one_voice:
            calls = [call for call in calls if call not in one_voice.get(pair, ())]
        if calls:
            contacts.append(Contact(pair, tuple(calls)))
    return tuple(sorted(contacts, key=lambda each: -len(each.calls)))
