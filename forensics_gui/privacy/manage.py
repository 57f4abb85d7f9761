"""The Manage menu of a suspect, case, person or call: its retention date, hold and erasure."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton

from app.privacy.subjects import Subject
from forensics_gui.session.state import WindowSession
from forensics_gui.workers.jobs import in_one_step

_RETENTION, _HOLD, _ERASE = "Re&tention date…", "Legal &hold…", "&Erase…"


class ManageButton(QPushButton):
    def __init__(self, session: WindowSession, **first: Callable[[], object]) -> None:
        super().__init__("&Manage")
        self.subject: Subject | None = None
        self.look_up: Callable[[], Subject] | None = None  # for a subject that must be read first
        self._session = session
        menu = QMenu(self)
        for words, do in first.items():
            menu.addAction(f"&{words.capitalize()}…").triggered.connect(lambda _=False, do=do: do())
        menu.addSeparator()
        for words in (_RETENTION, _HOLD, _ERASE):
            menu.addAction(words).triggered.connect(partial(self._ask, words))
        self.setMenu(menu)
        self.setEnabled(not session.workspace.read_only)

    def _ask(self, words: str, *_: object) -> None:
        from forensics_gui.privacy.dialogs import ask_hold, ask_retention  # slow to import
        from forensics_gui.privacy.erasure_dialog import ErasureDialog

        asks: dict[str, Callable[..., object]] = {
            _RETENTION: ask_retention,
            _HOLD: ask_hold,
            _ERASE: ErasureDialog,
        }
        ask = partial(asks[words], self, self._session)
        if self.subject is not None:
            ask(self.subject)
        elif self.look_up is not None:
            self._session.threads.queries.submit(in_one_step(self.look_up), ask)
