"""The workbench's tab. It reads the transcript only while it is in sight."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from app.job import Job
from app.transcripts import call_transcript, case_transcripts, correct_line
from app.transcripts.model import chosen_model
from app.transcripts.records import Line, Match, machine_made
from app.transcripts.shared_words import shared_words
from forensics_gui.pages.workbench.bench import Bench
from forensics_gui.pages.workbench.deck import Deck
from forensics_gui.pages.workbench.transcript.making import ask_to_transcribe
from forensics_gui.pages.workbench.transcript.searching import SearchDialog
from forensics_gui.pages.workbench.transcript.shared import Pair, SharedDialog, with_sound
from forensics_gui.pages.workbench.transcript.words import Words, with_margin
from forensics_gui.session.facts import when
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.form import Form, text_area
from forensics_gui.widgets.key_buttons import tool
from forensics_gui.widgets.layout import column, row
from forensics_gui.widgets.text import ElidedLabel, button
from forensics_gui.workers.jobs import LatestQuery, in_one_step


class Transcript(QWidget):
    def __init__(self, session: WindowSession, bench: Bench, deck: Deck) -> None:
        super().__init__()
        self._session, self._bench, self._deck = session, bench, deck
        self._reading, self._asking = (LatestQuery(session.threads.queries) for _ in range(2))
        self._read_of: tuple[str, int] | None = None  # the case and call that `_lines` are of
        self._lines: list[Line] = []
        self._sought: Match | None = None  # in a call that is being opened
        self.words, self.caution = Words(), ElidedLabel("muted")
        self.make_button = tool("Transcribe…", self._make, "Choose a model, and transcribe")
        self.correct_button = tool("Correct…", self._correct, "Write this line's next version", "E")
        self.shared_button = tool(
            "Shared words…", self._share, "Hear words that this voice and its reference both say"
        )
        self.search_button = tool("Search all calls…", self._search, "Find words in this case")
        buttons = self.make_button, self.correct_button, self.shared_button, self.search_button
        actions = row(*buttons, None, spacing=4)
        self.setLayout(column(self.caution, (self.words, 1), actions, margin=4, spacing=2))
        self.setFocusProxy(self.words)
        self.words.wanted.connect(deck.play_stretch)
        bench.changed.connect(self._follow)
        session.case_changed.connect(self._read)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    @property
    def _call(self) -> tuple[str, int] | None:
        document = self._bench.document
        return (document.case, document.call.number) if document and document.call else None

    def _follow(self) -> None:
        if self._call != self._read_of:
            self._lines = []
            self._read()
        self._show()

    def _read(self) -> None:
        self._reading.forget()
        self._read_of = call = self._call if self.isVisible() else None
        if call is None:
            self._take([])
        else:  # a call that has just been moved away can't be read, and is about to close
            read = partial(call_transcript, self._session.workspace, *call)
            self._reading.ask(read, self._take, self._failed)

    def _failed(self, error: Exception) -> None:
        self._take([])
        self.words.setPlaceholderText(str(error))

    def _take(self, lines: list[Line]) -> None:
        self._lines = lines
        self._show()

    def _show(self) -> None:
        """Only the lines of the channel that is played."""
        channel, filed = self._bench.draft.channel, self._call is not None
        lines = [line for line in self._lines if not channel or line.channel in (None, channel)]
        if lines != self.words.lines:
            self.words.show_lines(lines)
        self.words.setPlaceholderText(
            "No transcript yet." if filed else "Search it first, to make it a call."
        )
        self.caution.setText(machine_made(lines) if lines else "")
        self.caution.setVisible(bool(lines))
        finding = self._bench.finding(self._bench.voice)
        self.make_button.setEnabled(filed)
        self.search_button.setEnabled(filed)
        self.correct_button.setEnabled(bool(lines))
        self.shared_button.setEnabled(bool(finding and finding.person))
        if self._sought and self.words.go_to(self._sought.line.id, self._sought.word):
            self._sought = None
            self.words.setFocus()

    def _make(self) -> None:
        if call := self._call:
            ask = partial(ask_to_transcribe, self, self._session, call[1])
            self._asking.ask(partial(chosen_model, self._session.workspace), ask)

    def _correct(self) -> None:
        session, call, line = self._session, self._call, self.words.line
        if call is None or line is None:
            return
        machine, *corrections = line.versions
        history = [f"Machine-made by {line.model}: {machine.text}"] + [
            f"{', '.join(filter(None, (each.examiner, when(each.written_at))))}: {each.text}"
            for each in corrections
        ]
        intro = "\n\n".join(["Every version is kept, and the last one holds.", *history])
        field, store = (
            text_area(line.text),
            partial(correct_line, session.workspace, *call, line.id),
        )
        form = Form(
            self, session.threads.casework, "Correct the line", intro, {"&Line": field}, "&Save"
        )
        play = partial(self._deck.play_stretch, with_margin(line.span))
        form.lines.addRow("", row(button("&Play the line", play), None))
        form.ask(
            lambda: in_one_step(store, field.toPlainText(), session.examiner),
            lambda _: session.refresh_case(),
        )

    def _search(self) -> None:
        session = self._session
        self._asking.ask(
            partial(case_transcripts, session.workspace, session.case),
            lambda lines: SearchDialog(self, session, self._go_to, lines).open(),
        )

    def _go_to(self, match: Match) -> None:
        self._sought = match
        if self._call == (self._session.case, match.line.call):
            self._show()
        else:
            self._session.call_wanted.emit(match.line.call, match.line.finding)

    @property
    def seeking(self) -> bool:
        """Whether the open call was opened for a match of a search."""
        return self._sought is not None and self._call == (
            self._session.case,
            self._sought.line.call,
        )

    def _share(self) -> None:
        session, finding = self._session, self._bench.finding(self._bench.voice)
        if finding is None or finding.person is None:
            return
        workspace, case, number, person = (
            session.workspace,
            session.case,
            finding.number,
            finding.person,
        )

        def work(job: Job) -> list[Pair]:
            shared = shared_words(workspace, case, number, person, job, session.examiner)
            return with_sound(workspace, shared)

        def show(pairs: list[Pair]) -> None:
            session.refresh_case()
            if self._call == (case, finding.call):
                SharedDialog(self, session.player, self._deck.aids.aids, person.name, pairs).open()

        session.run("Finding shared words", work, show)
