"""Choose a file and a strength, listen to what protection does to it, and export the copy."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QComboBox, QDialog, QWidget

from app.intake import source_name
from app.job import Job
from app.outcome.protection import CAUTION
from app.protect import SUFFIXES
from app.records import Recording
from forensics_gui.dialogs.raw_format import ask_raw_format
from forensics_gui.protection.preview import Preview
from forensics_gui.protection.stage import Stage
from forensics_gui.session.notice import Notice
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.banner import Banner
from forensics_gui.widgets.drops import Drops
from forensics_gui.widgets.file_dialogs import choose_file, choose_new_file
from forensics_gui.widgets.form import captioned, line
from forensics_gui.widgets.layout import column, panel, row
from forensics_gui.widgets.text import ElidedLabel, button, label, suggest
from models.protection.strength import STRENGTHS
from models.selection import RawFormat

_WHOLE = "The whole file is protected: every voice and channel, whatever was selected or excluded."


class ProtectDialog(QDialog):
    def __init__(
        self, parent: QWidget, session: WindowSession, recording: Recording | None, case: str
    ) -> None:
        super().__init__(parent.window())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Export a protected copy")
        self._session = session
        preview = self.preview = Preview(self, session)

        self.name = ElidedLabel("sentence")
        self.choose_button = button("Choose a &file…", self._choose)
        self.strength = QComboBox()
        for each in STRENGTHS.values():
            self.strength.addItem(f"{each.name.capitalize()} · {each.summary}", each.name)
        self.strength.setCurrentIndex(self.strength.findData(preview.strength.name))
        self.case = line(case, "Those that hold the recording, if any")
        self.case.setToolTip("The export is logged in this case, which also keeps the original")
        suggest(self.case, [each.name for each in session.cases])
        self.prepare_button = button("&Prepare", preview.prepare)
        self.strength.setFixedHeight(self.prepare_button.sizeHint().height())
        choices = row((captioned({"&Strength": self.strength, "&Case": self.case}), 1))
        choices.addWidget(self.prepare_button, 0, Qt.AlignmentFlag.AlignBottom)
        heading = column(self.name, label(_WHOLE, "muted", wrap=True), spacing=0)
        self._fields = panel(column(row((heading, 1), self.choose_button), choices, spacing=6))

        self.stage = Stage(session)
        self.caution = Banner("heading")
        self.caution.say("attention", CAUTION, "")
        self.problem = label(role="problem", wrap=True)
        self.export_button = button("&Export…", self._ask_where)
        self.close_button = button("Close", self.reject)
        actions = row((self.problem, 1), self.close_button, self.export_button)
        self.setLayout(column(self._fields, (self.stage, 1), self.caution, actions, margin=12))
        self.drops = Drops(self, self._take, lambda: "" if self._busy else "Drop to protect")
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 110))
        self.resize(self.screen().availableSize().boundedTo(QSize(980, 660)))

        self.strength.currentIndexChanged.connect(
            lambda: preview.choose_strength(STRENGTHS[self.strength.currentData()])
        )
        preview.changed.connect(self._show)
        preview.started.connect(self._follow)
        preview.failed.connect(self._refuse)
        preview.exported.connect(self.stage.show_receipt)
        preview.format_wanted.connect(self._ask_format)
        self.stage.work.stopped.connect(self._focus_next_step)
        session.player.failed.connect(self.problem.setText)
        session.reload_wanted.connect(self.reject)  # the voice may be one that was erased
        if recording is None:
            self._show()
        else:
            preview.choose_source(recording)
        self._focus_next_step()

    @property
    def _busy(self) -> bool:
        return self.stage.work.job is not None

    def done(self, result: int) -> None:
        self.preview.close()
        self._session.player.stop()
        super().done(result)

    def _choose(self) -> None:
        choose_file(self, "Choose a recording to protect", lambda path: self._take([path]))

    def _take(self, paths: Sequence[Path]) -> None:
        if len(paths) > 1:
            self.problem.setText("Recordings are protected one at a time. Drop only one.")
            return
        if isinstance(self.preview.source, Recording) and not self.case.isModified():
            self.case.clear()  # the case belonged to the previous recording
        self.preview.choose_source(paths[0])
        self.strength.setFocus()

    def _ask_format(self, path: Path) -> None:
        def chosen(raw: RawFormat) -> None:
            self.preview.choose_source(path, raw)
            self.preview.prepare()

        ask_raw_format(self, self._session, path, chosen)

    def _ask_where(self) -> None:
        stem = Path(self.name.text()).stem
        export = partial(self.preview.export, case=self.case.text().strip() or None)
        choose_new_file(self, "Export a protected copy", SUFFIXES, stem, "protected", export)

    def _show(self) -> None:
        source = self.preview.source
        self.name.setText("No recording is chosen" if source is None else source_name(source))
        self.problem.clear()
        self.stage.show_preview(self.preview)
        self._update_buttons()
        # Qt puts new controls last in the tab order, where Close and Export should be.
        last = self.previousInFocusChain()
        while last is not None and last.focusPolicy() == Qt.FocusPolicy.NoFocus:
            last = last.previousInFocusChain()
        assert last is not None
        self.setTabOrder(last, self.close_button)
        self.setTabOrder(self.close_button, self.export_button)

    def _follow(self, job: Job) -> None:
        self.problem.clear()
        self.stage.follow(job)
        self._update_buttons()

    def _focus_next_step(self) -> None:
        self._update_buttons()
        if self.problem.text() and self.export_button.isEnabled():
            self.export_button.setFocus()
        elif self.stage.voice is not None:
            self.stage.voice.original.play_button.setFocus()
        elif self.preview.prepared is not None:
            self.stage.tabs.currentWidget().setFocus()
        else:
            (self.strength if self.preview.source else self.choose_button).setFocus()

    def _update_buttons(self) -> None:
        """Enable the buttons, and make the next step's the default that Enter presses."""
        chosen, prepared = self.preview.source is not None, self.preview.prepared
        self._fields.setEnabled(not self._busy)
        self.prepare_button.setEnabled(chosen)
        self.export_button.setEnabled(prepared is not None and not self._busy)
        if prepared is None:
            due = self.prepare_button if chosen else self.choose_button
        else:
            due = self.close_button if prepared.copy else self.export_button
        for step in (
            self.choose_button,
            self.prepare_button,
            self.export_button,
            self.close_button,
        ):
            step.setProperty("role", "primary" if step is due else "")
            step.setDefault(step is due)
            self.style().polish(step)

    def _refuse(self, error: Exception) -> None:
        notice = Notice.of(error)
        self.problem.setText("\n".join((notice.text, *notice.details)))
