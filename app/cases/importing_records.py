"""Giving a case's calls the times, numbers and exhibits from a CSV file of call records."""

from pathlib import Path

from app.cases import acting_examiner, existing_case
from app.cases.call_records import CallRecord, DateOrder, Matching, match_records, read_call_records
from app.cases.calls import store_details, to_details
from app.records.findings import CallDetails
from app.workspace import Workspace
from database.queries import case_calls


def import_call_records(
    workspace: Workspace, case: str, path: Path, order: DateOrder | None = None, examiner: str = ""
) -> Matching:
    """Store the rows that match a call, all at once. Show the result's problems: they are left out.

    May raise `AmbiguousDateError`, before anything is stored. Then ask for the `order`.
    """
    records = read_call_records(path, order)
    with workspace.store.writing() as session:
        row = existing_case(session, case)
        calls = case_calls.of_case(session, row.id)
        matching = match_records(records, {call.number: name for call, name, *_ in calls})
        details = {
            call.number: _filled(to_details(call), record)
            for call, *_ in calls
            if (record := matching.records.get(call.number))
        }
        store_details(session, row, details, acting_examiner(workspace, row, examiner))
    return matching


def _filled(held: CallDetails, record: CallRecord) -> CallDetails:
    """An empty cell leaves the call's value as it is."""
    return CallDetails(
        record.time or held.time,
        record.calling or held.from_number,
        record.called or held.to_number,
        record.exhibit or held.exhibit,
    )
