"""The score plot: the suspects' scores, above what the same speaker and strangers score."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from app.charts.fonts import families
from app.charts.palette import PAPER, Palette
from app.charts.style import SIZE_PT, blank_figure, label_text, style_axes, text_style
from app.outcome.numbers import percent
from app.records import Comparison, Outcome, Search
from models.calibration import Distributions, Threshold

_NAME_COLUMNS = 30
_ROW_IN = 0.17
_VISIBLE = 0.002  # of the peak density; flatter tails would only squeeze the rest


class _Mark(NamedTuple):
    name: str
    score: float
    lead: bool


def score_figure(
    result: Search | Comparison,
    palette: Palette = PAPER,
    named: int = 5,
    curve_rows: int = 5,
    errors: str = "false leads",
) -> Figure:
    """Plot a result that has a score. Without a calibration there is no threshold or curve.

    The first `named` suspects have a row each, and the rest share one. The curves are as high
    as `curve_rows` of those. `errors` is what the threshold's rate counts.
    """
    marks = _marks(result)
    rows = min(len(marks), named + 1)
    heights = [rows, curve_rows] if result.distributions else [rows]
    figure = blank_figure(palette, 0.65 + _ROW_IN * sum(heights))
    panels = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for axes in panels:
        _style_panel(axes, palette)
    _draw_suspects(panels[0], marks, named, palette)
    if result.distributions:
        _draw_distributions(panels[1], result.distributions, marks[0], palette)
    panels[-1].set_xlabel("Score (higher is more alike)", **text_style(palette.muted))
    panels[-1].tick_params(bottom=True)
    if result.threshold:
        _mark_threshold(list(panels), result.threshold, errors, palette)
    return figure


def _marks(result: Search | Comparison) -> list[_Mark]:
    if isinstance(result, Search):
        return [_Mark(each.name, each.score, each.lead) for each in result.candidates]
    if result.score is None:
        raise ValueError("a comparison that couldn't be assessed has no score to plot")
    return [_Mark(result.against, result.score, result.outcome is Outcome.LEAD)]


def _draw_suspects(axes: Axes, marks: Sequence[_Mark], most: int, palette: Palette) -> None:
    named = marks if len(marks) <= most + 1 else marks[:most]
    labels = [label_text(mark.name, _NAME_COLUMNS) for mark in named]
    for row, mark in enumerate(named):
        colour, marker = (palette.attention, "D") if mark.lead else (palette.accent, "o")
        axes.plot(mark.score, row, marker, color=colour, markersize=4.5, zorder=3)
    if rest := marks[len(named) :]:
        labels.append(f"Ranks {len(named) + 1:,} to {len(marks):,}")
        scores = [mark.score for mark in rest]
        axes.vlines(scores, len(named) - 0.28, len(named) + 0.28, palette.quiet, linewidth=0.6)
    axes.set_yticks(range(len(labels)), labels, **text_style(palette.text))
    axes.set_ylim(len(labels) - 0.4, -0.6)


def _draw_distributions(axes: Axes, curves: Distributions, best: _Mark, palette: Palette) -> None:
    scores = np.array(curves.scores)
    peak = max(*curves.impostor, *curves.same_speaker)
    seen = np.maximum(curves.impostor, curves.same_speaker) > peak * _VISIBLE
    for density, label, colour, style in (
        (curves.impostor, "Another speaker", palette.quiet, ":"),
        (curves.same_speaker, "The same speaker", palette.accent, "-"),
    ):
        x, y = scores[seen], np.array(density)[seen]
        axes.fill_between(x, y, facecolor=to_rgba(colour, 0.16), linewidth=0)
        axes.plot(x, y, style, color=colour, linewidth=1.2, label=label)
    axes.axvline(
        best.score, color=palette.text, linewidth=1.1, label=f"This call: {best.score:.3f}"
    )
    axes.set_ylim(0, 1.1 * peak)
    axes.set_yticks([])
    axes.legend(
        title="Scores in tests",
        title_fontproperties={"family": families(), "size": SIZE_PT},
        prop={"family": families(), "size": SIZE_PT},
        labelcolor=palette.text,
        loc="center right",
        bbox_to_anchor=(0, 0.5),
        alignment="left",
        frameon=False,
        labelspacing=0.2,
    ).get_title().set_color(palette.muted)


def _mark_threshold(
    panels: list[Axes], threshold: Threshold, errors: str, palette: Palette
) -> None:
    value = threshold.value
    for axes in panels:
        axes.axvline(value, color=palette.attention, linewidth=0.9, linestyle="--")
    low, high = panels[0].get_xlim()
    for axes in panels:
        axes.axvspan(value, high, color=palette.attention_wash, linewidth=0, zorder=0)
        axes.set_xlim(low, high)
    panels[0].set_title(
        f"Threshold {value:.3f}, for {percent(threshold.false_lead_rate)} {errors}",
        x=min(max((value - low) / (high - low), 0.25), 0.75),  # so that it stays over the plot
        pad=4,
        **text_style(palette.attention),
    )


def _style_panel(axes: Axes, palette: Palette) -> None:
    style_axes(axes, palette)
    axes.spines["left"].set_visible(False)
    axes.grid(False, axis="x")
    axes.xaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter("{x:.2f}")
    axes.tick_params(left=False, bottom=False)
