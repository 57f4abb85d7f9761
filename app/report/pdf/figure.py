"""Places a matplotlib figure on the page as vectors, lettered like the rest of the report.

Going through SVG would turn names into outlines, or lose their joining and direction.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib.backend_bases import FigureCanvasBase, GraphicsContextBase, RendererBase
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Transform
from PIL import Image
from reportlab.lib.colors import Color
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable

from app.charts.fonts import REGULAR, families
from app.report.pdf.glyphs import draw_line
from app.report.pdf.shaping import Run, letters_of, shape_line, width_of

_ASCENT_EM, _DESCENT_EM = 0.76, 0.24
_PIXELS_A_POINT = 2.5


class Chart(Flowable):
    """A chart as wide as the text. Its figure is made on demand, so only one is in memory."""

    def __init__(self, make: Callable[[], Figure]) -> None:
        super().__init__()
        self._make = cache(make)
        self.spaceBefore = 6

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        figure = self._make()
        figure.set_dpi(72)  # makes matplotlib's pixels the page's points
        figure.set_figwidth(width / 72)
        # The renderer picks the fonts. Looking up every fallback would take a third of the time.
        for text in figure.findobj(Text):
            text.set_fontfamily(families()[0])
        return width, figure.bbox.height

    def draw(self) -> None:
        figure = self._make()
        renderer = _Renderer(self.canv, figure)
        _FigureCanvas(figure, renderer)
        figure.draw(renderer)
        self._make.cache_clear()


class _FigureCanvas(FigureCanvasBase):
    """Makes the figure's layout measure text in the fonts that will draw it."""

    def __init__(self, figure: Figure, renderer: RendererBase) -> None:
        super().__init__(figure)
        self._renderer = renderer

    def get_renderer(self) -> RendererBase:
        return self._renderer


class _Renderer(RendererBase):
    """Draws paths, images and plain text, which is all that our charts hold."""

    def __init__(self, canvas: Canvas, figure: Figure) -> None:
        super().__init__()
        self._canvas, self._figure = canvas, figure

    def flipy(self) -> bool:
        return False

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self._figure.bbox.width, self._figure.bbox.height

    def get_text_width_height_descent(
        self, s: str, prop: FontProperties, ismath: Any
    ) -> tuple[float, float, float]:
        size = prop.get_size_in_points()
        return width_of(_runs(s)) * size, (_ASCENT_EM + _DESCENT_EM) * size, _DESCENT_EM * size

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        self._canvas.saveState()
        self._canvas.translate(x, y)
        self._canvas.rotate(angle)
        colour = to_hex(gc.get_rgb())
        draw_line(self._canvas, _runs(s), 0, 0, prop.get_size_in_points(), colour)
        self._canvas.restoreState()

    def get_image_magnification(self) -> float:
        return _PIXELS_A_POINT

    def draw_image(
        self, gc: GraphicsContextBase, x: float, y: float, im: Any, transform: Any = None
    ) -> None:
        image = Image.fromarray(im[::-1, :, :3])  # matplotlib's first row is the lowest
        width, height = (side / _PIXELS_A_POINT for side in image.size)
        self._canvas.drawImage(ImageReader(image), x, y, width, height)

    def draw_path(
        self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None
    ) -> None:
        canvas = self._canvas
        canvas.saveState()
        if clip := gc.get_clip_rectangle():
            window = canvas.beginPath()
            window.rect(*clip.bounds)
            canvas.clipPath(window, stroke=0)
        canvas.setStrokeColor(Color(*gc.get_rgb()))
        canvas.setLineWidth(gc.get_linewidth())
        offset, dashes = gc.get_dashes()
        if dashes is not None:
            canvas.setDash(np.asarray(dashes).tolist(), offset)
        if rgbFace is not None:
            canvas.setFillColor(Color(*rgbFace))
        outline = canvas.beginPath()
        steps = {Path.MOVETO: outline.moveTo, Path.LINETO: outline.lineTo}
        for points, code in path.iter_segments(transform):
            if code == Path.CLOSEPOLY:
                outline.close()
            else:
                steps.get(code, outline.curveTo)(*points)
        canvas.drawPath(outline, stroke=int(gc.get_linewidth() > 0), fill=int(rgbFace is not None))
        canvas.restoreState()


def _runs(text: str) -> Sequence[Run]:
    return shape_line(letters_of(text, REGULAR))
