"""The options by which `erase`, `retention` and `hold` name a suspect, a case or a call."""

from typing import TYPE_CHECKING, Any

import click

from app.cli.options import row_number

if TYPE_CHECKING:
    from app.privacy.subjects import Subject
    from app.workspace import Workspace

case_option = click.option("--case", metavar="NAME", help="A case, in place of a suspect.")
id_option = click.option(
    "--id",
    "suspect_id",
    metavar="ID",
    type=row_number,
    help="Which suspect of that name, as `trident suspects --removed` numbers them.",
)
call_option = click.option(
    "--call",
    metavar="NUMBER",
    type=row_number,
    help="An archived call, as `trident archive` numbers it.",
)


def chosen_subject(
    workspace: "Workspace",
    name: str | None,
    suspect_id: int | None,
    case: str | None,
    call: int | None = None,
    imported: bool = True,
) -> "Subject | None":
    from app.privacy.subjects import call_subject, case_subject, suspect_subject

    if name is not None:
        return suspect_subject(workspace, name, suspect_id, imported)
    if suspect_id is not None:
        raise click.UsageError("--id goes with a suspect's name.")
    if case is not None:
        return case_subject(workspace, case)
    return None if call is None else call_subject(workspace, call)


def subject_json(subject: "Subject") -> dict[str, Any]:
    return {"kind": subject.kind, "id": subject.id, "name": subject.name or None}
