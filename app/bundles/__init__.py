"""A case as one file, for another workspace. docs/bundles.md describes the format."""

from app.bundles.exporting import export_case
from app.bundles.importing import case_origin, check_bundle, import_case
from app.bundles.records import SUFFIX, BundleLocked, CaseExists

__all__ = [
    "SUFFIX",
    "BundleLocked",
    "CaseExists",
    "case_origin",
    "check_bundle",
    "export_case",
    "import_case",
]
