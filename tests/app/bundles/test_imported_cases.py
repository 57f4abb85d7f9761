"""An imported case among the receiver's own work: its report, and erasure."""

import sqlite3
from contextlib import closing

from pypdf import PdfReader

from app.audit.verify import verify
from app.bundles import export_case, import_case
from app.cases.issued_reports import list_reports
from app.privacy.erasing import erase, plan_erasure
from app.privacy.subjects import suspect_subject
from app.report import write_report

CASE = "2031-007"


def pages(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def test_the_receivers_report_replaces_none_of_the_senders_and_tells_of_damage_there(
    sender, workspace, tmp_path
):
    write_report(sender, CASE, tmp_path / "theirs.pdf")
    with closing(sqlite3.connect(sender.folder / "trident.db")) as connection, connection:
        connection.execute("UPDATE case_notes SET text = 'Edited'")
    export_case(sender, CASE, tmp_path / "bundle")
    import_case(workspace, tmp_path / "bundle")

    written = write_report(workspace, CASE, tmp_path / "ours.pdf")

    listed = [(each.number, each.imported, each.replaces) for each in list_reports(workspace, CASE)]
    assert listed == [(1, True, None), (2, False, None)]
    first, *rest = pages(tmp_path / "ours.pdf")
    assert "did not verify" in first and "did not verify" in written.warnings[0]
    assert "may have been more tries" in " ".join(rest)


def test_a_reference_that_is_both_enrolled_and_imported_can_be_erased(bundle, enrolled, demo):
    import_case(enrolled, bundle)
    for name in ("A", "Alma Lead"):
        erase(enrolled, plan_erasure(enrolled, suspect_subject(enrolled, name)))
    audio = (demo / "references/synthetic-a-1.opus").read_bytes()
    assert audio not in [path.read_bytes() for path in enrolled.store.evidence.files()]
    assert verify(enrolled).sound
