"""Puts shaped glyphs on a page, so that copying them gives back the text they stand for."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from reportlab.lib.colors import Color, toColor
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from app.charts.fonts import shaper
from app.report.pdf.shaping import Glyph, Run

_PRIVATE_USE = 0xF0000

_colour = cache(toColor)
# The PDF operators of each line drawn, cached because a long report repeats most lines.
_operators: WeakKeyDictionary[Canvas, dict[tuple, str]] = WeakKeyDictionary()


class EmbeddedFont(TTFont):
    """reportlab draws only characters, so each shaped glyph gets a private-use character."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"Trident-{path.stem}", str(path), shapable=False)
        self._shaper = shaper(path)
        self._characters: dict[tuple[int, str], str] = {}
        self._texts: dict[int, str] = {}

    def character(self, glyph: Glyph) -> str:
        key = glyph.id, glyph.text
        if key not in self._characters:
            self._characters[key] = self._assign(*key)
        return self._characters[key]

    def _assign(self, glyph: int, text: str) -> str:
        if text.isascii() and len(text) == 1 and self.face.charToGlyph.get(ord(text)) == glyph:
            return text
        code = _PRIVATE_USE + len(self._texts)
        self._texts[code] = text
        self.face.charToGlyph[code] = glyph
        advance = self._shaper.get_glyph_h_advance(glyph)
        self.face.charWidths[code] = 1000 * advance / self._shaper.face.upem
        return chr(code)

    def addObjects(self, doc: Any) -> None:
        """In the PDF's ToUnicode table, map each private-use character back to its real text."""
        earlier = set(doc.idToObject)
        super().addObjects(doc)
        for name in doc.idToObject.keys() - earlier:
            if name.startswith("toUnicodeCMap:"):
                table = doc.idToObject[name]
                table.content = re.sub("<(F[0-9A-F]{4})>", self._spell, table.content)

    def _spell(self, private: re.Match[str]) -> str:
        text = self._texts[int(private[1], 16)] or "\u200b"  # an entry can't be empty
        return f"<{text.encode('utf-16-be').hex().upper()}>"


@cache
def embedded(path: Path) -> EmbeddedFont:
    font = EmbeddedFont(path)
    pdfmetrics.registerFont(font)
    return font


def draw_line(
    canvas: Canvas, runs: Sequence[Run], x: float, y: float, size: float, colour: str
) -> None:
    """Draw shaped runs from `x`, on the baseline `y`."""
    known, key = _operators.setdefault(canvas, {}), (*runs, size, colour)
    if key not in known:
        known[key] = _line(canvas, runs, size, _colour(colour))
    canvas.addLiteral(f"q 1 0 0 1 {x:.3f} {y:.3f} cm {known[key]} Q")


def _line(canvas: Canvas, runs: Sequence[Run], size: float, colour: Color) -> str:
    text = canvas.beginText(0, 0)
    text.setFillColor(colour)
    x, pen = 0.0, (0.0, 0.0)  # where the viewer would put the next glyph by itself
    for run in runs:
        font = embedded(run.font)
        text.setFont(font.fontName, size)
        pending = ""
        for glyph in run.glyphs:
            place = (x + glyph.x_offset * size, glyph.y_offset * size)
            if abs(place[0] - pen[0]) + abs(place[1] - pen[1]) > 0.01:
                text.textOut(pending)
                text.setTextOrigin(*place)
                pending = ""
            character = font.character(glyph)
            pending += character
            pen = (place[0] + font.face.charWidths[ord(character)] * size / 1000, place[1])
            x += glyph.advance * size
        text.textOut(pending)
    return str(text.getCode())
