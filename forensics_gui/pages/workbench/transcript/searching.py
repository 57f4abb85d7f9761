"""Searching the transcripts of all a case's calls."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from app.outcome.numbers import counted
from app.transcripts import find_words
from app.transcripts.records import Line, Match, machine_made
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.form import line
from forensics_gui.widgets.layout import column, row
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import button, caption, label
from forensics_gui.widgets.waveform import clock
from forensics_gui.workers.jobs import LatestQuery
from models.transcription.words import plain, word_spans

_WORDS_BEFORE = 4


class SearchDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        session: WindowSession,
        go: Callable[[Match], None],
        lines: list[Line],
    ) -> None:
        super().__init__(parent.window())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Search the transcripts")
        self._lines, self._go, self._query = lines, go, LatestQuery(session.threads.queries)
        self.words = line()
        columns: list[Column[Match]] = [
            Column("Call", lambda match: str(match.line.call), 4),
            Column("At", lambda match: clock(match.line.times[match.word][0]), 7),
            Column("Voice", lambda match: match.line.voice, 12),
            Column("Line", _context),
        ]
        self.table = Table("Matches", columns, lambda match: (match.line.id, match.word))
        self.table.keep_starts(3)
        done = len({each.call for each in lines})
        calls = counted(session.overview.call_count if session.overview else done, "call")
        said = f"With a transcript: {done} of {calls}. {machine_made(lines) if lines else ''}"
        show = button("&Go to it", self._open, "primary")
        show.setDefault(True)
        self.setLayout(
            column(
                row(caption("&Words", self.words), (self.words, 1)),
                (self.table, 1),
                label(said, "muted", wrap=True),
                row(None, button("Close", self.reject), show),
                margin=16,
            )
        )
        self.resize(820, 440)
        self.words.setFocus()
        self.words.textChanged.connect(self._find)
        self.table.opened.connect(self._open)
        self.finished.connect(self._query.forget)

    def _find(self, words: str) -> None:
        self._query.forget()
        self.table.say_when_empty("No transcript has that." if plain(words) else "")
        if plain(words):
            self._query.ask(partial(find_words, self._lines, words), self.table.fill)
        else:
            self.table.fill([])

    def _open(self) -> None:
        if match := self.table.current:
            self.accept()
            self._go(match)


def _context(match: Match) -> str:
    """The line from just before the match, so that a long one doesn't hide it."""
    first, text = max(match.word - _WORDS_BEFORE, 0), match.line.text
    return "…" * bool(first) + text[word_spans(text)[first][0] :]
