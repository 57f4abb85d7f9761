"""The dialogs that ask for a suspect's name before clips are enrolled."""

from collections.abc import Sequence
from pathlib import Path
from typing import Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from app.errors import CaseworkError
from app.intake import Excerpt, source_name
from app.names import clean_name
from app.outcome.excerpts import named_part
from app.outcome.numbers import counted
from app.records import ArchivedCall, Suspect
from forensics_gui.widgets.drops import Drops
from forensics_gui.widgets.file_dialogs import choose_recordings
from forensics_gui.widgets.layout import column, row
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import button, caption, label, suggest

T = TypeVar("T")


class _NamingDialog(QDialog, Generic[T]):
    def __init__(
        self, parent: QWidget, suspects: Sequence[Suspect], table: Table[T], *buttons: QWidget
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.clips: list[T] = []
        self._known = {suspect.name: suspect for suspect in suspects}

        self.name = QLineEdit(placeholderText="A name or a reference number")
        suggest(self.name, list(self._known))
        title = caption("&Name", self.name, "heading")
        self.hint = label(role="muted", wrap=True)
        self.table = table
        self.leave_button = button("&Leave out", self._leave_out)
        self.enrol_button = button("Enrol", self.accept, "primary")
        self.enrol_button.setDefault(True)
        cancel = button("Cancel", self.reject)
        actions = row(*buttons, self.leave_button, None, cancel, self.enrol_button)
        self.setLayout(column(title, self.name, self.hint, self.table, actions, margin=16))
        self.resize(520, 360)

        self.name.textChanged.connect(self._update_hint)
        self.table.deleted.connect(self._leave_out)

    def take(self, clips: Sequence[T]) -> None:
        self.clips = list(dict.fromkeys([*self.clips, *clips]))
        self.table.fill(self.clips)
        self._update_hint()

    def _leave_out(self) -> None:
        self.clips = [clip for clip in self.clips if clip != self.table.current]
        self.take([])

    def _update_hint(self) -> None:
        try:
            name, hint = clean_name(self.name.text(), "suspect"), "A new suspect."
        except CaseworkError as error:
            name, hint = "", str(error) if self.name.text() else "Whose voice is this?"
        if suspect := self._known.get(name):
            references = counted(suspect.reference_count, "reference")
            hint = f"Already enrolled, with {references}. These clips will be added."
        self.hint.setText(hint)
        self.leave_button.setEnabled(bool(self.clips))
        self.enrol_button.setEnabled(bool(name and self.clips))


class EnrolDialog(_NamingDialog[Path]):
    def __init__(
        self, parent: QWidget, suspects: Sequence[Suspect], name: str, clips: Sequence[Path]
    ) -> None:
        table = Table[Path](
            "Clips",
            [Column("Clips of this person alone", lambda clip: clip.name)],
            lambda clip: clip,
            "Drop one to three clips here, or more.\nEach should hold at least 5 s of speech.",
        )
        add = button("&Add clips…", lambda: choose_recordings(self, "Add clips", self.take))
        super().__init__(parent, suspects, table, add)
        self.setWindowTitle("Enrol a suspect")
        self.name.setText(name)
        Drops(self, self.take)
        self.take(clips)


class CallerDialog(_NamingDialog[ArchivedCall]):
    def __init__(
        self, parent: QWidget, suspects: Sequence[Suspect], calls: Sequence[ArchivedCall]
    ) -> None:
        table = Table[ArchivedCall](
            "Calls",
            [
                Column("Calls that become references", lambda call: named_part(call.recording)),
                Column("Case", lambda call: call.case, 20),
            ],
            lambda call: call.id,
        )
        super().__init__(parent, suspects, table)
        self.setWindowTitle("Make a caller a suspect")
        self.take(calls)


class VoiceDialog(_NamingDialog[Excerpt]):
    def __init__(
        self, parent: QWidget, suspects: Sequence[Suspect], excerpts: Sequence[Excerpt]
    ) -> None:
        columns: list[Column[Excerpt]] = [
            Column("Recording", source_name),
            Column("Part that becomes a reference", lambda excerpt: str(excerpt.selection)),
        ]
        super().__init__(parent, suspects, Table("Voice", columns, lambda excerpt: excerpt))
        self.setWindowTitle("Enrol this voice")
        self.take(excerpts)
