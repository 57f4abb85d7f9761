"""Asking which calls to transcribe, and with which model."""

from itertools import pairwise

from PySide6.QtWidgets import QCheckBox, QWidget

from app.cases.calls import list_calls
from app.job import Job
from app.transcripts.making import transcribe_calls
from app.transcripts.model import choose_model, download_model
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.file_dialogs import choose_folder
from forensics_gui.widgets.form import Form, Task, line
from forensics_gui.widgets.text import button
from models.transcription.folders import check_runtime, model_folder

_INTRO = (
    "Whisper transcribes each searched voice, on this computer. Give the model's name on Hugging "
    "Face, or its folder. Downloading opens a network connection, and sends no casework."
)


def ask_to_transcribe(parent: QWidget, session: WindowSession, call: int, model: str) -> None:
    """The dialog only checks the choices. The work is queued, so that the window stays usable."""
    workspace, case, examiner = session.workspace, session.case, session.examiner
    name, language = line(model), line(hint="Detected, or a code such as de")
    download = QCheckBox("&Download this model first")
    every, again = QCheckBox("&All of the case's calls"), QCheckBox("&Replace uncorrected lines")
    browse = button(
        "Choose a &folder…",
        lambda: choose_folder(form, "A Whisper model", lambda path: name.setText(str(path))),
    )
    fields = {"&Model": name, "&Language": language}
    form = Form(parent, session.threads.casework, "Transcribe", _INTRO, fields, "&Transcribe")
    form.lines.insertRow(1, "", browse)
    form.lines.insertRow(2, "", download)
    form.lines.addRow("", every)
    form.lines.addRow("", again)
    order = name, browse, download, language, every, again, form.go_button
    for first, second in pairwise(order):
        form.setTabOrder(first, second)

    def prepare() -> Task[Task[None]]:
        typed, spoken = name.text(), language.text()
        fetch, whole_case, anew = download.isChecked(), every.isChecked(), again.isChecked()

        def check(job: Job) -> Task[None]:
            check_runtime()
            choice = choose_model(workspace, typed, examiner)
            if not fetch:
                model_folder(choice)
            return work

        def work(job: Job) -> None:
            if fetch:
                download_model(workspace, job)
            calls = [c.number for c in list_calls(workspace, case).calls] if whole_case else [call]
            for done, number in enumerate(calls):
                part = job.part(done, len(calls))
                transcribe_calls(
                    workspace, case, [number], part, language=spoken, again=anew, examiner=examiner
                )
                session.post(session.refresh_case)

        return check

    form.ask(prepare, lambda work: session.run("Transcribing", work, lambda _: None))
