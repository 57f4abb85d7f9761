"""A batch's progress, totals and failures, above the list of calls."""

from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from app.batches.files import BatchFile
from app.batches.queue import Batch
from app.batches.summary import chance_sentence, summarise, tally
from app.outcome.numbers import percent
from app.records import Failure
from forensics_gui.dialogs.raw_format import ask_raw_format
from forensics_gui.pages.calls.batches import Batches
from forensics_gui.session.facts import when
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.banner import Banner
from forensics_gui.widgets.exports import Exports, Writer
from forensics_gui.widgets.layout import column, row
from forensics_gui.widgets.progress import JobProgress
from forensics_gui.widgets.text import ElidedLabel, button, label

_REDRAW_MS = 1000  # known files finish faster than a long list can be read


class BatchBar(QWidget):
    advanced = Signal()  # more calls have been stored; at most once a second

    def __init__(self, session: WindowSession, batches: Batches) -> None:
        super().__init__()
        self._session, self._batches = session, batches
        self.title = ElidedLabel("muted")
        self.exports = Exports(session, self._exported)
        self.resume_button = button("Res&ume", self._resume, "primary")
        self.raw_button = button("Read headerless f&iles as…", self._ask_raw_format)
        self.retry_button = button("Re&try errors", self._retry)
        self.hide_button = button("Hide", partial(batches.show, None))
        self.totals = Banner("heading", self.raw_button, self.retry_button, self.resume_button)
        foot = row((self.title, 1), label("Export", "muted"), self.exports, self.hide_button)
        self.totals.lines.addLayout(foot)
        self.work = JobProgress(session.threads.casework, "Searching")
        self.setLayout(column(self.totals, self.work))
        self.hide()

        self._redraw = QTimer(self, singleShot=True, interval=_REDRAW_MS)
        self._redraw.timeout.connect(self._show)
        self._redraw.timeout.connect(self.advanced)
        batches.advanced.connect(lambda: self._redraw.isActive() or self._redraw.start())
        batches.changed.connect(self._show)
        batches.started.connect(self.work.follow)

    def _resume(self) -> None:
        if self._batches.shown is not None:
            self._batches.resume(self._batches.shown)

    def _retry(self) -> None:
        if self._batches.shown is not None:
            self._batches.retry(self._batches.shown)

    def _headerless(self) -> list[BatchFile]:
        files = self._batches.files.values()
        return [f for f in files if isinstance(f.result, Failure) and f.result.headerless]

    def _ask_raw_format(self) -> None:
        """Ask for each suffix apart, since a folder may mix formats. Cancel skips that suffix."""
        if (batch := self._batches.shown) is not None:
            self._ask_about(batch, self._headerless())

    def _ask_about(self, batch: int, files: list[BatchFile]) -> None:
        if files:
            alike = [file.id for file in files if _ending(file) == _ending(files[0])]
            retry = partial(self._batches.retry, batch, file_ids=alike)
            rest = [file for file in files if _ending(file) != _ending(files[0])]
            dialog = ask_raw_format(self, self._session, files[0].path, retry)
            dialog.finished.connect(lambda: self._ask_about(batch, rest))

    def _exported(self) -> tuple[str, Writer] | None:
        from app.batches.export import export_batch  # the window's start needn't wait for it

        batch = self._batches.batch
        if batch is None:
            return None
        return batch.name, partial(export_batch, self._session.workspace, batch.id)

    def _show(self) -> None:
        batch, files = self._batches.batch, list(self._batches.files.values())
        self.setVisible(batch is not None)
        if batch is None:
            return
        failures = [file.result for file in files if isinstance(file.result, Failure)]
        totals = tally(summarise(files)) if files else "Reading the batch…"
        self.title.setText(batch_title(batch))
        self.totals.say("plain", totals, chance_sentence(files), [*map(_named, failures)])
        running = batch.id in self._batches.due
        idle = not (running or self._session.workspace.read_only)
        self.resume_button.setVisible(idle and any(file.result is None for file in files))
        self.retry_button.setVisible(idle and bool(failures))
        self.raw_button.setVisible(idle and bool(self._headerless()))
        self.hide_button.setEnabled(not running)


def batch_title(batch: Batch) -> str:
    options = batch.options
    kind = "closed set" if options.closed_set else f"false leads {percent(options.false_lead_rate)}"
    state = " · unfinished" if batch.waiting else ""
    return f"Batch {batch.id}: {batch.name} · {kind} · {when(batch.added_at)}{state}"


def _named(failure: Failure) -> str:
    """The reason names the file, but not the subfolder that it is in."""
    return f"{failure.name}: {failure.reason}" if "/" in failure.name else failure.reason


def _ending(file: BatchFile) -> str:
    """The file's suffix, unless it is digits: those are a time or a serial number."""
    suffix = file.path.suffix.lower()
    return suffix if len(suffix) <= 6 and suffix[1:2].isalpha() else ""
