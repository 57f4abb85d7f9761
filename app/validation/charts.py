"""A validation's DET, CDF, Tippett and rank curves. Without a group, each shows all the probes."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from scipy.special import ndtri

from app.charts.palette import PAPER, Palette
from app.charts.style import (
    COLOURS,
    add_legend,
    blank_figure,
    message_figure,
    percent_y_axis,
    series,
    style_axes,
)
from app.outcome.numbers import measured_percent, percent
from app.validation.record import Group, Validation
from models.evaluation.curves import Curve

ChartFunction: TypeAlias = Callable[[Validation, Palette, Group | None], Figure]

_HEIGHT_IN = 3.3
_MOST_LINES = 12
_DET_TICKS = (0.001, 0.005, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8)
_DET_LIMITS = (0.0005, 0.9)
_NO_TRIALS = "This needs probes of enrolled speakers, and at least two suspects."


def det_figure(
    validation: Validation, palette: Palette = PAPER, group: Group | None = None
) -> Figure:
    drawn = [(g, g.curves.det) for g in _lines(validation, group) if g.curves.det]
    if not drawn:
        return message_figure(_NO_TRIALS, palette)
    figure, axes = _chart(palette, "False alarms", "Misses")
    limits = ndtri(_DET_LIMITS)
    axes.plot(limits, limits, color=palette.quiet, linewidth=0.6, linestyle=":")
    entries = []
    for index, (each, curve) in enumerate(drawn):
        # A rate of zero lies at infinity, so it is drawn along the edge.
        x, y = (ndtri(np.clip(rates, _DET_LIMITS[0], 0.999)) for rates in (curve.x, curve.y))
        (line,) = axes.plot(x, y, **series(index))
        eer = each.figures.eer.value or 0.0
        point = ndtri(max(eer, _DET_LIMITS[0]))
        axes.plot(point, point, "o", color=line.get_color(), markersize=3.5)
        entries.append((line, f"{each.name}, EER {measured_percent(eer)}"))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ndtri(_DET_TICKS), [percent(tick) for tick in _DET_TICKS])
    axes.set(xlim=limits - (0.06, 0), ylim=limits - (0.06, 0))
    add_legend(figure, entries, palette)
    return figure


def rank_figure(
    validation: Validation, palette: Palette = PAPER, group: Group | None = None
) -> Figure:
    drawn = [(g.name, g.curves.ranks) for g in _lines(validation, group) if g.curves.ranks]
    if not drawn:
        return message_figure(_NO_TRIALS, palette)
    figure, axes = _chart(palette, "Rank k", "True speaker among the first k")
    entries = [
        (axes.plot(curve.x, curve.y, **series(index))[0], name)
        for index, (name, curve) in enumerate(drawn)
    ]
    ranks = np.arange(1, validation.suspects + 1)
    (chance,) = axes.plot(ranks, ranks / len(ranks), ":", color=palette.quiet, linewidth=0.8)
    ticks = [step * 10**power for power in range(6) for step in (1, 2, 3, 5)]
    ticks = [tick for tick in ticks if tick <= len(ranks)]
    axes.set_xscale("log")
    axes.minorticks_off()
    axes.set_xticks(ticks, list(map(str, ticks)))
    percent_y_axis(axes)
    add_legend(figure, [*entries, (chance, "Chance")], palette)
    return figure


def cdf_figure(
    validation: Validation, palette: Palette = PAPER, group: Group | None = None
) -> Figure:
    spread = (group or validation.overall).curves.scores
    if spread is None:
        return message_figure(_NO_TRIALS, palette)
    figure, axes = _chart(palette, "Score (higher is more alike)", "Comparisons at or below it")
    entries = [
        (_steps(axes, spread.same, COLOURS[0]), "Same speaker"),
        (_steps(axes, spread.other, COLOURS[1]), "Another speaker"),
    ]
    percent_y_axis(axes)
    add_legend(figure, entries, palette)
    return figure


def tippett_figure(
    validation: Validation, palette: Palette = PAPER, group: Group | None = None
) -> Figure:
    group = group or validation.overall
    spreads = [("in use", group.curves.ratios, "-"), ("new", group.new_ratios, "--")]
    if not (group.curves.ratios or group.new_ratios):
        return message_figure("No likelihood ratios: these recordings are not validated.", palette)
    figure, axes = _chart(palette, "Likelihood ratio", "Comparisons with a higher ratio")
    axes.axvline(0, color=palette.quiet, linewidth=0.8)
    entries = []
    for name, spread, dashes in spreads:
        if spread:
            for curve, who, colour in (
                (spread.same, "Same speaker", COLOURS[0]),
                (spread.other, "Another speaker", COLOURS[1]),
            ):
                entries.append((_steps(axes, curve, colour, dashes, True), f"{who}, {name}"))
    low, high = axes.get_xlim()
    axes.set_xlim(min(low, -1.1), max(high, 1.1))
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    axes.xaxis.set_major_formatter(lambda x, _: f"{'1/' if x < 0 else ''}{10 ** abs(x):,.0f}")
    percent_y_axis(axes)
    add_legend(figure, entries, palette)
    return figure


CHARTS: dict[str, ChartFunction] = {
    "DET": det_figure,
    "CDF": cdf_figure,
    "Tippett": tippett_figure,
    "Rank": rank_figure,
}


def _lines(validation: Validation, group: Group | None) -> list[Group]:
    """The groups to draw: the given one, or else every condition if a legend can hold them."""
    if group and group is not validation.overall:
        return [group]
    return list(
        validation.groups if len(validation.groups) <= _MOST_LINES else [validation.overall]
    )


def _chart(palette: Palette, x_label: str, y_label: str) -> tuple[Figure, Axes]:
    figure = blank_figure(palette, _HEIGHT_IN)
    return figure, style_axes(figure.subplots(), palette, x_label, y_label)


def _steps(axes: Axes, cdf: Curve, colour: str, dashes: str = "-", above: bool = False) -> Line2D:
    x, y = np.append(cdf.x[0], cdf.x), np.append(0, cdf.y)
    y = 1 - y if above else y
    return axes.step(x, y, where="post", color=colour, linestyle=dashes, linewidth=1.3)[0]
