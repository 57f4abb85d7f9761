"""The menu bar, which is also the list of the window's shortcuts."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox

from app.version import VERSION
from forensics_gui import theme
from forensics_gui.shell.places import PLACES
from forensics_gui.workers.jobs import Jobs

if TYPE_CHECKING:
    from forensics_gui.shell.manual import Manual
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
        self._window, self._casework = window, casework
        self._manual: Manual | None = None
        self._pages: Pages | None = None
        self._on_pages: list[QAction] = []
        bar = window.menuBar()

        file = bar.addMenu("&File")
        self._for_pages(file, "&Add calls…", "Ctrl+O", lambda p: p.open_calls())
        self._for_pages(file, "&Enrol a suspect…", "Ctrl+N", lambda p: p.enrol())
        self._for_pages(file, "Enrol a &folder…", "Ctrl+Shift+N", lambda p: p.enrol_folder())
        file.addSeparator()
        self._for_pages(file, "Export &PDF…", "Ctrl+E", lambda p: p.export())
        self._for_pages(file, "Export pro&tected copy…", "Ctrl+Shift+E", lambda p: p.protect())
        self._cancel = _add(file, "&Cancel work", "Ctrl+.", casework.cancel)
        file.addSeparator()
        self._open = _add(file, "Open &workspace…", "Ctrl+Shift+O", do.choose_workspace)
        self._for_pages(file, "&Verify the workspace", "", lambda p: p.verify())
        self._for_pages(file, "&Back up…", "", lambda p: p.back_up())
        self._restore = _add(file, "&Restore a backup…", "", do.restore)
        file.addSeparator()
        _add(file, "&Quit", "Ctrl+Q", window.close)

        case = bar.addMenu("Case")  # no Alt key: the places need its letters for their buttons
        self._for_pages(case, "&Choose…", "Ctrl+K", lambda p: p.bar.choose())
        self._for_pages(case, "&New…", "Ctrl+Shift+K", lambda p: p.case.page.new_case())
        self._for_pages(case, "&Details", "Ctrl+I", lambda p: p.toggle_details())
        self._for_pages(case, "&Stored searches", "", lambda p: p.go(p.case.page.searches))
        self._for_pages(
            case, "Your name as e&xaminer", "Ctrl+U", lambda p: p.bar.examiner.setFocus()
        )
        case.addSeparator()
        self._for_pages(case, "Compare two &voices…", "Ctrl+Shift+C", lambda p: p.compare())
        case.addSeparator()
        self._for_pages(case, "&Export a bundle…", "", lambda p: p.case.page.bundles.export())
        self._for_pages(case, "&Import a bundle…", "", lambda p: p.case.page.bundles.choose())

        view = bar.addMenu("&View")
        for row, name in enumerate(PLACES):
            self._for_pages(view, f"&{row + 1} {name}", f"Ctrl+{row + 1}", partial(_go, row))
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

        help_ = bar.addMenu("&Help")
        _add(help_, "&Manual", "F1", self._show_manual)
        _add(help_, "&About Trident", "", partial(_show_about, window))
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

    def _show_manual(self) -> None:
        from forensics_gui.shell.manual import Manual

        self._manual = self._manual or Manual(self._window)
        self._manual.show()
        self._manual.activateWindow()

    def _for_pages(
        self, menu: QMenu, text: str, keys: str, do: Callable[["Pages"], object]
    ) -> None:
        self._on_pages.append(_add(menu, text, keys, lambda: self._pages and do(self._pages)))


def _add(menu: QMenu, text: str, keys: str, do: Callable[[], object]) -> QAction:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(lambda: do())
    return action


def _go(row: int, pages: "Pages") -> None:
    pages.stack.setCurrentIndex(row)
    start = getattr(pages.shown, "main_control", None)  # where the work on that page begins
    (start if start and start.isVisible() else pages.menu).setFocus()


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
