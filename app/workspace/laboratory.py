"""The laboratory whose name a workspace's reports carry."""

from dataclasses import asdict, dataclass, fields

from app.names import clean_examiner, clean_line, clean_name
from app.workspace import Workspace
from database import audit
from database.tables.settings import SettingRow

_KEY = "laboratory.{}"


@dataclass(frozen=True)
class Laboratory:
    """Whatever hasn't been entered is empty."""

    name: str = ""
    address: str = ""
    contact: str = ""


def laboratory(workspace: Workspace) -> Laboratory:
    with workspace.store.reading() as session:
        rows = [session.get(SettingRow, _KEY.format(each.name)) for each in fields(Laboratory)]
        return Laboratory(*(row.value if row else "" for row in rows))


def set_laboratory(workspace: Workspace, details: Laboratory, examiner: str = "") -> Laboratory:
    """Returns the details as they are stored. Reports that were issued keep the old ones."""
    details = Laboratory(
        clean_name(details.name, "laboratory") if details.name.strip() else "",
        _one_line(details.address),
        _one_line(details.contact),
    )
    with workspace.store.writing() as session:
        what = "the laboratory's details"
        audit.record(session, audit.Action.SETTING, examiner=clean_examiner(examiner), what=what)
        for name, value in asdict(details).items():
            session.merge(SettingRow(key=_KEY.format(name), value=value))
    return details


def _one_line(text: str) -> str:
    """Join the lines of a pasted address with commas."""
    return clean_line(", ".join(filter(None, (line.strip(" \t,") for line in text.splitlines()))))
