"""Asking for a passphrase. It is held only until its dialog closes."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from app.encryption import check_new_passphrase
from app.errors import CaseworkError
from app.job import Job
from forensics_gui.widgets.form import Form, Task, password_field
from forensics_gui.workers.jobs import Jobs

T = TypeVar("T")


class NewPassphrase:
    """Two fields for a new passphrase, since a typing slip would lock its owner out."""

    def __init__(self) -> None:
        self._first, self._second = password_field(), password_field()
        self.fields: dict[str, QWidget] = {"New &passphrase": self._first, "&Again": self._second}

    def typed(self) -> str:
        if self._first.text() != self._second.text():
            raise CaseworkError("The two passphrases differ. Type both again.")
        check_new_passphrase(self._first.text())
        return self._first.text()


def unlock(
    parent: QWidget,
    jobs: Jobs,
    what: str,
    work: Callable[[str, Job], T],
    done: Callable[[T], object],
) -> None:
    """Asks until `work` accepts the passphrase, or the analyst gives up."""
    field = password_field()

    def prepare() -> Task[T]:
        typed = field.text()
        return lambda job: work(typed, job)

    form = Form(parent, jobs, "Unlock", f"{what} is encrypted.", {"&Passphrase": field}, "Unlock")
    form.ask(prepare, done)
