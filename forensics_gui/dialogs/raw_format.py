"""How to read a file that has no header, or a wrong rate in it. The analyst hears each guess."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QGridLayout, QSpinBox, QWidget

from app.intake import source_name
from app.intake.listening import likely_formats, preview_source
from app.records import Recording
from forensics_gui.dialogs.queue import DialogQueue
from forensics_gui.playback.sound import Sound, to_sound
from forensics_gui.session.notice import Notice
from forensics_gui.session.state import WindowSession
from forensics_gui.timeline.widget import Timeline
from forensics_gui.widgets.layout import column, row
from forensics_gui.widgets.text import button, caption, label
from forensics_gui.workers.jobs import LatestQuery
from models.selection import (
    ENCODINGS,
    FROM_HEADER,
    MAX_CHANNELS,
    RawFormat,
    most_channels,
    usual_rate,
)
from models.units import Seconds

_RATES = (6000, 8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000, 88200, 96000)
_ADVICE = (
    "With the right encoding, speech comes in bursts with quiet between them; with a wrong one it "
    "is noise. With a wrong rate, the voice is too fast or too slow."
)
_RATE_ADVICE = (
    "If the voice is too fast or too slow, the file may state a wrong rate. Choose the one at "
    "which it sounds natural. Your choice is stored with each result, and the file stays as it is."
)


class RawDialog(QDialog):
    def __init__(self, parent: QWidget, session: WindowSession, source: Path | Recording) -> None:
        """A path is a file without a header. A recording has been read, but perhaps wrongly."""
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._source, self._workspace, self._player = source, session.workspace, session.player
        start = _as_read(source) if isinstance(source, Recording) else RawFormat("mulaw")
        has_header = start.encoding == FROM_HEADER
        self.setWindowTitle("The true rate" if has_header else "A file without a header")
        self._guessing = LatestQuery(session.threads.sounds)
        self._reading = LatestQuery(session.threads.sounds)

        self.encoding, self.rate = QComboBox(), QComboBox()
        for key, words in ({FROM_HEADER: "As the file says"} if has_header else ENCODINGS).items():
            self.encoding.addItem(words, key)
        for rate in sorted({*_RATES, start.rate}):
            self.rate.addItem(f"{rate} Hz", rate)
        self.channels = QSpinBox(minimum=1, maximum=MAX_CHANNELS)
        self._choose(start)
        self.play_button = button("&Play", self._toggle)
        fields = QGridLayout()
        fields.setVerticalSpacing(2)
        named = {"&Encoding": self.encoding, "&Rate": self.rate, "C&hannels": self.channels}
        if has_header:
            named = {"&Rate": self.rate}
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
        fact = "may state a wrong rate" if has_header else "has no header that names its format"
        heading = label(f"{source_name(source)} {fact}.", "heading", True)
        actions = row((self.guess, 1), button("Cancel", self.reject), self.use_button)
        advice = label(_RATE_ADVICE if has_header else _ADVICE, wrap=True)
        self.setLayout(column(heading, advice, fields, (self.timeline, 1), actions, margin=16))
        self.resize(720, 460)

        self.encoding.currentIndexChanged.connect(self._follow_encoding)
        self.rate.currentIndexChanged.connect(self._read)
        self.channels.valueChanged.connect(self._read)
        self.timeline.toggled.connect(self._toggle)
        self._player.changed.connect(self._label_button)
        self._player.moved.connect(self._follow)
        self._take(None, "Reading the file…")
        self._usual_rate = usual_rate(start.encoding)
        if isinstance(source, Path):
            self._guessing.ask(lambda: likely_formats(source), self._suggest, self._fail)
        else:
            self._read()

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
            self._choose(likely[0])
        else:
            self.guess.setText("It doesn't look like plain samples. Try the codecs, such as G.729.")
        self._read()

    def _choose(self, raw: RawFormat) -> None:
        self.encoding.setCurrentIndex(self.encoding.findData(raw.encoding))
        self.rate.setCurrentIndex(self.rate.findData(raw.rate))
        self.channels.setValue(raw.channels)

    def _follow_encoding(self) -> None:
        """Move to the encoding's usual rate, unless the analyst has chosen another."""
        before, self._usual_rate = self._usual_rate, usual_rate(self.encoding.currentData())
        if self.rate.currentData() == before:
            self.rate.setCurrentIndex(self.rate.findData(self._usual_rate))
        self._read()

    def _read(self) -> None:
        self._guessing.forget()  # a late guess must not undo the analyst's choice
        self.channels.setMaximum(most_channels(self.encoding.currentData()))
        self.use_button.setEnabled(False)
        read = partial(preview_source, self._workspace, self._source, self.raw)
        self._reading.ask(lambda: to_sound(read()), self._take, self._fail)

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
        return self._player.is_playing(self.timeline.sound)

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


def _as_read(recording: Recording) -> RawFormat:
    rate = min(max(recording.source_rate, _RATES[0]), _RATES[-1])
    return recording.selection.raw or RawFormat(FROM_HEADER, rate)


def ask_raw_format(
    parent: QWidget,
    session: WindowSession,
    source: Path | Recording,
    chosen: Callable[[RawFormat], object],
) -> RawDialog:
    dialog = RawDialog(parent, session, source)
    dialog.accepted.connect(lambda: chosen(dialog.raw))
    dialog.open()
    return dialog


class FormatQuestions(DialogQueue):
    """Asks for the raw format of one file at a time. Cancel also drops the files that wait."""

    def __init__(self, parent: QWidget, session: WindowSession) -> None:
        super().__init__(parent)
        self._widget, self._session = parent, session

    def ask(self, path: Path, chosen: Callable[[RawFormat], object]) -> None:
        self.add(partial(ask_raw_format, self._widget, self._session, path, chosen), self.clear)
