"""The programs' icon and version, in the forms that each system reads."""

import sys
from pathlib import Path
from typing import Any

from app.version import VERSION
from freezing import ROOT

_PIXELS = 512


def icon(folder: Path) -> Path:
    """A PNG, which PyInstaller converts to .ico or .icns."""
    from PySide6.QtCore import Qt
    from PySide6.QtGui import QImage, QPainter
    from PySide6.QtSvg import QSvgRenderer

    image = QImage(_PIXELS, _PIXELS, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(ROOT / "resources" / "icons" / "trident.svg")).render(painter)
    path = folder / "trident.png"
    image.save(str(path))
    return path


def windows_version(program: str) -> Any:
    """What Explorer shows under Properties, or None on another system."""
    if sys.platform != "win32":
        return None
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, VERSION.split(".")), 0)
    fields = {
        "FileDescription": "Trident",
        "FileVersion": VERSION,
        "LegalCopyright": "Apache License 2.0",
        "OriginalFilename": f"{program}.exe",
        "ProductName": "Trident",
        "ProductVersion": VERSION,
    }
    strings = [info.StringStruct(name, value) for name, value in fields.items()]
    return info.VSVersionInfo(
        info.FixedFileInfo(filevers=numbers, prodvers=numbers),
        [
            info.StringFileInfo([info.StringTable("040904B0", strings)]),  # US English, Unicode
            info.VarFileInfo([info.VarStruct("Translation", [0x0409, 0x04B0])]),
        ],
    )


def macos_properties(program: str) -> dict[str, str | bool]:
    return {
        "CFBundleExecutable": program,
        "CFBundleShortVersionString": VERSION,
        "CFBundleVersion": VERSION,
        "LSBackgroundOnly": False,
        "NSHighResolutionCapable": True,
    }
