"""The places of one workspace, under the bar of its open case and beside the list of places."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from PySide6.QtWidgets import QStackedWidget, QTabWidget, QWidget

from app.outcome.numbers import counted
from app.records import Recording, Review, Suspect
from forensics_gui import theme
from forensics_gui.pages.calls.page import CallsPage
from forensics_gui.protection.opening import DialogOpener
from forensics_gui.results.view import ResultView
from forensics_gui.session.gallery import GalleryActions
from forensics_gui.session.notice import Remedy
from forensics_gui.session.state import WindowSession
from forensics_gui.session.watcher import Watcher
from forensics_gui.shell.case_bar import CaseBar
from forensics_gui.shell.laboratory import Laboratory
from forensics_gui.shell.lazy import Lazy
from forensics_gui.shell.navigation import Navigation
from forensics_gui.shell.places import PLACES
from forensics_gui.widgets.drops import pass_drops_on
from forensics_gui.widgets.layout import column, panel, row, stack
from forensics_gui.widgets.listening import Listening
from forensics_gui.widgets.table import FilterBox
from forensics_gui.widgets.text import label

if TYPE_CHECKING:
    from forensics_gui.dialogs.voice_picker import VoicePicker
    from forensics_gui.pages.cases.page import CasePage
    from forensics_gui.pages.people.page import PeoplePage
    from forensics_gui.pages.report.page import ReportPage
    from forensics_gui.pages.review.page import ReviewPage


@runtime_checkable
class TakesDrops(Protocol):
    @property
    def drop_hint(self) -> str: ...

    def take(self, paths: Sequence[Path]) -> None: ...


class Pages(QWidget):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self.session = session
        session.setParent(self)
        self.watcher, self.gallery = Watcher(session), GalleryActions(session)
        self._due = 0
        self._picker: VoicePicker | None = None
        self._protection = DialogOpener(self, session)
        self.calls = CallsPage(session, self.gallery)
        self.people, self.review = Lazy(session, self._people), Lazy(session, self._review)
        self.report, self.case = Lazy(session, self._report), Lazy(session, self._case)
        self.laboratory = Laboratory(session, self.gallery)
        places = self.calls, self.people, self.review, self.report, self.laboratory
        self.stack = stack(*places, self.case)  # the case's details open from the bar
        self.bar, self.menu = CaseBar(session), Navigation(PLACES)
        self._last_place = 0

        logo = label()
        logo.setPixmap(theme.icon().pixmap(26))
        brand = row(logo, label("Trident", "sentence"), None, margin=4)
        self.badge = label("Demo with\nsynthetic voices", "badge", wrap=True)
        self.read_only = label("Read-only workspace", "badge", wrap=True)
        self.uncalibrated = label("Ranks, but gives no leads until calibrated", "badge", wrap=True)
        badges = self.uncalibrated, self.read_only, self.badge
        side = panel(column(brand, (self.menu, 1), *badges, margin=8), "side")
        side.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 20))
        main = column(self.bar, (column(self.stack, margin=10), 1), spacing=0)
        self.setLayout(row(side, (main, 1), spacing=0))
        self.badge.setVisible(session.demo)
        self.read_only.setVisible(session.workspace.read_only)
        self.uncalibrated.hide()
        pass_drops_on(self)

        self.menu.chosen.connect(self.stack.setCurrentIndex)
        self.stack.currentChanged.connect(self._show_place)
        self.bar.case_wanted.connect(self.open_case)
        self.bar.new_wanted.connect(lambda: self.case.page.new_case())
        self.bar.details_wanted.connect(self.toggle_details)
        self.laboratory.review_wanted.connect(partial(self.open_case, place=self.review))
        self.watcher.changed.connect(self._read_lists)
        session.call_wanted.connect(self._open_call)
        session.review_wanted.connect(self._open_finding)
        session.compare_wanted.connect(self.compare)
        session.enrolment_wanted.connect(self.enrol)
        session.workbench_wanted.connect(lambda: self.go(self.calls))
        session.voice_wanted.connect(self._pick_voice)
        session.protection_wanted.connect(self._protection.open)
        session.retention_listed.connect(self._tell_of_due)
        for signal in (
            session.case_opened,
            session.case_changed,
            session.hits_listed,
            session.retention_listed,
        ):
            signal.connect(self._show_counts)
        session.engine_known.connect(self._show_engine)
        self._show_place(0)
        self.refresh()

    @property
    def shown(self) -> QWidget:
        """The page in sight: a place, a part of the laboratory, or the case's details."""
        page = self.stack.currentWidget()
        if page is self.laboratory:
            page = self.laboratory.tabs.currentWidget()
        assert page is not None
        return page.page if isinstance(page, Lazy) else page

    @property
    def drop_hint(self) -> str:
        """The words that say what a drop would do. Empty while it would do nothing."""
        return self.shown.drop_hint if isinstance(self.shown, TakesDrops) else self.calls.drop_hint

    def go(self, widget: QWidget) -> None:
        """Bring a page, or a part of one, into sight."""
        parent = widget.parentWidget()
        if parent is None or widget is self:
            return
        if isinstance(parent, QStackedWidget):
            owner = parent.parentWidget()
            (owner if isinstance(owner, QTabWidget) else parent).setCurrentWidget(widget)
        self.go(parent)

    def open_case(self, name: str, place: QWidget | None = None) -> None:
        self.session.open_case(name)
        if place is not None:
            self.go(place)

    def toggle_details(self) -> None:
        details = self.stack.indexOf(self.case)
        self.stack.setCurrentIndex(self._last_place if self.case.isVisible() else details)

    def resume(self, before: Pages) -> None:
        """Take over the page, case and unsaved edits of the same workspace's earlier pages."""
        self.session.open_case(before.session.case)
        self.open_at(before)
        self.calls.resume(before.calls)

    def open_at(self, before: Pages) -> None:
        """Show the page that `before` showed, without anything that was typed there."""
        self.laboratory.tabs.setCurrentIndex(before.laboratory.tabs.currentIndex())
        self.stack.setCurrentIndex(before.stack.currentIndex())
        if custody := before.laboratory.custody.built:
            self.laboratory.custody.page.tabs.setCurrentIndex(custody.tabs.currentIndex())

    def refresh(self) -> None:
        self.session.list_suspects()
        self._read_lists()

    def take(self, paths: Sequence[Path]) -> None:
        from app.bundles.records import SUFFIX  # slow to import

        if len(paths) == 1 and paths[0].suffix.lower() == SUFFIX:
            self.case.page.bundles.take(paths[0])
        elif isinstance(self.shown, TakesDrops):
            self.shown.take(paths)
        else:
            self.go(self.calls)
            self.calls.take(paths)

    def open_calls(self) -> None:
        self.go(self.calls)
        self.calls.choose()

    def enrol(self) -> None:
        """The place in sight stays, so that a call that is dropped next is searched."""
        self.laboratory.suspects.page.choose_clips()

    def enrol_folder(self) -> None:
        self.laboratory.suspects.page.choose_folder()

    def compare(self, first: Recording | Suspect | None = None) -> None:
        from forensics_gui.results.compare_dialog import open_comparison

        open_comparison(self, self.session, first)

    def export(self) -> None:
        """Export the validation or the result that is in sight, or else the case's report."""
        validation = self.laboratory.validation.built
        results = [
            view for view in self.findChildren(ResultView) if view.isVisible() and view.shown
        ]
        if validation and validation.isVisible() and validation.findings:
            validation.export()
        elif results:
            results[0].export()
        elif self.calls.workbench.isVisible() and self.calls.workbench.answer.search:
            self.calls.workbench.export()
        else:
            self.go(self.report)
            self.report.page.export()

    def protect(self) -> None:
        """Protect the recording that is shown, or else a file that is yet to be chosen."""
        offers = [v.protect_button for v in self.findChildren(ResultView)]
        if self.calls.workbench.isVisible():
            self.calls.workbench.protect()
        elif shown := [offer for offer in offers if offer.isVisible()]:
            shown[0].click()
        else:
            self._protection.open(None, self.session.case if self.session.overview else "")

    def verify(self) -> None:
        log = self.laboratory.custody.page.log
        self.go(log)
        log.verify()

    def back_up(self) -> None:
        safekeeping = self.laboratory.custody.page.safekeeping
        self.go(safekeeping)
        safekeeping.back_up()

    def find_in_list(self) -> None:
        for box in self.findChildren(FilterBox):
            if box.isVisible():
                box.setFocus()
                box.selectAll()

    def play_call(self) -> None:
        if self.review.isVisible():
            self.review.page.play_call()
        elif self.calls.workbench.deck.isVisible():
            self.calls.workbench.deck.toggle()
        else:
            self._play("call")

    def play_reference(self) -> None:
        if self.review.isVisible():
            self.review.page.play_reference()
        elif self.calls.workbench.deck.isVisible():
            self.calls.workbench.play_reference()
        else:
            self._play("reference", "linked call")

    def switch_voices(self) -> None:
        """Switch playback between the call and the reference. Each keeps its position."""
        calls = [each for each in self.findChildren(Listening) if each.what == "call"]
        if self.review.isVisible():
            self.review.page.switch_voices()
        elif self.calls.workbench.deck.playing or any(call.playing for call in calls):
            self.play_reference()
        else:
            self.play_call()

    def _people(self) -> PeoplePage:
        from forensics_gui.pages.people.page import PeoplePage

        return PeoplePage(self.session, self.gallery)

    def _review(self) -> ReviewPage:
        from forensics_gui.pages.review.page import ReviewPage

        return ReviewPage(self.session)

    def _report(self) -> ReportPage:
        from forensics_gui.pages.report.page import ReportPage

        return ReportPage(self.session)

    def _case(self) -> CasePage:
        from forensics_gui.pages.cases.page import CasePage

        page = CasePage(self.session)
        page.created.connect(partial(self.open_case, place=self.calls))
        page.bundles.imported.connect(partial(self.open_case, place=self.case))
        return page

    def _read_lists(self) -> None:
        self.session.refresh_case()
        self.session.list_hits()
        self.session.list_cases()
        self.session.list_retention()
        self.session.ask_engine()

    def _show_place(self, index: int) -> None:
        details = self.stack.currentWidget() is self.case
        self.bar.details_button.setChecked(details)
        self.menu.show_place(None if details else index)
        if not details:
            self._last_place = index

    def _show_counts(self) -> None:
        session = self.session
        hits = sum(h.review is Review.WAITING and h.call.case != session.case for h in session.hits)
        waiting = session.overview.waiting if session.overview else 0
        self.menu.show_count(self.stack.indexOf(self.review), waiting)
        self.menu.show_count(self.stack.indexOf(self.laboratory), hits + session.retention.due)
        self.laboratory.show_counts(hits, session.retention.due)

    def _tell_of_due(self) -> None:
        due, before = self.session.retention.due, self._due
        self._due = due
        custody = self.laboratory.custody
        if due > before and not (custody.built and custody.built.retention.isVisible()):
            words = (
                f"Due for erasure: {counted(due, 'retention date')} passed. Nothing is erased yet."
            )
            review = Remedy("Review", lambda: self.go(custody.page.retention))
            self.session.tell(words, tone="attention", remedies=(review,))

    def _play(self, *kinds: str) -> None:
        for listening in self.findChildren(Listening):
            if listening.isVisible() and listening.what in kinds:
                listening.toggle()

    def _open_call(self, number: int, finding: int | None) -> None:
        self.go(self.calls)
        self.calls.open_call(number, finding)

    def _open_finding(self, number: int) -> None:
        self.go(self.review)
        self.review.page.show_finding(number)

    def _pick_voice(self, name: str, clip: Path) -> None:
        from forensics_gui.dialogs.voice_picker import VoicePicker

        self._picker = self._picker or VoicePicker(self, self.session)
        self._picker.ask(clip, f"Which is {name}?", lambda voice: self.gallery.enrol(name, [voice]))

    def _show_engine(self) -> None:
        assert self.session.engine is not None
        self.uncalibrated.setVisible(self.session.engine.calibration is None)
