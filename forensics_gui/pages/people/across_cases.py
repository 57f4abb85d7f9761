"""Archived calls that seem to share a speaker, whichever cases they are in."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget

from app.cases.archive import list_archive
from app.cases.links import link_calls
from app.errors import CaseworkError
from app.job import Job
from app.outcome.archive import link_count
from app.outcome.excerpts import named_part
from app.outcome.numbers import counted
from app.outcome.rates import link_rates
from app.records import ArchivedCall, CallLink, LinkedCalls, Linking
from forensics_gui.dialogs.enrol import CallerDialog
from forensics_gui.session.gallery import GalleryActions
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.banner import Banner
from forensics_gui.widgets.empty import Empty
from forensics_gui.widgets.layout import column, panel, row
from forensics_gui.widgets.listening import Listening
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import button
from forensics_gui.workers.jobs import LatestQuery


class AcrossCases(QStackedWidget):
    def __init__(self, session: WindowSession, gallery: GalleryActions) -> None:
        super().__init__()
        self._session, self._gallery = session, gallery
        self._archive = LatestQuery(session.threads.queries)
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
        session.cases_listed.connect(self._link_if_outdated)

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
        def listed(archive: list[ArchivedCall]) -> None:
            if (now := (archive, self._session.engine)) != self._linked:
                self._linked = now
                self.link()

        if self.isVisible():
            self._archive.ask(lambda: list_archive(self._session.workspace), listed)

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
            self.outcome.say("plain", link_count(linking), words, linking.warnings)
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
            dialog = CallerDialog(self, self._session.suspects, self.groups.current.calls)
            enrol = self._gallery.enrol_calls
            dialog.accepted.connect(lambda: enrol(dialog.name.text(), dialog.clips))
            dialog.open()


def _threshold(link: CallLink) -> str:
    return f"{link.threshold:.3f}" + ", extrapolated" * link.extrapolated


def _named(call: ArchivedCall) -> str:
    return f"{named_part(call.recording)} ({call.case})"
