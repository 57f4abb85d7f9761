"""Retention dates, legal holds and removed suspects of the whole workspace."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtWidgets import QLayout, QPushButton, QWidget

from app.privacy.holds import Hold
from app.privacy.retention import Retention
from app.privacy.subjects import LOOSE_RECORDINGS, NAME_IN_TEXTS, Subject
from forensics_gui.privacy.dialogs import ask_release, ask_retention
from forensics_gui.privacy.erasure_dialog import ErasureDialog
from forensics_gui.session.facts import when
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.layout import column, row
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import button, label

T = TypeVar("T")


class RetentionView(QWidget):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self.dates = Table[Retention](
            "Retention dates",
            [
                Column("Of", lambda each: _titled(each.subject)),
                Column("Until", lambda each: each.until.isoformat(), 10),
                Column("State", self._state, 10),
            ],
            lambda each: (each.subject.kind, each.subject.id),
            "Set a date with Manage, on a suspect, case, person or call.",
        )
        self.holds = Table[Hold](
            "Legal holds",
            [
                Column("On", lambda hold: _titled(hold.subject)),
                Column("Reason", lambda hold: hold.reason),
                Column("Placed by", lambda hold: hold.placed_by, 20),
                Column("Placed", lambda hold: when(hold.placed_at), 17),
            ],
            lambda hold: hold.id,
            "Place a hold with Manage, on a suspect, case, person or call.",
        )
        self.holds.keep_starts(1)
        self.removed = Table[Subject](
            "Removed, but not erased",
            [Column("Suspect", lambda each: each.name), Column("Id", lambda each: str(each.id), 8)],
            lambda subject: subject.id,
            "A suspect who leaves the gallery keeps their name and audio here until erased.",
        )
        erase = partial(ErasureDialog, self, session)
        self.date_button = self._for_row(
            self.dates, "Change the &date…", lambda each: ask_retention(self, session, each.subject)
        )
        self.due_button = self._for_row(self.dates, "&Erase…", lambda each: erase(each.subject))
        self.release_button = self._for_row(
            self.holds, "&Release…", partial(ask_release, self, session)
        )
        self.removed_button = self._for_row(self.removed, "Er&ase…", erase)
        self.loose_button = button("Erase &unfiled recordings…", lambda: erase(LOOSE_RECORDINGS))
        self.loose_button.setToolTip("Those that are neither a reference nor in a case")
        self.loose_button.setEnabled(not session.workspace.read_only)
        self.text_button = button("Erase a &name in texts…", lambda: erase(NAME_IN_TEXTS))
        self.text_button.setToolTip("In notes, file names and labels, one mention at a time")
        self.text_button.setEnabled(not session.workspace.read_only)
        dates = _section(self.dates, self.date_button, self.due_button)
        removed = _section(self.removed, self.removed_button, self.loose_button)
        holds = _section(self.holds, self.release_button, self.text_button)
        self.setLayout(column((row((dates, 3), (removed, 2), spacing=16), 3), (holds, 2)))
        session.retention_listed.connect(self._show_retention)

    def _for_row(self, table: Table[T], words: str, do: Callable[[T], object]) -> QPushButton:
        made = button(words, lambda: table.current and do(table.current))
        writable = not self._session.workspace.read_only
        table.picked.connect(lambda: made.setEnabled(writable and table.current is not None))
        made.setEnabled(False)
        return made

    def _state(self, retention: Retention) -> str:
        if not retention.due:
            return "Kept"
        return "Due, held" if self._session.retention.holds_on(retention.subject) else "⚠ Due"

    def _show_retention(self) -> None:
        retention = self._session.retention
        self.dates.renew(retention.dates)
        self.holds.renew(retention.holds)
        self.removed.renew(retention.removed)


def _section(table: QWidget, *buttons: QWidget) -> QLayout:
    return column(label(table.accessibleName(), "heading"), table, row(*buttons, None), spacing=6)


def _titled(subject: Subject) -> str:
    words = str(subject).removeprefix("the ")
    return words[0].upper() + words[1:]
