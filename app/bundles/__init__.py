"""A case as one file, for another workspace. docs/formats.md describes the format."""

from app.bundles.exporting import export_case
from app.bundles.importing import case_origin, check_bundle, import_case
from app.bundles.records import SUFFIX, BundleLocked, CaseExists
from app.bundles.signing import (
    forget_sender,
    list_senders,
    own_fingerprint,
    renew_key,
    trust_sender,
)

__all__ = [
    "SUFFIX",
    "BundleLocked",
    "CaseExists",
    "case_origin",
    "check_bundle",
    "export_case",
    "forget_sender",
    "import_case",
    "list_senders",
    "own_fingerprint",
    "renew_key",
    "trust_sender",
]
