"""The Engine page: the model that makes this workspace's voiceprints, and the choice of another."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from app.added_voice.speaker_model import speaker_models_at
from app.engines import PlainEngineError, choose_engine
from app.job import Job
from app.names import file_name
from forensics_gui.pages.engine.adding import ask_to_add
from forensics_gui.session.facts import engine_particulars
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.banner import Banner
from forensics_gui.widgets.calibration import CalibrationStrip
from forensics_gui.widgets.facts import Facts
from forensics_gui.widgets.file_dialogs import choose_folder
from forensics_gui.widgets.layout import column, panel, row
from forensics_gui.widgets.progress import JobProgress
from forensics_gui.widgets.text import button, confirm, label
from models.model import BUNDLED, bundled_model

_REEMBEDDING = (
    "The references and archived calls are analysed again, which can take a while. The present "
    "engine stays in use until that is done; if you cancel, choosing the engine again resumes it. "
    "Searches that were already made keep their results."
)
_PLAIN = "Use it only to compare engines, or where no caller can have used a voice converter."


class EnginePage(QWidget):
    validation_wanted = Signal()

    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self.validate_button = button("&Calibrate…", self.validation_wanted.emit, "primary")
        self.state = Banner("sentence", self.validate_button)
        self.facts = Facts("The engine in use", "card")
        self.calibration = CalibrationStrip(session)

        self.bundled = QComboBox()
        self.bundled.setAccessibleName("Bundled engine")
        self.bundled.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.bundled_button = button("&Use this engine…", self._choose_bundled)
        self.folder_button = button("Choose a f&older…", self._choose_folder)
        bundled = _option(
            "A bundled engine",
            "It comes with its calibration. The default follows Trident's updates.",
            self.bundled,
            self.bundled_button,
        )
        self.add_button = button("Add a speaker &model…", self._add)
        added = _option(
            "A modern speaker model",
            "Add one from WeSpeaker, 3D-Speaker or SpeechBrain for undisguised calls, and fit it "
            "to your recordings. Trident goes on hearing disguise.",
            self.add_button,
        )
        own = _option(
            "Your lab's own engine",
            "Drop a Trident model's folder. Without a calibration it ranks, but gives no leads.",
            self.folder_button,
        )
        self._options = panel(row((bundled, 1), (added, 1), (own, 1)))
        self.work = JobProgress(session.threads.casework, "Changing the engine")
        self.setLayout(
            column(
                label("Engine", "title"),
                self.state,
                self.facts,
                self.calibration,
                label("Change the engine", "heading"),
                self._options,
                self.work,
                None,
            )
        )
        self.facts.setFixedHeight(5 * self.fontMetrics().height())

        session.engine_known.connect(self._show_engine)
        self.work.stopped.connect(lambda: self._options.setEnabled(True))
        session.threads.queries.submit(_bundled_names, self._offer_bundled)

    @property
    def drop_hint(self) -> str:
        return "" if self.work.job else "Drop a model's folder to use it"

    def take(self, paths: Sequence[Path]) -> None:
        if len(paths) == 1:
            self._offer_folder(paths[0])
        else:
            words = "Drop the one folder that holds the model."
            self._session.tell(words, tone="error")

    def _offer_folder(self, folder: Path) -> None:
        if speaker_models_at(folder):
            self._add(str(folder))
        else:
            self._ask(f"Use the engine in {file_name(folder)} for this workspace?", str(folder))

    def _add(self, speaker_model: str = "") -> None:
        ask_to_add(self, self._session, speaker_model, _REEMBEDDING, self._change)

    def _choose_folder(self) -> None:
        choose_folder(self, "A folder that holds a model", self._offer_folder)

    def _choose_bundled(self) -> None:
        question = f"Use {self.bundled.currentText()} for this workspace?"
        self._ask(question, self.bundled.currentData())

    def _ask(self, question: str, choice: str | None) -> None:
        confirm(self, question, _REEMBEDDING, "Change the engine", lambda: self._change(choice))

    def _change(self, choice: str | None, plain: bool = False) -> None:
        session, jobs = self._session, self._session.threads.casework

        def failed(error: Exception) -> None:
            if isinstance(error, PlainEngineError):
                confirm(
                    self.window(),
                    str(error),
                    _PLAIN,
                    "Use it anyway",
                    lambda: self._change(choice, True),
                )
            else:
                jobs.failed.emit(error)

        self._options.setEnabled(False)
        self.work.follow(
            jobs.submit(
                lambda job: choose_engine(session.workspace, choice, job, plain=plain),
                lambda _: session.engine_changed.emit(),
                failed,
                "Opening the engine",
            )
        )

    def _offer_bundled(self, names: dict[str, str]) -> None:
        for key, name in names.items():
            default = key == BUNDLED[0]
            self.bundled.addItem(
                f"{name} (the default)" if default else name, None if default else key
            )

    def _show_engine(self) -> None:
        engine = self._session.engine
        assert engine is not None
        notices = [engine.notice] if engine.notice else []
        self.validate_button.setVisible(engine.calibration is None)
        if engine.calibration is None:
            self.state.say(
                "attention",
                f"{engine.name} ranks, but gives no leads until it is calibrated",
                "It has no threshold, likelihood ratios or error rates yet. Validate it on "
                "labelled recordings, and adopt the calibration that results.",
                notices,
            )
        else:
            words = "It is calibrated, so a search can give a lead, with its error rates."
            self.state.say(
                "attention" if notices else "plain", f"{engine.name} is in use", words, notices
            )
        self.facts.show_facts(engine_particulars(engine))


def _bundled_names(job: Job) -> dict[str, str]:
    return {key: bundled_model(key).name for key in BUNDLED}  # reads each model's weights


def _option(title: str, words: str, *controls: QWidget) -> QWidget:
    text = label(title, "heading"), label(words, "muted", wrap=True)
    return panel(column(*text, None, row(*controls, None), margin=12), "card")
