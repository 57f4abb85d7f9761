"""Light and dark colours, for Qt's own widgets and for those we paint."""

from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QWidget

import resources

CHOICES = ("system", "light", "dark")


@dataclass(frozen=True)
class Colours:
    page: str
    card: str
    side: str
    line: str
    text: str
    muted: str
    accent: str
    on_accent: str
    selected: str
    quiet: str  # for background matter: silence, or a score below the threshold
    attention: str  # for warnings. A lead has the accent: it is neither a fault nor a success
    attention_wash: str
    error: str
    error_wash: str


LIGHT = Colours(
    page="#f4f6f9",
    card="#ffffff",
    side="#e8ecf2",
    line="#cfd6e0",
    text="#17202c",
    muted="#515d6e",
    accent="#1f5fa8",
    on_accent="#ffffff",
    selected="#dce9f9",
    quiet="#8593a6",
    attention="#985200",
    attention_wash="#fff3dd",
    error="#b3261e",
    error_wash="#fdecea",
)
DARK = Colours(
    page="#161a21",
    card="#1f252e",
    side="#10141a",
    line="#384251",
    text="#e7ebf1",
    muted="#a3aebd",
    accent="#74b0f4",
    on_accent="#0c1826",
    selected="#263a54",
    quiet="#6b798c",
    attention="#f2b557",
    attention_wash="#372c18",
    error="#ff9d94",
    error_wash="#3e2222",
)

_STYLE = Template("""
QLabel[role=title] { font-size: ${title}pt; font-weight: 600; }
QLabel[role=sentence] { font-size: ${large}pt; font-weight: 600; }
QLabel[role=heading] { font-weight: 600; }
QLabel[role=muted] { color: $muted; }
QLabel[role=warning] { color: $attention; }
QLabel[role=problem] { color: $error; }
QLabel[role=badge] { color: $attention; background: $attention_wash; border: 1px solid $attention;
    border-radius: 6px; padding: 6px; }
QFrame[role=card], QFrame[role=banner] { background: $card; border: 1px solid $line;
    border-radius: 6px; }
QFrame[role=banner] { border-left: 4px solid $accent;
    border-top-left-radius: 0; border-bottom-left-radius: 0; }
QFrame[role=banner][tone=attention] { background: $attention_wash; border-left-color: $attention; }
QFrame[role=banner][tone=error] { background: $error_wash; border-left-color: $error; }
QFrame[role=empty] { border: 2px dashed $line; border-radius: 10px; }
QFrame[role=side] { background: $side; border-right: 1px solid $line; }
QFrame[role=bar] { background: $card; border-bottom: 1px solid $line; }
QComboBox[role=case] { font-weight: 600; }
QLabel[role=drop] { background: $selected; border: 3px dashed $accent; border-radius: 10px;
    font-size: ${title}pt; padding: 24px; }
QListWidget[role=pages] { background: transparent; border: none; outline: none; }
QListWidget[role=pages]::item { padding: 0 6px; border-radius: 6px; margin: 1px 0;
    border: 1px solid transparent; }
QListWidget[role=pages]::item:hover { background: $page; }
QListWidget[role=pages]::item:selected { background: $selected; color: $accent; }
QListWidget[role=pages]::item:focus { border-color: $accent; }
QPushButton { background: $card; border: 1px solid $line; border-radius: 5px; padding: 5px 12px;
    outline: none; }
QPushButton:hover, QPushButton:pressed { background: $selected; }
QPushButton:checked { background: $selected; color: $accent; border-color: $accent; }
QPushButton:focus { border: 2px solid $accent; padding: 4px 11px; }
QPushButton[role=primary] { background: $accent; color: $on_accent; border-color: $accent; }
QPushButton[role=primary]:focus { border-color: $text; }
QPushButton:disabled { background: $page; color: $quiet; border-color: $line; }
QCheckBox::indicator:unchecked, QListWidget::indicator:unchecked { background: $card;
    border: 1px solid $muted; border-radius: 2px; width: 12px; height: 12px; }
QLineEdit { background: $card; border: 1px solid $line; border-radius: 5px; padding: 4px 6px; }
QLineEdit:focus { border-color: $accent; }
QLineEdit:disabled, QPlainTextEdit[role=field]:disabled { background: $page; }
QTableView { background: $card; border: 1px solid $line; border-radius: 6px; outline: none;
    selection-background-color: $selected; selection-color: $text; }
QScrollArea { background: transparent; border: 1px solid transparent; }
QScrollArea[role=bare] { border: none; }
QScrollArea > QWidget > QFrame[role=""] { background: transparent; }
QTabWidget > QStackedWidget > QTableView { border-color: transparent; }
QTabWidget > QStackedWidget > QTableView:focus, QTableView:focus, QScrollArea:focus {
    border: 1px solid $accent; }
QTableView::item { padding: 0 5px; border: none; }
QTableView::item:selected { background: $selected; color: $text; }
QHeaderView { background: transparent; }
QHeaderView::section { background: transparent; color: $muted; border: none;
    border-bottom: 1px solid $line; padding: 5px 8px; }
QTabWidget::pane { background: $card; border: 1px solid $line; border-radius: 6px; }
QTabWidget[role=page]::pane { background: transparent; border: none; border-radius: 0;
    border-top: 1px solid $line; padding-top: 8px; }
QTabWidget[role=part]::pane { background: transparent; border: none; padding-top: 8px; }
QTabBar { outline: none; }
QTabBar::tab { color: $muted; background: transparent; padding: 2px 8px; margin-left: 6px;
    border: 1px solid transparent; border-bottom: 2px solid transparent; }
QTabWidget[role=page] > QTabBar::tab { font-size: ${large}pt; }
QTabWidget[role=page] > QPushButton { padding: 2px 12px; }
QTabWidget[role=page] > QPushButton:focus { padding: 1px 11px; }
QTabBar::tab:hover { color: $text; }
QTabBar::tab:selected { color: $accent; border-bottom-color: $accent; }
QTabBar::tab:selected:focus { border-color: $accent; }
QPlainTextEdit { background: transparent; border: 1px solid transparent; }
QPlainTextEdit[role=field] { background: $card; border-color: $line; border-radius: 5px; }
QPlainTextEdit:focus, QPlainTextEdit[role=field]:focus { border-color: $accent; }
QProgressBar { background: $line; border: none; border-radius: 3px; max-height: 6px; }
QProgressBar::chunk { background: $accent; border-radius: 3px; }
QStatusBar { background: $side; border-top: 1px solid $line; }
QStatusBar::item { border: none; }
QScrollBar { background: transparent; }
QScrollBar:vertical { width: 12px; }
QScrollBar:horizontal { height: 12px; }
QScrollBar::handle { background: $quiet; border-radius: 3px; margin: 3px;
    min-width: 6px; min-height: 24px; }
QScrollBar::handle:hover { background: $muted; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: transparent; }
""")


def colours_of(widget: QWidget) -> Colours:
    """The theme's colours, read from the window because a transparent widget's palette is black."""
    ground = widget.window().palette().color(QPalette.ColorRole.Window)
    return DARK if ground.lightness() < 128 else LIGHT


def icon() -> QIcon:
    return QIcon(str(resources.FOLDER / "icons" / "trident.svg"))


class Theme(QObject):
    """Styles the application, and follows the system's theme until the analyst chooses one."""

    def __init__(self, choice: str, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self.choose(choice)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply)

    def choose(self, choice: str) -> None:
        self.choice = choice if choice in CHOICES else "system"
        self._apply()

    def _apply(self) -> None:
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        system_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = system_dark if self.choice == "system" else self.choice == "dark"
        chosen = DARK if dark else LIGHT
        if application.font().families()[:1] != ["Noto Sans"]:
            application.setStyle("Fusion")  # the one style that obeys a palette on every system
            application.setFont(_font(application.font()))
        size = application.font().pointSizeF()
        style = _STYLE.substitute(asdict(chosen), title=round(size * 1.6), large=round(size * 1.25))
        if self._window.styleSheet() == style:
            return
        application.setPalette(_palette(chosen))
        # On the application, it would restyle a page each time that a part is put into another.
        self._window.setStyleSheet(style)


def _font(system: QFont) -> QFont:
    """The report's fonts, so that a name in any script shows on a machine that has none for it."""
    for file in sorted((resources.FOLDER / "fonts").glob("*.ttf")):
        QFontDatabase.addApplicationFont(str(file))
    font = QFont(["Noto Sans", system.family()])
    font.setPointSizeF(max(system.pointSizeF(), 10))
    return font


def _palette(chosen: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.card), QColor(chosen.page))
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for colour, roles in (
        (chosen.text, texts),
        (chosen.card, (role.Base, role.Button, role.ToolTipBase)),
        (chosen.page, (role.AlternateBase,)),
        (chosen.muted, (role.PlaceholderText,)),
        (chosen.accent, (role.Highlight, role.Accent, role.Link)),
        (chosen.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(chosen.quiet))
    return palette
