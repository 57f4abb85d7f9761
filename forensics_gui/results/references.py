"""The recordings of a known voice, to listen to one at a time."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QComboBox

from app.records import Recording
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.listening import Listening
from forensics_gui.widgets.text import tooltip
from forensics_gui.workers.jobs import LatestQuery


class References(Listening):
    def __init__(self, session: WindowSession, what: str = "reference") -> None:
        self.choice = QComboBox()
        self.choice.setAccessibleName(f"Which {what}")
        self.choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        super().__init__(session, what, self.choice)
        self.facts.hide()
        self._listing = LatestQuery(session.threads.queries)
        self._recordings: Sequence[Recording] = ()
        self._whose = ""
        self.choice.currentIndexChanged.connect(self._show_chosen)

    def show_voice(
        self, whose: str, fetch: Callable[[], Sequence[Recording]], play: bool = False
    ) -> None:
        """`fetch` runs in the background."""
        self.forget()
        self._whose = whose
        self._listing.ask(fetch, partial(self._show_recordings, play))

    def show_like(self, other: "References") -> None:
        """Offer the same recordings as `other`, and start with the one that it shows."""
        self.forget()
        self._whose = other._whose
        self._show_recordings(False, other._recordings)
        self.choice.setCurrentIndex(other.choice.currentIndex())

    def forget(self) -> None:
        self._listing.forget()
        self._recordings = ()
        self.clear("")
        self.choice.clear()

    def _show_recordings(self, play: bool, recordings: Sequence[Recording]) -> None:
        self._recordings, count = recordings, len(recordings)
        self.choice.addItems([f"{number + 1} of {count}" for number in range(count)])
        self.choice.setVisible(count > 1)
        if not recordings:
            self.clear("There is nothing left to listen to.")
        elif play:
            self.toggle()

    def _show_chosen(self, index: int) -> None:
        if index >= 0:
            self.show_recording(self._recordings[index], self._whose)
            self.choice.setToolTip(tooltip(self._recordings[index].name))
