"""Named values in two columns, which scroll if there are many."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QScrollArea

from forensics_gui.widgets.layout import column, panel
from forensics_gui.widgets.text import label


class Facts(QScrollArea):
    def __init__(self, name: str, role: str = "") -> None:
        super().__init__(widgetResizable=True)
        self.shown: dict[str, str] = {}
        self.setProperty("role", role)
        self.setAccessibleName(name)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_facts(self, facts: Sequence[tuple[str, str]], note: str = "", intro: str = "") -> None:
        self.shown = dict(facts)
        form = QFormLayout()
        form.setVerticalSpacing(3)
        form.setHorizontalSpacing(12)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.setLabelAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
        for name, value in facts:
            caption = label(name, "muted")
            caption.setAlignment(Qt.AlignmentFlag.AlignTop)
            form.addRow(caption, label(value, wrap=True))
        intros = [label(intro, wrap=True)] if intro else []
        notes = [label(note, "muted", wrap=True)] if note else []
        self.setWidget(panel(column(*intros, form, *notes, None, margin=8)))
        spoken = [f"{name}: {value}" for name, value in facts]
        self.setAccessibleDescription(". ".join(filter(None, [intro, *spoken, note])))
