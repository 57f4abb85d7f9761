"""The options by which `erase`, `retention` and `hold` name their subject."""

from typing import TYPE_CHECKING, Any

import click

from app.cli.options import row_number

if TYPE_CHECKING:
    from app.privacy.subjects import Subject
    from app.workspace import Workspace

case_option = click.option(
    "--case",
    metavar="NAME",
    help="A case. With NAME, that victim, witness, officer or unknown caller of it.",
)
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
    help="An archived call, as `trident archive` numbers it. With --case, that case's call.",
)


def chosen_subject(
    workspace: "Workspace",
    name: str | None,
    suspect_id: int | None,
    case: str | None,
    call: int | None = None,
    imported: bool = True,
) -> "Subject | None":
    from app.privacy.subjects import (
        call_subject,
        case_call_subject,
        case_subject,
        person_subject,
        suspect_subject,
    )

    if suspect_id is not None and (name is None or case is not None):
        raise click.UsageError("--id goes with a suspect's name.")
    if case is not None and name is not None:
        return person_subject(workspace, case, name)
    if case is not None and call is not None:
        return case_call_subject(workspace, case, call)
    if name is not None:
        return suspect_subject(workspace, name, suspect_id, imported)
    if case is not None:
        return case_subject(workspace, case)
    return None if call is None else call_subject(workspace, call)


def subject_json(subject: "Subject") -> dict[str, Any]:
    case = {"case": subject.case} if subject.case else {}
    return {"kind": subject.kind, "id": subject.id, "name": subject.name or None, **case}
