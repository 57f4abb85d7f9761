"""Archived calls that seem to share a speaker."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget

from app.cases.links import link_calls
from app.errors import CaseworkError
from app.job import Job
from app.outcome.archive import link_count
from app.outcome.excerpts import named_part
from app.outcome.numbers import counted
from app.outcome.rates import link_rates
from app.records import ArchivedCall, CallLink, LinkedCalls, Linking
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.banner import Banner
from forensics_gui.widgets.empty import Empty
from forensics_gui.widgets.layout import column, panel, row
from forensics_gui.widgets.listening import Listening
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import button


class LinksView(QStackedWidget):
    suspect_wanted = Signal(object)  # the calls

    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self._archive: list[ArchivedCall] = []
        self._linked: object = None  # the archive and engine for which the links were computed
        self.outcome = Banner("heading")
        self.groups = Table[LinkedCalls](
            "Groups of linked calls",
            [
                Column(
                    "Group, by its first call", lambda group: named_part(group.calls[0].recording)
                ),
                Column("Calls", lambda group: f"{len(group.calls):,}", 5, numeric=True),
            ],
            lambda group: group.calls[0].id,
        )
        self.links = Table[CallLink](
            "Links of the group",
            [
                Column("Call", lambda link: _named(link.first)),
                Column("Linked with", lambda link: _named(link.second)),
                Column("Score", lambda link: f"{link.score:.3f}", 6, numeric=True),
                Column("Threshold", _threshold, 18, numeric=True),
                Column("", lambda link: "⚠ May share a converter" * link.disguised, 22),
            ],
            lambda link: (link.first.id, link.second.id),
        )
        self.call, self.reference = Listening(session, "call"), Listening(session, "linked call")
        self.suspect_button = button("&Make this caller a suspect…", self._want_suspect)
        right = column((self.links, 2), (row(self.call, self.reference), 1))
        lower = row((column(self.groups, self.suspect_button), 1), (right, 3))
        self._full = panel(column(self.outcome, (lower, 1)))
        self.empty = Empty("", "", button("Look again", self.link))
        self.addWidget(self.empty)
        self.addWidget(self._full)

        self.groups.picked.connect(self._show_group)
        self.links.picked.connect(self._show_link)
        self.links.opened.connect(self.call.toggle)
        session.engine_known.connect(self._link_if_outdated)

    def show_archive(self, archive: list[ArchivedCall]) -> None:
        self._archive = archive
        self._link_if_outdated()

    def showEvent(self, event: QShowEvent) -> None:
        self._link_if_outdated()

    def link(self) -> None:
        def work(job: Job) -> Linking | CaseworkError:
            try:
                return link_calls(self._session.workspace, job=job)
            except CaseworkError as error:
                return error

        self._say("Linked calls", "They show here once every archived call has been compared.")
        self._session.run("Linking calls", work, self._show_linking)

    def _link_if_outdated(self) -> None:
        now = (self._archive, self._session.engine)
        if self.isVisible() and now != self._linked:
            self._linked = now
            self.link()

    def _say(self, title: str, words: str) -> None:
        self.empty.title.setText(title)
        self.empty.advice.setText(words)
        self.setCurrentWidget(self.empty)

    def _show_linking(self, linking: Linking | CaseworkError) -> None:
        if isinstance(linking, CaseworkError):
            self._say("Calls can't be linked", str(linking))
            return
        self.groups.fill(linking.groups)
        if linking.groups:
            self.setCurrentWidget(self._full)
            words = f"The calls of a group seem to share a speaker. {link_rates(linking)}"
            self.outcome.say("attention", link_count(linking), words, linking.warnings)
        else:
            calls = counted(linking.compared, "archived call")
            words = f"Among {calls}, no two seem to share a speaker. {link_rates(linking)}"
            self._say("No calls are linked", " ".join([words, *linking.warnings[1:]]))

    def _show_group(self) -> None:
        self.links.fill(self.groups.current.links if self.groups.current else ())

    def _show_link(self) -> None:
        if (link := self.links.current) is not None:
            self.call.show_recording(link.first.recording, named_part(link.first.recording))
            self.reference.show_recording(link.second.recording, named_part(link.second.recording))

    def _want_suspect(self) -> None:
        if self.groups.current is not None:
            self.suspect_wanted.emit(self.groups.current.calls)


def _threshold(link: CallLink) -> str:
    return f"{link.threshold:.3f}" + ", extrapolated" * link.extrapolated


def _named(call: ArchivedCall) -> str:
    return f"{named_part(call.recording)} ({call.case})"
