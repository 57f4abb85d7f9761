"""What the charts share: their size, text style, axes, series and legends."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from app.charts.fonts import families, printable, shortened
from app.charts.palette import Palette

SIZE_PT = 8
WIDTH_IN = 6.7


def text_style(colour: str) -> dict[str, Any]:
    """Without `parse_math`, matplotlib reads what lies between two $ as a formula."""
    return {"color": colour, "fontsize": SIZE_PT, "fontfamily": families(), "parse_math": False}


# Okabe and Ito's colours, less those that vanish on white or on a dark theme.
COLOURS = ("#2a85c8", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_DASHES = ("-", "--", "-.", ":")
_LABEL_COLUMNS = 34


def series(index: int) -> dict[str, Any]:
    dashes = _DASHES[index // len(COLOURS) % len(_DASHES)]
    return {"color": COLOURS[index % len(COLOURS)], "linestyle": dashes, "linewidth": 1.3}


def blank_figure(palette: Palette, height_in: float) -> Figure:
    return Figure((WIDTH_IN, height_in), facecolor=palette.background, layout="constrained")


def style_axes(axes: Axes, palette: Palette, x_label: str = "", y_label: str = "") -> Axes:
    axes.set_facecolor(palette.background)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(palette.line)
    axes.grid(color=palette.line, linewidth=0.4)
    axes.set_axisbelow(True)
    axes.tick_params(
        color=palette.line, labelcolor=palette.muted, labelsize=SIZE_PT, labelfontfamily=families()
    )
    axes.set_xlabel(x_label, **text_style(palette.muted))
    axes.set_ylabel(y_label, **text_style(palette.muted))
    return axes


def percent_y_axis(axes: Axes) -> None:
    axes.set_ylim(-0.02, 1.02)
    axes.set_yticks([0, 0.25, 0.5, 0.75, 1], ["0%", "25%", "50%", "75%", "100%"])


def label_text(text: str, columns: int = _LABEL_COLUMNS) -> str:
    return printable(shortened(text, columns))


def add_legend(figure: Figure, entries: Sequence[tuple[Any, str]], palette: Palette) -> None:
    legend = figure.legend(
        [artist for artist, _ in entries],
        [label_text(text) for _, text in entries],
        loc="outside right upper",
        frameon=False,
    )
    for text in legend.get_texts():
        text.set(**text_style(palette.text))


def message_figure(text: str, palette: Palette) -> Figure:
    """A line of text, in place of a chart that has nothing to show."""
    figure = blank_figure(palette, 0.6)
    figure.text(0.5, 0.5, text, ha="center", va="center", **text_style(palette.muted))
    return figure
