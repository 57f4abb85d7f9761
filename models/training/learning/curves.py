"""Loss curves, redrawn at each checkpoint."""

from collections import defaultdict
from pathlib import Path

from matplotlib.figure import Figure

LossCurves = defaultdict[str, list[tuple[int, float]]]  # a loss's name to its (step, mean) points


def draw_curves(curves: LossCurves, path: Path) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for name, points in curves.items():
        axes.plot(*zip(*points, strict=True), label=name)
    axes.set(xlabel="Step", ylabel="Loss", title=path.stem)
    axes.grid(alpha=0.3)
    if curves:
        axes.legend()
    figure.savefig(path)
