"""The case's people, each with their calls, and the pictures of who speaks where."""

from collections.abc import Hashable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from app.records.findings import Person
from forensics_gui.dialogs.voice_picker import VoicePicker
from forensics_gui.pages.people.across_cases import AcrossCases
from forensics_gui.pages.people.adding import PersonForm
from forensics_gui.pages.people.detail import PersonDetail
from forensics_gui.pages.people.members import Member, read_members
from forensics_gui.pages.people.pictures import CasePicture, Kind
from forensics_gui.session.gallery import GalleryActions
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.case_reading import CaseReading
from forensics_gui.widgets.empty import Empty
from forensics_gui.widgets.layout import column, panel, row, stack, tabs
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import button

_PICTURES: dict[str, Kind] = {
    "People × calls": "matrix",
    "Who talks with whom": "graph",
    "Timeline": "timeline",
}


class PeoplePage(QWidget):
    drop_hint = "Drop clips of a victim, a witness or an officer"

    def __init__(self, session: WindowSession, gallery: GalleryActions) -> None:
        super().__init__()
        self._session = session
        self._picker = VoicePicker(self, session)
        self._last: Hashable = None  # to select again when the list comes back
        columns: list[Column[Member]] = [
            Column("Name", lambda member: member.name),
            Column("Role", lambda member: member.role, 13),
            Column("Calls", lambda member: f"{member.call_count:,}", 4, numeric=True),
        ]
        self.table = Table("People", columns, lambda member: member.key)
        self.filter = self.table.filter_box("Filter by name")
        self.add_button = button("&Add a victim, witness or officer…", lambda: self._add(None))
        self.add_button.setEnabled(not session.workspace.read_only)
        self.detail = PersonDetail(session)
        self.empty = Empty(
            "Nobody to show",
            "Suspects who are found in the calls appear here, with unknown callers who are in "
            "several. Add the victim from a clip, and they are known in every call.",
        )
        self._views = stack(self.empty, self.detail)
        left = column(self.filter, (self.table, 1), self.add_button)
        people = panel(row((left, 1), (self._views, 2), spacing=16))
        self.pictures = {name: CasePicture(session, name, kind) for name, kind in _PICTURES.items()}
        framed = {name: panel(column(p, margin=8), "card") for name, p in self.pictures.items()}
        self.across = AcrossCases(session, gallery)
        views = {"People": people, **framed, "Across cases": self.across}
        self.tabs = tabs("Views of the people", views, "page")
        self.setLayout(column(self.tabs))
        self.main_control: QWidget = self.table

        self.table.picked.connect(self._show_member)
        self.table.opened.connect(self.detail.calls.setFocus)
        self.detail.clips_wanted.connect(self._add)
        CaseReading(people, session, read_members, self._show_members)

    def take(self, paths: Sequence[Path]) -> None:
        self._add(None).take(paths)

    def _add(self, person: Person | None) -> PersonForm:
        return PersonForm(self, self._session, self._picker, person)

    def _show_members(self, members: list[Member] | None) -> None:
        self.table.fill(members or (), self._last)
        self._show_member()

    def _show_member(self) -> None:
        member = self.table.current
        self._last = member.key if member else self._last
        self._views.setCurrentWidget(self.detail if member else self.empty)
        self.detail.show_member(member)
