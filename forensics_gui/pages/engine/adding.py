"""The guided step that adds a speaker model: its form, and then before and after."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QPushButton, QWidget

from app.errors import CaseworkError
from app.job import Job
from app.outcome.numbers import counted
from app.workspace import Workspace
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.banner import Banner
from forensics_gui.widgets.figures import FigureTables
from forensics_gui.widgets.file_dialogs import choose_file, choose_folder
from forensics_gui.widgets.form import Form, Task, line
from forensics_gui.widgets.layout import column, panel, row
from forensics_gui.widgets.text import button, label
from forensics_gui.workers.drawing import MATPLOTLIB

if TYPE_CHECKING:
    from app.added_voice.record import Addition
    from app.validation import NumberTable

_INTRO = (
    "Trident adds the model to its own, fits their blend and a calibration to your recordings, and "
    "shows before and after. Nothing changes in the workspace unless you then adopt the result.\n\n"
    "The model is an ONNX export from WeSpeaker or 3D-Speaker, or SpeechBrain's ECAPA. We "
    "recommend 3D-Speaker's CAM++. The recordings are as for a validation: at least ten speakers, "
    "with two recordings each. None need be disguised."
)


@dataclass(frozen=True)
class _Outcome:
    addition: "Addition"
    summary: str
    tables: "list[NumberTable]"


def ask_to_add(
    parent: QWidget,
    session: WindowSession,
    speaker_model: str,
    consequence: str,
    adopt: Callable[[str], object],
) -> None:
    """`adopt` is given the new model's folder, and `consequence` says what it will do."""
    model = line(speaker_model, "A folder, or hf:OWNER/NAME to download it")
    recordings = line(hint="A folder for each speaker, or a CSV list")
    output = line(hint="A new or empty folder, which must stay there")

    def browse(words: str, choose: Callable[..., None], title: str, into: QLineEdit) -> QPushButton:
        return button(words, lambda: choose(into, title, lambda path: into.setText(str(path))))

    def prepare() -> Task[_Outcome]:
        if not (recordings.text().strip() and output.text().strip()):
            raise CaseworkError("Choose the recordings, and a folder to save the new model in.")
        source, folder = (Path(field.text().strip().strip('"')) for field in (recordings, output))
        return partial(_add, session.workspace, model.text(), source, folder)

    fields = {
        "Speaker &model": _with(model, browse("Folder…", choose_folder, "A speaker model", model)),
        "&Recordings": _with(
            recordings,
            browse("List…", choose_file, "A CSV list of labelled recordings", recordings),
            browse("Folder…", choose_folder, "A folder with one for each speaker", recordings),
        ),
        "&Save in": _with(output, browse("Folder…", choose_folder, "An empty folder", output)),
    }
    form = Form(parent, session.threads.casework, "Add a speaker model", _INTRO, fields, "Fit")
    form.ask(prepare, lambda outcome: BeforeAndAfter(parent, outcome, consequence, adopt).open())


class BeforeAndAfter(QDialog):
    def __init__(
        self, parent: QWidget, outcome: _Outcome, consequence: str, adopt: Callable[[str], object]
    ) -> None:
        super().__init__(parent.window())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Before and after")
        made = outcome.addition
        unused = f"{counted(len(made.left_out), 'recording')} couldn't be used."
        left_out = [unused, *(each.reason for each in made.left_out)] if made.left_out else []
        self.banner, self.figures = Banner("heading"), FigureTables()
        saved = f"{made.model.name} is saved in {made.model.folder}"
        self.banner.say("plain", saved, outcome.summary, [*left_out, *made.notes])
        self.figures.show_tables(outcome.tables)
        self.adopt_button = button("&Adopt this engine", self.accept, "primary")
        later = button("Not now", self.reject)
        later.setDefault(True)
        words = label(f"If you adopt it: {consequence}", "muted", wrap=True)
        actions = row(None, later, self.adopt_button)
        self.setLayout(column(self.banner, (self.figures, 1), words, actions, margin=16))
        self.accepted.connect(lambda: adopt(str(made.model.folder)))
        self.resize(self.fontMetrics().horizontalAdvance("0" * 115), parent.window().height() - 40)


def _with(field: QLineEdit, *buttons: QPushButton) -> QWidget:
    both = panel(row((field, 1), *buttons))
    both.setFocusProxy(field)
    field.setAccessibleName(field.placeholderText())
    return both


def _add(workspace: Workspace, model: str, recordings: Path, folder: Path, job: Job) -> _Outcome:
    with MATPLOTLIB:  # slow to load, so background work loads them
        from app.added_voice.adding import add_speaker_model
        from app.added_voice.tabulation import summary, tables

    made = add_speaker_model(workspace, model, recordings, folder, job)
    return _Outcome(made, summary(made), tables(made))
