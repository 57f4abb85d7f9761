"""Asks which voice of a clip is meant, or how to read a clip without a header."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPushButton, QScrollArea, QWidget

from app.intake import Excerpt, source_name
from app.outcome.excerpts import voice_label
from app.outcome.numbers import counted
from app.records import Failure, Recording
from app.voices import examine
from forensics_gui.dialogs.queue import DialogQueue
from forensics_gui.dialogs.raw_format import ask_raw_format
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.layout import column, panel, row
from forensics_gui.widgets.listening import Listening
from forensics_gui.widgets.text import button, label
from models.selection import RawFormat, Selection

_ADVICE = (
    "Each plays only its own turns, which are shaded. If a voice holds two people, or one "
    "person is split in two, put it right in the workbench."
)


class PickDialog(QDialog):
    def __init__(
        self, parent: QWidget, session: WindowSession, question: str, voices: Sequence[Recording]
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Pick a voice")
        self.picked: Recording | None = None
        self.players: list[Listening] = []
        self.pick_buttons: list[QPushButton] = []
        cards = column(spacing=6)
        for number, voice in enumerate(voices, 1):
            name = voice_label(number)
            pick = button(f"Use {name}", partial(self._pick, voice))
            player = Listening(session, name, pick)
            channels = {each.channel for each in voices}
            player.show_recording(voice, name + f", channel {voice.channel}" * (len(channels) > 1))
            cards.addWidget(player)
            self.players.append(player)
            self.pick_buttons.append(pick)
        area = QScrollArea(widgetResizable=True)
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        area.setWidget(panel(cards))

        def to_workbench() -> None:
            self.reject()
            session.workbench_wanted.emit([voices[0]])

        heading = f"{voices[0].name} holds {counted(len(voices), 'voice')}. {question}"
        actions = row(button("&Workbench", to_workbench), None, button("Skip clip", self.reject))
        words = label(heading, "heading", wrap=True), label(_ADVICE, wrap=True)
        self.setLayout(column(*words, (area, 1), actions, margin=16))
        self.resize(720, 180 + 125 * min(len(voices), 3))

    def _pick(self, voice: Recording) -> None:
        self.picked = voice
        self.accept()


class VoicePicker(DialogQueue):
    """Asks about one clip at a time."""

    def __init__(self, parent: QWidget, session: WindowSession) -> None:
        super().__init__(parent)
        self._widget, self._session = parent, session

    def ask(self, clip: Path | Excerpt, question: str, use: Callable[[Recording], object]) -> None:
        session = self._session

        def read_as(raw: RawFormat) -> None:
            assert isinstance(clip, Path)
            self.ask(Excerpt(clip, Selection(raw=raw)), question, use)

        def pick(voices: Sequence[Recording]) -> QDialog:
            dialog = PickDialog(self._widget, session, question, voices)
            dialog.accepted.connect(lambda: dialog.picked and use(dialog.picked))
            dialog.open()
            return dialog

        def skipped() -> None:
            session.tell(f"{source_name(clip)} wasn't used, as nothing was chosen.")

        def examined(found: tuple[Recording, ...] | Failure) -> None:
            if isinstance(found, Failure) and found.headerless and isinstance(clip, Path):
                self.add(partial(ask_raw_format, self._widget, session, clip, read_as), skipped)
            elif isinstance(found, Failure):
                session.tell(found.reason, tone="error")
            elif len(found) == 1:
                use(found[0])
            else:
                self.add(partial(pick, found), skipped)

        session.run("Finding the voices", partial(examine, session.workspace, clip), examined)
