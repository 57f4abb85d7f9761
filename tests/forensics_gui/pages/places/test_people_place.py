from PySide6.QtWidgets import QMessageBox

from app.identify import SearchOptions, identify
from app.records.findings import Status
from forensics_gui.dialogs.enrol import CallerDialog
from forensics_gui.dialogs.findings import finding_menu
from forensics_gui.pages.people.page import PeoplePage
from forensics_gui.session.gallery import GalleryActions


def show_people(desk):
    return desk.show(PeoplePage(desk.session, GalleryActions(desk.session)))


def people(page):
    return {each.name: (each.role, each.call_count) for each in page.table.rows.all}


def pick(desk, page, name):
    page.table.selectRow(list(people(page)).index(name))
    desk.settle()


def test_a_victim_is_added_from_a_clip_renamed_and_removed(desk):
    page, opened = show_people(desk), []
    desk.session.call_wanted.connect(lambda *wanted: opened.append(wanted))
    page.take([desk.references / "synthetic-d-1.opus"])
    desk.fill(Name="Ann")
    assert people(page)["Ann"] == ("Victim", 1)

    pick(desk, page, "Ann")
    page.detail.calls.setFocus()
    desk.press("Return")
    assert opened == [(4, 4)]
    desk.click(page.detail.rename_button)
    desk.fill(Name="<b>Ann</b>")
    assert page.detail.name.text() == "<b>Ann</b>"

    desk.click(page.detail.remove_button)
    desk.click(next(b for b in desk.dialog(QMessageBox).buttons() if b.text() == "Remove"))
    assert list(people(page)) == ["Voice A", "Voice B", "Other voices"]


def test_two_strangers_are_linked_and_cut_and_one_is_made_a_suspect(desk):
    page = show_people(desk)
    pick(desk, page, "Other voices")
    desk.click(page.detail.add_button)
    desk.dialog().findChild(type(page.table)).select(4)
    desk.fill(Reason="Same phrase")
    assert people(page)["Unknown 1"] == ("Unknown caller", 2)

    pick(desk, page, "Unknown 1")
    desk.click(page.detail.link_button)
    desk.fill()
    assert "Unknown 1" not in people(page)

    pick(desk, page, "Other voices")
    desk.click(page.detail.suspect_button)
    desk.fill(Name="Late")
    assert people(page)["Late"] == ("Suspect", 1)


def test_the_menu_marks_a_witness_and_names_a_voice(desk):
    page = show_people(desk)

    def choose(number, words):
        actions = finding_menu(page, desk.session, desk.finding(number)).actions()
        next(each for each in actions if words in each.text().replace("&", "")).trigger()

    choose(2, "witness")
    desk.fill(Name="Wit")
    choose(4, "Name this")
    desk.fill(Name="Voice C", Reason="I know it")
    assert [(f.status, f.person.name) for f in map(desk.finding, (2, 4))] == [
        (Status.KNOWN, "Wit"),
        (Status.CONFIRMED, "Voice C"),
    ]


def test_a_caller_is_linked_across_cases_and_made_a_suspect(desk):
    identify(desk.workspace, desk.references / "synthetic-d-1.opus", SearchOptions("Later"))
    page = show_people(desk)
    page.tabs.setCurrentWidget(page.across)
    desk.settle()
    assert {call.case for call in page.across.groups.current.calls} == {"Earlier", "Later"}
    assert "converter" in page.across.outcome.details.lines.text()

    desk.click(page.across.suspect_button)
    desk.dialog(CallerDialog).name.setText("Late")
    desk.click(desk.dialog(CallerDialog).enrol_button)
    assert desk.finding(4).person.name == "Late"


def test_a_picture_is_drawn_only_once_it_is_shown(desk):
    page = show_people(desk)
    for at, picture in enumerate(page.pictures.values(), 1):
        assert picture.image is None
        page.tabs.setCurrentIndex(at)
        desk.settle()
        assert picture.image is not None, picture.placeholder
