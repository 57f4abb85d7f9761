"""One voice's preview: its speech and its test clone, each before and after protection."""

from PySide6.QtWidgets import QWidget

from app.outcome.protection import clone_check_sentence
from app.protect import ProtectedVoice
from forensics_gui.playback.sound import at_one_level
from forensics_gui.protection.likeness import LikenessBars
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.layout import column, panel, row
from forensics_gui.widgets.listening import Listening
from forensics_gui.widgets.text import label

_CLONES = "Test clones, by Trident's own cloner. Nobody said this."


class VoicePreview(QWidget):
    def __init__(self, session: WindowSession, voice: ProtectedVoice) -> None:
        super().__init__()
        check = voice.check
        self.original = Listening(session, "original speech")
        self.protected = Listening(session, "protected speech")
        self.clone_before = Listening(session, "synthetic clone of the original")
        self.clone_after = Listening(session, "synthetic clone of the protected speech")
        before, after = at_one_level(voice.surveyed.speech, voice.after)
        self.original.show_sound(before, "Original", all_speech=True)
        self.protected.show_sound(after, "Protected", all_speech=True)
        before, after = at_one_level(check.clone_before, check.clone_after)
        self.clone_before.show_sound(before, "Synthetic clone, before")
        self.clone_after.show_sound(after, "Synthetic clone, after")
        self.likeness, self.words = (
            LikenessBars(check),
            label(clone_check_sentence(check), wrap=True),
        )

        speech = column(
            label("The speech, without its pauses", "muted"),
            self.original,
            self.protected,
            spacing=6,
        )
        clones = column(label(_CLONES, "muted"), self.clone_before, self.clone_after, spacing=6)
        clone_check = panel(row((self.likeness, 1), (self.words, 1), margin=8, spacing=24), "card")
        self.setLayout(column((row((speech, 1), (clones, 1)), 1), clone_check, spacing=6))

    def switch(self) -> None:
        """Switch between before and after at the same moment, or else play the original."""
        pairs = (self.original, self.protected), (self.clone_before, self.clone_after)
        for one, other in (*pairs, *(pair[::-1] for pair in pairs)):
            if one.playing:
                other.waveform.move_playhead(one.waveform.position_s)
                other.toggle()
                return
        self.original.toggle()
