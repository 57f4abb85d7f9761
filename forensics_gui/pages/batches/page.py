"""The Batches page: a folder goes in, and its summary fills as the queue runs."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QComboBox, QStackedWidget

from app.batches.export import export_batch
from app.batches.files import BatchFile
from app.batches.queue import Batch
from app.batches.summary import ORDERS, Line, chance_sentence, summarise, tally
from app.outcome.numbers import percent
from app.records import Failure, Outcome
from forensics_gui.dialogs.raw_format import ask_raw_format
from forensics_gui.pages.batches.state import Batches
from forensics_gui.results.view import ResultView
from forensics_gui.session.facts import when
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.banner import Banner
from forensics_gui.widgets.empty import Empty
from forensics_gui.widgets.exports import Exports, Writer
from forensics_gui.widgets.file_dialogs import choose_folder
from forensics_gui.widgets.layout import column, panel, row, stack
from forensics_gui.widgets.progress import JobProgress
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.search_form import SearchForm
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import ElidedLabel, button, label

_REDRAW_MS = 400  # known files finish faster than a long table can be sorted


class BatchesPage(QStackedWidget):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self.batches = Batches(session)
        self.form = SearchForm(session, button("&Open a folder…", self.choose))
        self.choice = QComboBox()
        self.choice.setAccessibleName("Batch")
        self.choice.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.exports = Exports(session, self._exported)
        self.resume_button = button("Res&ume", self._resume, "primary")
        self.raw_button = button("Read headerless files &as…", self._ask_raw_format)
        self.retry_button = button("Re&try errors", self._retry)
        self.totals = Banner("heading", self.raw_button, self.retry_button, self.resume_button)
        self.work = JobProgress(session.threads.casework, "Searching")
        self.table = Table[Line]("Summary", _columns(), lambda line: line.file.id, "Reading…")
        self.table.allow_sorting()
        self.table.keep_starts(len(self.table.rows.columns) - 1)
        self.table.setAccessibleDescription("Enter opens the selected call's result.")
        self.filter = self.table.filter_box("Filter by call, suspect or note")
        self.note = label(wrap=True)
        self.open_button = button("Open result", self.open_result)
        summary = column(
            row((self.choice, 3), (self.filter, 1), label("Export", "muted"), self.exports),
            self.totals,
            self.work,
            (self.table, 1),
            row((self.note, 1), self.open_button),
        )
        self.empty = Empty(
            "Drop a folder of calls here",
            "Every file in it and in its subfolders is searched, and stored in the case named "
            "above. You can stop at any time, even close Trident, and resume later.",
            button("Open a folder…", self.choose, "primary"),
        )
        self._views = stack(self.empty, panel(summary))
        self.addWidget(panel(column(self.form, (self._views, 1), spacing=10)))

        self.result = ResultView(session)
        self.back_button = button("← &Summary", self.show_summary)
        self.previous_button = button("&Previous", partial(self._step, -1))
        self.next_button = button("&Next", partial(self._step, 1))
        self.place = ElidedLabel("heading")
        steps = row(self.back_button, (self.place, 1), self.previous_button, self.next_button)
        self.addWidget(panel(column(steps, (self.result, 1))))
        QShortcut(QKeySequence(QKeySequence.StandardKey.Back), self.back_button, self.show_summary)

        self._redraw = QTimer(self, singleShot=True, interval=_REDRAW_MS)
        self._redraw.timeout.connect(self._show_files)
        self.batches.advanced.connect(lambda: self._redraw.isActive() or self._redraw.start())
        self.batches.changed.connect(self._show_batches)
        self.batches.started.connect(self.work.follow)
        self.choice.activated.connect(lambda: self.batches.show(self.choice.currentData()))
        self.table.picked.connect(self._show_line)
        self.table.opened.connect(self.open_result)

    def choose(self) -> None:
        choose_folder(self, "A folder of calls", lambda folder: self.take([folder]))

    def take(self, paths: Sequence[Path]) -> None:
        self.show_summary()
        self.filter.clear()
        self.batches.add(paths, self.form.options())

    def show_summary(self) -> None:
        self.setCurrentIndex(0)
        self.table.setFocus()

    def open_result(self) -> None:
        if self.table.current is not None:
            self.setCurrentIndex(1)
            self._show_line()
            self.back_button.setFocus()

    def _step(self, rows: int) -> None:
        self.table.selectRow(self.table.currentIndex().row() + rows)

    def _resume(self) -> None:
        if self.batches.shown is not None:
            self.batches.resume(self.batches.shown)

    def _retry(self) -> None:
        if self.batches.shown is not None:
            self.batches.retry(self.batches.shown)

    def _headerless(self) -> list[BatchFile]:
        files = self.batches.files.values()
        return [f for f in files if isinstance(f.result, Failure) and f.result.headerless]

    def _ask_raw_format(self) -> None:
        """Ask for the format of files with the selected one's suffix: a folder may mix them."""
        files, line, batch = self._headerless(), self.table.current, self.batches.shown
        if files and batch is not None:
            example = line.file if line and line.file in files else files[0]
            alike = [f.id for f in files if _ending(f) == _ending(example)]
            retry = partial(self.batches.retry, batch, file_ids=alike)
            ask_raw_format(self, self._session, example.path, retry)

    def _exported(self) -> tuple[str, Writer] | None:
        batch = next((b for b in self.batches.batches if b.id == self.batches.shown), None)
        if batch is None:
            return None
        return batch.name, partial(export_batch, self._session.workspace, batch.id)

    def _show_batches(self) -> None:
        batches = self.batches.batches
        self.choice.clear()
        for batch in batches:
            self.choice.addItem(_title(batch), batch.id)
        self.choice.setCurrentIndex(self.choice.findData(self.batches.shown))
        self._views.setCurrentIndex(1 if batches else 0)
        self._show_files()

    def _show_files(self) -> None:
        files = list(self.batches.files.values())
        lines = summarise(files)
        outcomes = {line.outcome for line in lines}
        self.table.renew(lines)
        words = tally(lines) if lines else "Reading the batch…", chance_sentence(files)
        if words != (self.totals.headline.text(), self.totals.explanation.text()):
            self.totals.say("attention" if Outcome.LEAD in outcomes else "plain", *words)
        idle = not (self.batches.shown in self.batches.due or self._session.workspace.read_only)
        self.resume_button.setVisible(idle and None in outcomes)
        self.retry_button.setVisible(idle and Outcome.ERROR in outcomes)
        self.raw_button.setVisible(idle and bool(self._headerless()))

    def _show_line(self) -> None:
        line = self.table.current
        at, count = self.table.currentIndex().row(), len(self.table.rows.shown)
        self.note.setText(line.note if line else "")
        self.open_button.setEnabled(line is not None)
        if self.currentIndex() == 0:
            return
        if line is None:
            self.show_summary()
            return
        self.place.setText(f"{line.file.name} ({at + 1:,} of {count:,})")
        self.previous_button.setEnabled(at > 0)
        self.next_button.setEnabled(at + 1 < count)
        if line.search is not None:
            self.result.show_stored(line.search.id)
        elif isinstance(line.file.result, Failure):
            self.result.show_result(line.file.result)
        else:
            self.result.show_words("Not searched yet", f"{line.file.name} waits in the queue.")


def _ending(file: BatchFile) -> str:
    """The file's suffix, unless it is digits: those are a time or a serial number."""
    suffix = file.path.suffix.lower()
    return suffix if len(suffix) <= 6 and suffix[1:2].isalpha() else ""


def _title(batch: Batch) -> str:
    options = batch.options
    kind = "closed set" if options.closed_set else f"false leads {percent(options.false_lead_rate)}"
    state = " · unfinished" if batch.waiting else ""
    return f"{batch.id}. {batch.name} · {options.case} · {kind} · {when(batch.added_at)}{state}"


def _columns() -> list[Column[Line]]:
    def figure(title: str, letters: int, form: str) -> Column[Line]:
        value = ORDERS[title.lower()]
        return Column(
            title, lambda x: "" if value(x) is None else form.format(value(x)), letters, True, value
        )

    return [
        Column("Call", lambda line: line.file.name),
        Column("Outcome", lambda line: line.status, 12, order=ORDERS["outcome"]),
        Column("Suspect", lambda line: line.suspects, order=ORDERS["suspect"]),
        figure("Score", 7, "{:.3f}"),
        figure("Threshold", 10, "{:.3f}"),
        figure("Voices", 7, "{}"),
        figure("Speech", 8, "{:,.1f} s"),
        Column("Disguise", lambda line: line.disguise_text, 9, True, ORDERS["disguise"]),
        Column("Note", lambda line: line.note, order=lambda line: line.note or None),
    ]
