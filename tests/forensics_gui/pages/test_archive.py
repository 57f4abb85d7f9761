from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from app.cases import list_cases
from app.cases.archive import list_archive
from app.cases.hits import list_hits
from forensics_gui.dialogs.enrol import CallerDialog
from forensics_gui.privacy.erasure_dialog import ErasureDialog
from forensics_gui.shell.navigation import COUNT

NAME = "<b>D</b> & $co$"


def test_a_hit_is_counted_heard_and_then_confirmed_or_dismissed(analyst):
    pages = analyst.pages
    analyst.drop(analyst.calls / "synthetic-d.opus")
    pages.suspects.gallery.enrol(NAME, sorted(analyst.references.glob("synthetic-d-*")))
    analyst.settle()
    assert "Review 1 hit in the Archive" in analyst.notice
    assert pages.menu.item(3).data(COUNT) == 1

    hits = analyst.visit("Archive").hits
    assert hits.isVisible() and analyst.column(hits.table, 0) == [NAME]
    assert hits.call.recording.name == "synthetic-d.opus"
    assert hits.reference.recording.name == "synthetic-d-1.opus"
    assert hits.call.waveform.sound and hits.reference.waveform.sound

    hits.reviewer.setText("Unit 9")
    hits.note.setText("<i>same</i> lisp")
    analyst.press("Alt+C")
    analyst.qtbot.waitUntil(lambda: analyst.column(hits.table, 2) == ["Confirmed"])
    (stored,) = list_hits(pages.session.workspace)
    assert (stored.reviewer, stored.note) == ("Unit 9", "<i>same</i> lisp")
    assert "Confirmed by Unit 9" in hits.outcome.explanation.text()
    assert pages.menu.item(3).data(COUNT) == 0

    hits.dismiss_button.click()
    analyst.settle()
    assert analyst.column(hits.table, 2) == ["Dismissed"]


def test_linked_calls_carry_the_converter_warning_and_can_become_a_suspect(analyst):
    archive = analyst.visit("Archive")
    archive.tabs.setCurrentWidget(archive.links)
    analyst.settle()
    assert archive.links.empty.title.text() == "No calls are linked"

    analyst.drop(analyst.calls / "synthetic-d.opus", analyst.references / "synthetic-d-1.opus")
    links = analyst.visit("Archive").links
    assert analyst.column(links.groups, 1) == ["2"]
    assert "converter" in links.outcome.details.lines.text()
    heard = {links.call.recording.name, links.reference.recording.name}
    assert heard == {"synthetic-d.opus", "synthetic-d-1.opus"}

    links.suspect_button.click()
    dialog = analyst.dialog(CallerDialog)
    dialog.name.setText(NAME)
    QTest.keyClick(dialog.name, Qt.Key.Key_Return)
    analyst.settle()
    suspects = analyst.visit("Suspects")
    assert suspects.table.current.name == NAME
    assert set(analyst.column(suspects.detail.table, 0)) == heard


def test_an_archived_caller_becomes_a_suspect_once(analyst):
    calls = analyst.visit("Archive").calls
    calls.suspect_button.click()
    dialog = analyst.dialog(CallerDialog)
    dialog.name.setText("Unknown 1")
    dialog.enrol_button.click()
    analyst.settle()
    assert "Unknown 1" in analyst.column(analyst.pages.suspects.table, 0)
    assert "Unknown 1" in calls.enrolled.text() and not calls.suspect_button.isEnabled()


def test_the_buttons_act_on_the_voice_in_sight_and_never_on_another(
    analyst, conversation, elsewhere
):
    analyst.drop(conversation("three.wav", ("stranger", "d", "a"), legs=True)[0])
    calls = analyst.visit("Archive").calls
    by_channel = {call.recording.channel: call for call in list_archive(elsewhere)[:2]}
    calls.table.select(by_channel[1].id)
    calls.filter.setText(analyst.column(calls.table, 0)[calls.table.currentIndex().row()])
    analyst.settle()

    calls.result.voices.setCurrentIndex(2)  # a lead, and so not archived
    analyst.settle()
    assert not (calls.suspect_button.isEnabled() or calls.erase_button.isEnabled())
    assert "isn't in the archive" in calls.enrolled.text()

    calls.result.voices.setCurrentIndex(1)
    analyst.settle()
    assert calls.table.current == by_channel[2] and calls.result.shown.recording.channel == 2
    calls.erase_button.click()
    assert analyst.form.plan.subject.id == by_channel[2].id
    analyst.dialog(ErasureDialog).reject()
    calls.suspect_button.click()
    analyst.dialog(CallerDialog).name.setText("Second voice")
    analyst.dialog(CallerDialog).enrol_button.click()
    analyst.settle()
    enrolled = [call.id for call in list_archive(elsewhere) if call.enrolled_as]
    assert enrolled == [by_channel[2].id]

    analyst.pages.cases.table.select(by_channel[1].case)
    cases = analyst.visit("Cases")
    cases.result.voices.setCurrentIndex(2)
    assert cases.searches.current.recording.channel == 3  # which Rerun takes


def test_opening_a_file_in_the_workbench_searches_and_archives_nothing(analyst, elsewhere):
    before, cases = list_archive(elsewhere), analyst.pages.session.cases
    for name in ("Compare", "Workbench"):
        page = analyst.visit(name)
        analyst.press("Ctrl+O")
        analyst.choose(analyst.calls / "synthetic-d.opus")
        assert page.isVisible()
    assert page.bench.document.file.name == "synthetic-d.opus"
    assert (list_archive(elsewhere), list_cases(elsewhere)) == (before, cases)
