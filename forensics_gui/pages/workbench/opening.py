"""Bringing calls, files and stored searches onto the workbench."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TypeAlias

from PySide6.QtCore import QObject, Signal

from app.cases import get_group
from app.intake import Excerpt
from app.job import Job
from app.records import Failure, Recording, Search
from app.records.findings import Call, Status
from app.voices import examine
from forensics_gui.pages.workbench.bench import Bench
from forensics_gui.pages.workbench.document import Document
from forensics_gui.pages.workbench.stored import StoredVoices, read_voices
from forensics_gui.session.notice import Notice
from forensics_gui.session.state import WindowSession
from forensics_gui.timeline.draft import DraftVoice
from forensics_gui.workers.jobs import LatestQuery
from models.selection import Selection

Item: TypeAlias = Path | Excerpt | Recording | Search

MOST_RECORDINGS = 50


class Opener(QObject):
    started = Signal(object)  # the job that examines recordings
    opened = Signal()
    format_wanted = Signal(object)  # the path of a file without a header

    def __init__(self, session: WindowSession, bench: Bench) -> None:
        super().__init__(session)
        self._session, self._bench = session, bench
        self._opening = LatestQuery(session.threads.queries)
        session.case_opened.connect(self._opening.forget)

    def open(self, items: Sequence[Item], alone: bool = False) -> None:
        """Open recordings beside the others, or `alone`. One that is open keeps its edits."""
        staying = self._bench.unsaved if alone else self._bench.documents
        if len(items) + len(staying) > MOST_RECORDINGS:
            full = f"The workbench holds {MOST_RECORDINGS} recordings. Close some first."
            self._session.tell(full, tone="attention")
            return
        case = self._session.case

        def work(job: Job) -> None:
            for index, item in enumerate(items):
                self._examine(case, item, job.part(index, len(items)))

        self._opening.forget()
        if alone:
            self._bench.keep(self._bench.unsaved)
        self.started.emit(self._session.run("Finding the voices", work, lambda _: None))

    def open_call(self, number: int, finding: int | None = None) -> None:
        """Open a call of the case at this finding, or else at the one that matters most."""
        workspace, case = self._session.workspace, self._session.case

        def read(found: tuple[Call, StoredVoices]) -> None:
            call, stored = found
            file = stored.voices[0].recordings[0]

            def show(voices: Sequence[Recording] | Failure) -> None:
                if isinstance(voices, Failure):  # as in a read-only workspace
                    voices = [each for voice in stored.voices for each in voice.recordings]
                self._add_call(Document(case, voices, stored), call, finding)

            if stored.as_found:
                show(stored.as_found)
            else:
                work = partial(examine, workspace, _whole_file(file))
                self.started.emit(self._session.run("Finding the voices", work, show))

        self._opening.ask(partial(read_voices, workspace, case, number), read)

    def resume(self, before: Bench) -> None:
        """Keep the recordings whose edits would be lost. The others are quick to open again."""
        self._opening.forget()
        self._bench.keep(before.unsaved)
        if self._bench.documents:
            self._bench.show(self._bench.documents[-1])
            self.opened.emit()

    def _examine(self, case: str, item: Item, job: Job) -> None:
        """Find the item's voices. This runs in the background."""
        session = self._session
        if isinstance(item, Search):
            group = get_group(session.workspace, item.id)
            # An old search has no stored choice and took the file for one voice: show those found.
            searched = StoredVoices.of_group(group) if group.best.choice else None
            for file in {each.sha256: each for each in reversed(item.recordings)}.values():
                found = examine(session.workspace, _whole_file(file), job)
                if isinstance(found, Failure):  # as in a read-only workspace
                    stored = (voice for search in group.searches for voice in search.recordings)
                    found = tuple(voice for voice in stored if voice.sha256 == file.sha256)
                session.post(partial(self._add, Document(case, found, searched), item))
            return
        source = _whole_file(item) if isinstance(item, Recording) else item
        found = examine(session.workspace, source, job, case=case)
        if isinstance(item, Recording) and session.workspace.read_only:
            found = (item,)
        if not isinstance(found, Failure):
            session.post(partial(self._add, Document(case, found), item))
        elif found.headerless and isinstance(source, Path):
            session.post(partial(self.format_wanted.emit, source))
        else:
            session.post(partial(session.noticed.emit, Notice(found.reason, tone="error")))

    def _add_call(self, new: Document, call: Call, wanted: int | None) -> None:
        """The other recordings are closed, unless they have edits to lose."""
        if new.case != self._session.case:
            return
        self._bench.documents = [each for each in self._bench.documents if each.has_unsaved_edits]
        document = self._merged(new)
        document.call, self._bench.document = call, document

        def urgency(voice: DraftVoice) -> tuple[bool, bool, int]:
            finding = self._bench.finding(voice)
            place = list(Status).index(finding.status) if finding else len(Status)
            return not (finding and finding.number == wanted), voice.excluded, place

        first = min(document.draft.shown, key=urgency, default=None)
        self._bench.show(document, first.key if first else 0)
        self._bench.read_call()
        self.opened.emit()

    def _merged(self, new: Document) -> Document:
        """Add the recording, or add what is known of it to the one that is open already."""
        document = next((each for each in self._bench.documents if each.holds(new.file)), new)
        if document is new:
            self._bench.documents.append(new)
        document.analysed |= new.analysed
        document.answers |= new.answers
        document.saved_voices |= new.saved_voices
        return document

    def _add(self, new: Document, item: Item) -> None:
        if new.case != self._session.case:
            return
        document = self._merged(new)
        if new.answers and not _searched_in(document, item):
            document.history.do("return to the search's voices", new.draft)
        self._bench.show(document, _searched_in(document, item))
        self.opened.emit()


def _whole_file(voice: Recording) -> Excerpt:
    return Excerpt(voice, Selection(raw=voice.selection.raw))


def _searched_in(document: Document, item: Item) -> int:
    """The key of the voice whose answer this is, or 0."""
    for voice in document.draft.shown:
        answer = document.answers.get(voice.parts)
        if answer and isinstance(item, Search) and answer.id == item.id:
            return voice.key
    return 0
