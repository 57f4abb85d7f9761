"""Buttons with a key of their own, which leave the focus on the timeline."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QPushButton

from forensics_gui.widgets.text import button, tooltip


def tool(text: str, do: Callable[[], object], tip: str, *keys: str, role: str = "") -> QPushButton:
    return _keyed(button(text, do, role), tip, keys)


def option(text: str, tip: str, *keys: str) -> QPushButton:
    """A checkable button with shortcut keys."""
    control = QPushButton(text)
    control.setCheckable(True)
    return _keyed(control, tip, keys)


def _keyed(control: QPushButton, tip: str, keys: tuple[str, ...]) -> QPushButton:
    control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    for each in keys:  # they work while the control is in sight and enabled
        QShortcut(QKeySequence(each), control).activated.connect(control.click)
    shown = [QKeySequence(k).toString(QKeySequence.SequenceFormat.NativeText) for k in keys[:1]]
    control.setToolTip(tooltip(f"{tip} ({shown[0]})" if shown else tip))
    control.setAccessibleDescription(" ".join([tip, *shown]))
    return control
