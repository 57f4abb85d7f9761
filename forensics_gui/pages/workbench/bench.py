"""The workbench's state and actions, without widgets."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeAlias

from PySide6.QtCore import QObject, Signal

from app import records
from app.cases import get_group
from app.errors import CaseworkError
from app.identify import SearchOptions, identify_together, identify_voices
from app.intake import Excerpt
from app.job import Job
from app.outcome.numbers import counted
from app.records import Failure, Recording, Search, SearchGroup
from app.records.findings import Call, Finding, Status
from app.voices import examine
from forensics_gui.pages.workbench.document import Document
from forensics_gui.pages.workbench.stored import CallFile, StoredVoices, read_file, read_voices
from forensics_gui.session.notice import Notice
from forensics_gui.session.state import WindowSession
from forensics_gui.timeline.draft import ChannelTurns, Draft, DraftVoice
from forensics_gui.workers.jobs import LatestQuery
from models.selection import Selection, overlap

Item: TypeAlias = Path | Excerpt | Recording | Search

MOST_RECORDINGS = 50
_QUICK_S = 600


class Bench(QObject):
    changed = Signal()
    started = Signal(object)  # the job that examines recordings
    opened = Signal()
    format_wanted = Signal(object)  # the path of a file without a header

    def __init__(self, session: WindowSession, options: Callable[[], SearchOptions]) -> None:
        super().__init__(session)
        self.documents: list[Document] = []
        self.document: Document | None = None
        self._session, self._options = session, options
        self._key = 0
        self._measured: tuple[Document, DraftVoice] | None = None
        self._of_other_cases: list[Document] = []  # with edits, until their case is open again
        self._opening = LatestQuery(session.threads.queries)
        self._filing = LatestQuery(session.threads.queries)
        session.case_opened.connect(lambda: self._keep(self.unsaved))
        session.case_changed.connect(self._read_file)

    @property
    def draft(self) -> Draft:
        return self.document.draft if self.document else Draft()

    @property
    def voice(self) -> DraftVoice | None:
        """The current voice, which edits apply to."""
        shown = self.draft.shown
        return next((v for v in shown if v.key == self._key), shown[0] if shown else None)

    @property
    def unsaved(self) -> list[Document]:
        return [each for each in self.documents + self._of_other_cases if each.has_unsaved_edits]

    def answer(self, voice: DraftVoice | None) -> Search | None:
        return self.document.answers.get(voice.parts if voice else ()) if self.document else None

    def finding(self, voice: DraftVoice | None) -> Finding | None:
        """The voice's finding. An edited voice has none until it is searched."""
        search, call = self.answer(voice), self.document.call if self.document else None
        if search is None or call is None:
            return None
        turns = voice.ranges if voice else ()
        return max(
            (each for each in call.findings if search.id in each.searches),
            key=lambda each: sum(end - start for start, end in overlap(each.ranges, turns)),
            default=None,
        )

    def open(self, items: Sequence[Item], alone: bool = False) -> None:
        """Open recordings beside the others, or `alone`. One that is open keeps its edits."""
        if len(items) + len(self.unsaved if alone else self.documents) > MOST_RECORDINGS:
            self._refuse(f"The workbench holds {MOST_RECORDINGS} recordings. Close some first.")
            return
        case = self._session.case

        def work(job: Job) -> None:
            for index, item in enumerate(items):
                self._examine(case, item, job.part(index, len(items)))

        self._opening.forget()
        if alone:
            self._keep(self.unsaved)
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

    def resume(self, before: "Bench") -> None:
        """Keep the recordings whose edits would be lost. The others are quick to open again."""
        self._keep(before.unsaved)
        if self.documents:
            self.show(self.documents[-1])
            self.opened.emit()

    def show(self, document: Document | None, key: int = 0) -> None:
        other, self.document, self._key = document is not self.document, document, key
        self.changed.emit()
        if other:
            self._read_file()

    def close(self) -> None:
        self.documents = [each for each in self.documents if each is not self.document]
        self.show(self.documents[-1] if self.documents else None)

    def pick(self, key: int) -> None:
        if self.voice is None or key != self.voice.key:
            self.show(self.document, key)

    def edit(self, what: str, change: Callable[[Draft], Draft]) -> None:
        if self.document is not None:
            self._edit(self.document, what, change)

    def undo(self) -> None:
        if self.document is not None:
            self.document.history.undo()
            self.changed.emit()

    def redo(self) -> None:
        if self.document is not None:
            self.document.history.redo()
            self.changed.emit()

    def split(self) -> None:
        """Split the current voice at the selection, or else where the engine finds most change."""
        document, voice, workspace = self.document, self.voice, self._session.workspace
        if document is None or voice is None:
            return
        if self.draft.selected:
            self.edit("split", lambda draft: draft.split(voice.key))
            return
        if len(voice.parts) > 1:
            self.edit("split", lambda draft: draft.divided(voice.key, voice.parts[1:]))
            return

        def divide(halves: tuple[Recording, ...] | Failure) -> None:
            if isinstance(halves, Failure):
                self._refuse(halves.reason)
            elif len(halves) < 2:
                self._refuse(f"{voice.name} has too little speech to split. Select a part of it.")
            elif any((v.key, v.parts) == (voice.key, voice.parts) for v in document.draft.shown):
                _, second = map(document.learn, halves)
                self._edit(document, "split", lambda draft: draft.divided(voice.key, [second]))

        source = Excerpt(document.file, document.selection(voice.parts[0]))
        self._session.run("Splitting", lambda job: examine(workspace, source, job, 2), divide)

    def measure_if_quick(self) -> None:
        """Measure a short recording's edited voice unasked: only when idle, and only once."""
        document, idle = self.document, not self._session.threads.casework.pending
        quick = document is not None and document.file.duration_s <= _QUICK_S
        if idle and quick and self._measured != (document, self.voice):
            self.measure()

    def measure(self) -> None:
        """Measure the quality of those parts of the current voice that have been edited."""
        document, voice, session = self.document, self.voice, self._session
        if document is None or voice is None:
            return
        self._measured = document, voice

        def measured(part: ChannelTurns, found: tuple[Recording, ...] | Failure) -> None:
            if isinstance(found, Failure):
                self._refuse(found.reason)
            else:
                document.analysed[part] = found[0]
                self.changed.emit()

        parts = [part for part in voice.parts if part not in document.analysed]
        for part, source in zip(parts, document.excerpts(parts), strict=True):
            work = partial(examine, session.workspace, source)
            session.run("Measuring", work, partial(measured, part))

    def search(self) -> None:
        """Search for each included voice separately."""
        if self.document is not None and self.draft.included:
            self._search(self.document, self.draft.shown, as_found=not self.document.edited)

    def search_selection(self) -> None:
        """Search the selection as one voice, which gets a lane of its own to hold its answer."""
        document, parts = self.document, self.draft.selection_parts()
        if document is None or not self.draft.selected:
            return
        if not parts:
            self._refuse("The selection holds only excluded voices. Include one first.")
            return
        if len(parts) > 1:
            self._refuse("The selection has speech on several channels. Choose the caller's.")
            return
        if all(voice.parts != parts for voice in self.draft.included):
            self.edit("voice from the selection", lambda draft: draft.gathered(parts))
        voice = next(voice for voice in self.draft.included if voice.parts == parts)
        self.pick(voice.key)
        self._search(document, [voice, *(v for v in self.draft.shown if v.excluded)])

    def search_together(self) -> None:
        for document in self.documents:
            if (count := len(document.draft.included)) != 1:
                self.show(document)
                self._refuse(
                    f"{document.file.name} has {counted(count, 'voice')} to search. To pool "
                    "recordings, leave one voice in each: exclude everyone but the caller."
                )
                return
        chosen = [(each, voice) for each in self.documents for voice in each.draft.shown]
        calls = [c for each in self.documents for c in each.excerpts(each.draft.included[0].parts)]
        work = partial(identify_together, self._session.workspace, calls, self._options())
        self._session.run("Searching", work, partial(self._take_answers, chosen, True))

    def _search(
        self, document: Document, voices: Sequence[DraftVoice], as_found: bool = False
    ) -> None:
        lanes: list[records.Voice] | None = None if as_found else [*map(document.to_store, voices)]
        workspace, call, options = self._session.workspace, document.whole(), self._options()
        chosen = [(document, voice) for voice in voices]
        self._session.run(
            "Searching",
            lambda job: identify_voices(workspace, call, options, job, lanes),
            partial(self._take_answers, chosen, False),
        )

    def _take_answers(
        self,
        given: Sequence[tuple[Document, DraftVoice]],
        pooled: bool,
        group: SearchGroup | Failure,
    ) -> None:
        if isinstance(group, Failure):
            self._session.tell(group.reason, tone="error")
            return
        for document, voice in given:
            document.saved_voices.add(voice)
        chosen = [(document, voice) for document, voice in given if not voice.excluded]
        searches = group.searches * len(chosen) if pooled else group.searches
        for (document, voice), search in zip(chosen, searches, strict=True):
            if analysed := {
                each.channel: each for each in search.recordings if document.holds(each)
            }:
                document.answers[voice.parts] = search
                new = (
                    p for p in voice.parts if p not in document.analysed and p.channel in analysed
                )
                document.analysed |= {part: analysed[part.channel] for part in new}
            if document is self.document and search is group.best:
                self._key = voice.key
        if group.left_out:
            reasons = tuple(failure.reason for failure in group.left_out)
            self._session.tell("Not everything was searched.", reasons, "attention")
        self._session.device_known.emit(group.best.device)
        self._session.list_cases()
        self._session.refresh_case()
        self.changed.emit()

    def _examine(self, case: str, item: Item, job: Job) -> None:
        """Find the item's voices. This runs in the background."""
        session = self._session
        if isinstance(item, Search):
            group = get_group(session.workspace, item.id)
            # An old search has no stored choice and took the file for one voice: show those found.
            searched = StoredVoices.of_group(group) if group.best.choice else None
            for file in {each.sha256: each for each in reversed(item.recordings)}.values():
                found = examine(session.workspace, _whole_file(file), job)
                if isinstance(
                    found, Failure
                ):  # as in a read-only workspace: show the stored voices
                    stored = (voice for search in group.searches for voice in search.recordings)
                    found = tuple(voice for voice in stored if voice.sha256 == file.sha256)
                session.post(partial(self._add, Document(case, found, searched), item))
            return
        source = _whole_file(item) if isinstance(item, Recording) else item
        found = examine(session.workspace, source, job)
        if isinstance(item, Recording) and session.workspace.read_only:
            found = (item,)
        if not isinstance(found, Failure):
            session.post(partial(self._add, Document(case, found), item))
        elif found.headerless and isinstance(source, Path):
            session.post(partial(self.format_wanted.emit, source))
        else:
            session.post(partial(session.noticed.emit, Notice(found.reason, tone="error")))

    def _keep(self, documents: Sequence[Document]) -> None:
        """Close all other recordings, and show none."""
        self._opening.forget()
        self.documents = [each for each in documents if each.case == self._session.case]
        self._of_other_cases = [each for each in documents if each not in self.documents]
        self.show(None)

    def _add_call(self, new: Document, call: Call, wanted: int | None) -> None:
        """The other recordings are closed, unless they have edits to lose."""
        if new.case != self._session.case:
            return
        self.documents = [each for each in self.documents if each.has_unsaved_edits]
        document = self._merged(new)
        document.call, self.document = call, document

        def urgency(voice: DraftVoice) -> tuple[bool, bool, int]:
            finding = self.finding(voice)
            place = list(Status).index(finding.status) if finding else len(Status)
            return not (finding and finding.number == wanted), voice.excluded, place

        first = min(document.draft.shown, key=urgency, default=None)
        self.show(document, first.key if first else 0)
        self._read_file()
        self.opened.emit()

    def _read_file(self) -> None:
        """Read the open recording's call, findings and notes again."""
        document, session = self.document, self._session
        if document is None or session.overview is None:
            self._filing.forget()
            return

        def read(found: CallFile | None) -> None:
            moved_away = found is None and document.call is not None
            document.call, document.notes = (found.call, found.notes) if found else (None, ())
            for parts, search in document.answers.items():
                document.answers[parts] = found.newer.get(search.id, search) if found else search
            if moved_away and not document.has_unsaved_edits:
                self.close()
            else:
                self.changed.emit()

        shown, sha256 = {each.id for each in document.answers.values()}, document.file.sha256
        self._filing.ask(partial(read_file, session.workspace, document.case, sha256, shown), read)

    def _merged(self, new: Document) -> Document:
        """Add the recording, or add what is known of it to the one that is open already."""
        document = next((each for each in self.documents if each.holds(new.file)), new)
        if document is new:
            self.documents.append(new)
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
        self.show(document, _searched_in(document, item))
        self.opened.emit()

    def _edit(self, document: Document, what: str, change: Callable[[Draft], Draft]) -> None:
        try:
            document.history.do(what, change(document.draft))
        except CaseworkError as error:
            self._refuse(str(error))
        self.changed.emit()

    def _refuse(self, why: str) -> None:
        self._session.tell(why, tone="attention")


def _whole_file(voice: Recording) -> Excerpt:
    return Excerpt(voice, Selection(raw=voice.selection.raw))


def _searched_in(document: Document, item: Item) -> int:
    """The key of the voice whose answer this is, or 0."""
    for voice in document.draft.shown:
        answer = document.answers.get(voice.parts)
        if answer and isinstance(item, Search) and answer.id == item.id:
            return voice.key
    return 0
