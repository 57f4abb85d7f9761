"""The audit log: who did what in a workspace, and when."""

from app.audit.log import chain_head, each_entry, list_entries, record_export, sign_as
from app.audit.records import Entry, Head, LogFilter
from app.audit.wording import TITLES
from database.audit import Action

__all__ = [
    "TITLES",
    "Action",
    "Entry",
    "Head",
    "LogFilter",
    "chain_head",
    "each_entry",
    "list_entries",
    "record_export",
    "sign_as",
]
