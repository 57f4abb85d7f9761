"""The pages that stand in for a place until it is built."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QTabWidget

from forensics_gui.pages.batches.page import BatchesPage
from forensics_gui.pages.batches.state import is_a_batch
from forensics_gui.pages.identify.page import IdentifyPage
from forensics_gui.pages.workbench.page import WorkbenchPage
from forensics_gui.session.gallery import GalleryActions
from forensics_gui.session.state import WindowSession


class CallsPage(QTabWidget):
    drop_hint = "Drop to search for the caller"

    def __init__(self, session: WindowSession, gallery: GalleryActions) -> None:
        super().__init__()
        self.identify, self.batches = IdentifyPage(session), BatchesPage(session)
        self.workbench = WorkbenchPage(session, gallery, self.identify.form)
        self.batches.form.share_all(self.identify.form)
        self.addTab(self.identify, "Identify")
        self.addTab(self.batches, "Batches")
        self.addTab(self.workbench, "Workbench")
        session.case_changed.connect(lambda: self.identify.form.case.setText(session.case))
        session.workbench_wanted.connect(self.workbench.open)
        session.workbench_wanted.connect(lambda: self.setCurrentWidget(self.workbench))

    def choose(self) -> None:
        self.identify.choose()

    def take(self, paths: Sequence[Path]) -> None:
        (self.batches if is_a_batch(paths) else self.identify).take(paths)

    def open_call(self, number: int, finding: int | None) -> None:
        self.setCurrentWidget(self.identify)

    def resume(self, before: "CallsPage") -> None:
        self.workbench.resume(before.workbench)
