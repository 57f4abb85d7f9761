"""Archived calls that seem to share a speaker, whichever cases they are in."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget

from app.cases.archive import list_archive
from app.cases.calls import find_call
from app.cases.links import link_calls
from app.errors import CaseworkError
from app.job import Job
from app.outcome.archive import link_count
from app.outcome.excerpts import named_part
from app.outcome.findings import voice_title
from app.outcome.numbers import counted
from app.outcome.rates import link_rates
from app.records import ArchivedCall, CallLink, LinkedCalls, Linking
from app.workspace import Workspace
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
        self._titles: dict[int, str] = {}  # of the linked calls, by their ids in the archive
        self.outcome = Banner("heading")
        self.groups = Table[LinkedCalls](
            "Groups of linked calls",
            [
                Column("Group, by its first call", lambda group: self._titles[group.calls[0].id]),
                Column("Calls", lambda group: f"{len(group.calls):,}", 5, numeric=True),
            ],
            lambda group: group.calls[0].id,
        )
        self.links = Table[CallLink](
            "Links of the group",
            [
                Column("Call", lambda link: self._titles[link.first.id]),
                Column("Linked with", lambda link: self._titles[link.second.id]),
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
        workspace = self._session.workspace

        def work(job: Job) -> tuple[Linking, dict[int, str]] | CaseworkError:
            try:
                linking = link_calls(workspace, job=job)
            except CaseworkError as error:
                return error
            calls = (call for group in linking.groups for call in group.calls)
            return linking, {call.id: _title(workspace, call) for call in calls}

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

    def _show_linking(self, found: tuple[Linking, dict[int, str]] | CaseworkError) -> None:
        if isinstance(found, CaseworkError):
            self._say("Calls can't be linked", str(found))
            return
        linking, titles = found
        self._titles |= titles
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
            self.call.show_recording(link.first.recording, self._titles[link.first.id])
            self.reference.show_recording(link.second.recording, self._titles[link.second.id])

    def _want_suspect(self) -> None:
        if self.groups.current is not None:
            dialog = CallerDialog(self, self._session.suspects, self.groups.current.calls)
            enrol = self._gallery.enrol_calls
            dialog.accepted.connect(lambda: enrol(dialog.name.text(), dialog.clips))
            dialog.open()


def _threshold(link: CallLink) -> str:
    return f"{link.threshold:.3f}" + ", extrapolated" * link.extrapolated


def _title(workspace: Workspace, archived: ArchivedCall) -> str:
    """Such as "Call 3, Voice 2 (Heron)". A voice that its case no longer holds goes by its file."""
    call = find_call(workspace, archived.case, archived.recording.sha256)
    voices = (f for f in (call.findings if call else ()) if archived.search_id in f.searches)
    return f"{next(map(voice_title, voices), named_part(archived.recording))} ({archived.case})"
