"""Renaming and merging suspects, retention dates and legal holds."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from app.errors import CaseworkError
from app.gallery.suspects import find_suspect, merge_suspects, rename_suspect
from app.job import Job
from app.outcome.archive import hit_sentence
from app.outcome.numbers import counted
from app.privacy.holds import Hold, place_hold, release_hold
from app.privacy.retention import set_retention
from app.privacy.subjects import Subject, SubjectKind
from app.records import ArchiveHit, Suspect
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.form import Form, Task, line, text_area, typed_date
from forensics_gui.widgets.text import confirm, suggest
from forensics_gui.workers.jobs import in_one_step


def ask_new_name(
    parent: QWidget, session: WindowSession, suspect: Suspect, done: Callable[[Suspect], object]
) -> None:
    name = line(suspect.name)

    def prepare() -> Task[Suspect]:
        return in_one_step(
            rename_suspect, session.workspace, suspect.id, name.text(), session.examiner
        )

    intro = "Searches that were already made keep the name that they had."
    jobs = session.threads.casework
    Form(parent, jobs, "Rename a suspect", intro, {"&Name": name}, "Rename").ask(prepare, done)


def ask_merge(
    parent: QWidget, session: WindowSession, suspect: Suspect, done: Callable[[Suspect], object]
) -> None:
    name = line(hint="The suspect who stays")
    suggest(name, [each.name for each in session.suspects if each.id != suspect.id])

    def merge(into: str, who: str, job: Job) -> Suspect:
        other = find_suspect(session.workspace, into)
        return merge_suspects(session.workspace, suspect.id, other.id, who)

    intro = (
        f"For one person who was enrolled twice. {suspect.name} leaves the gallery, and the other "
        f"suspect gets their {counted(suspect.reference_count, 'reference')}. This can't be "
        "undone. Searches that were already made keep their results."
    )
    form = Form(parent, session.threads.casework, "Merge suspects", intro, {"&Into": name}, "Merge")
    form.ask(lambda: partial(merge, name.text(), session.examiner), done)


def ask_retention(parent: QWidget, session: WindowSession, subject: Subject) -> None:
    now = session.retention.retention_of(subject)
    until = line(now.until.isoformat() if now else "", "YYYY-MM-DD, or empty for no date")

    def prepare() -> Task[tuple[list[ArchiveHit], list[str]]]:
        day = typed_date(until.text())
        return partial(set_retention, session.workspace, subject, day, session.examiner)

    def saved(found: tuple[list[ArchiveHit], list[str]]) -> None:
        hits, notes = found
        session.list_retention()
        if hits or notes:
            words = f"The date is saved. The archive gave {counted(len(hits), 'new hit')}."
            session.tell(words, (*map(hit_sentence, hits), *notes), "attention")

    intro = f"How long may {subject} be kept? Trident says when it is due, and erases nothing."
    if subject.kind is SubjectKind.SUSPECT:
        intro += " After that day the suspect is left out of searches."
    form = Form(parent, session.threads.casework, "Retention", intro, {"&Until": until}, "Save")
    form.ask(prepare, saved)


def ask_hold(parent: QWidget, session: WindowSession, subject: Subject) -> None:
    reason = text_area(hint="Such as the court order's reference", lines=3)

    def prepare() -> Task[Hold]:
        if not reason.toPlainText().strip():
            raise CaseworkError("Say why it is held.")
        return in_one_step(
            place_hold, session.workspace, subject, reason.toPlainText(), session.examiner
        )

    intro = f"Nothing of {subject} can be erased until the hold is released."
    jobs = session.threads.casework
    form = Form(parent, jobs, "Legal hold", intro, {"&Reason": reason}, "Place the hold")
    form.ask(prepare, lambda _: session.list_retention())


def ask_release(parent: QWidget, session: WindowSession, hold: Hold) -> None:
    def released(_: Hold) -> None:
        session.tell(f"The hold on {hold.subject} is released.")
        session.list_retention()

    def release() -> None:
        work = in_one_step(release_hold, session.workspace, hold.id, session.examiner)
        session.run("Releasing the hold", work, released)

    question = f"Release the legal hold on {hold.subject}?"
    confirm(parent, question, f"It was placed because: {hold.reason}", "Release", release)
