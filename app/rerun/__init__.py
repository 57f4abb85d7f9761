"""Make a stored search again from its evidence files, and say whether it gives the same result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

import numpy as np

from app.cases import get_search
from app.identify.deciding import decide, unassessable
from app.identify.ranking import PastGallery, rank
from app.job import Job
from app.names import clean_examiner
from app.outcome import TITLES
from app.outcome.numbers import counted
from app.records import Search
from app.records.decisions import Decision
from app.records.rows import to_gallery
from app.rerun.differences import (
    SCORE_ROUNDING,
    SCORE_TOLERANCE,
    in_decision,
    in_figures,
    in_ranking,
    in_refusal,
    in_speech,
    largest_change,
)
from app.rerun.inputs import Obstacle, Stopped, analyse_again, original_calibration, original_model
from app.rerun.shared_audio import confirmed_again, recheck
from app.shared_audio.finder import SharedAudioFinder
from app.version import VERSION
from app.workspace import Workspace
from database import audit
from database.errors import WorkspaceError
from database.ranking import RANKING
from database.tables.results import SearchRow
from models.analysis import Analysis
from models.voiceprint import Voiceprint, pool

_CLOSE_CALL = (
    "No score moved by more than another processor's rounding can move it. A result that lay so "
    "near its threshold can change with the processor, so rerun it on the kind that made it."
)


class RerunFinding(StrEnum):
    SAME = "same"
    DIFFERENT = "different"
    IMPOSSIBLE = "impossible"


@dataclass(frozen=True)
class Rerun:
    search: Search  # as it is stored
    finding: RerunFinding
    sentence: str  # the finding in plain words
    differences: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # what could still be checked, and what has changed around it
    obstacle: Obstacle | None = None
    largest_score_change: float | None = None  # None if no score could be compared


@dataclass
class _Checked:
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
    """Repeat a search with its own selection, gallery, calibration and settings.

    Only the log changes. `model_folder` and `calibration_file` stand in for those that the
    workspace no longer has.
    """
    job, examiner = job or Job(), clean_examiner(examiner)
    search, checked, stopped = get_search(workspace, search_id), _Checked(), None
    with workspace.store.reading() as session:
        row = session.get_one(SearchRow, search_id)
    try:
        _repeat(workspace, search, row, checked, job, model_folder, calibration_file)
    except Stopped as error:
        stopped = error
    job.check()
    if workspace.read_only:
        checked.notes.append("The workspace is read-only, so this rerun isn't in its log.")
    result = _result(search, checked, stopped)
    if not workspace.read_only:
        with workspace.store.writing() as session:
            audit.record(
                session,
                audit.Action.RERUN,
                examiner=examiner,
                case_id=row.case_id,
                search=search_id,
                finding=result.finding.value,
                obstacle=stopped.obstacle.value if stopped else None,
            )
    return result


def _repeat(
    workspace: Workspace,
    search: Search,
    row: SearchRow,
    checked: _Checked,
    job: Job,
    model_folder: Path | None,
    calibration_file: Path | None,
) -> None:
    if any(each.analysis.details.get("erased") for each in row.inputs):
        raise Stopped(Obstacle.ERASED, "Its recording or its voiceprint has been erased.")
    model = original_model(workspace, search, model_folder)
    analyses = analyse_again(workspace, search, model, job)
    checked.notes += _circumstances(search, analyses)
    checked.differences += in_speech(search, analyses)
    try:
        differences, notes = recheck(SharedAudioFinder(workspace, job), search)
    except WorkspaceError as error:
        raise Stopped(Obstacle.EVIDENCE, str(error)) from error
    checked.differences += differences
    checked.notes += notes
    voiceprints = [each.voiceprint for each in analyses if each.voiceprint]
    voiceprint = pool(voiceprints) if voiceprints else None
    pooled = replace(analyses[0], voiceprint=voiceprint)
    refusal = unassessable([], [(search.recording.name, pooled)])
    checked.differences += in_refusal(search, refusal)
    if refusal or not (voiceprint and search.candidates):
        return

    job.report("Ranking the gallery as it stood")
    stored = np.frombuffer(row.ranking, RANKING)
    with workspace.store.reading() as session:
        suspects = PastGallery(session, row)
        rankings = rank(suspects, voiceprint, None, None if row.imitated else 0)
        again = rankings.speaker.entries
        checked.scores, checked.change = largest_change(stored, again)
        checked.differences += in_ranking(session, stored, again, "The voice")
        if rankings.imitated:
            imitated = np.frombuffer(row.imitated, RANKING), rankings.imitated.entries
            checked.differences += in_ranking(session, *imitated, "The imitated voice")
        _check_whole(search.gallery_size, len(again), suspects.erased, suspects.imported)
        if search.rates is None:
            return
        calibration = original_calibration(session, search, model, calibration_file)
        rate = search.rates.false_lead_rate

        def decided(voiceprint: Voiceprint, entries: np.ndarray) -> tuple[Decision, np.ndarray]:
            best = to_gallery(session, entries, search.gallery_size)
            found = decide(calibration, voiceprint, best, rate, search.closed_set)
            found = confirmed_again(
                workspace, session, search, model, job, voiceprint, found, entries
            )
            return found, entries

        now = decided(voiceprint, again[: len(stored)])
        changes = list(in_decision(search, stored, *now))
        checked.differences += changes
        checked.decided_otherwise = bool(changes)
        figures = list(in_figures(search, stored, *now))
        # Rounding moves the threshold and the ratios too, by no fixed amount. They are sound if
        # they follow exactly from the voiceprint that the search's own processor made.
        if figures and not checked.differences and (original := _stored_voiceprint(row)):
            then = decided(original, rank(suspects, original, len(stored)).speaker.entries)
            figures = list(in_figures(search, stored, *then))
        checked.differences += figures


def _stored_voiceprint(row: SearchRow) -> Voiceprint | None:
    stored = (each.analysis.voiceprint for each in row.inputs)
    voiceprints = [Voiceprint.from_bytes(each) for each in stored if each]
    return pool(voiceprints) if voiceprints else None


def _circumstances(search: Search, analyses: Sequence[Analysis]) -> Iterator[str]:
    if search.software_version != VERSION:
        yield f"It was made by Trident {search.software_version}, and rerun by {VERSION}."
    if search.recording.quality is None:
        yield "It is older than the way in which Trident now finds speech, which can move scores."
    if search.device.name != analyses[0].device:
        yield f"It was made on {search.device.name}, and rerun on {analyses[0].device}."


def _check_whole(size: int, found: int, erased: int, imported: bool) -> None:
    """Stop the rerun unless the gallery still has all `size` suspects."""
    if found == size:
        return
    share = f"{size - found:,} of its {counted(size, 'suspect')}"
    if imported:
        raise Stopped(
            Obstacle.GALLERY,
            f"It was imported, and this workspace lacks {share}. The threshold rests on them too. "
            "Ask the laboratory that made it to rerun it.",
        )
    if found + erased == size:
        raise Stopped(
            Obstacle.ERASED, f"Erasure has taken {share}. The threshold rests on them too."
        )
    raise Stopped(
        Obstacle.GALLERY,
        f"It had {counted(size, 'suspect')}, and the gallery's history now gives {found:,}. "
        "Verify the workspace.",
    )


def _result(search: Search, checked: _Checked, stopped: Stopped | None) -> Rerun:
    record, notes = f"Record {search.id}", checked.notes
    scores, change = counted(checked.scores, "score"), checked.change or 0
    agree = f"{scores} came out the same, to within {SCORE_TOLERANCE:g}."
    if change > SCORE_TOLERANCE:
        agree = f"{scores} moved by at most {change:.4f}, which is within a processor's rounding."
    if checked.differences:
        finding, sentence = RerunFinding.DIFFERENT, f"{record} gives a different result now."
        if checked.decided_otherwise and SCORE_TOLERANCE < change <= SCORE_ROUNDING:
            notes = [*notes, _CLOSE_CALL]
        notes = [*notes, f"It can't be rerun in full. {stopped}"] if stopped else notes
    elif stopped:
        finding = RerunFinding.IMPOSSIBLE
        sentence = f"{record} can't be rerun{' in full' if checked.scores else ''}. {stopped}"
        notes = [f"What could be checked holds: {agree}", *notes] if checked.scores else notes
    else:
        finding = RerunFinding.SAME
        sentence = f"{record} gives the same result: {TITLES[search.outcome].lower()}."
        sentence += f" {agree}" if checked.scores else ""
    obstacle = stopped.obstacle if stopped else None
    return Rerun(
        search, finding, sentence, (*checked.differences,), (*notes,), obstacle, checked.change
    )
