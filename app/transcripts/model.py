"""The Whisper model that a workspace transcribes with."""

import re
from functools import partial
from pathlib import Path

from app.errors import CaseworkError
from app.job import Job
from app.names import clean_examiner, clean_line
from app.worker import transcribing
from app.worker.once import run_once
from app.workspace import Workspace
from database import audit
from database.tables.settings import SettingRow
from models.transcription import folders

_KEY = "transcription.model"
_HUB_NAME = re.compile(r"(?!.*(--|\.\.))\w([\w.-]{0,94}\w)?/\w([\w.-]{0,94}\w)?", re.ASCII)


def chosen_model(workspace: Workspace) -> str:
    """A name on the Hugging Face hub, or a folder's absolute path."""
    with workspace.store.reading() as session:
        row = session.get(SettingRow, _KEY)
        return row.value if row else folders.DEFAULT_MODEL


def choose_model(workspace: Workspace, typed: str, examiner: str = "") -> str:
    """Choose a folder, or a name on the hub, which isn't downloaded. Stored transcripts stay."""
    choice = typed.strip().strip('"').removeprefix("https://huggingface.co/")
    if choice and (folder := Path(choice).expanduser()).is_dir():
        choice = str(folders.checked(folder.resolve()))
    elif not _HUB_NAME.fullmatch(choice):
        raise CaseworkError(
            f"'{clean_line(typed)}' is neither a folder nor a model's name on Hugging Face, such "
            f"as {folders.DEFAULT_MODEL}."
        )
    if choice != chosen_model(workspace):
        with workspace.store.writing() as session:
            what, who = "the transcription model", clean_examiner(examiner)
            audit.record(session, audit.Action.SETTING, examiner=who, what=what)
            session.merge(SettingRow(key=_KEY, value=choice))
    return choice


def download_model(workspace: Workspace, job: Job | None = None) -> None:
    """Fetch the chosen model from the hub. Call it only when the user has asked for that."""
    folders.check_runtime()
    if Path(choice := chosen_model(workspace)).is_absolute():
        raise CaseworkError(f"The model is the folder {choice}, so there is nothing to download.")
    run_once(partial(transcribing.download, choice), f"Downloading {choice}", job or Job())


def shown_name(choice: str) -> str:
    """A folder goes by its own name, since its path may name a user."""
    return Path(choice).name if Path(choice).is_absolute() else choice
