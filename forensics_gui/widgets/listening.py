"""A card that shows a recording's waveform and plays it."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QWidget

from app.outcome.disguise import disguise_spans
from app.records import Recording
from forensics_gui.playback.aids import Aids, PlayedVoice
from forensics_gui.playback.sound import Sound, load_sound
from forensics_gui.session.notice import Notice
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.layout import column, row
from forensics_gui.widgets.text import ElidedLabel, button, label
from forensics_gui.widgets.waveform import Waveform, clock
from forensics_gui.workers.jobs import LatestQuery
from models.units import Seconds


class Listening(QFrame):
    disguise_known = Signal(object)  # of the recording that is now shown, or None

    def __init__(self, session: WindowSession, what: str, *extras: QWidget) -> None:
        """`what` names it for a screen reader; `extras` go beside the title."""
        super().__init__()
        self.setProperty("role", "card")
        self.recording: Recording | None = None
        self._session, self._player, self.what = session, session.player, what
        self._loading = loading = LatestQuery(session.threads.sounds)
        self.destroyed.connect(lambda: loading.forget())
        self._play_when_loaded = False
        self._loop, self.aids = False, Aids()
        self._shared: Sound | None = None

        self.play_button = button("Pause", self.toggle)
        self.play_button.setFixedWidth(self.fontMetrics().horizontalAdvance("Pause") + 32)
        self.title = ElidedLabel("heading")
        self.facts, self.time = label(role="muted"), label()
        self.facts.setToolTip("The shaded parts of the waveform")
        self.waveform = Waveform()
        self.waveform.setAccessibleName(f"Waveform of the {what}")
        self._top = row(
            self.play_button, (self.title, 1), *extras, self.facts, self.time, spacing=10
        )
        self.setLayout(column(self._top, (self.waveform, 1), margin=8, spacing=6))

        self.waveform.toggled.connect(self.toggle)
        self.waveform.sought.connect(self._seek)
        self._player.changed.connect(self._label_button)
        self._player.moved.connect(self._follow)
        self.clear("")

    @property
    def playing(self) -> bool:
        return self._player.is_playing(self.waveform.sound)

    def add_tool(self, control: QWidget) -> None:
        self._top.addWidget(control)

    def show_recording(self, recording: Recording, title: str) -> None:
        if recording.erased:
            self.clear("This recording was erased.")
        elif recording != self.recording:
            shared = self.waveform.sound  # kept alive, so that the same file isn't decoded again
            self.clear("Reading the recording…")
            self.disguise_known.emit(recording.disguise)
            self._shared = shared
            self.recording = recording
            self.play_button.setEnabled(True)
            self.facts.setText(f"{recording.net_speech_s:.1f} s of speech")
            self._show_time()
            self._load()
        self.title.setText(title)

    def show_sound(self, sound: Sound, title: str, all_speech: bool = False) -> None:
        """Show a sound that isn't in the workspace. `all_speech` shades the whole of it."""
        self.clear("")
        self.title.setText(title)
        self.waveform.show_sound(sound, ((0.0, sound.duration_s),) if all_speech else ())
        self.play_button.setEnabled(True)
        self._show_time()

    def clear(self, placeholder: str) -> None:
        self._pause()
        self._loading.forget()
        self.recording = self._shared = None
        self.disguise_known.emit(None)
        self.waveform.clear(placeholder)
        for text in (self.title, self.facts, self.time):
            text.setText("")
        self.play_button.setEnabled(False)
        self._label_button()

    def toggle(self) -> None:
        if self.playing:
            self._pause()
        elif self.waveform.sound is None:
            self._play_when_loaded = self.recording is not None
        else:
            self._play(self.waveform.sound)

    def set_loop(self, loop: bool) -> None:
        self._loop = loop
        self._seek(self.waveform.position_s)

    def set_aids(self, aids: Aids) -> None:
        self.aids = aids
        self._seek(self.waveform.position_s)

    def showEvent(self, event: QShowEvent) -> None:
        self._load()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # leaving the page pauses, but minimising doesn't
            self._pause()

    def _play(self, sound: Sound) -> None:
        """Play only the selected ranges, since the rest may be someone else."""
        shown = self.recording
        turns = shown.selection.ranges if shown else ()
        voice = PlayedVoice(shown.speech_ranges, shown.disguise) if shown else None
        self._player.play(sound, self.waveform.position_s, turns, self._loop, self.aids, voice)

    def _pause(self) -> None:
        self._play_when_loaded = False
        if self.playing:
            self._player.stop()

    def _load(self) -> None:
        """Decode the recording, but only while visible: an hour of it takes 230 MB."""
        recording = self.recording
        if recording is not None and self.waveform.sound is None and self.isVisible():
            self._loading.ask(
                lambda: load_sound(self._session.workspace, recording),
                lambda sound: self._loaded(sound, recording),
                lambda error: self.clear(Notice.of(error).text),
            )

    def _loaded(self, sound: Sound, recording: Recording) -> None:
        self._shared = None
        self.waveform.show_sound(sound, recording.speech_ranges)
        self.waveform.disguise = disguise_spans(recording)
        if self._play_when_loaded:
            self._play_when_loaded = False
            self.toggle()

    def _seek(self, position_s: Seconds) -> None:
        self._show_time()
        if self.playing and self.waveform.sound is not None:
            self._play(self.waveform.sound)

    def _follow(self, sound: Sound, position_s: Seconds) -> None:
        if sound is self.waveform.sound:
            self.waveform.move_playhead(position_s)
            self._show_time()

    def _show_time(self) -> None:
        if (shown := self.recording or self.waveform.sound) is not None:
            now, whole = clock(self.waveform.position_s), clock(shown.duration_s)
            self.time.setText(f"{now} / {whole}")

    def _label_button(self) -> None:
        verb = "Pause" if self.playing else "Play"
        self.play_button.setText(verb)
        self.play_button.setAccessibleName(f"{verb} the {self.what}")
