"""A case in pictures: people by calls, who talks with whom, and the calls along time.

Each is laid out for the size that its figure has, so set that first. It shows what fits legibly,
and says what it leaves out. With `trim`, the figure then loses the height that wasn't needed.
Names come from the overview alone, which lists nobody who is only ranked or rejected.
"""

from app.charts.case.graph import draw_graph
from app.charts.case.matrix import draw_matrix
from app.charts.case.timeline import draw_timeline

__all__ = ["draw_graph", "draw_matrix", "draw_timeline"]
