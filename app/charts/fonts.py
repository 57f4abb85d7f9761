"""The fonts of charts and reports. None comes from the system, so every machine prints alike."""

import unicodedata
from functools import cache
from pathlib import Path

import matplotlib
import uharfbuzz
from matplotlib import font_manager

import resources

_OURS = resources.FOLDER / "fonts"
_MATPLOTLIBS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"

REGULAR = _OURS / "NotoSans-Regular.ttf"
BOLD = _OURS / "NotoSans-Bold.ttf"
MONO = _MATPLOTLIBS / "DejaVuSansMono.ttf"
FALLBACKS = (
    REGULAR,
    *sorted(_OURS.glob("NotoSans?*-Regular.ttf")),  # one for each further script
    _MATPLOTLIBS / "DejaVuSans.ttf",  # Armenian, Georgian, Lao and symbols
    _OURS / "DroidSansFallback.ttf",  # Chinese, Japanese and Korean
)

JOINERS = "\u200c\u200d"  # invisible, but part of Persian and Indic spelling
_OPEN, _CLOSE = "⟦", "⟧"


@cache
def shaper(font: Path) -> uharfbuzz.Font:
    return uharfbuzz.Font(uharfbuzz.Face(font.read_bytes()))


def has(font: Path, character: str) -> bool:
    return bool(shaper(font).get_nominal_glyph(ord(character)))


@cache
def font_for(character: str) -> Path | None:
    return next((font for font in FALLBACKS if has(font, character)), None)


def printable(text: str) -> str:
    """The text, with each character that would not show replaced by its number: ⟦U+1F9FF⟧.

    The brackets are themselves replaced, so no name can pass for another's escape.
    """
    return "".join(map(_printable, text))


@cache
def _printable(character: str) -> str:
    category = unicodedata.category(character)
    hidden = category.startswith("C") or category in ("Zl", "Zp")
    if character in JOINERS or (
        not (hidden or character in _OPEN + _CLOSE) and font_for(character)
    ):
        return character
    return f"{_OPEN}U+{ord(character):04X}{_CLOSE}"


def shortened(name: str, columns: int) -> str:
    """Cut from the middle, since numbered names often differ only at the end."""
    if _columns(name) <= columns:
        return name
    start, end = name[:columns], name[-(columns // 3) :]
    while _columns(end) > columns // 3:
        end = end[1:]
    while _columns(start + end) >= columns:
        start = start[:-1]
    return f"{start}…{end}"


def _columns(text: str) -> int:
    """The printed width in columns. A Chinese character takes two."""
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in printable(text))


@cache
def families() -> list[str]:
    """The fonts' names, in matplotlib's order of fallback."""
    for font in (BOLD, *FALLBACKS):
        font_manager.fontManager.addfont(font)
    return [font_manager.get_font(font).family_name for font in FALLBACKS]
