"""Changes to the gallery, and what the analyst is told of them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from app.enrol import enrol, enrol_archived, enrol_folder
from app.enrol.rulings import RulingResult
from app.gallery.suspects import remove_reference, remove_suspect
from app.intake import Source
from app.job import Job
from app.names import file_name
from app.outcome.numbers import counted
from app.records import ArchivedCall, Enrolment, Reference, Suspect
from forensics_gui.playback.sound import looks_like_sound
from forensics_gui.session.notice import Notice, Tone
from forensics_gui.session.state import WindowSession
from forensics_gui.workers.jobs import in_one_step


class GalleryActions(QObject):
    enrolled = Signal(object)  # the suspect

    def __init__(self, session: WindowSession) -> None:
        super().__init__(session)
        self._session = session

    def enrol(self, name: str, clips: Sequence[Source]) -> None:
        session = self._session

        def steps(job: Job) -> list[Enrolment]:
            made = enrol(session.workspace, name, clips, job)
            refused = {failure.name: failure for failure in made.failures}
            asked = []
            for clip in clips:
                why = refused.get(file_name(clip)) if isinstance(clip, Path) else None
                if why and (why.voices or (why.headerless and looks_like_sound(clip))):
                    asked.append(why)
                    session.post(partial(session.voice_wanted.emit, made.name, clip))
            made = replace(made, failures=tuple(f for f in made.failures if f not in asked))
            return [made] if made.added or made.failures or made.warnings else []

        self._enrol(steps)

    def enrol_folder(self, folder: Path) -> None:
        self._enrol(lambda job: enrol_folder(self._session.workspace, folder, job))

    def enrol_calls(self, name: str, calls: Sequence[ArchivedCall]) -> None:
        ids = [call.id for call in calls]
        self._enrol(lambda job: [enrol_archived(self._session.workspace, name, ids, job)])

    def remove_suspect(self, suspect: Suspect) -> None:
        work = partial(remove_suspect, self._session.workspace, suspect.id)
        self._remove(work, f"{suspect.name} is removed from the gallery.")

    def remove_reference(self, reference: Reference) -> None:
        work = partial(remove_reference, self._session.workspace, reference.id)
        self._remove(work, f"The reference {reference.recording.name} is removed.")

    def show_renamed(self, before: Suspect, after: Suspect) -> None:
        """Tell the analyst of a renaming or a merger, and list the suspects again."""
        verb = "is now called" if before.id == after.id else "is merged into"
        words = f"{before.name} {verb} {after.name}."
        if aside := after.set_aside_count * (before.id != after.id):
            words += f" Set aside, as unlike the others: {counted(aside, 'clip')}."
        self._session.tell(words, tone="attention" if aside else "plain")
        self.enrolled.emit(after)
        self._session.list_suspects()
        self._session.list_retention()
        self._session.refresh_case()

    def show_ruled(self, ruled: RulingResult) -> None:
        words = f"The ruling on {ruled.reference.recording.name} is recorded."
        if ruled.hits:
            words += f" Review {counted(len(ruled.hits), 'hit')} in earlier calls."
        self._session.tell(words, ruled.notes, "attention" if ruled.hits else "plain")
        self._session.list_suspects()
        self._session.list_cases()
        self._session.refresh_case()

    def _enrol(self, steps: Callable[[Job], Iterable[Enrolment]]) -> None:
        session = self._session

        def work(job: Job) -> None:
            made: list[Enrolment] = []
            try:
                for enrolment in steps(job):
                    made.append(enrolment)
                    session.post(session.list_suspects)
            finally:  # suspects enrolled before a cancel or an error stay, so report them
                session.post(partial(self._report, made))
            if any(enrolment.added for enrolment in made):
                session.ask_device(job)

        session.run("Enrolling", work, lambda _: None)

    def _report(self, made: Sequence[Enrolment]) -> None:
        if made:
            self._session.noticed.emit(summary(made))
            if made[0].suspect is not None:
                self.enrolled.emit(made[0].suspect)
        self._session.list_suspects()
        self._session.refresh_case()
        self._session.list_cases()  # an archived call may have become a reference

    def _remove(self, work: Callable[[], None], words: str) -> None:
        def removed(_: None) -> None:
            self._session.tell(words)
            self._session.list_suspects()
            self._session.refresh_case()
            self._session.list_cases()
            self._session.list_retention()

        self._session.run("Removing", in_one_step(work), removed)


def summary(made: Sequence[Enrolment]) -> Notice:
    aside = sum(each.set_aside for enrolment in made for each in enrolment.added)
    added = sum(len(enrolment.added) for enrolment in made)
    failed = sum(len(enrolment.failures) for enrolment in made)
    warned = sum(len(enrolment.warnings) for enrolment in made)
    several = len(made) > 1
    whom = counted(sum(bool(e.added) for e in made), "suspect") if several else made[0].name
    text = (
        f"Enrolled {counted(added, 'reference')} for {whom}." if added else "Nothing was enrolled."
    )
    if aside:
        text += f" Set aside until you accept them: {counted(aside, 'clip')}."
    if failed:
        text += f" {counted(failed, 'file')} couldn't be used."
    if warned:
        text += f" Check {counted(warned, 'warning')}."
    if hits := sum(len(enrolment.hits) for enrolment in made):
        text += f" Review {counted(hits, 'hit')} in earlier calls."
    details = tuple(
        f"{enrolment.name}: {line}" if several else line
        for enrolment in made
        for line in (*(failure.reason for failure in enrolment.failures), *enrolment.warnings)
    )
    tone: Tone = "error" if failed else "attention" if warned or hits else "plain"
    return Notice(text, details, tone)
