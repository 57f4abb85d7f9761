"""The demo: a small fraud ring of synthetic voices, worked by the real engine in its own workspace.

The telephone numbers are from the range that Ofcom keeps for drama.
"""

from datetime import UTC, datetime
from pathlib import Path

import resources
from app.cases import get_search, open_case
from app.cases.calls import CallFilter, describe_calls, list_calls
from app.cases.findings import list_findings
from app.cases.people import mark_voice
from app.cases.reviews import review_finding
from app.enrol import enrol
from app.errors import CaseworkError
from app.folders import default_workspace
from app.gallery.suspects import list_suspects
from app.identify import SearchOptions, identify
from app.identify.updating import update_case
from app.job import Job
from app.records import Failure, Search
from app.records.findings import Call, CallDetails, Role, Status, Verdict
from app.workspace import DEMO_MARK, Workspace
from database.files import private
from database.store import DATABASE

CASE = "Demo (synthetic voices)"

_CLIPS = resources.FOLDER / "demo"
_EXAMINER = "Demo examiner"
_SUSPECTS = {f"Synthetic voice {letter.upper()}": letter for letter in "abcd"}
_MARKED, _REVIEWED = "ring/1-bank.opus", "ring/3-courier.amr"
# Each call's day, hour and minute in March 2025, and the ends of its two numbers.
_CALLS = {
    _MARKED: ((3, 9, 40), 101, 555),
    "ring/2-code.opus": ((3, 13, 5), 202, 555),
    _REVIEWED: ((4, 14, 20), 303, 555),
    "ring/4-warning.opus": ((4, 18, 45), 202, 101),
    "calls/synthetic-c-pitch-shifted.opus": ((5, 11, 10), 404, 101),
}


def claim_folder(requested: Path) -> Path:
    """Mark a folder as the demo's, and return it. A real workspace is never taken.

    Asked for the user's default workspace, the demo goes beside it.
    """
    folder = requested.expanduser()
    if folder.resolve() == default_workspace().resolve():
        folder = default_workspace().with_name("demo")
    try:
        if not (folder / DEMO_MARK).exists():
            if (folder / DATABASE).exists():
                raise CaseworkError(
                    f"{folder} is a real workspace, and the demo would add synthetic voices to "
                    "its gallery. Give the demo a new folder, or leave out --workspace."
                )
            private.make_folder(folder)
            (folder / DEMO_MARK).write_text("Trident's demo workspace. Its voices are synthetic.\n")
    except OSError as error:
        raise CaseworkError(
            f"The demo can't be put in {folder}: {error.strerror}. Choose another folder."
        ) from error
    return folder


def build_demo(workspace: Workspace, job: Job | None = None) -> list[Search]:
    """Add whatever the case lacks, and return the search behind each voice but the victim's."""
    if not workspace.is_demo:
        raise CaseworkError(f"{workspace.folder} isn't a demo workspace. Run `trident demo`.")
    job = job or Job()
    _enrol_missing(workspace, job.part(0, 2))
    open_case(workspace, CASE)
    for index, clip in enumerate(_CALLS):
        call = _call_of(workspace, clip)
        if call is None or call.details == CallDetails():
            _add_call(workspace, clip, job.part(1, 2).part(index, len(_CALLS)))
    update_case(workspace, CASE, job.silent())
    voices = [each for each in list_findings(workspace, CASE) if each.status is not Status.KNOWN]
    return [get_search(workspace, id_) for id_ in dict.fromkeys(each.search_id for each in voices)]


def _enrol_missing(workspace: Workspace, job: Job) -> None:
    present = {suspect.name for suspect in list_suspects(workspace)}
    missing = [name for name in _SUSPECTS if name not in present]
    for index, name in enumerate(missing):
        clips = sorted(_CLIPS.glob(f"references/synthetic-{_SUSPECTS[name]}-*"))
        if failures := enrol(workspace, name, clips, job.part(index, len(missing))).failures:
            raise CaseworkError(failures[0].reason)


def _call_of(workspace: Workspace, clip: str) -> Call | None:
    return next(iter(list_calls(workspace, CASE, CallFilter(file=Path(clip).name)).calls), None)


def _add_call(workspace: Workspace, clip: str, job: Job) -> None:
    """Its details are stored last, so a call that lacks them was interrupted."""
    result = identify(workspace, _CLIPS / clip, SearchOptions(CASE, _EXAMINER), job)
    if isinstance(result, Failure):
        raise CaseworkError(result.reason)
    call = _call_of(workspace, clip)
    assert call
    caller, *answering = sorted(call.findings, key=lambda voice: voice.ranges[:1])
    if clip == _MARKED and answering:
        number = answering[0].number
        mark_voice(
            workspace, CASE, number, "Synthetic voice V", Role.VICTIM, _EXAMINER, job.silent()
        )
    if clip == _REVIEWED and caller.person and caller.person.name == "Synthetic voice B":
        reason = "An example of a review. The call was synthesised with this voice."
        review_finding(workspace, CASE, caller.number, Verdict.CONFIRMED, reason, _EXAMINER)
    time, calling, called = _CALLS[clip]
    details = CallDetails(
        datetime(2025, 3, *time, tzinfo=UTC),
        f"07700 900{calling}",
        f"07700 900{called}",
        f"DEMO/{call.number}",
    )
    describe_calls(workspace, CASE, {call.number: details}, _EXAMINER)
