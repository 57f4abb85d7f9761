from datetime import datetime

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from app.cases.calls import describe_calls, list_calls
from app.records.findings import CallDetails
from forensics_gui.pages.calls import table as call_table


def test_details_are_typed_and_then_filter_and_sort_the_calls(analyst):
    listing = analyst.pages.calls.listing
    table = listing.table
    assert analyst.column(table, 1) == ["synthetic-a.opus", "synthetic-stranger.opus"]
    assert analyst.column(table, 6) == ["Lead: Voice A", "Unattributed"]

    table.setFocus()
    analyst.press("F2")
    assert "several ways" in analyst.fill(Time="03/04/2024 10:00", From="+44 20 7946 0001")
    assert not analyst.fill(Time="2024-04-03 10:00", Exhibit="<b>TI-17")
    table.selectRow(1)
    listing.details_button.click()
    assert not analyst.fill(Time="2024-04-03 11:30+02:00", To="0161 496 0002")
    assert analyst.column(table, 2) == ["2024-04-03 10:00", "2024-04-03 11:30+02:00"]

    analyst.press("Ctrl+Alt+3")
    assert analyst.column(table, 0) == ["2", "1"]  # 11:30+02:00 is 09:30 in UTC
    for typed, calls in {"02079460001": "1", "4960": "2", "voice a": "1", "ti-17": "1"}.items():
        table.filter.setText(typed)
        assert analyst.column(table, 0) == [calls] and listing.heading.text() == "1 of 2 calls"
    table.filter.clear()
    for day, calls in (("2024-04-04", []), ("2024-04-03", ["2", "1"])):
        listing.first_day.setText(day)
        listing.first_day.editingFinished.emit()
        assert analyst.column(table, 0) == calls


def test_dropped_records_ask_for_their_date_order_and_name_the_rows_left_out(analyst, tmp_path):
    records, table = tmp_path / "carrier.CSV", analyst.pages.calls.table
    rows = "synthetic-a.opus,03/04/2024 10:00,0790", "lost.wav,05/04/2024 11:00,0791"
    records.write_text("\n".join(("file,time,from", *rows)))

    analyst.drop(records)

    assert analyst.column(table, 2) == ["", ""]
    assert "Choose the order" in analyst.fill()
    order = analyst.form.fields["Date order"]
    order.setCurrentIndex(order.findText("Month first"))
    assert not analyst.fill()
    assert analyst.column(table, 2) == ["2024-03-04 10:00", ""]
    assert (
        "1 call" in analyst.notice and "Line 3" in analyst.notice and "lost.wav" in analyst.notice
    )


def test_calls_that_are_not_read_yet_are_filtered_and_moved_too(analyst, monkeypatch):
    listing, session = analyst.pages.calls.listing, analyst.pages.session
    describe_calls(session.workspace, "Earlier", {2: CallDetails(datetime(2024, 4, 3), "0790")})
    monkeypatch.setattr(call_table, "FIRST_CALLS", 1)

    def open_afresh():
        analyst.open_case("Another")
        assert listing.no_calls.isVisible()
        analyst.open_case("Earlier")
        assert (analyst.column(listing.table, 0), listing.heading.text()) == (["1"], "2 calls")

    open_afresh()
    listing.table.filter.setText("0790")
    analyst.settle()
    assert analyst.column(listing.table, 0) == ["2"]

    open_afresh()
    listing.table.setFocus()
    analyst.press("Ctrl+A")
    listing.move_button.click()
    assert not analyst.fill(Case="Harbour 7")
    assert listing.no_calls.isVisible() and list_calls(session.workspace, "Harbour 7").total == 2
    analyst.follow("Open that case")
    assert analyst.column(listing.table, 6)[0] == "Lead: Voice A"


def test_an_open_call_is_decided_and_noted_and_the_next_is_a_key_away(analyst):
    page = analyst.pages.calls
    bench, notes = page.workbench, page.workbench.notes
    page.table.setFocus()
    analyst.press("Return")
    assert bench.title.text() == "Call 1 · synthetic-a.opus"
    assert bench.answer.outcome.headline.text() == "Lead: Voice A"
    assert bench.answer.outcome.property("tone") == "plain"

    analyst.press("C")
    menu = QApplication.activePopupWidget()
    menu.setActiveAction(next(a for a in menu.actions() if a.text() == "Confirm Voice A…"))
    QTest.keyClick(menu, Qt.Key.Key_Return)
    assert not analyst.fill(Reason="The same lisp")
    assert bench.answer.outcome.headline.text() == "Confirmed: Voice A"

    bench.deck.timeline.setFocus()
    bench.deck.timeline.seek(2.5)
    analyst.press("T")
    assert not analyst.fill(Note="A door slams.\n\n<b>Then a dog.")
    assert notes.table.current.at_s == 2.5
    notes.correct_button.click()
    assert not analyst.fill(Note="A gate slams.\n\nThen a dog.")
    shown = notes.text.toPlainText()
    assert shown.startswith("A gate slams.\n\nThen a dog.") and "slams.\n\n<b>Then" in shown

    analyst.press("Alt+Down")
    assert bench.answer.finding.call == 2 and not notes.table.rows.all
    assert len(bench.bench.documents) == 1  # or the two could be searched together by mistake
    analyst.press("Alt+Left")
    assert analyst.column(page.table, 6)[0] == "Confirmed: Voice A"
    assert analyst.column(page.table, 7) == ["1", ""] and page.table.current.number == 2


def test_the_buttons_act_on_the_voice_in_sight_and_never_on_another(analyst, conversation):
    analyst.drop(conversation("talk.wav", "ad")[0])
    bench = analyst.pages.calls.workbench
    analyst.press("Down")
    analyst.press("C")
    menu = QApplication.activePopupWidget()
    menu.setActiveAction(next(a for a in menu.actions() if "witness" in a.text()))
    QTest.keyClick(menu, Qt.Key.Key_Return)
    assert not analyst.fill(Name="Wit")
    findings = list_calls(analyst.pages.session.workspace, "Earlier").calls[-1].findings
    assert [each.person.name for each in findings] == ["Voice A", "Wit"]
    assert bench.answer.finding.number == findings[1].number

    analyst.pages.go(stored := analyst.pages.case.page.searches)
    analyst.settle()
    stored.table.select((True, findings[0].searches[0]))
    analyst.settle()
    stored.result.voices.setCurrentIndex(1)
    analyst.settle()
    assert stored.table.current.id == stored.result.shown.id  # which Rerun takes
    assert stored.table.current.id in findings[1].searches
