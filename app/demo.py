"""The demo: synthetic voices, enrolled and searched by the real engine in a workspace apart."""

from pathlib import Path

import resources
from app.cases import list_searches, open_case
from app.enrol import enrol
from app.errors import CaseworkError
from app.folders import default_workspace
from app.gallery.suspects import list_suspects
from app.identify import SearchOptions, identify
from app.job import Job
from app.records import Failure, Search
from app.workspace import DEMO_MARK, Workspace
from database.files import private
from database.store import DATABASE

CASE = "Demo (synthetic voices)"

_CLIPS = resources.FOLDER / "demo"
_SUSPECTS = {f"Synthetic voice {letter.upper()}": letter for letter in "abcd"}
_CALLS = (
    "synthetic-a.opus",
    "synthetic-b-telephone.amr",
    "synthetic-c-pitch-shifted.opus",
    "synthetic-stranger.opus",
)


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
    """Enrol and search whatever is missing, and return the search of each demo call."""
    if not workspace.is_demo:
        raise CaseworkError(f"{workspace.folder} isn't a demo workspace. Run `trident demo`.")
    job = job or Job()
    enrolled = _enrol_missing(workspace, job.part(0, 2))
    open_case(workspace, CASE)
    earlier = {
        search.recording.name: search
        for search in list_searches(workspace, CASE)
        if search.model_sha256 == workspace.model.sha256 and not enrolled
    }
    searching = job.part(1, 2)
    return [
        earlier.get(call) or _search(workspace, call, searching.part(index, len(_CALLS)))
        for index, call in enumerate(_CALLS)
    ]


def _enrol_missing(workspace: Workspace, job: Job) -> list[str]:
    present = {suspect.name for suspect in list_suspects(workspace)}
    missing = [name for name in _SUSPECTS if name not in present]
    for index, name in enumerate(missing):
        clips = sorted(_CLIPS.glob(f"references/synthetic-{_SUSPECTS[name]}-*"))
        if failures := enrol(workspace, name, clips, job.part(index, len(missing))).failures:
            raise CaseworkError(failures[0].reason)
    return missing


def _search(workspace: Workspace, call: str, job: Job) -> Search:
    result = identify(workspace, _CLIPS / "calls" / call, SearchOptions(case=CASE), job)
    if isinstance(result, Failure):
        raise CaseworkError(result.reason)
    return result
