"""Making a copy of a recording that is harder to clone."""

from app.protect.exporting import check_output, export_protected
from app.protect.formats import SUFFIXES
from app.protect.preparing import prepare_protection
from app.protect.records import ProtectedCopy, ProtectedVoice, Protection

__all__ = [
    "SUFFIXES",
    "ProtectedCopy",
    "ProtectedVoice",
    "Protection",
    "check_output",
    "export_protected",
    "prepare_protection",
]
