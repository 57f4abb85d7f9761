"""Playback. A window has one player, so two recordings never play at once."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, QTimer, Signal

from forensics_gui.playback.aids import Aids, PlayedVoice, aided
from forensics_gui.playback.output import AudioOutput, NoSoundError
from forensics_gui.playback.playlist import Playlist
from forensics_gui.playback.sound import Sound
from models.units import Range, Seconds


class Player(QObject):
    changed = Signal()  # started or stopped
    moved = Signal(object, float)  # the sound, and the time in it
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.sound: Sound | None = None  # the one that is playing
        self._output: AudioOutput | None = None
        self._playlist: Playlist | None = None
        self._speed = 1.0
        self._timer = QTimer(self, interval=30)
        self._timer.timeout.connect(self._advance)

    def play(
        self,
        sound: Sound,
        start_s: Seconds,
        ranges: Sequence[Range] = (),
        loop: bool = False,
        aids: Aids | None = None,
        voice: PlayedVoice | None = None,
    ) -> None:
        """With `ranges`, only those are heard, one straight after the other."""
        self.stop()
        playlist = Playlist(sound.samples, start_s, ranges, loop)
        aids = aids or Aids()
        pieces = aided(playlist.pieces(), sound.samples, aids, voice or PlayedVoice())
        try:
            self._output = AudioOutput(next(pieces))
        except NoSoundError as error:
            self.failed.emit(str(error))
            return
        self._output.follow_with(pieces)
        self.sound, self._playlist, self._speed = sound, playlist, aids.speed
        self._timer.start()
        self.changed.emit()

    def is_playing(self, sound: Sound | None) -> bool:
        return sound is not None and sound is self.sound

    def stop(self) -> None:
        if self._output is not None:
            self._timer.stop()
            self._output.close()
            self._output = self.sound = None
            self.changed.emit()

    def _advance(self) -> None:
        assert self._output is not None and self._playlist is not None
        try:
            now = self._playlist.moment(self._output.feed() * self._speed)
        except NoSoundError as error:
            self.stop()
            self.failed.emit(str(error))
            return
        self.moved.emit(self.sound, self._playlist.first_s if now is None else now)
        if now is None:
            self.stop()
