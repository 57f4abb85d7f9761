"""The mentions or the namesakes that an erasure leaves, unless they are ticked."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from app.privacy.mentions import Mention
from app.privacy.namesakes import Namesake

_ID = Qt.ItemDataRole.UserRole


class OfferList(QListWidget):
    ticked = Signal()

    def __init__(self, lines: int) -> None:
        super().__init__()
        self._shown: list[tuple[object, str]] = []
        self.setWordWrap(True)
        self.setSpacing(2)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing())
        self.itemChanged.connect(self.ticked)

    @property
    def chosen(self) -> set[Any]:
        """The ids of those that are ticked."""
        items = map(self.item, range(self.count()))
        return {item.data(_ID) for item in items if item.checkState() == Qt.CheckState.Checked}

    def show_offers(self, offers: Sequence[Mention | Namesake]) -> None:
        """An unchanged list keeps its place and its focus."""
        lines: list[tuple[object, str]] = [(each.id, str(each)) for each in offers]
        if lines == self._shown:
            return
        self._shown = lines
        self.clear()
        for offer in offers:
            item = QListWidgetItem(str(offer))
            item.setData(_ID, offer.id)
            item.setCheckState(Qt.CheckState.Checked if offer.chosen else Qt.CheckState.Unchecked)
            self.addItem(item)
