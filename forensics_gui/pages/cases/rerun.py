"""Making a stored search again, to see whether it gives the same result."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from app.job import Job
from app.rerun import Rerun, RerunFinding, rerun_search
from app.rerun.inputs import Obstacle
from forensics_gui.session.notice import Remedy, Tone
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.file_dialogs import choose_file, choose_folder

_TONES: dict[RerunFinding, Tone] = {
    RerunFinding.DIFFERENT: "error",
    RerunFinding.IMPOSSIBLE: "attention",
}


def rerun(
    page: QWidget,
    session: WindowSession,
    search_id: int,
    model: Path | None = None,
    calibration: Path | None = None,
) -> None:
    """If the model or the calibration has gone, the notice offers to look for it."""
    who = session.examiner

    def work(job: Job) -> Rerun:
        return rerun_search(
            session.workspace,
            search_id,
            job,
            model_folder=model,
            calibration_file=calibration,
            examiner=who,
        )

    def find_model() -> None:
        title = "The folder of the model that made the search"
        choose_folder(
            page, title, lambda found: rerun(page, session, search_id, found, calibration)
        )

    def find_calibration() -> None:
        title = "The calibration that the search used"
        choose_file(page, title, lambda found: rerun(page, session, search_id, model, found))

    def tell(made: Rerun) -> None:
        remedies: dict[Obstacle | None, tuple[Remedy, ...]] = {
            Obstacle.MODEL: (Remedy("Find the model…", find_model),),
            Obstacle.CALIBRATION: (Remedy("Find the calibration…", find_calibration),),
        }
        details, tone = (*made.differences, *made.notes), _TONES.get(made.finding, "plain")
        session.tell(made.sentence, details, tone, remedies=remedies.get(made.obstacle, ()))

    session.run("Rerunning the search", work, tell)
