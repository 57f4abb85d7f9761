"""Typing a case's details, an exhibit or a note."""

from collections.abc import Callable

from PySide6.QtWidgets import QComboBox, QWidget

from app.cases import list_comparisons, list_searches
from app.cases.details import CaseDetails, add_exhibit, add_note, describe_case
from app.errors import CaseworkError
from app.job import Job
from app.names import clean_name
from forensics_gui import preferences
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.form import Form, Task, line, text_area
from forensics_gui.workers.jobs import in_one_step


def ask_details(
    parent: QWidget,
    session: WindowSession,
    now: CaseDetails | None,
    done: Callable[[CaseDetails], object],
) -> None:
    """Edit a case's details or, if `now` is None, open a new case."""
    before = (now.number, now.examiner, now.requester, now.request) if now else ("",) * 4
    name, number, requester = line(), line(before[0]), line(before[2])
    leader = line(before[1] if now else preferences.examiner())
    request = text_area(before[3], "What the laboratory was asked")

    def prepare() -> Task[CaseDetails]:
        case = now.name if now else clean_name(name.text(), "case")
        if now is None and any(each.name == case for each in session.cases):
            raise CaseworkError(f"There already is a case called {case}. Choose another name.")
        typed = number.text(), leader.text(), requester.text(), request.toPlainText()
        keys = "number", "examiner", "requester", "request"
        # Store only the changed fields, as another program may have changed the others.
        changed = {k: new for k, new, old in zip(keys, typed, before, strict=True) if new != old}
        return in_one_step(describe_case, session.workspace, case, **changed)

    fields = {"N&umber": number, "E&xaminer": leader, "&Requester": requester, "Re&quest": request}
    jobs = session.threads.casework
    if now is None:
        form = Form(parent, jobs, "New case", "", {"&Name": name, **fields}, "Open the case")
    else:
        form = Form(parent, jobs, "Case details", f"The case {now.name}", fields, "Save")
    form.ask(prepare, done)


def ask_exhibit(
    parent: QWidget, session: WindowSession, case: str, done: Callable[[], object]
) -> None:
    workspace = session.workspace

    def files(job: Job) -> dict[str, str]:
        recordings = [r for search in list_searches(workspace, case, 1) for r in search.recordings]
        recordings += [comparison.recording for comparison in list_comparisons(workspace, case)]
        return {each.sha256: each.name for each in recordings if not each.erased}

    def ask(names: dict[str, str]) -> None:
        mark, description, file = line(hint="As on its bag"), text_area(lines=3), QComboBox()
        file.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        file.addItem("None", None)
        for sha256, name in names.items():
            file.addItem(f"{name} ({sha256[:8]})", sha256)

        def prepare() -> Task[object]:
            typed = mark.text(), description.toPlainText(), file.currentData()
            return in_one_step(add_exhibit, workspace, case, *typed)

        fields = {"&Label": mark, "&Description": description, "&Recording": file}
        form = Form(parent, session.threads.casework, "Add an exhibit", "", fields, "Add")
        form.ask(prepare, lambda _: done())

    session.threads.queries.submit(files, ask)


def ask_note(
    parent: QWidget, session: WindowSession, case: str, done: Callable[[], object]
) -> None:
    text = text_area(lines=6)

    def prepare() -> Task[object]:
        return in_one_step(add_note, session.workspace, case, text.toPlainText())

    intro = "A note can't be changed afterwards. Correct it with another."
    form = Form(parent, session.threads.casework, "Add a note", intro, {"&Note": text}, "Add")
    form.ask(prepare, lambda _: done())
