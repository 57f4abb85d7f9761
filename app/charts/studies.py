"""Charts of the sweeps and of per-speaker linkability."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from app.charts.palette import PAPER, Palette
from app.charts.style import (
    COLOURS,
    add_legend,
    blank_figure,
    label_text,
    message_figure,
    percent_y_axis,
    series,
    style_axes,
    text_style,
)
from models.evaluation.linkability import Overlap, Scenario
from models.evaluation.sweep_records import Sweep

_MOST_ROWS = 12  # converters in one figure


def sweep_figure(sweep: Sweep, palette: Palette = PAPER) -> Figure:
    """Top-1 at each level, with its 95% interval."""
    levels = list(dict.fromkeys(point.level for point in sweep.points))
    conditions = list(dict.fromkeys(point.condition for point in sweep.points))
    figure = blank_figure(palette, 1 + len(levels) * (0.14 + 0.06 * len(conditions)))
    axes = style_axes(figure.subplots(), palette, "Top-1, with its 95% interval")
    entries = {}
    for point in sweep.points:
        if point.top1.value is not None:
            index = conditions.index(point.condition)
            row = levels.index(point.level) + 0.7 * ((index + 0.5) / len(conditions) - 0.5)
            colour, marker = series(index)["color"], "osD^v"[index % 5]
            axes.plot(
                point.top1.interval or (), [row] * len(point.top1.interval or ()), color=colour
            )
            (entries[point.condition],) = axes.plot(
                point.top1.value, row, marker, color=colour, markersize=4
            )
    axes.set_yticks(range(len(levels)), list(map(label_text, levels)), **text_style(palette.text))
    axes.set(xlim=(-0.02, 1.02), ylim=(len(levels) - 0.5, -0.5))
    axes.xaxis.set_major_formatter("{x:.0%}")
    axes.set_title(sweep.title, loc="left", **text_style(palette.text))
    add_legend(figure, [(line, name) for name, line in entries.items()], palette)
    return figure


def linkability_figure(scenarios: Sequence[Scenario], palette: Palette = PAPER) -> Figure:
    """One engine's speakers by their rate: a row for each converter, a column for each length."""
    fullest = sorted(scenarios, key=lambda scenario: -len(scenario.rates))
    converters = sorted(list(dict.fromkeys(s.converter for s in fullest))[:_MOST_ROWS])
    lengths = sorted({scenario.length for scenario in scenarios})
    figure = blank_figure(palette, 0.7 + 1.3 * len(converters))
    grid = figure.add_gridspec(len(converters), len(lengths))
    for scenario in (s for s in scenarios if s.converter in converters):
        cell = grid[converters.index(scenario.converter), lengths.index(scenario.length)]
        axes = style_axes(figure.add_subplot(cell), palette)
        rates = np.array(list(scenario.rates.values()))
        weights = np.full(len(rates), 1 / len(rates))
        axes.hist(rates, bins=10, range=(0, 1), weights=weights, color=COLOURS[0], rwidth=0.9)
        first, third = (
            axes.axvline(value, color=colour, linestyle=dashes, linewidth=1.1)
            for value, colour, dashes in zip(
                scenario.quartiles, (COLOURS[2], COLOURS[1]), ("-", "--"), strict=True
            )
        )
        percent_y_axis(axes)
        axes.set_xticks([0, 0.5, 1], ["0%", "50%", "100%"])
        title = f"{label_text(scenario.converter, 18)}, {scenario.length} pooled"
        axes.set_title(title, **text_style(palette.text))
    figure.suptitle(label_text(scenarios[0].engine, 80), **text_style(palette.text))
    figure.supxlabel("A speaker's linkability", **text_style(palette.muted))
    figure.supylabel("Share of speakers", **text_style(palette.muted))
    add_legend(figure, [(first, "First quartile"), (third, "Third quartile")], palette)
    return figure


def overlap_figure(overlaps: Sequence[Overlap], palette: Palette = PAPER) -> Figure:
    """Mean Jaccard similarity for each factor, with its standard deviation."""
    if not overlaps:
        return message_figure("No two scenarios differ in one factor alone.", palette)
    factors = list(dict.fromkeys(overlap.factor for overlap in overlaps))
    figure = blank_figure(palette, 2.6)
    axes = style_axes(figure.subplots(), palette, "What differs", "Mean Jaccard similarity")
    entries = {}
    for overlap in overlaps:
        hard = overlap.speakers == "hard"
        entries[f"{overlap.speakers.capitalize()} to link"] = axes.bar(
            factors.index(overlap.factor) + (0.16 if hard else -0.16),
            overlap.mean,
            0.3,
            yerr=overlap.deviation,
            color=COLOURS[hard],
            ecolor=palette.text,
        )
    axes.set_xticks(range(len(factors)), [factor.capitalize() for factor in factors])
    axes.set(xlim=(-0.6, len(factors) - 0.4), ylim=(0, 1.02))
    add_legend(figure, [(bar, name) for name, bar in sorted(entries.items())], palette)
    return figure
