"""The pages of one workspace, and the side bar that switches between them."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from app.bundles.records import SUFFIX
from app.outcome.numbers import counted
from app.records import Suspect
from forensics_gui import theme
from forensics_gui.dialogs.voice_picker import VoicePicker
from forensics_gui.pages.archive.page import ArchivePage
from forensics_gui.pages.batches.page import BatchesPage
from forensics_gui.pages.batches.state import is_a_batch
from forensics_gui.pages.cases.page import CasesPage
from forensics_gui.pages.compare.page import ComparePage
from forensics_gui.pages.custody.page import CustodyPage
from forensics_gui.pages.engine.page import EnginePage
from forensics_gui.pages.identify.page import IdentifyPage
from forensics_gui.pages.suspects.page import SuspectsPage
from forensics_gui.pages.validation.page import ValidationPage
from forensics_gui.pages.workbench.bench import Item
from forensics_gui.pages.workbench.page import WorkbenchPage
from forensics_gui.protection.opening import DialogOpener
from forensics_gui.results.view import ResultView
from forensics_gui.session.gallery import GalleryActions
from forensics_gui.session.notice import Remedy
from forensics_gui.session.state import WindowSession
from forensics_gui.session.watcher import Watcher
from forensics_gui.shell.navigation import Navigation
from forensics_gui.shell.page_names import NAMES
from forensics_gui.widgets.drops import pass_drops_on
from forensics_gui.widgets.file_dialogs import choose_recordings
from forensics_gui.widgets.layout import column, panel, row, stack
from forensics_gui.widgets.listening import Listening
from forensics_gui.widgets.table import FilterBox
from forensics_gui.widgets.text import label


class Pages(QWidget):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self.session = session
        session.setParent(self)
        self.watcher, gallery = Watcher(session), GalleryActions(session)
        self._due = 0
        self.suspects, self.identify = SuspectsPage(session, gallery), IdentifyPage(session)
        self.compare, self.archive = ComparePage(session), ArchivePage(session, gallery)
        self.cases, self.validation = CasesPage(session), ValidationPage(session)
        self.engine, self.batches = EnginePage(session), BatchesPage(session)
        self.workbench = WorkbenchPage(session, gallery, self.identify.form)
        self.custody = CustodyPage(session)
        self._gallery, self._picker = gallery, VoicePicker(self, session)
        self._protection = DialogOpener(self, session)
        self.stack = stack(*(getattr(self, name.lower()) for name in NAMES))
        self.menu = Navigation(NAMES)
        self.menu.currentRowChanged.connect(self.stack.setCurrentIndex)

        logo = label()
        logo.setPixmap(theme.icon().pixmap(26))
        brand = row(logo, label("Trident", "sentence"), None, margin=4)
        self.badge = label("Demo with\nsynthetic voices", "badge", wrap=True)
        self.read_only = label("Read-only workspace", "badge", wrap=True)
        self.uncalibrated = label("Ranks, but gives no leads until calibrated", "badge", wrap=True)
        badges = self.uncalibrated, self.read_only, self.badge
        side = panel(column(brand, (self.menu, 1), *badges, margin=8), "side")
        side.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 20))
        self.setLayout(row(side, (column(self.stack, margin=12), 1), spacing=0))
        self.badge.setVisible(session.demo)
        self.read_only.setVisible(session.workspace.read_only)
        self.uncalibrated.hide()
        pass_drops_on(self)

        self.compare.form.share_names(self.identify.form)
        self.batches.form.share_all(self.identify.form)
        self.identify.form.share_examiner(self.custody.examiner)
        self.watcher.changed.connect(self._read_lists)
        session.retention_listed.connect(self._count_due)
        self.identify.enrolment_wanted.connect(self.enrol)
        self.suspects.detail.comparison_wanted.connect(self._compare_with)
        self.engine.validation_wanted.connect(lambda: self.go(self.validation))
        self.workbench.cases_wanted.connect(lambda: self.go(self.cases))
        session.workbench_wanted.connect(self._open_in_workbench)
        session.voice_wanted.connect(self._pick_voice)
        session.protection_wanted.connect(self._protection.open)
        session.hits_listed.connect(self._count_hits)
        session.engine_known.connect(self._show_engine)
        self.go(self.identify)
        self.refresh()

    @property
    def exportable(self) -> ResultView | ValidationPage | None:
        """The visible view that can be exported as a PDF, if any."""
        if self.stack.currentWidget() is self.validation and self.validation.findings:
            return self.validation
        return next((v for v in self.findChildren(ResultView) if v.isVisible() and v.shown), None)

    @property
    def drop_hint(self) -> str:
        """The words that say what a drop would do. Empty while it would do nothing."""
        hints: dict[QWidget | None, str] = {
            self.suspects: "Drop to enrol a suspect",
            self.compare: self.compare.drop_hint,
            self.workbench: "Drop to listen before searching",
            self.batches: "Drop to search as a batch",
            self.validation: "" if self.validation.work.job else "Drop to validate",
            self.engine: "" if self.engine.work.job else "Drop a model's folder to use it",
        }
        return hints.get(self.stack.currentWidget(), "Drop to search for the caller")

    def go(self, page: QWidget) -> None:
        self.menu.setCurrentRow(self.stack.indexOf(page))

    def resume(self, before: "Pages") -> None:
        """Take over the page, case and unsaved edits of the same workspace's earlier pages."""
        self.open_at(before)
        self.identify.form.case.setText(before.identify.form.case.text())
        self.workbench.resume(before.workbench)

    def open_at(self, before: "Pages") -> None:
        """Show the page that `before` showed, without anything that was typed there."""
        self.menu.setCurrentRow(before.menu.currentRow())
        self.custody.tabs.setCurrentIndex(before.custody.tabs.currentIndex())

    def refresh(self) -> None:
        self.session.list_suspects()
        self._read_lists()

    def take(self, paths: Sequence[Path]) -> None:
        page = self.stack.currentWidget()
        if len(paths) == 1 and paths[0].suffix.lower() == SUFFIX:
            self.go(self.cases)
            self.cases.bundles.take(paths[0])
        elif isinstance(
            page, SuspectsPage | ComparePage | ValidationPage | EnginePage | WorkbenchPage
        ):
            page.take(paths)
        elif page is self.batches or is_a_batch(paths):
            self.go(self.batches)
            self.batches.take(paths)
        else:
            self.go(self.identify)
            self.identify.take(paths)

    def open_calls(self) -> None:
        """Choose calls to search. On the Workbench and Compare pages they are only opened."""
        page = self.stack.currentWidget()
        if isinstance(page, WorkbenchPage | ComparePage):
            choose_recordings(self, "Open recordings", page.take)
        else:
            self.go(self.identify)
            self.identify.choose()

    def enrol(self) -> None:
        self.go(self.suspects)
        self.suspects.choose_clips()

    def enrol_folder(self) -> None:
        self.go(self.suspects)
        self.suspects.choose_folder()

    def export(self) -> None:
        if self.exportable is not None:
            self.exportable.export()

    def protect(self) -> None:
        """Protect the recording that is shown, or else a file that is yet to be chosen."""
        on_results = [view.protect_button for view in self.findChildren(ResultView)]
        for offer in (self.workbench.protect_button, *on_results):
            if offer.isVisible():
                offer.click()
                return
        self._protection.open(None, self.identify.form.case.text())

    def import_bundle(self) -> None:
        self.go(self.cases)
        self.cases.bundles.choose()

    def verify(self) -> None:
        self._go_in_custody(self.custody.log)
        self.custody.log.verify()

    def back_up(self) -> None:
        self._go_in_custody(self.custody.safekeeping)
        self.custody.safekeeping.back_up()

    def find_in_list(self) -> None:
        for box in self.findChildren(FilterBox):
            if box.isVisible():
                box.setFocus()
                box.selectAll()

    def play_call(self) -> None:
        if self.workbench.deck.isVisible():
            self.workbench.deck.toggle()
        self._play("call")

    def play_reference(self) -> None:
        if self.workbench.deck.isVisible():
            self.workbench.play_reference()
        else:
            self._play("reference", "linked call")

    def switch_voices(self) -> None:
        """Switch playback between the call and the reference. Each keeps its position."""
        calls = [each for each in self.findChildren(Listening) if each.what == "call"]
        if self.workbench.deck.playing or any(call.playing for call in calls):
            self.play_reference()
        else:
            self.play_call()

    def _read_lists(self) -> None:
        self.session.refresh_case()
        self.session.list_hits()
        self.session.list_cases()
        self.session.list_retention()
        self.session.ask_engine()
        self.batches.batches.refresh()

    def _go_in_custody(self, part: QWidget) -> None:
        self.custody.tabs.setCurrentWidget(part)
        self.go(self.custody)

    def _count_due(self) -> None:
        due, before = self.session.retention.due, self._due
        self._due = due
        self.menu.show_count(self.stack.indexOf(self.custody), due)
        if due > before and not self.custody.retention.isVisible():
            words = (
                f"Due for erasure: {counted(due, 'retention date')} passed. Nothing is erased yet."
            )
            review = Remedy("Review", lambda: self._go_in_custody(self.custody.retention))
            self.session.tell(words, tone="attention", remedies=(review,))

    def _play(self, *kinds: str) -> None:
        for listening in self.findChildren(Listening):
            if listening.isVisible() and listening.what in kinds:
                listening.toggle()

    def _open_in_workbench(self, items: Sequence[Item]) -> None:
        self.go(self.workbench)
        self.workbench.open(items)

    def _pick_voice(self, name: str, clip: Path) -> None:
        self._picker.ask(
            clip, f"Which is {name}?", lambda voice: self._gallery.enrol(name, [voice])
        )

    def _compare_with(self, suspect: Suspect) -> None:
        self.go(self.compare)
        self.compare.offer(suspect)

    def _count_hits(self) -> None:
        self.menu.show_count(self.stack.indexOf(self.archive), self.session.waiting_hits)

    def _show_engine(self) -> None:
        assert self.session.engine is not None
        self.uncalibrated.setVisible(self.session.engine.calibration is None)
