"""The workbench: a call's timeline, voices and notes, with a voice's ranking beside them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QComboBox, QMenu, QPushButton, QSizePolicy, QSplitter, QWidget

from app.intake import Excerpt
from app.intake.files import files_in
from app.outcome.numbers import counted
from app.outcome.quality import worst_findings
from forensics_gui.dialogs.calls import ask_for_details, ask_to_move, written
from forensics_gui.dialogs.enrol import VoiceDialog
from forensics_gui.dialogs.raw_format import FormatQuestions, ask_raw_format
from forensics_gui.dialogs.report import ask_for_report
from forensics_gui.pages.workbench.answer import Answer
from forensics_gui.pages.workbench.bench import Bench
from forensics_gui.pages.workbench.deck import Deck
from forensics_gui.pages.workbench.document import Document
from forensics_gui.pages.workbench.extracts import ExtractMenu
from forensics_gui.pages.workbench.notes import Notes
from forensics_gui.pages.workbench.opening import Opener
from forensics_gui.pages.workbench.transcript.tab import Transcript
from forensics_gui.pages.workbench.voices import VoiceList
from forensics_gui.session.facts import GRADE_SIGNS, quality_facts
from forensics_gui.session.gallery import GalleryActions
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.facts import Facts
from forensics_gui.widgets.file_dialogs import choose_recordings
from forensics_gui.widgets.key_buttons import tool
from forensics_gui.widgets.layout import column, panel, row, tabs
from forensics_gui.widgets.search_form import SearchForm
from forensics_gui.widgets.text import ElidedLabel, confirm
from models.selection import RawFormat, Selection

_REST_MS = 500  # after the last edit, before the edited voice is measured


class WorkbenchPage(QWidget):
    left = Signal()  # for the list of calls
    stepped = Signal(int)  # to the next call with 1, or the previous with -1

    def __init__(self, session: WindowSession, gallery: GalleryActions, form: SearchForm) -> None:
        """Searches take their settings from `form`."""
        super().__init__()
        self._session, self._gallery = session, gallery
        self._formats = FormatQuestions(self, session)
        bench = self.bench = Bench(session, form.options)
        self.opener = Opener(session, bench)

        self.back_button = tool("← Calls", self.left.emit, "Back to the list", "Alt+Left")
        self._steps = (
            tool("‹", partial(self.stepped.emit, -1), "The previous call", "Alt+Up"),
            tool("›", partial(self.stepped.emit, 1), "The next call", "Alt+Down"),
        )
        for step, name in zip(self._steps, ("Previous call", "Next call"), strict=True):
            step.setAccessibleName(name)
        self.title, self.particulars = ElidedLabel("heading"), ElidedLabel("muted")
        self.recordings, self.channel = _choice("Recording", 14), _choice("Channel", 9)
        self.more_button, more = QPushButton("&More"), QMenu(self)
        self.more_button.setMenu(more)
        self._on_call = (
            more.addAction("&Details…", self._describe),
            more.addAction("&Move to a case…", self._move),
        )
        more.addAction("&Add recordings to search together…", self.choose)
        more.addAction("State the true sample &rate…", self._ask_rate)
        self.extracts = ExtractMenu(self, session, bench)
        more.addMenu(self.extracts)
        more.addAction("Export a &protected copy…", self.protect)
        more.addAction("&Close\tCtrl+W", self.close_recording)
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
            "", bench.search, "Search each included voice apart", "Ctrl+Return"
        )
        self.export_button = tool(
            "Export PDF…", self.export, "A report on this search, or on its case", role="primary"
        )
        searches = self.together_button, self.selection_button, self.search_button
        top = row(
            row(self.back_button, *self._steps, spacing=4),
            (column(self.title, self.particulars, spacing=0), 1),
            row(self.recordings, self.channel, self.more_button, form.opener(), spacing=4),
            row(*searches, self.export_button, spacing=4),
        )

        self.enrol_button = tool("Enrol…", self._enrol, "Make this voice a suspect's reference")
        self.deck, self.voices = Deck(session, bench), VoiceList(bench, self.enrol_button)
        self.notes, self.quality = Notes(session, bench, self.deck.timeline), Facts("Quality")
        self.measure_button = tool("Measure it", bench.measure, "Its quality as it now is")
        self._quality = panel(column((self.quality, 1), row(self.measure_button, None), margin=4))
        pages = {"Voices": self.voices, "Notes": self.notes, "Quality": self._quality}
        self.tabs = tabs("About the call", pages)
        self.transcript = Transcript(session, bench, self.deck)
        self.tabs.insertTab(1, self.transcript, "Transcript")
        self.tabs.setMinimumHeight(7 * self.fontMetrics().height())
        self.tabs.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.answer = Answer(session)
        self.answer.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        call = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=6)
        call.addWidget(self.deck)
        call.addWidget(self.tabs)
        call.setSizes([2000, 1000])  # as shares
        self.setLayout(column(top, (row((call, 5), (self.answer, 4)), 1), spacing=6))

        QShortcut(QKeySequence("W"), self, self._read_transcript)
        QShortcut(QKeySequence("Ctrl+W"), self, self.close_recording)
        QShortcut(QKeySequence("T"), self, self._note_moment)
        QShortcut(QKeySequence("J"), self, partial(self._jump, True))
        QShortcut(QKeySequence("Shift+J"), self, partial(self._jump, False))
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(bench.measure_if_quick)
        session.threads.casework.changed.connect(self._rest.start)
        self.recordings.activated.connect(lambda index: bench.show(bench.documents[index]))
        self.channel.activated.connect(self._choose_channel)
        self.voices.table.opened.connect(self.deck.toggle)
        self.deck.loop.toggled.connect(self.answer.reference.set_loop)
        self.deck.aids.changed.connect(self.answer.reference.set_aids)
        bench.changed.connect(self._show)
        self.opener.opened.connect(self._choose_tab)
        self.opener.format_wanted.connect(
            lambda path: self._formats.ask(path, partial(self._open_as, path))
        )

    def choose(self) -> None:
        choose_recordings(self, "Add recordings", self.take)

    def take(self, paths: Sequence[Path]) -> None:
        self._session.threads.queries.submit(lambda job: files_in(paths), self.opener.open)

    def before_leaving(self, question: str, verb: str, go: Callable[[], None]) -> None:
        """Ask first if edits would be lost."""
        if self.bench.unsaved:
            confirm(self.window(), question, _loss(self.bench.unsaved), verb, go)
        else:
            go()

    def play_reference(self) -> None:
        self.answer.reference.toggle()

    def export(self) -> None:
        """A moved call's searches stay in its old case, so then only the case is offered."""
        search, case = self.answer.search, self._session.case
        if search is not None:
            ask_for_report(self, self._session, case, search.id if search.case == case else None)

    def protect(self) -> None:
        if self.bench.document is not None:
            self._session.protection_wanted.emit(self.bench.document.file, self._session.case)

    def close_recording(self) -> None:
        document = self.bench.document
        if document and document.has_unsaved_edits:
            question = f"Close {document.file.name}?"
            confirm(self, question, _loss([document]), "Close it", self.bench.close)
        else:
            self.bench.close()

    def _choose_tab(self) -> None:
        """A file's faults are shown before it is searched."""
        document = self.bench.document
        faulty = document is not None and document.file.warnings and not document.answers
        self.tabs.setCurrentWidget(self._quality if faulty else self.voices)
        if self.transcript.seeking:
            self._read_transcript()

    def _read_transcript(self) -> None:
        self.tabs.setCurrentWidget(self.transcript)
        self.transcript.setFocus()

    def _show(self) -> None:
        bench, document, draft = self.bench, self.bench.document, self.bench.draft
        if document is None:
            self.answer.show_voice(None, None, "")
            return
        self._show_call(document)
        names = [each.file.name for each in bench.documents]
        _fill(self.recordings, names, bench.documents.index(document))
        channels = [f"Channel {number + 1}" for number in range(document.channel_count)]
        _fill(self.channel, ["All channels", *channels], draft.channel or 0)
        self.channel.setVisible(document.channel_count > 1)
        self.recordings.setVisible(len(names) > 1)
        self.together_button.setText(f"Search {len(names)} together")
        self.together_button.setVisible(len(names) > 1)
        self.selection_button.setVisible(bool(draft.selected))
        self.search_button.setText(f"Search {counted(len(draft.included), 'voice')}")
        self.search_button.setEnabled(bool(draft.included))
        self._show_quality(document)
        self._show_answer(document)
        self._rest.start()

    def _show_call(self, document: Document) -> None:
        call, name, said = document.call, document.file.name, "Not yet a call of the case"
        if call is not None:
            held = call.details
            numbers = f"{held.from_number or '?'} → {held.to_number or '?'}"
            parts = written(held.time), numbers * bool(held.from_number or held.to_number)
            said = " · ".join(filter(None, (*parts, held.exhibit)))
        self.title.setText(f"Call {call.number} · {name}" if call else name)
        self.particulars.setText(said)
        self.particulars.setVisible(bool(said))
        for control in (*self._steps, *self._on_call):
            control.setEnabled(call is not None)
        count = f" ({len(document.notes)})" if document.notes else ""
        self.tabs.setTabText(self.tabs.indexOf(self.notes), f"Notes{count}")

    def _show_quality(self, document: Document) -> None:
        voice = self.bench.voice
        if voice is None:
            analysed = [each for each in document.found if not each.speech_ranges]
        else:
            analysed = [document.analysed[p] for p in voice.parts if p in document.analysed]
        unmeasured = voice is not None and len(analysed) < len(voice.parts)
        self.measure_button.setVisible(unmeasured)
        faults = "\n".join(f"⚠ {warning}" for warning in document.file.warnings)
        if unmeasured:
            self.quality.show_facts([], "This voice was edited, and isn't measured yet.", faults)
        else:
            self.quality.show_facts(quality_facts(analysed), intro=faults)
        grades = [] if unmeasured else [each.grade for each in worst_findings(analysed)]
        worst = max(grades, key=list(GRADE_SIGNS).index, default="")
        self.tabs.setTabText(self.tabs.indexOf(self._quality), f"Quality: {worst}".rstrip(": "))

    def _show_answer(self, document: Document) -> None:
        voice = self.bench.voice
        excluded = voice is not None and voice.excluded
        search = None if excluded else self.bench.answer(voice)
        why = (
            "This voice is excluded, and won't be searched."
            if excluded
            else "Listen to each voice, correct them if need be, and then search."
        )
        if excluded and self.bench.finding(voice):
            search = self.bench.answer(voice)  # it was searched before it was excluded
        self.answer.show_voice(search, self.bench.finding(voice), why)
        self.export_button.setEnabled(search is not None)
        self.enrol_button.setEnabled(voice is not None and not excluded)

    def _choose_channel(self, index: int) -> None:
        self.bench.edit("choice of channel", lambda draft: replace(draft, channel=index or None))

    def _note_moment(self) -> None:
        self.tabs.setCurrentWidget(self.notes)
        self.notes.add(at_playhead=True)

    def _jump(self, later: bool) -> None:
        if self.notes.jump(later):
            self.tabs.setCurrentWidget(self.notes)

    def _describe(self) -> None:
        if self.bench.document and self.bench.document.call:
            ask_for_details(self, self._session, self.bench.document.call)

    def _move(self) -> None:
        if self.bench.document and self.bench.document.call:
            ask_to_move(self, self._session, [self.bench.document.call])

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
            self.opener.open([Excerpt(document.file, Selection(raw=raw))])

        ask_raw_format(self, self._session, document.file, reopen)

    def _open_as(self, path: Path, raw: RawFormat) -> None:
        self.opener.open([Excerpt(path, Selection(raw=raw))])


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
