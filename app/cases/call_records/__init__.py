"""Call records: the time, telephone numbers and exhibit of each call, typed or from a CSV file.

Nothing here reads or changes a workspace.
"""

from app.cases.call_records.dates import AmbiguousDateError, DateOrder
from app.cases.call_records.matching import Matching, Problem, ProblemKind, match_records
from app.cases.call_records.reading import CallRecord, read_call_records
from app.cases.call_records.telephone import clean_number, normal_number, number_matches
from app.cases.call_records.times import parse_time

__all__ = [
    "AmbiguousDateError",
    "CallRecord",
    "DateOrder",
    "Matching",
    "Problem",
    "ProblemKind",
    "clean_number",
    "match_records",
    "normal_number",
    "number_matches",
    "parse_time",
    "read_call_records",
]
