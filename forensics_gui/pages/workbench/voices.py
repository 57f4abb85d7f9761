"""The list of a recording's voices, and the edits to them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QMenu, QWidget

from app.outcome import short_answer
from app.outcome.findings import headline
from forensics_gui.pages.workbench.bench import Bench
from forensics_gui.timeline.draft import Draft, DraftVoice
from forensics_gui.widgets.key_buttons import tool
from forensics_gui.widgets.layout import column, row
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from models.selection import MOST_SPEAKERS


class VoiceList(QWidget):
    def __init__(self, bench: Bench, *more: QWidget) -> None:
        """`more` are further buttons for the current voice."""
        super().__init__()
        self._bench = bench
        self._filling = False
        self.table = Table[DraftVoice](
            "Voices",
            [
                Column("Voice", lambda voice: voice.name, 18),
                Column("Channel", _channels, 7, numeric=True),
                Column("Speech", lambda v: f"{sum(b - a for a, b in v.ranges):,.1f} s", 8, True),
                Column("Answer", self._answer),
            ],
            lambda voice: voice.key,
            "No voice was found here. You can still select a range and search it.",
        )
        self.rename_button = tool("Rename…", self._ask_name, "Name this voice", "F2")
        self.exclude_button = tool(
            "Exclude", self._exclude, "Keep this voice out of every search, or let it back in", "X"
        )
        self.merge_button = tool("Merge…", self._offer_merge, "Join this voice to another", "M")
        self.split_button = tool(
            "Split",
            bench.split,
            "Make a new voice of this one's speech in the selection. "
            "With nothing selected, Trident divides it in two",
            "S",
        )
        self.speakers_button = tool(
            "Speakers…", self._ask_speakers, "Say how many people speak, and find them again", "#"
        )
        self.assign_button = tool(
            "Give selection",
            partial(self._edit, "change of voice", Draft.assigned),
            "The selection is this voice, whoever had it",
            "G",
        )
        self.leave_button = tool(
            "Leave out",
            partial(bench.edit, "leaving out", Draft.left_out),
            "The selection is nobody's voice",
            "Del",
            "Backspace",
        )
        self._others = QMenu(self)
        whole = self.rename_button, self.exclude_button, self.merge_button, self.split_button
        actions = row(
            *whole,
            self.speakers_button,
            *more,
            None,
            self.assign_button,
            self.leave_button,
            spacing=4,
        )
        self.setLayout(column((self.table, 1), actions, margin=4, spacing=4))

        self.table.picked.connect(self._pick)
        bench.changed.connect(self._show)

    def _show(self) -> None:
        draft, voice, document = self._bench.draft, self._bench.voice, self._bench.document
        self._filling = True
        self.table.fill(draft.shown, voice.key if voice else None)
        self._filling = False
        self.table.setColumnHidden(1, document is None or document.channel_count < 2)
        for control in (self.rename_button, self.exclude_button, self.split_button):
            control.setEnabled(voice is not None)
        self.speakers_button.setEnabled(voice is not None)
        self.exclude_button.setText("Include" if voice and voice.excluded else "Exclude")
        self.merge_button.setEnabled(len(draft.shown) > 1)
        for control in (self.assign_button, self.leave_button):
            control.setEnabled(voice is not None and bool(draft.selected))

    def _answer(self, voice: DraftVoice) -> str:
        search, finding = self._bench.answer(voice), self._bench.finding(voice)
        if voice.excluded:
            return "Excluded"
        return headline(finding) if finding else short_answer(search) if search else "Not searched"

    def _pick(self) -> None:
        if self.table.current is not None and not self._filling:
            self._bench.pick(self.table.current.key)

    def _edit(self, what: str, change: Callable[[Draft, int], Draft]) -> None:
        if (voice := self._bench.voice) is not None:
            self._bench.edit(what, lambda draft: change(draft, voice.key))

    def _exclude(self) -> None:
        excluded = self._bench.voice is not None and not self._bench.voice.excluded
        what = "exclusion" if excluded else "inclusion"
        self._edit(what, lambda draft, key: draft.excluding(key, excluded))

    def _ask_name(self) -> None:
        assert self._bench.voice is not None
        dialog = QInputDialog(self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Rename the voice")
        dialog.setLabelText("A name for the report, such as Caller or Victim")
        dialog.setTextValue(self._bench.voice.name)
        dialog.textValueSelected.connect(
            lambda name: self._edit("renaming", lambda draft, key: draft.renamed(key, name))
        )
        dialog.open()

    def _ask_speakers(self) -> None:
        dialog = QInputDialog(self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Number of speakers")
        dialog.setLabelText("How many people speak? Their voices replace those in the list.")
        dialog.setIntRange(1, MOST_SPEAKERS)
        dialog.setIntValue(len(self._bench.draft.shown))
        dialog.intValueSelected.connect(self._bench.divide_among)
        dialog.open()

    def _offer_merge(self) -> None:
        self._others.clear()
        for other in self._bench.draft.shown:
            if other != self._bench.voice:
                action = self._others.addAction(f"Into {other.name}".replace("&", "&&"))
                action.triggered.connect(lambda checked=False, key=other.key: self._merge(key))
        self._others.popup(self.merge_button.mapToGlobal(self.merge_button.rect().bottomLeft()))
        self._others.setActiveAction(self._others.actions()[0])

    def _merge(self, into: int) -> None:
        self._edit("merge", lambda draft, key: draft.merging(key, into))
        self._bench.pick(into)


def _channels(voice: DraftVoice) -> str:
    return ", ".join(str(part.channel or "all") for part in voice.parts)
