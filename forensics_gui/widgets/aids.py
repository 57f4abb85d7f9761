"""The controls for speed, band, level and the restored voice."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu, QWidget

from app.outcome.disguise import shift_sentence
from forensics_gui.playback.aids import Aids
from forensics_gui.widgets.key_buttons import option, tool
from forensics_gui.widgets.layout import row
from forensics_gui.widgets.text import tooltip
from models.voiceprint import Disguise

_SPEEDS = {"&Full speed": 1.0, "&75% speed": 0.75, "&50% speed": 0.5}
_BANDS = {
    "&All frequencies": None,
    "&Telephone band, 300–3,400 Hz": (300, 3400),
    "Without &hum, 150–7,800 Hz": (150, 7800),
    "Without h&iss, 50–4,000 Hz": (50, 4000),
}
_RESTORES = "Play this voice with the changer undone"


class AidControls(QWidget):
    changed = Signal(object)  # the `Aids`

    def __init__(self, like: Aids | None = None) -> None:
        """It starts with the speed, band and level of `like`."""
        super().__init__()
        self.aids = replace(like or Aids(), restored=False)
        self.menu = QMenu(self)
        self._offer("speed", _SPEEDS)
        self._offer("band", _BANDS)
        matched = self.menu.addAction("Match the &levels of call and reference")
        matched.setCheckable(True)
        matched.setChecked(self.aids.matched)
        matched.toggled.connect(partial(self._set, "matched"))
        tip = "Speed, band and level. They change what you hear, and never the evidence"
        self.sound_button = tool(_in_use(self.aids), self._pop_up, tip, "H")
        self.restore_button = option("", _RESTORES, "R")
        self.restore_button.toggled.connect(partial(self._set, "restored"))
        self.setLayout(row(self.sound_button, self.restore_button, spacing=4))
        self.show_disguise(None)

    def show_disguise(self, disguise: Disguise | None) -> None:
        """Offer the restored voice if this is a voice changer whose shift is known."""
        shift = shift_sentence(disguise)
        self.restore_button.setVisible(bool(shift))
        if disguise and shift:
            self.restore_button.setText(f"Undo shift {disguise.pitch_shift:+z.1f}")
            self.restore_button.setToolTip(tooltip(f"{_RESTORES} (R). {shift}"))
        else:
            self.restore_button.setChecked(False)

    def _offer(self, field: str, choices: Mapping[str, Any]) -> None:
        group = QActionGroup(self)
        for words, value in choices.items():
            action = group.addAction(self.menu.addAction(words, partial(self._set, field, value)))
            action.setCheckable(True)
            action.setChecked(value == getattr(self.aids, field))
        self.menu.addSeparator()

    def _pop_up(self) -> None:
        self.menu.popup(self.sound_button.mapToGlobal(self.sound_button.rect().bottomLeft()))

    def _set(self, field: str, value: Any) -> None:
        self.aids = replace(self.aids, **{field: value})
        self.sound_button.setText(_in_use(self.aids))
        self.changed.emit(self.aids)


def _in_use(aids: Aids) -> str:
    words = {f"{aids.speed:.0%}": aids.speed != 1, "Band": aids.band, "Level": aids.matched}
    return f"{', '.join(word for word, used in words.items() if used) or 'Sound'} ▾"
