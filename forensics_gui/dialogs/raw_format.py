"""How to read a file that has no header. The analyst sees and hears each guess."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QComboBox, QDialog, QGridLayout, QSpinBox, QWidget

from app.names import file_name
from forensics_gui.playback.sound import Sound, to_sound
from forensics_gui.session.notice import Notice
from forensics_gui.session.state import Session
from forensics_gui.timeline.widget import Timeline
from forensics_gui.widgets.layout import column, row
from forensics_gui.widgets.text import button, caption, label
from forensics_gui.workers.jobs import LatestQuery
from models.audio.raw import likely_formats, preview
from models.selection import ENCODINGS, MAX_CHANNELS, RawFormat
from models.units import Seconds

_RATES = (6000, 8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000)
_ADVICE = (
    "With the right encoding, speech comes in bursts with quiet between them; with a wrong one it "
    "is noise. With a wrong rate, the voice is too fast or too slow."
)


class RawDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, path: Path) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("A file without a header")
        self._path, self._player = path, session.player
        self._guessing = LatestQuery(session.threads.sounds)
        self._reading = LatestQuery(session.threads.sounds)

        self.encoding, self.rate = QComboBox(), QComboBox()
        for key, words in ENCODINGS.items():
            self.encoding.addItem(words, key)
        for rate in _RATES:
            self.rate.addItem(f"{rate} Hz", rate)
        self.rate.setCurrentIndex(_RATES.index(8000))
        self.channels = QSpinBox(minimum=1, maximum=MAX_CHANNELS)
        self.play_button = button("&Play", self._toggle)
        fields = QGridLayout()
        fields.setVerticalSpacing(2)
        named = {"&Encoding": self.encoding, "&Rate": self.rate, "C&hannels": self.channels}
        for number, (words, field) in enumerate(named.items()):
            fields.addWidget(caption(words, field), 0, number)
            fields.addWidget(field, 1, number)
        fields.addWidget(self.play_button, 1, len(named) + 1)
        fields.setColumnStretch(len(named), 1)
        self.timeline = Timeline(session.threads.sounds)
        self.timeline.setAccessibleName("Preview of the file's start")
        self.timeline.bar.setParent(self)
        self.timeline.bar.hide()
        self.guess = label(role="muted", wrap=True)
        self.use_button = button("Use this format", self.accept, "primary")
        self.use_button.setDefault(True)
        heading = label(f"{file_name(path)} has no header that names its format.", "heading", True)
        actions = row((self.guess, 1), button("Cancel", self.reject), self.use_button)
        advice = label(_ADVICE, wrap=True)
        self.setLayout(column(heading, advice, fields, (self.timeline, 1), actions, margin=16))
        self.resize(720, 460)

        self.encoding.currentIndexChanged.connect(self._read)
        self.rate.currentIndexChanged.connect(self._read)
        self.channels.valueChanged.connect(self._read)
        self.timeline.toggled.connect(self._toggle)
        self._player.changed.connect(self._label_button)
        self._player.moved.connect(self._follow)
        self._take(None, "Reading the file…")
        self._guessing.ask(lambda: likely_formats(path), self._suggest, self._fail)

    @property
    def raw(self) -> RawFormat:
        return RawFormat(
            self.encoding.currentData(), self.rate.currentData(), self.channels.value()
        )

    def done(self, code: int) -> None:
        self._guessing.forget()
        self._reading.forget()
        self._player.stop()
        super().done(code)

    def _suggest(self, likely: tuple[RawFormat, ...]) -> None:
        if likely:
            self.guess.setText(f"It looks most like {ENCODINGS[likely[0].encoding]}.")
            self.encoding.setCurrentIndex(self.encoding.findData(likely[0].encoding))
            if likely[0].rate in _RATES:
                self.rate.setCurrentIndex(_RATES.index(likely[0].rate))
            self.channels.setValue(likely[0].channels)
        else:
            self.guess.setText("It doesn't look like sound in any of these formats.")
        self._read()

    def _read(self) -> None:
        self._guessing.forget()  # a late guess must not undo the analyst's choice
        self.channels.setMaximum(1 if self.encoding.currentData() == "gsm" else MAX_CHANNELS)
        self.use_button.setEnabled(False)
        path, raw = self._path, self.raw
        self._reading.ask(lambda: to_sound(preview(path, raw)), self._take, self._fail)

    def _take(self, sound: Sound | None, placeholder: str = "") -> None:
        playing = self._playing
        self._player.stop()
        self.timeline.show_sound(sound, placeholder)
        self.play_button.setEnabled(sound is not None)
        self.use_button.setEnabled(sound is not None)
        if playing:
            self._toggle()

    def _fail(self, error: Exception) -> None:
        self._take(None, Notice.of(error).text)

    @property
    def _playing(self) -> bool:
        return self._player.sound is not None and self._player.sound is self.timeline.sound

    def _toggle(self) -> None:
        if self._playing:
            self._player.stop()
        elif self.timeline.sound is not None:
            self._player.play(self.timeline.sound, self.timeline.position_s)

    def _follow(self, sound: Sound, position_s: Seconds) -> None:
        if sound is self.timeline.sound:
            self.timeline.move_playhead(position_s)

    def _label_button(self) -> None:
        self.play_button.setText("&Pause" if self._playing else "&Play")


def ask_raw_format(
    parent: QWidget, session: Session, path: Path, chosen: Callable[[RawFormat], object]
) -> RawDialog:
    dialog = RawDialog(parent, session, path)
    dialog.accepted.connect(lambda: chosen(dialog.raw))
    dialog.open()
    return dialog


class FormatQuestions(QObject):
    """Asks for the raw format of one file at a time. Cancel also drops the files that wait."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._widget, self._session = parent, session
        self._waiting: list[tuple[Path, Callable[[RawFormat], object]]] = []

    def ask(self, path: Path, chosen: Callable[[RawFormat], object]) -> None:
        self._waiting.append((path, chosen))
        if len(self._waiting) == 1:
            self._show_first()

    def _show_first(self) -> None:
        ask_raw_format(self._widget, self._session, *self._waiting[0]).finished.connect(self._next)

    def _next(self, code: int) -> None:
        self._waiting = self._waiting[1:] if code == QDialog.DialogCode.Accepted else []
        if self._waiting:
            self._show_first()
