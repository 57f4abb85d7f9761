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
from app.voices import examine
from forensics_gui.pages.workbench.document import Document
from forensics_gui.session.notice import Notice
from forensics_gui.session.state import WindowSession
from forensics_gui.timeline.draft import ChannelTurns, Draft, DraftVoice
from models.selection import Selection

Item: TypeAlias = Path | Excerpt | Recording | Search

MOST_RECORDINGS = 50
_QUICK_S = 600


class Bench(QObject):
    changed = Signal()
    started = Signal(object)  # the job that examines recordings
    opened = Signal()
    answered = Signal()
    format_wanted = Signal(object)  # the path of a file without a header

    def __init__(self, session: WindowSession, options: Callable[[], SearchOptions]) -> None:
        super().__init__(session)
        self.documents: list[Document] = []
        self.document: Document | None = None
        self._session, self._options = session, options
        self._key = 0
        self._measured: tuple[Document, DraftVoice] | None = None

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
        return [each for each in self.documents if each.has_unsaved_edits]

    def answer(self, voice: DraftVoice | None) -> Search | None:
        return self.document.answers.get(voice.parts) if self.document and voice else None

    def open(self, items: Sequence[Item]) -> None:
        """Open recordings beside the others. One that is open already keeps its edits."""
        if len(self.documents) + len(items) > MOST_RECORDINGS:
            self._refuse(f"The workbench holds {MOST_RECORDINGS} recordings. Close some first.")
            return

        def work(job: Job) -> None:
            for index, item in enumerate(items):
                self._examine(item, job.part(index, len(items)))

        self.started.emit(self._session.run("Finding the voices", work, lambda _: None))

    def show(self, document: Document | None, key: int = 0) -> None:
        self.document, self._key = document, key
        self.changed.emit()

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
        self.changed.emit()
        self.answered.emit()

    def _examine(self, item: Item, job: Job) -> None:
        """Find the item's voices. This runs in the background."""
        session = self._session
        if isinstance(item, Search):
            group = get_group(session.workspace, item.id)
            for file in {each.sha256: each for each in reversed(item.recordings)}.values():
                found = examine(session.workspace, _whole_file(file), job)
                if isinstance(
                    found, Failure
                ):  # as in a read-only workspace: show the stored voices
                    stored = (voice for search in group.searches for voice in search.recordings)
                    found = tuple(voice for voice in stored if voice.sha256 == file.sha256)
                session.post(partial(self._add, Document(found, group), item))
            return
        source = _whole_file(item) if isinstance(item, Recording) else item
        found = examine(session.workspace, source, job)
        if isinstance(item, Recording) and session.workspace.read_only:
            found = (item,)
        if not isinstance(found, Failure):
            session.post(partial(self._add, Document(found), item))
        elif found.headerless and isinstance(source, Path):
            session.post(partial(self.format_wanted.emit, source))
        else:
            session.post(partial(session.noticed.emit, Notice(found.reason, tone="error")))

    def _add(self, new: Document, item: Item) -> None:
        document = next((each for each in self.documents if each.holds(new.file)), new)
        if document is new:
            self.documents.append(new)
        document.analysed |= new.analysed
        document.answers |= new.answers
        document.saved_voices |= new.saved_voices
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
