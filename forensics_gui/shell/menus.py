"""The menu bar, which is also the list of the window's shortcuts."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox

from app.version import VERSION
from forensics_gui import theme
from forensics_gui.shell.page_names import NAMES
from forensics_gui.workers.jobs import Jobs

if TYPE_CHECKING:
    from forensics_gui.shell.pages import Pages


class WindowActions(NamedTuple):
    """What the menus ask of the window itself. These work without an open workspace."""

    choose_workspace: Callable[[], None]
    restore: Callable[[], None]
    dismiss_notice: Callable[[], None]
    choose_theme: Callable[[str], None]


class Menus(QObject):
    def __init__(self, window: QMainWindow, do: WindowActions, casework: Jobs, chosen: str) -> None:
        """`chosen` is the theme in use."""
        super().__init__(window)
        self._casework = casework
        self._pages: Pages | None = None
        self._on_pages: list[QAction] = []
        bar = window.menuBar()

        file = bar.addMenu("&File")
        self._for_pages(file, "&Open calls…", "Ctrl+O", lambda p: p.open_calls())
        self._for_pages(file, "&Enrol a suspect…", "Ctrl+N", lambda p: p.enrol())
        self._for_pages(file, "Enrol a &folder…", "Ctrl+Shift+N", lambda p: p.enrol_folder())
        file.addSeparator()
        self._for_pages(file, "Export &PDF…", "Ctrl+E", lambda p: p.export())
        self._export = self._on_pages[-1]
        self._for_pages(file, "Export pro&tected copy…", "Ctrl+Shift+E", lambda p: p.protect())
        self._for_pages(file, "&Import a bundle…", "", lambda p: p.import_bundle())
        self._cancel = _add(file, "&Cancel work", "Ctrl+.", casework.cancel)
        file.addSeparator()
        self._open = _add(file, "Open &workspace…", "Ctrl+Shift+O", do.choose_workspace)
        self._for_pages(file, "&Verify the workspace", "", lambda p: p.verify())
        self._for_pages(file, "&Back up…", "", lambda p: p.back_up())
        self._restore = _add(file, "&Restore a backup…", "", do.restore)
        file.addSeparator()
        _add(file, "&Quit", "Ctrl+Q", window.close)
        file.aboutToShow.connect(self._offer_export)
        file.aboutToHide.connect(self._update)

        view = bar.addMenu("&View")
        for number, name in enumerate(NAMES):
            key = (number + 1) % 10
            self._for_pages(view, f"&{key} {name}", f"Ctrl+{key}", partial(_go, number))
        view.addSeparator()
        self._for_pages(view, "&Filter the list", "Ctrl+F", lambda p: p.find_in_list())
        self._for_pages(view, "&Refresh", "F5", lambda p: p.refresh())
        _add(view, "&Dismiss the notice", "Esc", do.dismiss_notice)
        view.addSeparator()
        appearance, choices = view.addMenu("A&ppearance"), QActionGroup(self)
        for choice in theme.CHOICES:
            words = f"&{choice.capitalize()}"
            action = _add(appearance, words, "", partial(do.choose_theme, choice))
            action.setCheckable(True)
            action.setChecked(choice == chosen)
            choices.addAction(action)

        listen = bar.addMenu("&Listen")
        self._for_pages(listen, "Play or pause the &call", "Ctrl+L", lambda p: p.play_call())
        self._for_pages(
            listen, "Play or pause the &reference", "Ctrl+R", lambda p: p.play_reference()
        )
        self._for_pages(listen, "&Switch between them", "F9", lambda p: p.switch_voices())

        _add(bar.addMenu("&Help"), "&About Trident", "", partial(_show_about, window))
        self._update()

    def show_pages(self, pages: "Pages | None") -> None:
        """Call whenever the casework changes. `pages` is None unless a workspace is ready."""
        self._pages = pages
        self._update()

    def _update(self) -> None:
        busy = bool(self._casework.pending)
        self._cancel.setEnabled(busy)
        self._open.setEnabled(not busy)
        self._restore.setEnabled(not busy)
        for action in self._on_pages:
            action.setEnabled(self._pages is not None)

    def _offer_export(self) -> None:
        self._export.setEnabled(self._pages is not None and self._pages.exportable is not None)

    def _for_pages(
        self, menu: QMenu, text: str, keys: str, do: Callable[["Pages"], object]
    ) -> None:
        self._on_pages.append(_add(menu, text, keys, lambda: self._pages and do(self._pages)))


def _add(menu: QMenu, text: str, keys: str, do: Callable[[], object]) -> QAction:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(lambda: do())
    return action


def _go(number: int, pages: "Pages") -> None:
    pages.menu.setCurrentRow(number)
    pages.menu.setFocus()


def _show_about(window: QMainWindow) -> None:
    text = (
        f"Trident {VERSION}\n\n"
        "Offline forensic speaker search. A lead is a reason to investigate, "
        "never an identification.\n\nThis window uses Qt and PySide6, under the LGPL."
    )
    box = QMessageBox(QMessageBox.Icon.NoIcon, "About Trident", text, parent=window)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setIconPixmap(theme.icon().pixmap(64))
    box.open()
