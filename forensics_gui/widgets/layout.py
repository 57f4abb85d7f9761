"""Rows, columns, cards, tabs and stacks, with the window's spacing."""

from collections.abc import Mapping
from typing import TypeAlias, TypeVar

from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QStackedWidget,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

# None is a gap that stretches; a number beside a part is its share of the spare room.
Item: TypeAlias = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
Box = TypeVar("Box", bound=QBoxLayout)


def row(*parts: Item, margin: int = 0, spacing: int = 8) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Item, margin: int = 0, spacing: int = 8) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def panel(layout: QLayout, role: str = "") -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


def stack(*views: QWidget) -> QStackedWidget:
    """Shows one of the views at a time, starting with the first."""
    made = QStackedWidget()
    for view in views:
        made.addWidget(view)
    return made


def _filled(box: Box, parts: tuple[Item, ...], margin: int, spacing: int) -> Box:
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for part in parts:
        item, share = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QWidget):
            box.addWidget(item, share)
        else:
            box.addLayout(item, share)
    return box


def tabs(name: str, pages: Mapping[str, QWidget], role: str = "") -> QTabWidget:
    made = QTabWidget(usesScrollButtons=False)
    made.setProperty("role", role)
    made.setAccessibleName(name)
    made.tabBar().setAccessibleName(name)
    for title, page in pages.items():
        made.addTab(page, title)
    return made
