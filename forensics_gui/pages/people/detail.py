"""One person of the case: their calls, their links, and what can be done about them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.cases.people import person_references, remove_person, remove_person_reference
from app.job import Job
from app.outcome.findings import LINK_CAUTION, headline, link_sentence, voice_title
from app.outcome.numbers import counted
from app.privacy.subjects import person_subject
from app.records.findings import KNOWN_ROLES, LinkKind, Role
from forensics_gui.dialogs.findings import FindingForms, pop_up_menu, voice_table
from forensics_gui.pages.people.members import Link, Member
from forensics_gui.privacy.manage import ManageButton
from forensics_gui.results.voice_pair import VoicePair
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.layout import column, panel, row
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import ElidedLabel, button, confirm, label

_KINDS = {
    LinkKind.NEAR: "Near",
    LinkKind.ADDED: "Added",
    LinkKind.CUT: "Cut",
    LinkKind.LAPSED: "Lapsed",
}
_APART = (LinkKind.NEAR, LinkKind.CUT, LinkKind.LAPSED)


class PersonDetail(QWidget):
    clips_wanted = Signal(object)  # for this person

    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self._member = Member(None, [], [])
        self.name, self.about = ElidedLabel("title"), ElidedLabel("muted")
        self.clips_button = button(
            "Add clips…", lambda: self.clips_wanted.emit(self._member.person)
        )
        self.rename_button = button("Re&name…", self._rename)
        self.reference_button = button("Remove reference…", self._remove_reference)
        self.remove_button = button("&Remove…", self._remove)
        self.suspect_button = button("Make a &suspect…", self._make_suspect)
        self.manage_button = ManageButton(session)
        self.more_button = button("This v&oice…", self._offer_more)
        self.calls = voice_table("Their calls", "They aren't heard in any call so far.")
        columns: list[Column[Link]] = [
            Column("Link", lambda link: _KINDS.get(link.stored.kind, "Found"), 7),
            Column("Voice", lambda link: voice_title(link.own), 14),
            Column("With", lambda link: f"{voice_title(link.other)} · {headline(link.other)}"),
            Column("Score", _score, 6, numeric=True),
        ]
        self.links = Table("Links", columns, _link_key, "None, and none is near.")
        for table in (self.calls, self.links):  # or the links would take most of the height
            table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.link_words = label(role="muted", wrap=True)
        self.link_button = button("", self._turn_link)
        self.add_button = button("A&dd a link…", self._add_link)
        self.voices = VoicePair(session)

        names = column(self.name, self.about, spacing=0)
        own = self.clips_button, self.rename_button, self.reference_button, self.remove_button
        top = row((names, 1), *own, self.suspect_button, self.manage_button)
        hint = label("Enter opens the call.", "muted")
        under_calls = row(hint, None, self.more_button)
        under_links = row((self.link_words, 1), self.link_button, self.add_button)
        self._linking = panel(column(self.links, under_links))
        self.setLayout(column(top, (self.calls, 1), under_calls, (self._linking, 1), self.voices))

        self.calls.picked.connect(self._show_voice)
        self.calls.clicked.connect(self._show_voice)
        self.calls.opened.connect(self._open_call)
        self.calls.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.calls.customContextMenuRequested.connect(self._offer_more)
        self.links.picked.connect(self._show_link)
        self.links.clicked.connect(self._show_link)
        self.links.opened.connect(self._play_link)

    def show_member(self, member: Member | None) -> None:
        self._member = member = member or Member(None, [], [])
        role = member.person.role if member.person else None
        self.name.setText(member.name)
        self.about.setText(f"{member.role} · {counted(member.call_count, 'call')}")
        self.links.renew(member.links)
        self.calls.renew(member.voices)
        known, unnamed = role in KNOWN_ROLES, role in (Role.UNKNOWN, None)
        self._linking.setVisible(unnamed or (bool(member.links) and not known))
        shown = {
            self.clips_button: known,
            self.rename_button: known or role is Role.UNKNOWN,
            self.reference_button: known,
            self.remove_button: known,
            self.suspect_button: unnamed,
            self.manage_button: known or role is Role.UNKNOWN,
            self.add_button: True,
        }
        for control, applies in shown.items():
            control.setVisible(applies and not self._session.workspace.read_only)
        in_case = self._session.workspace, self._session.case
        self.manage_button.look_up = partial(person_subject, *in_case, member.name)
        self.more_button.setEnabled(bool(member.voices))
        self._show_link()
        self._show_voice()

    def _show_voice(self) -> None:
        self.voices.show_voices(self.calls.current, self._member.person)

    def _show_link(self) -> None:
        link = self.links.current
        self.link_words.setText(link_sentence(link.stored) if link else LINK_CAUTION)
        self.link_button.setVisible(link is not None and not self._session.workspace.read_only)
        if link is not None:
            self.link_button.setText("Lin&k them…" if link.stored.kind in _APART else "C&ut it…")
            if self.links.hasFocus():
                self.calls.select(link.own.number)
            self.voices.show_voices(link.own, link.other)

    def _play_link(self) -> None:
        self._show_link()
        self.voices.switch()

    def _open_call(self) -> None:
        if finding := self.calls.current:
            self._session.call_wanted.emit(finding.call, finding.number)

    def _offer_more(self) -> None:
        if finding := self.calls.current:
            pop_up_menu(self.more_button, self._session, finding)

    def _rename(self) -> None:
        if person := self._member.person:
            FindingForms(self, self._session).rename(person)

    def _make_suspect(self) -> None:
        if finding := self.calls.current:
            FindingForms(self, self._session).make_suspect(finding)

    def _add_link(self) -> None:
        if finding := self.calls.current:
            FindingForms(self, self._session).link(finding)

    def _turn_link(self) -> None:
        if link := self.links.current:
            same = link.stored.kind in _APART
            FindingForms(self, self._session).ask_link(link.own, same, [link.other])

    def _remove(self) -> None:
        session, case, person = self._session, self._session.case, self._member.person
        assert person is not None
        self._confirm(
            f"{person.name} from {case}",
            "Their voices become unknown ones again. The calls and searches stay.",
            lambda job: remove_person(session.workspace, case, person, session.examiner),
        )

    def _remove_reference(self) -> None:
        session, case, person = self._session, self._session.case, self._member.person
        self._show_voice()
        if person is None or (shown := self.voices.reference.recording) is None:
            return

        def remove(job: Job) -> None:
            for each in person_references(session.workspace, case, person):
                if each.recording == shown:
                    remove_person_reference(session.workspace, case, each.id, session.examiner)

        detail = "They are looked for again by their other references."
        self._confirm(f"{shown.name} from the references of {person.name}", detail, remove)

    def _confirm(self, what: str, detail: str, remove: Callable[[Job], None]) -> None:
        session = self._session

        def removed(_: None) -> None:
            self.voices.forget()
            session.tell(f"Removed {what}.")
            session.refresh_case()

        question = f"Remove {what}?"
        confirm(self, question, detail, "Remove", lambda: session.run("Removing", remove, removed))


def _link_key(link: Link) -> tuple[tuple[int, int], LinkKind]:
    return link.stored.findings, link.stored.kind


def _score(link: Link) -> str:
    return "" if link.stored.score is None else f"{link.stored.score:.3f}"
