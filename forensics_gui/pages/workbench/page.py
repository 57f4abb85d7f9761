"""The Workbench page."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QSizePolicy, QWidget

from app.intake import Excerpt
from app.intake.files import files_in
from app.outcome.numbers import counted
from app.records import Search
from forensics_gui.dialogs.enrol import VoiceDialog
from forensics_gui.dialogs.raw_format import FormatQuestions, ask_raw_format
from forensics_gui.pages.workbench.answer import Answer
from forensics_gui.pages.workbench.bench import Bench, Item
from forensics_gui.pages.workbench.deck import Deck
from forensics_gui.pages.workbench.document import Document
from forensics_gui.pages.workbench.voices import VoiceList
from forensics_gui.results.quality import QualityStrip
from forensics_gui.results.view import ResultView
from forensics_gui.session.facts import quality_facts
from forensics_gui.session.gallery import GalleryActions
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.empty import Empty
from forensics_gui.widgets.facts import Facts
from forensics_gui.widgets.file_dialogs import choose_recordings
from forensics_gui.widgets.key_buttons import tool
from forensics_gui.widgets.layout import column, panel, row, stack, tabs
from forensics_gui.widgets.progress import JobProgress
from forensics_gui.widgets.search_form import SearchForm
from forensics_gui.widgets.text import button, caption, confirm
from models.selection import RawFormat, Selection

_REST_MS = 500  # after the last edit, before the edited voice is measured


class WorkbenchPage(QWidget):
    cases_wanted = Signal()

    def __init__(self, session: WindowSession, gallery: GalleryActions, form: SearchForm) -> None:
        """Searches take their settings from `form`."""
        super().__init__()
        self._session, self._gallery = session, gallery
        self._formats = FormatQuestions(self, session)
        bench = self.bench = Bench(session, form.options)

        self.recordings = _choice("Recording", 24)
        self.channel = _choice("Channel", 11)
        add = tool("Add…", self.choose, "Open more recordings, to search together as one caller")
        self.close_button = tool("Close", self._close, "Take this recording away", "Ctrl+W")
        self.protect_button = tool(
            "Protect…", self._protect, "Export a copy of the whole file that is harder to clone"
        )
        self.protect_button.setAccessibleName("Export protected copy")
        self.rate_button = tool(
            "Rate…", self._ask_rate, "State the true sample rate, if it plays too fast or too slow"
        )
        self.case = QLineEdit(placeholderText=form.case.placeholderText())
        self.case.setToolTip("The examiner and the kind of search are those on the Identify page")
        form.share_case(self.case)
        self.together_button = tool(
            "", bench.search_together, "Pool the one included voice of each recording"
        )
        self.selection_button = tool(
            "Search selection",
            bench.search_selection,
            "Search it as one voice",
            "Ctrl+Shift+Return",
        )
        self.search_button = tool(
            "", bench.search, "Search each included voice apart", "Ctrl+Return", role="primary"
        )
        searches = self.together_button, self.selection_button, self.search_button
        on_file = self.channel, add, self.close_button, self.rate_button, self.protect_button
        top = row(
            (row((self.recordings, 1), *on_file, spacing=4), 3),
            (row(caption("&Case", self.case), self.case), 2),
            row(*searches, spacing=4),
            spacing=16,
        )

        self.enrol_button = tool("Enrol…", self._enrol, "Make this voice a suspect's reference")
        self.deck, self.voices = Deck(session, bench), VoiceList(bench, self.enrol_button)
        self.strip, self.quality = QualityStrip(), Facts("Quality")
        self.result_button = tool("Full result", self._show_result, "With its plot, rates and PDF")
        self.answer = Answer(session, self.result_button)
        self.measure_button = tool("Measure it", bench.measure, "Its quality as it now is")
        self._quality = panel(column((self.quality, 1), row(self.measure_button, None), margin=4))
        self.tabs = tabs("About the voice", {"Quality": self._quality, "Answer": self.answer})
        self.tabs.setCornerWidget(self.strip)
        lower = panel(row((self.voices, 4), (self.tabs, 9)))
        lower.setMinimumHeight(10 * self.fontMetrics().height())
        lower.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self._bench_view = panel(column(top, (self.deck, 7), (lower, 5), spacing=6))

        self.result = ResultView(session)
        self.empty = Empty(
            "Listen before you search",
            "Drop a recording to see who speaks when and how good it is. Then pick the caller, "
            "exclude the victim, and search. Drop several to search them together as one caller.",
            button("Open recordings…", self.choose, "primary"),
            button("Find a stored search", self.cases_wanted.emit),
        )
        self.work = JobProgress(session.threads.casework, "Finding the voices")
        self.stack = stack(self.empty, self._bench_view, self.result)
        self.setLayout(column(self.work, (self.stack, 1)))

        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(bench.measure_if_quick)
        session.threads.casework.changed.connect(self._rest.start)
        self.recordings.activated.connect(lambda index: bench.show(bench.documents[index]))
        self.channel.activated.connect(self._choose_channel)
        self.voices.table.opened.connect(self.deck.toggle)
        self.deck.loop.toggled.connect(self.answer.reference.set_loop)
        bench.changed.connect(self._show)
        bench.started.connect(self.work.follow)
        bench.opened.connect(self._show_bench)
        bench.answered.connect(lambda: self.tabs.setCurrentWidget(self.answer))
        bench.format_wanted.connect(
            lambda path: self._formats.ask(path, partial(self._open_as, path))
        )

    def choose(self) -> None:
        choose_recordings(self, "Open recordings", self.take)

    def take(self, paths: Sequence[Path]) -> None:
        self._session.threads.queries.submit(lambda job: files_in(paths), self.open)

    def open(self, items: Sequence[Item]) -> None:
        if cases := [item.case for item in items if isinstance(item, Search)]:
            self.case.setText(cases[0])
        self.bench.open(items)

    def before_leaving(self, question: str, verb: str, go: Callable[[], None]) -> None:
        """Ask first if edits would be lost."""
        if self.bench.unsaved:
            confirm(self.window(), question, _loss(self.bench.unsaved), verb, go)
        else:
            go()

    def resume(self, before: "WorkbenchPage") -> None:
        """Keep the recordings whose edits would be lost. The others are quick to open again."""
        self.bench.documents = before.bench.unsaved
        if self.bench.documents:
            self.bench.show(self.bench.documents[-1])
            self._show_bench()

    def play_reference(self) -> None:
        self.tabs.setCurrentWidget(self.answer)
        self.answer.reference.toggle()

    def _show_bench(self) -> None:
        self.stack.setCurrentWidget(self._bench_view)
        answered = self.bench.answer(self.bench.voice) is not None
        self.tabs.setCurrentWidget(self.answer if answered else self._quality)
        if self.isVisible():
            self.deck.timeline.setFocus()

    def _show(self) -> None:
        bench, document, draft = self.bench, self.bench.document, self.bench.draft
        if document is None:
            self.stack.setCurrentWidget(self.empty)
            self.answer.show_search(None, "")
            return
        names = [each.file.name for each in bench.documents]
        _fill(self.recordings, names, bench.documents.index(document))
        channels = [f"Channel {number + 1}" for number in range(document.channel_count)]
        _fill(self.channel, ["All channels", *channels], draft.channel or 0)
        self.channel.setVisible(document.channel_count > 1)
        self.together_button.setText(f"Search {len(names)} together")
        self.together_button.setVisible(len(names) > 1)
        self.selection_button.setEnabled(bool(draft.selected))
        self.search_button.setText(f"Search {counted(len(draft.included), 'voice')}")
        self.search_button.setEnabled(bool(draft.included))
        self._show_voice()
        self._rest.start()

    def _show_voice(self) -> None:
        document, voice = self.bench.document, self.bench.voice
        assert document is not None
        if voice is None:
            analysed = [each for each in document.found if not each.speech_ranges]
        else:
            analysed = [
                document.analysed[part] for part in voice.parts if part in document.analysed
            ]
        unmeasured = voice is not None and len(analysed) < len(voice.parts)
        self.strip.show_recordings([] if unmeasured else analysed)
        self.measure_button.setVisible(unmeasured)
        faults = "\n".join(f"⚠ {warning}" for warning in document.file.warnings)
        if unmeasured:
            self.quality.show_facts([], "This voice was edited, and isn't measured yet.", faults)
        else:
            self.quality.show_facts(quality_facts(analysed), intro=faults)
        excluded = voice is not None and voice.excluded
        search = None if excluded else self.bench.answer(voice)
        why = "is excluded, and won't be searched" if excluded else "hasn't been searched as it is"
        self.answer.show_search(search, f"This voice {why}.")
        self.enrol_button.setEnabled(voice is not None and not excluded)

    def _choose_channel(self, index: int) -> None:
        self.bench.edit("choice of channel", lambda draft: replace(draft, channel=index or None))

    def _show_result(self) -> None:
        if self.answer.search is not None:
            self.result.show_result(self.answer.search)
            self.stack.setCurrentWidget(self.result)
            self.result.workbench_button.setFocus()

    def _close(self) -> None:
        document = self.bench.document
        if document and document.has_unsaved_edits:
            question = f"Close {document.file.name}?"
            confirm(self, question, _loss([document]), "Close it", self.bench.close)
        else:
            self.bench.close()

    def _protect(self) -> None:
        assert self.bench.document is not None
        self._session.protection_wanted.emit(self.bench.document.file, self.case.text())

    def _enrol(self) -> None:
        document, voice = self.bench.document, self.bench.voice
        assert document is not None and voice is not None
        dialog = VoiceDialog(self, self._session.suspects, document.excerpts(voice.parts))
        dialog.accepted.connect(lambda: self._gallery.enrol(dialog.name.text(), dialog.clips))
        dialog.open()

    def _ask_rate(self) -> None:
        document = self.bench.document
        assert document is not None

        def reopen(raw: RawFormat) -> None:
            if document is self.bench.document and not document.has_unsaved_edits:
                self.bench.close()
            self.bench.open([Excerpt(document.file, Selection(raw=raw))])

        ask_raw_format(self, self._session, document.file, reopen)

    def _open_as(self, path: Path, raw: RawFormat) -> None:
        self.bench.open([Excerpt(path, Selection(raw=raw))])


def _loss(documents: Sequence[Document]) -> str:
    names = ", ".join(each.file.name for each in documents)
    return f"Edits to voices are stored only with a search. Those to {names} would be lost."


def _choice(name: str, letters: int) -> QComboBox:
    box = QComboBox(minimumContentsLength=letters)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setAccessibleName(name)
    return box


def _fill(box: QComboBox, items: Sequence[str], current: int) -> None:
    if list(items) != [box.itemText(index) for index in range(box.count())]:
        box.clear()
        box.addItems(items)
    box.setCurrentIndex(current)
