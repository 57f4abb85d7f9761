"""A report masks the very suspects whom a bundle of its case masks."""

import pytest
from pypdf import PdfReader

from app.bundles import export_case, import_case
from app.cases.details import add_note, case_details
from app.cases.issued_reports import ReportOptions
from app.compare import compare
from app.errors import CaseworkError
from app.gallery.suspects import find_suspect, rename_suspect
from app.identify import SearchOptions, identify
from app.privacy.erasing import plan_erasure
from app.privacy.subjects import suspect_subject
from app.report import write_report

CASE = "2031-007"


@pytest.fixture
def report(sender, tmp_path):
    """All of its text, with the plots and the document's properties."""

    def report(**options):
        path = tmp_path / "report.pdf"
        write_report(sender, CASE, path, options=ReportOptions(**options), annex=True)
        pdf = PdfReader(path)
        texts = [page.extract_text() for page in pdf.pages] + [str(pdf.metadata), str(pdf.outline)]
        return " ".join(" ".join(texts).split())

    return report


def test_only_the_involved_are_named(sender, report, demo, imitating):
    call, bruno = demo / "calls/synthetic-a.opus", find_suspect(sender, "Bruno Bystander")
    compare(sender, call, bruno, SearchOptions("About Bruno Bystander"))
    identify(sender, imitating("calls/synthetic-stranger.opus"), SearchOptions(CASE))

    text = report()

    assert [word for word in ("bruno", "berta", "陈") if word in text.lower()] == []
    for shown in (
        *("Alma Lead", "Dora Hit", "2 Masked suspect", "Whom the voice imitates"),
        *("from masked.opus", "Not masked or masked, says Alma Lead.", "Against Masked suspect"),
    ):
        assert shown in text


def test_a_suspect_can_be_included_by_name(report):
    text = report(include=("Bruno Bystander",))
    assert "Bruno Bystander" in text and "陈" not in text
    with pytest.raises(CaseworkError, match="ranks Nobody"):
        report(include=("Nobody",))


def test_erasing_someone_who_was_masked_leaves_the_kept_report(sender, report):
    report()
    for name, goes in (("Bruno Bystander", False), ("Alma Lead", True)):
        plan = plan_erasure(sender, suspect_subject(sender, name))
        assert ("report 1 of" in " ".join(plan.goes)) == goes


def test_an_everyday_word_is_not_taken_for_a_name(sender, report, workspace, tmp_path):
    rename_suspect(sender, find_suspect(sender, "Bruno Bystander").id, "Will")
    add_note(sender, CASE, "Ask Will if he will kill her.")
    expected = "Ask masked if he will kill her."
    assert expected in report()
    import_case(workspace, export_case(sender, CASE, tmp_path / "bundle").path)
    assert case_details(workspace, CASE).notes[-1].text == expected
