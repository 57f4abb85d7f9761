"""Make a stored search again from its evidence files, and say whether it gives the same result."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import closing, nullcontext, suppress
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

import numpy as np

from app.cases import get_search
from app.errors import CaseworkError
from app.job import Job
from app.names import clean_examiner, file_name
from app.outcome import TITLES
from app.outcome.numbers import counted
from app.records import Search
from app.records.rows import to_gallery
from app.rerun.differences import (
    SCORE_ROUNDING,
    SCORE_TOLERANCE,
    in_decision,
    in_figures,
    in_ranking,
    in_speech,
    largest_change,
    ranked_again,
)
from app.rerun.shared_audio import recheck
from app.shared_audio.screen import Screen
from app.version import EARLIER_MODELS, VERSION
from app.worker.process import EngineProcess
from app.workspace import Workspace
from database import audit
from database.errors import WorkspaceError
from database.queries import settings
from database.ranking import RANKING
from database.session import Session
from database.tables.imports import ImportedSearchRow
from database.tables.results import SearchRow
from models.analysis import Analysis
from models.calibration import Calibration, Decision, decide, storage
from models.errors import AudioError, ModelError
from models.model import BUNDLED, Model, find_model, open_model
from models.voiceprint import Voiceprint, pool

_CLOSE_CALL = (
    "No score moved by more than another processor's rounding can move it. A result that lay so "
    "near its threshold can change with the processor, so rerun it on the kind that made it."
)


class Finding(StrEnum):
    SAME = "same"
    DIFFERENT = "different"
    IMPOSSIBLE = "impossible"


class Obstacle(StrEnum):
    MODEL = "model"
    CALIBRATION = "calibration"
    EVIDENCE = "evidence"
    ERASED = "erased"
    GALLERY = "gallery"


@dataclass(frozen=True)
class Rerun:
    search: Search  # as it is stored
    finding: Finding
    sentence: str  # the finding in plain words
    differences: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # what could still be checked, and what has changed around it
    obstacle: Obstacle | None = None
    largest_score_change: float | None = None  # None if no score could be compared


class _Stopped(Exception):
    def __init__(self, obstacle: Obstacle, why: str) -> None:
        super().__init__(why)
        self.obstacle = obstacle


@dataclass
class _Seen:
    """What a rerun has found so far, which still counts if it can't finish."""

    differences: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    scores: int = 0
    change: float | None = None
    decided_otherwise: bool = False


def rerun_search(
    workspace: Workspace,
    search_id: int,
    job: Job | None = None,
    *,
    model_folder: Path | None = None,
    calibration_file: Path | None = None,
    examiner: str = "",
) -> Rerun:
    """With the search's own selection, gallery, calibration and settings. Only the log changes.

    `model_folder` and `calibration_file` stand in for those that the workspace no longer has.
    """
    job, examiner = job or Job(), clean_examiner(examiner)
    search, seen, stopped = get_search(workspace, search_id), _Seen(), None
    with workspace.store.reading() as session:
        row = session.get_one(SearchRow, search_id)
    try:
        _repeat(workspace, search, row, seen, job, model_folder, calibration_file)
    except _Stopped as error:
        stopped = error
    job.check()
    if workspace.read_only:
        seen.notes.append("The workspace is read-only, so this rerun isn't in its log.")
    result = _result(search, seen, stopped)
    if not workspace.read_only:
        with workspace.store.writing() as session:
            audit.record(
                session,
                audit.Action.RERUN,
                examiner=examiner,
                case_id=row.case_id,
                search=search_id,
                finding=result.finding.value,
                **({"obstacle": stopped.obstacle.value} if stopped else {}),
            )
    return result


def _repeat(
    workspace: Workspace,
    search: Search,
    row: SearchRow,
    seen: _Seen,
    job: Job,
    model_folder: Path | None,
    calibration_file: Path | None,
) -> None:
    if any(each.analysis.details.get("erased") for each in row.inputs):
        raise _Stopped(Obstacle.ERASED, "Its recording or its voiceprint has been erased.")
    model = _model(workspace, search, model_folder)
    heard = _listen(workspace, search, model, job)
    seen.notes += _circumstances(search, heard)
    seen.differences += in_speech(search, heard)
    try:
        differences, notes = recheck(Screen(workspace, job), search)
    except WorkspaceError as error:
        raise _Stopped(Obstacle.EVIDENCE, str(error)) from error
    seen.differences += differences
    seen.notes += notes
    voiceprints = [each.voiceprint for each in heard if each.voiceprint]
    if not (voiceprints and search.candidates):
        return

    job.report("Ranking the gallery as it stood")
    voiceprint, stored = pool(voiceprints), np.frombuffer(row.ranking, RANKING)
    with workspace.store.reading() as session:
        imported = session.get(ImportedSearchRow, row.id) is not None
        among = stored["template"] if imported else None
        ranking, erased = ranked_again(session, row, voiceprint.queries, among)
        seen.scores, seen.change = largest_change(stored, ranking)
        seen.differences += in_ranking(session, stored, ranking, "The voice")
        if row.imitated and voiceprint.imitated is not None:
            imitated = np.frombuffer(row.imitated, RANKING)
            among = imitated["template"] if imported else None
            again, _ = ranked_again(session, row, voiceprint.imitated[None], among)
            seen.differences += in_ranking(session, imitated, again, "The imitated voice")
        _check_whole(search.gallery_size, len(ranking), erased, imported)
        if search.rates is None:
            return
        calibration = _calibration(session, search, model, calibration_file)
        now = _decide(session, search, calibration, voiceprint, ranking[: len(stored)])
        decided = list(in_decision(search, stored, *now))
        seen.differences += decided
        seen.decided_otherwise = bool(decided)
        figures = list(in_figures(search, stored, *now))
        # Rounding moves the threshold and the ratios too, by no fixed amount. They are sound if
        # they follow exactly from the voiceprint that the search's own processor made.
        if figures and not seen.differences and (original := _stored_voiceprint(row)):
            among = stored["template"] if imported else None
            ranking, _ = ranked_again(session, row, original.queries, among)
            then = _decide(session, search, calibration, original, ranking[: len(stored)])
            figures = list(in_figures(search, stored, *then))
        seen.differences += figures


def _decide(
    session: Session,
    search: Search,
    calibration: Calibration,
    voiceprint: Voiceprint,
    ranking: np.ndarray,
) -> tuple[Decision, np.ndarray]:
    assert search.rates
    suspects = to_gallery(session, ranking, search.gallery_size)
    return decide(calibration, voiceprint, suspects, search.rates.false_lead_rate), ranking


def _stored_voiceprint(row: SearchRow) -> Voiceprint | None:
    stored = (each.analysis.voiceprint for each in row.inputs)
    voiceprints = [Voiceprint.from_bytes(each) for each in stored if each]
    return pool(voiceprints) if voiceprints else None


def _model(workspace: Workspace, search: Search, folder: Path | None) -> Model:
    wanted = f"{search.model_name} (SHA-256 {search.model_sha256[:12]}…)"
    if folder:
        model = open_model(folder.expanduser())
        if model.sha256 == search.model_sha256:
            return model
        raise _Stopped(Obstacle.MODEL, f"It was made by {wanted}, and {folder} holds another.")
    if workspace.model.sha256 == search.model_sha256:
        return workspace.model
    with workspace.store.reading() as session:
        chosen = settings.chosen_engine(session)
    for name in filter(None, (*BUNDLED, chosen)):
        with suppress(ModelError):
            if (model := find_model(name)).sha256 == search.model_sha256:
                return model
    if search.model_sha256 in EARLIER_MODELS:
        release, bundled_in = EARLIER_MODELS[search.model_sha256]
        raise _Stopped(
            Obstacle.MODEL,
            f"Its model, {wanted}, is no longer bundled. Trident {release} has it, and reruns the "
            "search from a backup that it made. To rerun it here, point at that release's folder "
            f"{bundled_in} (--model).",
        )
    raise _Stopped(
        Obstacle.MODEL,
        f"Its model, {wanted}, is no longer here. Point at the model's folder (--model).",
    )


def _listen(workspace: Workspace, search: Search, model: Model, job: Job) -> list[Analysis]:
    try:
        files = [workspace.store.evidence.source(r.sha256, r.name) for r in search.recordings]
    except WorkspaceError as error:
        raise _Stopped(Obstacle.EVIDENCE, str(error)) from error
    own = model.sha256 == workspace.model.sha256
    with nullcontext(workspace.engine) if own else closing(EngineProcess(model)) as engine:
        try:
            return [
                engine.analyse(file, each.name, job.part(index, len(files)), each.selection)
                for index, (file, each) in enumerate(zip(files, search.recordings, strict=True))
            ]
        except AudioError as error:
            raise _Stopped(Obstacle.EVIDENCE, str(error)) from error


def _circumstances(search: Search, heard: Sequence[Analysis]) -> Iterator[str]:
    if search.software_version != VERSION:
        yield f"It was made by Trident {search.software_version}, and rerun by {VERSION}."
    if search.recording.quality is None:
        yield "It is older than the way in which Trident now finds speech, which can move scores."
    if search.device.name != heard[0].device:
        yield f"It was made on {search.device.name}, and rerun on {heard[0].device}."


def _check_whole(size: int, found: int, erased: int, imported: bool) -> None:
    if found == size:
        return
    share = f"{size - found:,} of its {counted(size, 'suspect')}"
    if imported:
        raise _Stopped(
            Obstacle.GALLERY,
            f"It was imported, and this workspace lacks {share}. The threshold rests on them too. "
            "Ask the laboratory that made it to rerun it.",
        )
    if found + erased == size:
        raise _Stopped(
            Obstacle.ERASED, f"Erasure has taken {share}. The threshold rests on them too."
        )
    raise _Stopped(
        Obstacle.GALLERY,
        f"It had {counted(size, 'suspect')}, and the gallery's history now gives {found:,}. "
        "Verify the workspace.",
    )


def _calibration(session: Session, search: Search, model: Model, file: Path | None) -> Calibration:
    assert search.calibration  # whatever has rates has one
    wanted = search.calibration.sha256
    contents = [row.content.encode() for row in settings.all_calibrations(session)]
    with suppress(OSError):
        contents.append(model.calibration.read_bytes())
    if file:
        try:
            given = file.expanduser().read_bytes()
        except OSError as error:
            raise CaseworkError(
                f"{file_name(file)} can't be read: {error.strerror}. Check the path."
            ) from error
        as_adopted = storage.calibration_text(storage.parse_calibration(given, file_name(file)))
        contents += [given, as_adopted.encode()]
    for content in contents:
        if hashlib.sha256(content).hexdigest() == wanted:
            try:
                return storage.parse_calibration(content, "Its calibration")
            except ModelError as error:
                raise _Stopped(Obstacle.CALIBRATION, str(error)) from error
    advice = f"{file_name(file)} is another." if file else "Point at its file (--calibration)."
    if search.calibration.adopted_at is None:
        advice = f"It lay beside the model in Trident {search.software_version}. {advice}"
    raise _Stopped(
        Obstacle.CALIBRATION,
        f"Its calibration (SHA-256 {wanted[:12]}…) is no longer here. {advice}",
    )


def _result(search: Search, seen: _Seen, stopped: _Stopped | None) -> Rerun:
    record, notes = f"Record {search.id}", seen.notes
    scores, change = counted(seen.scores, "score"), seen.change or 0
    agree = f"{scores} came out the same, to within {SCORE_TOLERANCE:g}."
    if change > SCORE_TOLERANCE:
        agree = f"{scores} moved by at most {change:.4f}, which is within a processor's rounding."
    if seen.differences:
        finding, sentence = Finding.DIFFERENT, f"{record} gives a different result now."
        if seen.decided_otherwise and SCORE_TOLERANCE < change <= SCORE_ROUNDING:
            notes = [*notes, _CLOSE_CALL]
        notes = [*notes, f"It can't be rerun in full. {stopped}"] if stopped else notes
    elif stopped:
        finding = Finding.IMPOSSIBLE
        sentence = f"{record} can't be rerun{' in full' if seen.scores else ''}. {stopped}"
        notes = [f"What could be checked holds: {agree}", *notes] if seen.scores else notes
    else:
        finding = Finding.SAME
        sentence = f"{record} gives the same result: {TITLES[search.outcome].lower()}."
        sentence += f" {agree}" if seen.scores else ""
    obstacle = stopped.obstacle if stopped else None
    return Rerun(search, finding, sentence, (*seen.differences,), (*notes,), obstacle, seen.change)
