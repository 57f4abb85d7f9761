"""The menu bar, which is also the list of the window's shortcuts."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from forensics_gui import theme
from forensics_gui.shell.page_names import NAMES

if TYPE_CHECKING:
    from forensics_gui.shell.pages import Pages
    from forensics_gui.shell.window import MainWindow


class Menus(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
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
        self._cancel = _add(file, "&Cancel work", "Ctrl+.", window.threads.casework.cancel)
        file.addSeparator()
        self._open = _add(file, "Open &workspace…", "Ctrl+Shift+O", window.choose_workspace)
        self._for_pages(file, "&Verify the workspace", "", lambda p: p.verify())
        self._for_pages(file, "&Back up…", "", lambda p: p.back_up())
        self._restore = _add(file, "&Restore a backup…", "", window.restore)
        file.addSeparator()
        _add(file, "&Quit", "Ctrl+Q", window.close)
        file.aboutToShow.connect(self._offer_export)
        file.aboutToHide.connect(self.update)

        view = bar.addMenu("&View")
        for number, name in enumerate(NAMES):
            key = (number + 1) % 10
            self._for_pages(view, f"&{key} {name}", f"Ctrl+{key}", partial(_go, number))
        view.addSeparator()
        self._for_pages(view, "&Filter the list", "Ctrl+F", lambda p: p.find_in_list())
        self._for_pages(view, "&Refresh", "F5", lambda p: p.refresh())
        _add(view, "&Dismiss the notice", "Esc", window.notices.dismiss)
        view.addSeparator()
        appearance, choices = view.addMenu("A&ppearance"), QActionGroup(self)
        for choice in theme.CHOICES:
            words = f"&{choice.capitalize()}"
            action = _add(appearance, words, "", partial(window.choose_theme, choice))
            action.setCheckable(True)
            action.setChecked(choice == window.theme.choice)
            choices.addAction(action)

        listen = bar.addMenu("&Listen")
        self._for_pages(listen, "Play or pause the &call", "Ctrl+L", lambda p: p.play_call())
        self._for_pages(
            listen, "Play or pause the &reference", "Ctrl+R", lambda p: p.play_reference()
        )
        self._for_pages(listen, "&Switch between them", "F9", lambda p: p.switch_voices())

        _add(bar.addMenu("&Help"), "&About Trident", "", window.show_about)

        window.threads.casework.changed.connect(self.update)
        self.update()

    def update(self) -> None:
        busy = bool(self._window.threads.casework.pending)
        self._cancel.setEnabled(busy)
        self._open.setEnabled(not busy)
        self._restore.setEnabled(not busy)
        for action in self._on_pages:
            action.setEnabled(self._window.ready)

    def _offer_export(self) -> None:
        pages = self._window.pages
        self._export.setEnabled(pages is not None and pages.exportable is not None)

    def _for_pages(self, menu: QMenu, text: str, keys: str, do: Callable[["Pages"], None]) -> None:
        def triggered() -> None:
            if self._window.pages is not None:
                do(self._window.pages)

        self._on_pages.append(_add(menu, text, keys, triggered))


def _add(menu: QMenu, text: str, keys: str, do: Callable[[], object]) -> QAction:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(lambda: do())
    return action


def _go(number: int, pages: "Pages") -> None:
    pages.menu.setCurrentRow(number)
    pages.menu.setFocus()
