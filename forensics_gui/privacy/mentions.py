"""The mentions of a name that an erasure leaves, unless they are ticked."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from app.privacy.mentions import Mention

_ID = Qt.ItemDataRole.UserRole


class MentionList(QListWidget):
    ticked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._shown: list[tuple[str, str]] = []
        self.setWordWrap(True)
        self.setSpacing(2)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(9 * self.fontMetrics().lineSpacing())
        self.itemChanged.connect(self.ticked)

    @property
    def chosen(self) -> set[str]:
        items = map(self.item, range(self.count()))
        return {item.data(_ID) for item in items if item.checkState() == Qt.CheckState.Checked}

    def show_mentions(self, mentions: Sequence[Mention]) -> None:
        """An unchanged list keeps its place and its focus."""
        lines = [(each.id, str(each)) for each in mentions]
        if lines == self._shown:
            return
        self._shown = lines
        self.clear()
        for mention in mentions:
            item = QListWidgetItem(str(mention))
            item.setData(_ID, mention.id)
            item.setCheckState(Qt.CheckState.Checked if mention.chosen else Qt.CheckState.Unchecked)
            self.addItem(item)
