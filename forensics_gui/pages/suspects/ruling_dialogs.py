"""An examiner's rulings on a reference: accepting it, and overruling the disguise detector."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from app.enrol.rulings import RulingResult, accept_reference, overrule_disguise, withdraw_overruling
from app.job import Job
from app.outcome.excerpts import named_part
from app.records import Reference, Suspect
from app.workspace import Workspace
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.form import Form, Task, line, text_area

_Rule = Callable[[Workspace, int, str, str, Job], RulingResult]
_Done = Callable[[RulingResult], object]
_RECORDED = "The ruling is logged, and reports state it."


def ask_to_accept(
    parent: QWidget, session: WindowSession, suspect: Suspect, reference: Reference, done: _Done
) -> Form:
    intro = (
        f"The voice in {named_part(reference.recording)} is unlike the other clips of "
        f"{suspect.name}. If it is someone else's, that person's calls can lead to {suspect.name}. "
        f"Accept it only if you know whose voice it is. {_RECORDED}"
    )
    return _ask(parent, session, reference, done, "Accept the clip", intro, accept_reference)


def ask_about_disguise(
    parent: QWidget, session: WindowSession, reference: Reference, done: _Done
) -> Form:
    """Ask to overrule the disguise detector, or to withdraw that ruling."""
    clip = named_part(reference.recording)
    if reference.natural:
        intro = f"The disguise detector will decide about {clip} again. {_RECORDED}"
        return _ask(parent, session, reference, done, "Withdraw", intro, withdraw_overruling)
    intro = (
        f"{clip} will count as natural speech, whatever the disguise detector hears. "
        f"Do this only if you know how the recording was made, and say how. {_RECORDED}"
    )
    return _ask(parent, session, reference, done, "Overrule", intro, overrule_disguise)


def _ask(
    parent: QWidget,
    session: WindowSession,
    reference: Reference,
    done: _Done,
    verb: str,
    intro: str,
    rule: _Rule,
) -> Form:
    reason = text_area(hint="What you know of the clip's origin", lines=3)
    who = line(session.examiner)
    fields = {"&Reason": reason, "&Examiner": who}
    form = Form(parent, session.threads.casework, "Rule on a reference", intro, fields, verb)

    def prepare() -> Task[RulingResult]:
        return partial(rule, session.workspace, reference.id, who.text(), reason.toPlainText())

    form.ask(prepare, done)
    return form
