"""A batch or a case as CSV or JSON, chosen by the file's extension.

It masks the suspects who aren't involved in the case, as a report does, except any in `include`.
"""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from app.batches import finding_columns
from app.batches.files import list_files
from app.batches.queue import get_batch
from app.batches.spreadsheet import Cell, to_csv
from app.cases import existing_case, find_case, grouped
from app.errors import CaseworkError
from app.job import Job
from app.outcome import json_lines, sentence
from app.output.exports import CSV, JSON, Export
from app.privacy.masked_records import OwnKinds, masked_records
from app.privacy.masking import TextKind
from app.records import Failure, Outcome, Search, SearchGroup
from app.records.rows import to_search
from app.workspace import Workspace
from database.queries import cases
from models.selection import format_range

_COLUMNS = (
    *("file", "sha256", "outcome", "voice", "voices", "channel", "ranges"),
    *("lead", "first_ranked", "score", "threshold", "likelihood_ratio", "likelihood_words"),
    *("false_lead_rate", "measured_false_lead_rate", "measured_miss_rate", "gallery_size"),
    *("duration_s", "net_speech_s", "disguise_probability", "summary", "warnings"),
    *("case", "examiner", "search", "searched_at", "model", "model_sha256", "version"),
    *finding_columns.COLUMNS,
)
_KINDS = {".csv": CSV, ".json": JSON}
_WAITING = "This call has not been searched yet. Resume its batch."


@dataclass(frozen=True)
class _Entry:
    name: str  # of the file
    result: SearchGroup | Failure | None  # None while it waits


_OWN_KINDS: OwnKinds = {_Entry: {"name": TextKind.FILE_NAME}, **finding_columns.OWN_KINDS}


def export_batch(
    workspace: Workspace,
    batch_id: int,
    path: Path,
    top: int = 5,
    job: Job | None = None,
    *,
    include: Collection[str] = (),
    overwrite: bool = False,
) -> None:
    """Export every file, searched or not. JSON lists `top` candidates, or all with 0."""
    case = get_batch(workspace, batch_id).options.case
    export = _export(workspace, case, path, overwrite)
    files = list_files(workspace, batch_id, top or None)
    entries = [_Entry(file.name, file.result) for file in files]
    content = _content(workspace, case, entries, include, path)
    (job or Job()).check()
    export.write(content, batch=batch_id)


def export_searches(
    workspace: Workspace,
    case: str,
    path: Path,
    top: int = 5,
    job: Job | None = None,
    *,
    include: Collection[str] = (),
    overwrite: bool = False,
) -> None:
    """Export the case's searches, oldest first. Comparisons have other fields, and are left out."""
    export = _export(workspace, find_case(workspace, case).name, path, overwrite)
    with workspace.store.reading() as session:
        rows = cases.searches_with_moved(session, existing_case(session, case).id)
        groups = grouped(to_search(session, row, top or None) for row in rows)
    if not groups:
        raise CaseworkError(f"The case {case} has no searches to export. Search for a call first.")
    entries = [_Entry(group.best.recording.name, group) for group in groups]
    content = _content(workspace, case, entries, include, path)
    (job or Job()).check()
    export.write(content)


def _export(workspace: Workspace, case: str, path: Path, overwrite: bool) -> Export:
    kind = _KINDS.get(path.suffix.lower())
    if kind is None:
        raise CaseworkError(f"{path} ends in neither .csv nor .json. Add the one that you want.")
    export = Export(workspace, kind, case, path, overwrite)
    export.target.check()
    return export


def to_json(name: str, result: SearchGroup | Failure | None) -> json_lines.Json:
    """The line of `identify --json`. A file that still waits has a null outcome."""
    if result is None:
        line = json_lines.group(name, Failure(name, _WAITING), 0)
        return line | {"outcome": None, "summary": _WAITING}
    return json_lines.group(name, result, 0)


def _content(
    workspace: Workspace, case: str, entries: Sequence[_Entry], include: Collection[str], path: Path
) -> bytes:
    as_json = path.suffix.lower() == ".json"
    stored = entries, [] if as_json else finding_columns.read_findings(workspace, case)
    (entries, findings), _ = masked_records(workspace, case, stored, include, _OWN_KINDS)
    if as_json:
        lines = ",\n".join(json.dumps(to_json(each.name, each.result)) for each in entries)
        return f"[\n{lines}\n]\n".encode()
    groups = (each.result for each in entries if isinstance(each.result, SearchGroup))
    found = finding_columns.by_search(findings, [s for group in groups for s in group.searches])
    rows = (
        [row.get(c) for c in _COLUMNS] for e in entries for row in _rows(e.name, e.result, found)
    )
    return to_csv([_COLUMNS, *rows])


def _rows(
    name: str, result: SearchGroup | Failure | None, findings: dict[int, dict[str, Cell]]
) -> Iterator[dict[str, Cell]]:
    if result is None:
        yield {"file": name, "summary": _WAITING}
    elif isinstance(result, Failure):
        said = {"outcome": result.outcome, "summary": sentence(result)}
        yield {"file": name, "sha256": result.sha256, **said}
    else:
        voices = sum(search.net_speech_s > 0 for search in result.searches)
        for search in result.searches:
            files = " | ".join(each.name for each in search.pooled) or name
            yield {
                "file": files,
                "voices": voices,
                **_voice(search),
                **_found(search),
                **findings.get(search.id, {}),
            }


def _voice(search: Search) -> dict[str, Cell]:
    recordings, disguise = search.recordings, search.recording.disguise
    ranges = (", ".join(map(format_range, each.selection.ranges)) for each in recordings)
    return {
        "sha256": " | ".join(each.sha256 for each in recordings),
        "voice": search.label,
        "channel": None if search.pooled else search.recording.channel,
        "ranges": " | ".join(each or "all" for each in ranges),
        "duration_s": round(sum({each.sha256: each.duration_s for each in recordings}.values()), 3),
        "net_speech_s": round(search.net_speech_s, 3),
        "disguise_probability": disguise.probability if disguise else None,
    }


def _found(search: Search) -> dict[str, Cell]:
    cells: dict[str, Cell] = {
        "outcome": search.outcome,
        "gallery_size": search.gallery_size,
        "summary": sentence(search),
        "warnings": " ".join(search.warnings),
        "case": search.case,
        "examiner": search.examiner,
        "search": search.id,
        "searched_at": json_lines.time(search.searched_at),
        "model": search.model_name,
        "model_sha256": search.model_sha256,
        "version": search.software_version,
    }
    for best in search.candidates[:1]:
        cells["lead"] = best.name if search.outcome is Outcome.LEAD else None
        cells["first_ranked"], cells["score"] = best.name, best.score
        cells["likelihood_ratio"], cells["likelihood_words"] = best.ratio.value, best.ratio.words
    if threshold := search.threshold:
        cells["threshold"], cells["false_lead_rate"] = threshold.value, threshold.false_lead_rate
        cells["measured_false_lead_rate"] = threshold.measured_false_lead_rate
        cells["measured_miss_rate"] = threshold.miss_rate
    return cells
