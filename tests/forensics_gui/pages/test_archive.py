from app.cases.archive import list_archive
from forensics_gui.dialogs.enrol import CallerDialog
from forensics_gui.shell.navigation import COUNT

NAME = "<b>D</b> & $co$"


def test_a_hit_in_another_case_is_counted_and_leads_to_that_cases_review(analyst):
    pages = analyst.pages
    analyst.open_case("Harbour 7")
    analyst.drop(analyst.calls / "synthetic-d.opus")
    analyst.open_case("Earlier")
    pages.gallery.enrol(NAME, sorted(analyst.references.glob("synthetic-d-*")))
    analyst.settle()
    assert "Review 1 hit in earlier calls" in analyst.notice
    assert pages.menu.item(4).data(COUNT) == 1

    page = analyst.visit("Archive")
    assert analyst.column(page.table, 3) == [f"To review: {NAME}", ""]
    assert page.call.recording.name == "synthetic-d.opus" and page.call.waveform.sound
    page.review_button.click()
    analyst.settle()
    assert pages.session.case == "Harbour 7" and pages.review.isVisible()
    assert [pages.menu.item(row).data(COUNT) for row in (2, 4)] == [1, 0]


def test_an_archived_caller_becomes_a_suspect_once(analyst):
    page = analyst.visit("Archive")
    page.suspect_button.click()
    dialog = analyst.dialog(CallerDialog)
    dialog.name.setText("The courier")
    dialog.enrol_button.click()
    analyst.settle()
    assert analyst.column(page.table, 3) == ["A reference of The courier"]
    assert not page.suspect_button.isEnabled()


def test_an_archived_call_gets_a_retention_date_and_is_erased(analyst, elsewhere):
    page = analyst.visit("Archive")
    page.date_button.click()
    analyst.fill(Until="2999-02-01")
    (kept,) = analyst.pages.session.retention.dates
    assert kept.subject.id == page.table.current.id
    page.erase_button.click()
    analyst.fill(Consent=True)
    assert list_archive(elsewhere) == [] and analyst.pages.shown.table.isVisible()
