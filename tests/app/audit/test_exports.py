"""No file leaves the workspace without an entry, and no entry passes for a file that never left."""

import hashlib

import pytest

from app.audit import list_entries
from app.batches.export import export_searches
from app.bundles import export_case
from app.cases.issued_reports import ReportOptions
from app.errors import CaseworkError, WorkspaceError
from app.identify import SearchOptions, identify
from app.report import write_report


def write_draft(workspace, case, path):
    write_report(workspace, case, path, options=ReportOptions(draft=True))


@pytest.fixture(
    params=[(export_case, "a.tridentcase"), (export_searches, "a.csv"), (write_draft, "a.pdf")],
    ids=["bundle", "table", "draft"],
)
def export(request, enrolled, demo, tmp_path):
    write, name = request.param
    identify(enrolled, demo / "calls/synthetic-a.opus", SearchOptions("Harbour"))
    (tmp_path / "out").mkdir()
    return lambda: write(enrolled, "Harbour", tmp_path / "out" / name)


def test_a_file_appears_only_after_its_entry(export, enrolled, tmp_path, monkeypatch):
    def locked(*_):
        raise WorkspaceError("The workspace is locked.")

    def unnamed(*_):
        raise PermissionError(13, "Permission denied")

    with monkeypatch.context() as patch, pytest.raises(WorkspaceError):
        patch.setattr(enrolled.store, "writing", locked)
        export()
    with monkeypatch.context() as patch, pytest.raises(CaseworkError, match="Permission denied"):
        patch.setattr("app.output.atomic.PendingFile.publish", unnamed)
        export()
    assert "withdrawn" in list_entries(enrolled)[0].details["what"]
    assert list((tmp_path / "out").iterdir()) == []

    export()
    (file,) = (tmp_path / "out").iterdir()
    sha256 = hashlib.sha256(file.read_bytes()).hexdigest()
    assert list_entries(enrolled)[0].details["sha256"] == sha256
