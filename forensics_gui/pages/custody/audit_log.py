"""The audit log, the head of its chain, and the check of the whole workspace against it."""

from datetime import UTC, datetime, time
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication, QShowEvent
from PySide6.QtWidgets import QComboBox, QWidget

from app.audit import Action
from app.audit.records import Entry, LogFilter
from app.audit.verify import Verification, verify
from app.audit.wording import TITLES
from app.errors import CaseworkError
from app.outcome.numbers import utc
from forensics_gui.pages.custody.log import Log
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.banner import Banner
from forensics_gui.widgets.form import captioned, line, typed_date
from forensics_gui.widgets.layout import column, panel, row
from forensics_gui.widgets.progress import JobProgress
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import FilterBox, Table
from forensics_gui.widgets.text import ElidedLabel, button, label, suggest

_PAUSE_MS = 250  # after the last keystroke, before the log is read again
_MOST_DAMAGES = 200  # to list; a longer label is slow to lay out


class AuditLogView(QWidget):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session, self.log = session, Log(session)
        self.head = ElidedLabel()
        self.copy_button = button("Copy", self._copy_head)
        self.copy_button.setToolTip("Keep the head elsewhere, to show later that nothing was cut")
        self.earlier_head = line(hint="An earlier head (optional)")
        self.earlier_head.setAccessibleName("An earlier head")
        self.earlier_head.setToolTip("Such as a report's. Verify checks that the log still has it")
        self.verify_button = button("Verif&y", self.verify, "primary")
        self.work = JobProgress(session.threads.casework, "Verifying the workspace")
        self.verdict = Banner("heading")
        self.verdict.hide()

        self.text = FilterBox(clearButtonEnabled=True, placeholderText="A name, a file, a hash")
        self.who, self.case = line(hint="Anyone"), line(hint="Any case")
        self.since, self.until = line(hint="YYYY-MM-DD"), line(hint="YYYY-MM-DD")
        self.action = QComboBox()
        self.action.addItem("Any action", None)
        for action, title in sorted(TITLES.items(), key=lambda pair: pair[1]):
            self.action.addItem(title, str(action))
        fields = {"&Text": self.text, "&Who": self.who, "&Action": self.action, "&Case": self.case}
        dates = {"F&rom (UTC)": self.since, "T&o (UTC)": self.until}
        self.table = Table[Entry](
            "Audit log",
            [
                Column("Entry", lambda entry: f"{entry.number:,}", 8, numeric=True),
                Column("Time (UTC)", lambda entry: f"{entry.at:%Y-%m-%d %H:%M:%S}", 17),
                Column("Who", lambda entry: entry.who, 18),
                Column("Action", lambda entry: entry.title, 14),
                Column("Case", lambda entry: entry.case or "", 16),
                Column("What", lambda entry: entry.text),
            ],
            lambda entry: entry.number,
        )
        self.table.keep_starts(5)
        self.entry, self.count = label(wrap=True), label(role="muted")
        self.older_button = button("Show ol&der", self.log.read_older)
        checking = (self.earlier_head, 1), self.verify_button
        self.setLayout(
            column(
                panel(row((self.head, 4), self.copy_button, *checking, margin=8), "card"),
                self.work,
                self.verdict,
                row((captioned(fields), 3), (captioned(dates), 1)),
                (self.table, 1),
                row((self.entry, 1), self.count, self.older_button, spacing=12),
            )
        )

        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self.filter)
        for typed in (self.text, self.who, self.case, self.since, self.until):
            typed.textChanged.connect(lambda: self._pause.start())
            typed.returnPressed.connect(self.filter)
        self.action.currentIndexChanged.connect(self.filter)
        self.log.changed.connect(self._show_entries)
        self.table.picked.connect(self._show_entry)
        self.table.verticalScrollBar().valueChanged.connect(self._read_at_end)
        self.work.stopped.connect(lambda: self.verify_button.setEnabled(True))
        session.logged.connect(self._show_head)
        session.cases_listed.connect(lambda: suggest(self.case, [c.name for c in session.cases]))
        self._show_head()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.filter()  # names are looked up as it is read, and may have changed

    def filter(self) -> None:
        self._pause.stop()
        try:
            since, until = typed_date(self.since.text()), typed_date(self.until.text())
        except CaseworkError as error:
            self.log.refuse(str(error))
            return
        action = self.action.currentData()
        where = LogFilter(
            actions=(Action(action),) if action else (),
            case=self.case.text().strip(),
            who=self.who.text().strip(),
            since=datetime.combine(since, time.min, UTC) if since else None,
            until=datetime.combine(until, time.max, UTC) if until else None,
            text=self.text.text().strip(),
        )
        self.log.show(where)

    def verify(self) -> None:
        if self.work.job is None:
            head = self.earlier_head.text().strip() or None
            work = partial(verify, self._session.workspace, head=head)
            self.verdict.hide()
            self.verify_button.setEnabled(False)
            self.work.follow(self._session.run("Verifying", work, self._show_verdict))

    def _show_verdict(self, found: Verification) -> None:
        damages = [damage.text for damage in found.damages[:_MOST_DAMAGES]]
        if more := len(found.damages) - len(damages):
            damages.append(f"And {more:,} more, which the command `trident verify` lists.")
        words = " ".join((f"Checked at {utc(datetime.now(UTC))}.", *found.notes))
        self.verdict.show()
        self.verdict.say("plain" if found.sound else "error", found.sentence, words, damages)

    def _show_head(self) -> None:
        head = self._session.head
        self.head.setText(
            f"Head: entry {head.number:,}, {head.sha256}" if head else "No log is stored."
        )
        self.copy_button.setEnabled(head is not None)
        if self.isVisible():
            self.log.read_newer()

    def _copy_head(self) -> None:
        if head := self._session.head:
            QGuiApplication.clipboard().setText(head.sha256)

    def _read_at_end(self, place: int) -> None:
        if 0 < place == self.table.verticalScrollBar().maximum():
            self.log.read_older()

    def _show_entries(self) -> None:
        log = self.log
        self.table.say_when_empty(
            log.problem or ("Reading…" if log.reading else "No entry passes.")
        )
        if log.entries is not self.table.rows.all:
            self.table.renew(log.entries)
        count = f"{len(log.entries):,} shown"
        self.count.setText("Reading…" if log.reading else count)
        self.older_button.setEnabled(not (log.reading or log.complete))

    def _show_entry(self) -> None:
        entry = self.table.current
        self.entry.setText(f"{entry.text}\nSHA-256 {entry.sha256}" if entry else "")
