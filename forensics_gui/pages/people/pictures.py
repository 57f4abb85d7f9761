"""One of the case's pictures, read and drawn only while it is in sight."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Literal, TypeAlias

from app.cases.calls import list_calls
from app.cases.overview import case_overview
from app.records.findings import Call, Overview
from app.workspace import Workspace
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.case_reading import CaseReading
from forensics_gui.widgets.chart import ChartView
from forensics_gui.workers.drawing import Fitted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from app.charts import Palette

Kind: TypeAlias = Literal["matrix", "graph", "timeline"]
_Case: TypeAlias = tuple[Overview, Sequence[Call]]


class CasePicture(ChartView):
    def __init__(self, session: WindowSession, name: str, kind: Kind) -> None:
        super().__init__(session.threads.charts, name)
        self._kind = kind
        self._case: _Case | None = None
        CaseReading(self, session, _read, self._show_case)

    def _show_case(self, case: _Case | None) -> None:
        before, self._case = self._case, case
        if case is None:
            self.clear("")
        elif case != before:
            self.show_drawing(Fitted(partial(_draw, self._kind, case)))


def _read(workspace: Workspace, case: str) -> _Case:
    return case_overview(workspace, case), list_calls(workspace, case).calls


def _draw(kind: Kind, case: _Case, figure: "Figure", palette: "Palette") -> None:
    from app.charts.case import draw_graph, draw_matrix, draw_timeline

    draw = {"matrix": draw_matrix, "graph": draw_graph, "timeline": draw_timeline}[kind]
    draw(figure, *case, palette)
