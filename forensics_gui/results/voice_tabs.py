"""A tab for each voice of a recording that was searched, with its answer."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QTabBar

from app.cases import get_group
from app.outcome import short_answer
from app.records import Search, SearchGroup
from forensics_gui.session.state import WindowSession
from forensics_gui.workers.jobs import LatestQuery


class VoiceTabs(QTabBar):
    picked = Signal(object)  # that voice's search

    def __init__(self, session: WindowSession) -> None:
        super().__init__(expanding=False, drawBase=False, elideMode=Qt.TextElideMode.ElideRight)
        self.setAccessibleName("Voices")
        self._session = session
        self._searches: tuple[Search, ...] = ()
        self._reading = LatestQuery(session.threads.queries)
        self.currentChanged.connect(lambda index: self.picked.emit(self._searches[index]))

    def show_group_of(self, search: Search | None) -> None:
        """Show a tab for each voice of the search's group, or hide if it has only one."""
        self._reading.forget()
        if search is not None and any(each.id == search.id for each in self._searches):
            self._show(SearchGroup(self._searches), search)
            return
        self._searches = ()
        self.hide()
        if search and search.choice and (search.choice.voice_count > 1 or search.choice.excluded):
            self._reading.ask(
                lambda: get_group(self._session.workspace, search.id),
                lambda group: self._show(group, search),
            )

    def _show(self, group: SearchGroup, current: Search) -> None:
        excluded = current.choice.excluded if current.choice else ()
        texts = [f"{each.label or 'Voice'} · {short_answer(each)}" for each in group.searches]
        texts += [f"{voice.label} · Excluded" for voice in excluded]
        self.blockSignals(True)
        if group.searches != self._searches:
            self._searches = group.searches
            while self.count():
                self.removeTab(0)
            for number, text in enumerate(texts):
                self.addTab(text.replace("&", "&&"))
                self.setTabEnabled(number, number < len(group.searches))
        self.setCurrentIndex([each.id for each in group.searches].index(current.id))
        self.blockSignals(False)
        self.show()
