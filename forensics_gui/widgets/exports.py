"""The buttons that save a batch or a case as CSV or JSON."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Protocol

from PySide6.QtWidgets import QWidget

from app.job import Job
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.file_dialogs import choose_target
from forensics_gui.widgets.layout import row
from forensics_gui.widgets.text import button

_MASKS = "Suspects who aren't involved in the case are masked."


class Writer(Protocol):
    def __call__(self, path: Path, *, job: Job, overwrite: bool) -> None: ...


class Exports(QWidget):
    def __init__(
        self, session: WindowSession, subject: Callable[[], tuple[str, Writer] | None]
    ) -> None:
        """`subject` gives the name of what is selected, and how to write it."""
        super().__init__()
        self._session, self._subject = session, subject
        self.csv_button = button("CSV…", partial(self._ask, "CSV"))
        self.json_button = button("JSON…", partial(self._ask, "JSON"))
        self.csv_button.setToolTip("Export the searches for a spreadsheet, a row for each voice")
        self.json_button.setToolTip("Export the searches for a script, with their candidates")
        self.setLayout(row(self.csv_button, self.json_button))

    def _ask(self, kind: str) -> None:
        if subject := self._subject():
            choose_target(self, kind, subject[0], "searches", partial(self._write, *subject))

    def _write(self, name: str, write: Writer, path: Path, overwrite: bool) -> None:
        self._session.run(
            "Exporting",
            lambda job: write(path, job=job, overwrite=overwrite),
            lambda _: self._session.tell(
                f"The searches of {name} are in {path}", [_MASKS], file=path
            ),
        )
