"""The workbench's open recordings, and the edits and searches of their voices."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from app import records
from app.errors import CaseworkError
from app.identify import SearchOptions, identify_together, identify_voices
from app.intake import Excerpt
from app.outcome.numbers import counted
from app.records import Failure, Recording, Search, SearchGroup
from app.records.findings import Finding
from app.voices import examine
from forensics_gui.pages.workbench.document import Document
from forensics_gui.pages.workbench.stored import CallFile, read_file
from forensics_gui.session.state import WindowSession
from forensics_gui.timeline.draft import ChannelTurns, Draft, DraftVoice
from forensics_gui.workers.jobs import LatestQuery
from models.selection import overlap

_QUICK_S = 600


class Bench(QObject):
    changed = Signal()

    def __init__(self, session: WindowSession, options: Callable[[], SearchOptions]) -> None:
        super().__init__(session)
        self.documents: list[Document] = []
        self.document: Document | None = None
        self._session, self._options = session, options
        self._key = 0
        self._measured: tuple[Document, DraftVoice] | None = None
        self._of_other_cases: list[Document] = []  # with edits, until their case is open again
        self._filing = LatestQuery(session.threads.queries)
        session.case_opened.connect(lambda: self.keep(self.unsaved))
        session.case_changed.connect(self.read_call)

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

    def show(self, document: Document | None, key: int = 0) -> None:
        other, self.document, self._key = document is not self.document, document, key
        self.changed.emit()
        if other:
            self.read_call()

    def keep(self, documents: Sequence[Document]) -> None:
        """Close all other recordings, and show none."""
        self.documents = [each for each in documents if each.case == self._session.case]
        self._of_other_cases = [each for each in documents if each not in self.documents]
        self.show(None)

    def read_call(self) -> None:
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

    def divide_among(self, speakers: int) -> None:
        """Find the voices again, given how many people speak."""
        if (document := self.document) is None:
            return
        source = replace(document.whole(), speakers=speakers)

        def take(found: tuple[Recording, ...] | Failure) -> None:
            if isinstance(found, Failure):
                self._refuse(found.reason)
                return
            draft = document.with_voices(found, source.selection.channel)
            self._edit(document, "number of speakers", lambda _: draft)
            if len(found) != speakers:
                self._refuse(
                    f"The speech divides into {counted(len(found), 'voice')}, not {speakers}."
                )

        work = partial(examine, self._session.workspace, source)
        self._session.run("Finding the voices", work, take)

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

    def _edit(self, document: Document, what: str, change: Callable[[Draft], Draft]) -> None:
        try:
            document.history.do(what, change(document.draft))
        except CaseworkError as error:
            self._refuse(str(error))
        self.changed.emit()

    def _refuse(self, why: str) -> None:
        self._session.tell(why, tone="attention")
