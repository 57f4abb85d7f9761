"""The dialogs that change calls: their details, a file of call records, and moving them."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QWidget

from app.cases.call_records import AmbiguousDateError, DateOrder, Matching, parse_time
from app.cases.calls import describe_calls, move_calls
from app.cases.importing_records import import_call_records
from app.errors import CaseworkError
from app.job import Job
from app.names import DEFAULT_CASE, clean_name, file_name
from app.outcome.numbers import counted
from app.records.findings import Call, CallDetails
from forensics_gui.session.notice import Remedy
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.form import Form, Task, line
from forensics_gui.widgets.text import suggest
from forensics_gui.workers.jobs import in_one_step


def written(time: datetime | None) -> str:
    """A call's time as it was given, with its UTC offset if it has one."""
    return (
        time.isoformat(" ", "auto" if time.second or time.microsecond else "minutes")
        if time
        else ""
    )


def ask_for_details(parent: QWidget, session: WindowSession, call: Call) -> None:
    held, case = call.details, session.case
    time = line(written(held.time), "2024-03-25 14:05")
    calling, called, exhibit = line(held.from_number), line(held.to_number), line(held.exhibit)

    def prepare() -> Task[None]:
        try:
            moment = parse_time(time.text()) if time.text().strip() else None
        except AmbiguousDateError:
            raise CaseworkError(
                f"The date in '{time.text()}' can be read in several ways. Type it as YYYY-MM-DD."
            ) from None
        typed = {call.number: CallDetails(moment, calling.text(), called.text(), exhibit.text())}
        return in_one_step(describe_calls, session.workspace, case, typed, session.examiner)

    fields = {"&Time": time, "&From": calling, "T&o": called, "&Exhibit": exhibit}
    title = f"Details of call {call.number}"
    form = Form(parent, session.threads.casework, title, call.file, fields, "Save")
    form.ask(prepare, lambda _: session.refresh_case())


def import_records(parent: QWidget, session: WindowSession, case: str, path: Path) -> None:
    """Import a CSV file of call records, and ask for its date order only if that is in doubt."""
    jobs, name = session.threads.casework, file_name(path)

    def work(order: DateOrder | None) -> Task[Matching]:
        return in_one_step(
            import_call_records, session.workspace, case, path, order, session.examiner
        )

    def imported(matching: Matching) -> None:
        words = f"{name} gave the details of {counted(len(matching.records), 'call')}."
        if rows := sum(len(problem.lines) for problem in matching.problems):
            words += f" Left out: {counted(rows, 'row')}."
        problems = [problem.message for problem in matching.problems]
        session.tell(words, problems, "attention" if problems else "plain")
        session.refresh_case()

    def failed(error: Exception) -> None:
        if not (isinstance(error, AmbiguousDateError) and error.orders):
            jobs.failed.emit(error)
            return
        order = QComboBox(placeholderText="Choose the order")
        for each in error.orders:
            order.addItem(each.capitalize().replace("-", " "), each.value)

        def prepare() -> Task[Matching]:
            if order.currentIndex() < 0:
                raise CaseworkError("Choose the order in which this file writes its dates.")
            return work(DateOrder(order.currentData()))

        fields = {"Date &order": order}
        Form(parent, jobs, f"The dates in {name}", str(error), fields, "Import").ask(
            prepare, imported
        )

    jobs.submit(work(None), imported, failed, "Importing the call records")


def ask_to_move(parent: QWidget, session: WindowSession, calls: Sequence[Call]) -> None:
    numbers, source, target = [call.number for call in calls], session.case, line()
    suggest(
        target, [each.name for each in session.cases if each.name not in (source, DEFAULT_CASE)]
    )

    def prepare() -> Task[str]:
        case = clean_name(target.text(), "case")

        def work(job: Job) -> str:
            move_calls(session.workspace, numbers, case, session.examiner, source)
            return case

        return work

    def moved(case: str) -> None:
        remedy = Remedy("Open that case", partial(session.open_case, case))
        session.tell(f"Moved {counted(len(numbers), 'call')} to {case}.", remedies=(remedy,))
        session.list_cases()
        session.refresh_case()

    what = f"call {numbers[0]}" if len(numbers) == 1 else counted(len(numbers), "call")
    intro = (
        "Findings, reviews and notes go along, and each call gets a new number. The searches stay "
        f"on record in {source}. A new name opens a new case."
    )
    form = Form(parent, session.threads.casework, f"Move {what}", intro, {"&Case": target}, "Move")
    form.ask(prepare, moved)
