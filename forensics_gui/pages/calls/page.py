"""The Calls place: the case's calls in a list, or one of them in the workbench."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from app.cases.calls import find_call
from app.identify import SearchOptions, identify_voices
from app.intake import Excerpt, Source
from app.job import Job
from app.records import Failure, Search
from forensics_gui.dialogs.calls import import_records
from forensics_gui.dialogs.raw_format import FormatQuestions
from forensics_gui.pages.calls.batches import Batches
from forensics_gui.pages.calls.listing import Listing
from forensics_gui.pages.workbench.opening import Item
from forensics_gui.pages.workbench.page import WorkbenchPage
from forensics_gui.playback.sound import looks_like_sound
from forensics_gui.session.gallery import GalleryActions
from forensics_gui.session.notice import Remedy
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.file_dialogs import choose_folder, choose_recordings
from forensics_gui.widgets.layout import column, stack
from forensics_gui.widgets.progress import JobProgress
from forensics_gui.widgets.search_form import SearchForm
from forensics_gui.widgets.text import button
from models.selection import Selection

_RECORDS = (".csv", ".tsv")


class CallsPage(QWidget):
    def __init__(self, session: WindowSession, gallery: GalleryActions) -> None:
        super().__init__()
        self._session = session
        self._formats = FormatQuestions(self, session)
        self._records: list[tuple[str, Path]] = []  # with their cases; they wait for their calls
        self.form, self.batches = SearchForm(self, session), Batches(session)
        self.workbench = WorkbenchPage(session, gallery, self.form)
        self.listen_button = button("Li&sten first…", self.listen_first)
        self.listen_button.setToolTip("Hear a recording and correct its voices before any search")
        ways = (
            self.form.opener(),
            self.listen_button,
            button("Add a f&older…", self.choose_folder),
            button("&Add calls…", self.choose, "primary"),
        )
        self.listing = Listing(session, self.batches, self.choose, *ways)
        self.table = self.listing.table
        self.work = JobProgress(session.threads.casework, "Reading the call")
        self.stack = stack(self.listing, self.workbench)
        self.setLayout(column(self.work, (self.stack, 1)))
        self.main_control: QWidget = self.table

        bench, opener = self.workbench.bench, self.workbench.opener
        opener.started.connect(self.work.follow)
        opener.opened.connect(self._show_workbench)
        bench.changed.connect(lambda: None if bench.document else self.show_list())
        self.workbench.left.connect(self.show_list)
        self.workbench.stepped.connect(lambda by: self.table.read_all(partial(self._step, by)))
        self.table.opened.connect(self._open_current)
        session.workbench_wanted.connect(self.open)
        self.batches.stopped.connect(self._import_records)

    @property
    def drop_hint(self) -> str:
        return "Drop to listen before searching" if self._listening else "Drop to add to the case"

    @property
    def _listening(self) -> bool:
        """Whether the workbench shows a recording that is no call yet."""
        document = self.workbench.bench.document
        return self.workbench.isVisible() and document is not None and not document.answers

    def choose(self) -> None:
        choose_recordings(self, "Add calls", self.take)

    def choose_folder(self) -> None:
        choose_folder(self, "A folder of calls", lambda folder: self.take([folder]))

    def listen_first(self) -> None:
        choose_recordings(self, "Listen before searching", self.open)

    def take(self, paths: Sequence[Path]) -> None:
        """One call is searched and opened, and more are a batch. A CSV file holds call records."""
        calls = [path for path in paths if path.suffix.lower() not in _RECORDS]
        self._records += [(self._session.case, path) for path in paths if path not in calls]
        if calls and self._listening:
            self.workbench.take(calls)
        elif len(calls) > 1 or (calls and calls[0].is_dir()):
            self.show_list()
            self.batches.add(calls, self.form.options())
            return
        elif calls:
            self._search(calls[0], self.form.options())
        if not self.batches.due:
            self._import_records()

    def open(self, items: Sequence[Item]) -> None:
        """Open files, recordings or stored searches in the workbench, without searching."""
        if cases := [item.case for item in items if isinstance(item, Search)]:
            self._session.open_case(cases[0])
        self.workbench.opener.open(items, alone=True)

    def open_call(self, number: int, finding: int | None = None) -> None:
        self.workbench.opener.open_call(number, finding)

    def show_list(self) -> None:
        if self.stack.currentWidget() is not self.listing:
            self.stack.setCurrentWidget(self.listing)
            self._start_at(self.table)

    def resume(self, before: "CallsPage") -> None:
        """Take over the search options and unsaved edits of the same workspace's earlier page."""
        self.form.kind.setCurrentIndex(before.form.kind.currentIndex())
        self.form.rate.setCurrentIndex(before.form.rate.currentIndex())
        self.workbench.opener.resume(before.workbench.bench)

    def _show_workbench(self) -> None:
        document = self.workbench.bench.document
        if document and document.call and self._row_of(document.call.number) is not None:
            self.table.select(document.call.number)
        self.stack.setCurrentWidget(self.workbench)
        self._start_at(self.workbench.deck.timeline)

    def _start_at(self, widget: QWidget) -> None:
        self.main_control = widget
        if self.isVisible():
            widget.setFocus()

    def _row_of(self, number: int) -> int | None:
        return next((n for n, c in enumerate(self.table.rows.shown) if c.number == number), None)

    def _open_current(self) -> None:
        if self.table.current is not None:
            self.open_call(self.table.current.number)

    def _step(self, by: int) -> None:
        """Open the next or previous call of the list, as that is filtered and sorted."""
        document, calls = self.workbench.bench.document, self.table.rows.shown
        at = self._row_of(document.call.number) if document and document.call else None
        if at is not None and 0 <= at + by < len(calls):
            self.open_call(calls[at + by].number)

    def _search(self, source: Source, options: SearchOptions) -> None:
        session = self._session

        def work(job: Job) -> None:
            found = identify_voices(session.workspace, source, options, job)
            if isinstance(found, Failure):
                sound = found.headerless and looks_like_sound(source)
                session.post(partial(self._refused, source, options, found, sound))
            else:
                call = find_call(session.workspace, options.case, found.best.recording.sha256)
                session.post(partial(searched, found.best, call.number if call else None))

        def searched(best: Search, number: int | None) -> None:
            session.device_known.emit(best.device)
            if number and session.case == options.case:
                self.open_call(number)
            session.list_cases()
            session.refresh_case()

        self.work.follow(session.run("Searching", work, lambda _: None))

    def _refused(self, source: Source, options: SearchOptions, why: Failure, sound: bool) -> None:
        """`sound` is whether a file without a header looks like audio."""
        self.show_list()  # or the last call's answer would pass for this one's
        if not (why.headerless and isinstance(source, Path)):
            self._session.tell(why.reason, tone="error")
            return

        def ask() -> None:
            self._formats.ask(
                source, lambda raw: self._search(Excerpt(source, Selection(raw=raw)), options)
            )

        if sound:
            ask()
        else:
            remedy = Remedy("Choose the format…", ask)
            self._session.tell(why.reason, tone="error", remedies=(remedy,))

    def _import_records(self) -> None:
        waiting, self._records = self._records, []
        for case, path in waiting:
            import_records(self, self._session, case, path)
