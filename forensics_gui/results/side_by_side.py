"""A call's voice beside a reference: both to listen to, above their pictures."""

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QWidget

from app.outcome.phonetics import AIDS_ONLY, TRACKS_KEY
from app.records import Recording
from app.workspace import Workspace
from forensics_gui.playback.aids import Aids
from forensics_gui.playback.sound import load_sound
from forensics_gui.results.references import References
from forensics_gui.results.voice_pair import VoicePair
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.aids import AidControls
from forensics_gui.widgets.chart import ChartView
from forensics_gui.widgets.layout import column, row
from forensics_gui.widgets.text import button, label
from models.units import Seconds

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from app.charts import Palette
    from app.intake.phonetics import VoiceProfile

_KEYS = (
    "Move a waveform's playhead to see that moment. Ctrl+L plays the call, Ctrl+R the reference, "
    "and F9 switches."
)


class SideBySide(QDialog):
    """The owner gives each side of `voices` its recordings."""

    def __init__(self, parent: QWidget, session: WindowSession, aids: Aids) -> None:
        super().__init__(parent.window())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Call and reference side by side")
        self._workspace = session.workspace
        # Each side is measured once, when the chart is first drawn in the background.
        self.profiles: dict[References, Callable[[], VoiceProfile]] = {}
        self.voices, self.aids = VoicePair(session), AidControls(aids)
        self.chart = ChartView(session.threads.charts, "Spectrograms, pitch, spectra and rates")
        key = label(f"{TRACKS_KEY} {_KEYS}", "muted", wrap=True)
        words = column(label(AIDS_ONLY, wrap=True), key, spacing=2)
        foot = row(self.aids, (words, 1), button("Close", self.reject))
        self.setLayout(column(self.voices, (self.chart, 1), foot, margin=12))
        self.resize(parent.window().size() * 0.97)

        call, reference = self._sides = self.voices.call, self.voices.reference
        keys = {"Ctrl+L": call.toggle, "Ctrl+R": reference.toggle, "F9": self.voices.switch}
        for each, do in keys.items():
            QShortcut(QKeySequence(each), self).activated.connect(do)
        call.disguise_known.connect(self.aids.show_disguise)
        for side in self._sides:
            side.set_aids(self.aids.aids)
            self.aids.changed.connect(side.set_aids)
            side.choice.currentIndexChanged.connect(lambda _, side=side: self._draw(side, None))
            side.waveform.sought.connect(partial(self._draw, side))

    def done(self, result: int) -> None:
        for side in self._sides:
            side.forget()
        super().done(result)

    def _draw(self, side: References, start_s: Seconds | None) -> None:
        self.profiles.pop(side, None)
        if side.recording is not None and side.recording.speech_ranges:
            self.profiles[side] = cache(partial(_profile, self._workspace, side.recording, start_s))
        if len(self.profiles) < len(self._sides):
            self.chart.clear("The pictures need speech on both sides.")
        else:
            call, reference = (self.profiles[each] for each in self._sides)
            self.chart.show_drawing(partial(_figure, call, reference))


def _profile(workspace: Workspace, recording: Recording, start_s: Seconds | None) -> "VoiceProfile":
    from app.intake.phonetics import voice_profile

    samples = load_sound(workspace, recording).samples
    return voice_profile(samples, recording.speech_ranges, start_s, recording.disguise)


def _figure(
    call: "Callable[[], VoiceProfile]", reference: "Callable[[], VoiceProfile]", palette: "Palette"
) -> "Figure":
    from app.charts.voices import voices_figure

    return voices_figure(call(), reference(), palette)
