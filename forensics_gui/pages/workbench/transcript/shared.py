"""The words that a voice and a person's references share, played back to back."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from app.transcripts.records import machine_made
from app.transcripts.shared_words import SharedWords, Utterance
from app.workspace import Workspace
from forensics_gui.pages.workbench.transcript.words import with_margin
from forensics_gui.playback.aids import Aids, speech_level
from forensics_gui.playback.player import Player
from forensics_gui.playback.sound import load_sound, to_sound
from forensics_gui.timeline.painting import precise_clock
from forensics_gui.widgets.aids import AidControls
from forensics_gui.widgets.layout import column, row
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import button, label
from models.units import SAMPLE_RATE, Floats

_GAP = np.zeros(round(0.35 * SAMPLE_RATE), np.float32)
_FADE = SAMPLE_RATE // 100  # samples, or a cut would click


@dataclass(frozen=True, eq=False)
class Pair:
    words: SharedWords
    sides: tuple[Floats, Floats]  # the call's samples, and the reference's

    def back_to_back(self, band: tuple[int, int] | None) -> Floats:
        """At one level within the band, so that loudness doesn't pass for a difference of voice."""
        call, reference = (side / speech_level(side, (), band) for side in self.sides)
        return np.concatenate([call, _GAP, reference, _GAP, _GAP])


def with_sound(workspace: Workspace, shared: Sequence[SharedWords]) -> list[Pair]:
    sound_of = cache(partial(load_sound, workspace))

    def cut(said: Utterance) -> Floats:
        start, end = (round(each * SAMPLE_RATE) for each in with_margin(said.span))
        samples = sound_of(said.recording).samples[start:end].astype(np.float32)
        edge = np.minimum(np.arange(len(samples)), np.arange(len(samples))[::-1])
        return (samples * np.minimum(edge / _FADE, 1)).astype(np.float32)

    return [Pair(each, (cut(each.call), cut(each.reference))) for each in shared]


class SharedDialog(QDialog):
    def __init__(
        self, parent: QWidget, player: Player, aids: Aids, name: str, pairs: Sequence[Pair]
    ) -> None:
        super().__init__(parent.window())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Shared words")
        self._player, self.aids = player, AidControls(aids)
        columns: list[Column[Pair]] = [
            Column("Words", lambda pair: pair.words.text),
            Column("In the call", lambda pair: precise_clock(pair.words.call.span[0]), 10),
            Column("Reference", lambda pair: pair.words.reference.recording.name),
            Column("At", lambda pair: precise_clock(pair.words.reference.span[0]), 9),
        ]
        self.table = Table("Shared words", columns, id, "They share no word.")
        self.table.fill(pairs)
        lines = [side.line for each in pairs for side in (each.words.call, each.words.reference)]
        said = f"Enter plays the call, and then the reference of {name}, at the same level."
        plays = (
            button("Play &all", lambda: self._play(pairs)),
            button("&Play", self._play_current, "primary"),
        )
        self.setLayout(
            column(
                label(said, wrap=True),
                (self.table, 1),
                label(machine_made(lines) if lines else "", "muted", wrap=True),
                row(
                    self.aids,
                    None,
                    button("Close", self.reject),
                    button("&Stop", player.stop),
                    *plays,
                ),
                margin=16,
            )
        )
        self.resize(720, 440)
        self.table.setFocus()
        self.table.opened.connect(self._play_current)
        self.finished.connect(player.stop)

    def _play_current(self) -> None:
        self._play([self.table.current] if self.table.current else [])

    def _play(self, pairs: Sequence[Pair]) -> None:
        if pairs:
            aids = self.aids.aids
            samples = np.concatenate([pair.back_to_back(aids.band) for pair in pairs])
            self._player.play(to_sound(samples), 0.0, aids=aids)
