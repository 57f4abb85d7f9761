"""A transcript as text, in which one word is current."""

from bisect import bisect_right
from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from app.transcripts.records import Line
from forensics_gui.theme import colours_of
from forensics_gui.widgets.waveform import clock
from models.transcription.words import word_spans
from models.units import Range

_MARGIN_S = 0.12  # around a word, since its times are approximate
_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


def with_margin(span: Range) -> Range:
    return max(span[0] - _MARGIN_S, 0.0), span[1] + _MARGIN_S


class Words(QPlainTextEdit):
    wanted = Signal(object)  # the range to play

    def __init__(self) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.lines: Sequence[Line] = ()
        flags = Qt.TextInteractionFlag
        self.setTextInteractionFlags(flags.TextSelectableByMouse | flags.TextSelectableByKeyboard)
        self.setAccessibleName("Machine-made transcript")
        self.setAccessibleDescription("Enter plays the word, and Shift+Enter its line.")

    @property
    def place(self) -> tuple[int, int]:
        """The index of the current line, and of its word. Before the first word, that is -1."""
        start = self.textCursor().selectionStart()
        block = self.document().findBlock(start)
        starts = [first for first, _ in self._spans(block.blockNumber())]
        return block.blockNumber(), bisect_right(starts, start - block.position()) - 1

    @property
    def line(self) -> Line | None:
        return self.lines[self.place[0]] if self.lines else None

    def show_lines(self, lines: Sequence[Line]) -> None:
        """The current line stays so, if it is among them."""
        current, scrolled = self.line, self.verticalScrollBar().value()
        self.lines = lines
        self.clear()
        cursor, muted = QTextCursor(self.document()), QTextCharFormat()
        muted.setForeground(QColor(colours_of(self).muted))
        cursor.beginEditBlock()
        for number, line in enumerate(lines):
            cursor.insertText("\n" * bool(number) + _heading(line), muted)
            cursor.insertText(line.text, QTextCharFormat())
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)
        if current and self.go_to(current.id, 0):
            self.verticalScrollBar().setValue(scrolled)

    def go_to(self, line_id: int, word: int) -> bool:
        """Returns whether that line is shown."""
        number = next((n for n, line in enumerate(self.lines) if line.id == line_id), None)
        if number is not None:
            self._select(number, word)
        return number is not None

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and not self.textCursor().hasSelection():
            self._play(whole_line=False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, held = Qt.Key(event.key()), event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._play(whole_line=held == Qt.KeyboardModifier.ShiftModifier)
        elif key in _STEPS and not held and self.lines:
            self._step(_STEPS[key])
        else:
            super().keyPressEvent(event)

    def _step(self, by: int) -> None:
        number, word = self.place
        if 0 <= word + by < len(self.lines[number].times):
            self._select(number, word + by)
        elif 0 <= number + by < len(self.lines):
            self._select(number + by, 0 if by > 0 else len(self.lines[number + by].times) - 1)

    def _play(self, whole_line: bool) -> None:
        if not self.lines:
            return
        number, word = self.place
        if whole_line or word < 0:
            self.wanted.emit(with_margin(self.lines[number].span))
        else:
            self._select(number, word)
            self.wanted.emit(with_margin(self.lines[number].times[word]))

    def _select(self, number: int, word: int) -> None:
        block, spans = self.document().findBlockByNumber(number), self._spans(number)
        start, end = spans[min(word, len(spans) - 1)]
        cursor = QTextCursor(block)
        cursor.setPosition(block.position() + start)
        cursor.setPosition(block.position() + end, QTextCursor.MoveMode.KeepAnchor)
        self.setTextCursor(cursor)

    def _spans(self, number: int) -> list[tuple[int, int]]:
        """Where a line's words stand in its block. Qt counts in UTF-16, where an emoji is two."""
        line = self.lines[number]

        def position(at: int) -> int:
            return len((_heading(line) + line.text[:at]).encode("utf-16-le")) // 2

        return [(position(start), position(end)) for start, end in word_spans(line.text)]


def _heading(line: Line) -> str:
    return f"{clock(line.span[0])}  {line.voice}{' (corrected)' * line.corrected}:  "
