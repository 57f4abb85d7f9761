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
from forensics_gui.pages.workbench.exhibit import Exhibit
from forensics_gui.session.notice import Notice
from forensics_gui.session.state import Session
from forensics_gui.timeline.draft import Draft, Part, Voice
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

    def __init__(self, session: Session, options: Callable[[], SearchOptions]) -> None:
        super().__init__(session)
        self.exhibits: list[Exhibit] = []
        self.exhibit: Exhibit | None = None
        self._session, self._options = session, options
        self._key = 0
        self._measured: tuple[Exhibit, Voice] | None = None

    @property
    def draft(self) -> Draft:
        return self.exhibit.draft if self.exhibit else Draft()

    @property
    def voice(self) -> Voice | None:
        """The one that edits apply to."""
        shown = self.draft.shown
        return next((v for v in shown if v.key == self._key), shown[0] if shown else None)

    @property
    def unstored(self) -> list[Exhibit]:
        return [each for each in self.exhibits if each.has_unstored_edits]

    def answer(self, voice: Voice | None) -> Search | None:
        return self.exhibit.answers.get(voice.parts) if self.exhibit and voice else None

    def open(self, items: Sequence[Item]) -> None:
        """Beside those that are open. One that is open already keeps its edits."""
        if len(self.exhibits) + len(items) > MOST_RECORDINGS:
            self._refuse(f"The workbench holds {MOST_RECORDINGS} recordings. Close some first.")
            return

        def work(job: Job) -> None:
            for index, item in enumerate(items):
                self._examine(item, job.part(index, len(items)))

        self.started.emit(self._session.run("Finding the voices", work, lambda _: None))

    def show(self, exhibit: Exhibit | None, key: int = 0) -> None:
        self.exhibit, self._key = exhibit, key
        self.changed.emit()

    def close(self) -> None:
        self.exhibits = [each for each in self.exhibits if each is not self.exhibit]
        self.show(self.exhibits[-1] if self.exhibits else None)

    def pick(self, key: int) -> None:
        if self.voice is None or key != self.voice.key:
            self.show(self.exhibit, key)

    def edit(self, what: str, change: Callable[[Draft], Draft]) -> None:
        if self.exhibit is not None:
            self._edit(self.exhibit, what, change)

    def undo(self) -> None:
        if self.exhibit is not None:
            self.exhibit.history.undo()
            self.changed.emit()

    def redo(self) -> None:
        if self.exhibit is not None:
            self.exhibit.history.redo()
            self.changed.emit()

    def split(self) -> None:
        """At the selection, or without one where the engine hears the greatest difference."""
        exhibit, voice, workspace = self.exhibit, self.voice, self._session.workspace
        if exhibit is None or voice is None:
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
            elif any((v.key, v.parts) == (voice.key, voice.parts) for v in exhibit.draft.shown):
                _, second = map(exhibit.learn, halves)
                self._edit(exhibit, "split", lambda draft: draft.divided(voice.key, [second]))

        source = Excerpt(exhibit.file, exhibit.selection(voice.parts[0]))
        self._session.run("Splitting", lambda job: examine(workspace, source, job, 2), divide)

    def measure_if_quick(self) -> None:
        """Unbidden, so never ahead of other work, and not again after a failure or a cancel."""
        exhibit, idle = self.exhibit, not self._session.threads.casework.pending
        quick = exhibit is not None and exhibit.file.duration_s <= _QUICK_S
        if idle and quick and self._measured != (exhibit, self.voice):
            self.measure()

    def measure(self) -> None:
        """The current voice's quality, where an edit has outdated it."""
        exhibit, voice, session = self.exhibit, self.voice, self._session
        if exhibit is None or voice is None:
            return
        self._measured = exhibit, voice

        def measured(part: Part, found: tuple[Recording, ...] | Failure) -> None:
            if isinstance(found, Failure):
                self._refuse(found.reason)
            else:
                exhibit.heard[part] = found[0]
                self.changed.emit()

        parts = [part for part in voice.parts if part not in exhibit.heard]
        for part, source in zip(parts, exhibit.excerpts(parts), strict=True):
            work = partial(examine, session.workspace, source)
            session.run("Measuring", work, partial(measured, part))

    def search(self) -> None:
        """Each voice that isn't excluded, apart."""
        if self.exhibit is not None and self.draft.included:
            self._search(self.exhibit, self.draft.shown, as_found=not self.exhibit.edited)

    def search_selection(self) -> None:
        """As one voice, which gets a lane of its own, so that its answer has a place."""
        exhibit, parts = self.exhibit, self.draft.selection_parts()
        if exhibit is None or not self.draft.selected:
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
        self._search(exhibit, [voice, *(v for v in self.draft.shown if v.excluded)])

    def search_together(self) -> None:
        for exhibit in self.exhibits:
            if (count := len(exhibit.draft.included)) != 1:
                self.show(exhibit)
                self._refuse(
                    f"{exhibit.file.name} has {counted(count, 'voice')} to search. To pool "
                    "recordings, leave one voice in each: exclude everyone but the caller."
                )
                return
        chosen = [(each, voice) for each in self.exhibits for voice in each.draft.shown]
        calls = [c for each in self.exhibits for c in each.excerpts(each.draft.included[0].parts)]
        work = partial(identify_together, self._session.workspace, calls, self._options())
        self._session.run("Searching", work, partial(self._take_answers, chosen, True))

    def _search(self, exhibit: Exhibit, voices: Sequence[Voice], as_found: bool = False) -> None:
        lanes: list[records.Voice] | None = None if as_found else [*map(exhibit.to_store, voices)]
        workspace, call, options = self._session.workspace, exhibit.whole(), self._options()
        chosen = [(exhibit, voice) for voice in voices]
        self._session.run(
            "Searching",
            lambda job: identify_voices(workspace, call, options, job, lanes),
            partial(self._take_answers, chosen, False),
        )

    def _take_answers(
        self, given: Sequence[tuple[Exhibit, Voice]], pooled: bool, group: SearchGroup | Failure
    ) -> None:
        if isinstance(group, Failure):
            self._session.noticed.emit(Notice(group.reason, tone="error"))
            return
        for exhibit, voice in given:
            exhibit.safe.add(voice)
        chosen = [(exhibit, voice) for exhibit, voice in given if not voice.excluded]
        searches = group.searches * len(chosen) if pooled else group.searches
        for (exhibit, voice), search in zip(chosen, searches, strict=True):
            if heard := {each.channel: each for each in search.recordings if exhibit.holds(each)}:
                exhibit.answers[voice.parts] = search
                new = (p for p in voice.parts if p not in exhibit.heard and p.channel in heard)
                exhibit.heard |= {part: heard[part.channel] for part in new}
            if exhibit is self.exhibit and search is group.best:
                self._key = voice.key
        if group.left_out:
            reasons = tuple(failure.reason for failure in group.left_out)
            self._session.noticed.emit(Notice("Not everything was searched.", reasons, "lead"))
        self._session.device_known.emit(group.best.device)
        self._session.list_cases()
        self.changed.emit()
        self.answered.emit()

    def _examine(self, item: Item, job: Job) -> None:
        """In the background."""
        session = self._session
        if isinstance(item, Search):
            group = get_group(session.workspace, item.id)
            for file in {each.sha256: each for each in reversed(item.recordings)}.values():
                found = examine(session.workspace, _whole_file(file), job)
                if isinstance(found, Failure):  # as when read-only; its stored voices still show
                    stored = (voice for search in group.searches for voice in search.recordings)
                    found = tuple(voice for voice in stored if voice.sha256 == file.sha256)
                session.post(partial(self._add, Exhibit(found, group), item))
            return
        source = _whole_file(item) if isinstance(item, Recording) else item
        found = examine(session.workspace, source, job)
        if isinstance(item, Recording) and session.workspace.read_only:
            found = (item,)
        if not isinstance(found, Failure):
            session.post(partial(self._add, Exhibit(found), item))
        elif found.headerless and isinstance(source, Path):
            session.post(partial(self.format_wanted.emit, source))
        else:
            session.post(partial(session.noticed.emit, Notice(found.reason, tone="error")))

    def _add(self, new: Exhibit, item: Item) -> None:
        exhibit = next((each for each in self.exhibits if each.holds(new.file)), new)
        if exhibit is new:
            self.exhibits.append(new)
        exhibit.heard |= new.heard
        exhibit.answers |= new.answers
        exhibit.safe |= new.safe
        if new.answers and not _searched_in(exhibit, item):
            exhibit.history.do("return to the search's voices", new.draft)
        self.show(exhibit, _searched_in(exhibit, item))
        self.opened.emit()

    def _edit(self, exhibit: Exhibit, what: str, change: Callable[[Draft], Draft]) -> None:
        try:
            exhibit.history.do(what, change(exhibit.draft))
        except CaseworkError as error:
            self._refuse(str(error))
        self.changed.emit()

    def _refuse(self, why: str) -> None:
        self._session.noticed.emit(Notice(why, tone="lead"))


def _whole_file(voice: Recording) -> Excerpt:
    return Excerpt(voice, Selection(raw=voice.selection.raw))


def _searched_in(exhibit: Exhibit, item: Item) -> int:
    """The key of the voice whose answer this is, or 0."""
    for voice in exhibit.draft.shown:
        answer = exhibit.answers.get(voice.parts)
        if answer and isinstance(item, Search) and answer.id == item.id:
            return voice.key
    return 0
