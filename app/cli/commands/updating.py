"""Bringing findings up to date after a command has changed what they rest on."""

from typing import TYPE_CHECKING

from app.cli.output import progress_bar, warn

if TYPE_CHECKING:
    from app.workspace import Workspace


def update_findings(
    workspace: "Workspace", case: str | None = None, suspect_id: int | None = None
) -> None:
    """Those of one case, or those that a change to one suspect can reach, or else all."""
    from app.identify.updating import update_case, update_cases

    with progress_bar() as job:
        warn(
            update_case(workspace, case, job) if case else update_cases(workspace, job, suspect_id)
        )
