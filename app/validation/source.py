"""Labelled recordings: a list, or a folder with a subfolder for each speaker."""

from dataclasses import dataclass
from pathlib import Path

from app.errors import CaseworkError
from app.intake.files import entries_of, files_below
from app.names import file_name
from models.trials.lists import DISGUISED_CONDITIONS, REFERENCE, UNCHOSEN, Entry, read_list
from models.trials.references import some_of
from models.trials.rows import folded

_REFERENCE_FOLDERS = {"reference", "references"}
_DOCUMENTS = {
    *(".txt", ".md", ".csv", ".tsv", ".json", ".xml", ".textgrid", ".lab"),
    *(".pdf", ".doc", ".docx", ".xls", ".xlsx", ".jpg", ".jpeg", ".png"),
}


@dataclass(frozen=True)
class Source:
    name: str
    entries: tuple[Entry, ...]
    notes: tuple[str, ...] = ()  # sentences for the reader of its figures


def read_source(path: Path) -> Source:
    name = file_name(path.absolute())
    if not path.is_dir():
        return Source(name, tuple(read_list(path, needs_roles=False)))
    entries: list[Entry] = []
    speakers: dict[str, str] = {}
    passed_over = []
    for folder in entries_of(path):
        for file in files_below(folder) if folder.is_dir() else [folder]:
            if file == folder or file.suffix.lower() in _DOCUMENTS:
                passed_over.append(file)
                continue
            marks = set(map(folded, file.parent.relative_to(folder).parts))
            speaker = speakers.setdefault(folded(folder.name), file_name(folder))
            role = REFERENCE if marks & _REFERENCE_FOLDERS else UNCHOSEN
            condition = min(marks & DISGUISED_CONDITIONS, default=Entry.condition)
            entries.append(Entry(file, speaker, role, condition))
    if len(speakers) < 2:
        raise CaseworkError(
            f"{name} needs subfolders of recordings for at least 2 speakers, and has "
            f"{len(speakers)}. Put each speaker's in a folder of their own, or choose a list."
        )
    if speakers.keys() & _REFERENCE_FOLDERS:
        raise CaseworkError(
            f"{name} has a folder of references where a speaker's folder belongs. Put each "
            "speaker's references in a folder called 'references' inside that speaker's own."
        )
    note = f"Passed over as documents, or as in no speaker's folder: {some_of(passed_over)}."
    return Source(name, tuple(entries), (note,) if passed_over else ())
