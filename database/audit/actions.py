"""What an entry of the audit log can be about. The values are stored, so they never change."""

from enum import StrEnum


class Action(StrEnum):
    FORMAT = "format"  # the log begins, or the database is upgraded
    IMPORT = "import"  # a file becomes evidence
    EXAMINATION = "examination"
    ENROLMENT = "enrolment"
    RULING = "ruling"  # an examiner's, on a reference
    REMOVAL = "removal"
    EMBEDDING = "embedding"
    SEARCH = "search"
    ARCHIVE_SEARCH = "archive-search"
    COMPARISON = "comparison"
    RERUN = "rerun"
    REVIEW = "review"
    FINDING = "finding"  # its review, or its links
    PERSON = "person"  # of one case
    BATCH = "batch"
    CASE = "case"
    SETTING = "setting"
    CALIBRATION = "calibration"
    EXPORT = "export"
    REPORT_REVIEW = "report-review"
    AMENDMENT = "amendment"
    RENAMING = "renaming"
    MERGER = "merger"
    RETENTION = "retention"
    HOLD = "hold"
    ERASURE = "erasure"
    ENCRYPTION = "encryption"
    BUNDLE_IMPORT = "bundle-import"
    RESTORE = "restore"
    CHANGE = "change"  # rows were written, and no use case said why
