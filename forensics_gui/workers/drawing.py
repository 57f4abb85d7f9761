"""Charts as pictures. matplotlib is slow to load and to draw, so only background work uses it."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, TypeAlias

from PySide6.QtCore import QSize
from PySide6.QtGui import QImage

from forensics_gui.theme import Colours

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from app.charts import Palette


@dataclass(frozen=True)
class Fitted:
    """A chart that lays itself out for a figure whose size is already set."""

    draw: "Callable[[Figure, Palette], None]"


Drawing: TypeAlias = "Callable[[Palette], Figure] | Fitted"

MATPLOTLIB = threading.Lock()  # it isn't thread-safe: hold this to draw a chart or write a PDF
_DPI = 108  # a chart's 8 pt lettering is then a little smaller than the window's


def picture(drawing: Drawing, colours: Colours, size: QSize, pixel_ratio: float) -> QImage:
    with MATPLOTLIB:
        from matplotlib.backends.backend_agg import FigureCanvasAgg
        from matplotlib.figure import Figure

        from app.charts import Palette

        shared = {
            f.name: getattr(colours, f.name) for f in fields(Palette) if hasattr(colours, f.name)
        }
        palette = Palette(background=colours.card, **shared)
        figure = Figure() if isinstance(drawing, Fitted) else drawing(palette)
        figure.set_dpi(_DPI * pixel_ratio)
        figure.set_size_inches(size.width() / _DPI, size.height() / _DPI)
        if isinstance(drawing, Fitted):
            drawing.draw(figure, palette)
        pixels, (width, height) = FigureCanvasAgg(figure).print_to_buffer()
    image = QImage(pixels, width, height, QImage.Format.Format_RGBA8888).copy()
    image.setDevicePixelRatio(pixel_ratio)
    return image
