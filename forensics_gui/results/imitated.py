"""The list of people whom a disguised voice sounds like, without ranks, bars or ratios."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.outcome.disguise import IMITATED_NOTE
from app.records import Candidate
from forensics_gui.widgets.layout import column
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import label


class Imitated(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.note = label(IMITATED_NOTE, wrap=True)
        self.note.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.table = Table[Candidate](
            "People whom the voice may imitate",
            [
                Column("Possible victim", lambda person: person.name),
                Column("Likeness", lambda person: f"{person.score:.2f}", 8, numeric=True),
            ],
            lambda person: person.rank,
        )
        self.table.setAccessibleDescription(f"{IMITATED_NOTE} Enter plays their voice.")
        self.table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.setLayout(column(self.note, (self.table, 1), margin=8))
