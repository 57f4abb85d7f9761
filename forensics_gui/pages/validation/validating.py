"""A validation made ready to show. Its modules are slow to load, so background work loads them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from app.job import Job
from app.names import file_name
from app.outcome.numbers import counted, measured_percent
from app.workspace import Workspace
from forensics_gui.workers.drawing import MATPLOTLIB

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from app.validation import NumberTable, Validation


@dataclass(frozen=True)
class Findings:
    validation: "Validation"
    tables: "list[NumberTable]"
    charts: "dict[str, Callable[..., Figure]]"

    @property
    def headline(self) -> str:
        figures = self.validation.overall.figures
        if figures.eer.value is None or figures.top1.value is None:
            return "Too few recordings to measure error rates"
        return (
            f"Equal error rate {measured_percent(figures.eer.value)}; "
            f"the right speaker ranks first in {measured_percent(figures.top1.value)} of searches"
        )

    @property
    def basis(self) -> str:
        made = self.validation
        return (
            f"{made.model.name} on {file_name(made.source)}: {counted(made.suspects, 'speaker')}, "
            f"{counted(made.references, 'reference')} and "
            f"{counted(made.overall.figures.probes, 'probe')}. "
            "Export the PDF to keep these figures."
        )


def find(workspace: Workspace, source: Path, job: Job) -> Findings:
    with MATPLOTLIB:
        from app.validation import tables, validate
        from app.validation.charts import CHARTS

    validation = validate(workspace, source, job)
    return Findings(validation, tables(validation), dict(CHARTS))


def write_pdf(
    workspace: Workspace, findings: Findings, path: Path, overwrite: bool, job: Job
) -> None:
    with MATPLOTLIB:
        from app.validation import write_validation_report

        write_validation_report(workspace, findings.validation, path, job, overwrite=overwrite)
