import json
import subprocess

from app.bundles import export_case, list_senders, renew_key
from app.cases.details import case_details
from app.cases.issued_reports import list_reports


def case_file(analyst):
    return analyst.visit("Details").file


def test_a_new_case_gets_its_details_exhibits_and_notes(analyst, elsewhere):
    analyst.press("Ctrl+Shift+K")
    assert "already" in analyst.fill(Name="Earlier", Number="2026/7", Requester="<b>Unit</b>")
    analyst.fill(Name="Later")
    assert analyst.pages.calls.isVisible() and analyst.pages.session.case == "Later"
    analyst.press("Ctrl+I")
    page = analyst.pages.shown
    assert page.file.isVisible() and page.file.name.text() == "Later"
    assert page.file.facts.shown["Requester"] == "<b>Unit</b>"

    page.file.edit_button.click()
    analyst.fill(Request="Who calls?")
    page.file.note_button.click()
    assert "empty" in analyst.fill()
    analyst.fill(Note="Came by hand.\n\nSeal intact.")
    page.file.exhibit_button.click()
    analyst.fill(Label="EX-1", Description="A disc")

    stored = case_details(elsewhere, "Later")
    assert (stored.number, stored.request) == ("2026/7", "Who calls?")
    assert [note.text for note in stored.notes] == ["Came by hand.\n\nSeal intact."]
    assert list(page.file.notes.shown.values()) == [stored.notes[0].text]
    assert analyst.column(page.file.exhibits, 1) == ["A disc"]

    page.file.remove_button.click()
    analyst.answer("Remove exhibit")
    assert case_details(elsewhere, "Later").exhibits == ()


def test_an_exhibit_is_tied_to_a_recording_of_the_case(analyst):
    sha256 = analyst.reopen("synthetic-a.opus").shown.recording.sha256
    file = case_file(analyst)
    file.exhibit_button.click()
    analyst.form.fields["Recording"].setCurrentIndex(1)
    analyst.fill(Label="EX-2")
    assert analyst.column(file.exhibits, 2) == [sha256]


def test_a_report_names_its_laboratory_and_reviewer_and_says_why_it_is_amended(
    analyst, elsewhere, tmp_path
):
    analyst.press("Ctrl+E")
    assert not analyst.form.amendment.isEnabled()
    analyst.form.laboratory_button.click()
    analyst.fill(Name="Laboratory North")
    analyst.fill(Reviewer="Unit 4")
    analyst.choose(tmp_path / "first.pdf")
    assert "Unit 4" in analyst.form.problem.text()  # the examiner can't review their own work
    analyst.fill(Reviewer="Unit 5")
    analyst.choose(tmp_path / "first.pdf")

    analyst.press("Ctrl+E")
    assert "replaces report 1" in analyst.form.amendment.placeholderText()
    analyst.fill(Reviewer="Unit 6", Amendment="A wrong date")
    analyst.choose(tmp_path / "second.pdf")

    text = subprocess.check_output(["pdftotext", tmp_path / "second.pdf", "-"], text=True)
    assert "Laboratory North" in text and "Unit 6" in text and "A wrong date" in text
    assert [each.replaces for each in list_reports(elsewhere, "Earlier")] == [None, 1]


def test_a_rerun_says_that_it_is_the_same_or_why_it_cant(analyst, elsewhere):
    call = analyst.reopen("synthetic-a.opus").shown.recording
    table = analyst.pages.case.page.searches.table
    labels = [each.text(table.current) for each in table.rows.columns]
    assert labels == ["Call 1", "Lead: Voice A", "Lead"]
    analyst.pages.case.page.searches.rerun_button.click()
    analyst.settle()
    assert "same" in analyst.notice and analyst.window.notices.notice.tone == "plain"

    elsewhere.store.evidence.discard(call.sha256)
    analyst.pages.case.page.searches.rerun_button.click()
    analyst.settle()
    assert "missing" in analyst.notice and analyst.window.notices.notice.tone == "attention"


def test_a_locked_bundle_is_imported_under_another_name(analyst, tmp_path):
    bundle, words = tmp_path / "out.tridentcase", "a long enough passphrase"
    case_file(analyst).bundle_button.click()
    assert "differ" in analyst.fill(Protection=True, New_passphrase=words, Again="another")
    analyst.fill(Again=words)
    analyst.choose(tmp_path / "out")
    assert "names 1 suspect and masks 2" in analyst.notice

    analyst.drop(bundle)
    assert "passphrase" in analyst.fill(Passphrase="a wrong one")
    analyst.fill(Passphrase=words)
    analyst.fill(Case="Copy")

    session = analyst.pages.session
    assert session.case == "Copy" and session.overview.call_count == 2
    assert "Earlier" in analyst.pages.shown.file.facts.shown["Imported"]


def test_a_bundles_sender_is_unknown_until_trusted(analyst, elsewhere, tmp_path):
    fingerprint = export_case(elsewhere, "Earlier", tmp_path / "sent.tridentcase").fingerprint
    renew_key(elsewhere)  # so that the bundle is no longer this workspace's own
    analyst.drop(tmp_path / "sent.tridentcase")
    analyst.fill(Case="Copy")
    assert f"unknown sender, with the fingerprint {fingerprint}" in analyst.notice
    analyst.follow("Trust")
    assert "is not a fingerprint" in analyst.fill(Fingerprint="12", Name="North")
    analyst.fill(Fingerprint=fingerprint)
    analyst.look()
    assert analyst.pages.shown.file.facts.shown["Sender"].startswith("Signed by North")
    custody = analyst.visit("Custody")
    custody.tabs.setCurrentWidget(custody.safekeeping)
    analyst.settle()
    assert f"North: {fingerprint}" in custody.safekeeping.fingerprints.text()
    custody.safekeeping.forget_button.click()
    analyst.fill(Fingerprint=fingerprint)
    assert list_senders(elsewhere) == []


def test_a_damaged_bundle_is_refused(analyst, tmp_path):
    (tmp_path / "bad.tridentcase").write_bytes(b"not a bundle" * 50)
    analyst.pages.case.page.bundles.choose()
    analyst.choose(tmp_path / "bad.tridentcase")
    assert "bad.tridentcase" in analyst.notice and "fault of its own" not in analyst.notice
    assert analyst.cases == ["Earlier", "Unfiled"]


def test_the_window_asks_before_it_replaces_a_file(analyst, tmp_path):
    page, theirs = analyst.pages.case.page.searches, tmp_path / "theirs.csv"
    theirs.write_text("caller,callee")
    for answer, start in (("Cancel", "caller"), ("Replace it", '"file"')):
        page.exports.csv_button.click()
        analyst.choose(theirs.with_suffix(""))
        analyst.answer(answer)
        assert theirs.read_text("utf-8-sig").startswith(start)
    page.exports.json_button.click()
    analyst.choose(tmp_path / "case")
    lines = json.loads((tmp_path / "case.json").read_text())
    assert [line["outcome"] for line in lines] == ["lead", "no_match"]
