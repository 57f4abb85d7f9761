"""Compare one recording with one suspect, or with one other recording."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy.orm import Session

from app.calibrations import calibration_in_use
from app.cases import case_for
from app.excerpts import shared_speech
from app.identify import SearchOptions, checked
from app.intake import Intake, Source, recording_warnings, source_name, take_in, too_little_speech
from app.job import Job
from app.privacy.expiry import why_expired
from app.records import Comparison, Failure, Outcome, Suspect
from app.reference_checks import seems_a_copy
from app.rows import to_analysis, to_comparison
from app.suspects import enrolled_suspect
from app.templates import analysis_of, whole_gallery
from app.verdict import UNCALIBRATED, Verdict
from app.workspace import Workspace
from database import audit, gallery
from database.errors import WorkspaceError
from database.tables import AnalysisRow, ComparisonInputRow, ComparisonRow, SuspectRow
from models.calibration import Gallery, compare_recordings, decide
from models.calibration.conditions import Condition
from models.errors import ModelError
from models.voiceprint import Voiceprint, scores

_ONE_RECORDING = (
    "The two sides seem to hold one and the same recording, so the score proves nothing."
)
_ONE_FILE = "The two sides are parts of one file. Its line and room raise the score."
_BOTH_DISGUISED = "Both sides sound disguised. A shared converter can look like a shared speaker."
_OTHER_DISGUISED = "A recording that this one was compared with sounds disguised."


@dataclass(frozen=True)
class _Side:
    name: str
    row: AnalysisRow


def compare(
    workspace: Workspace,
    call: Source,
    against: Suspect | Source,
    options: SearchOptions | None = None,
    job: Job | None = None,
) -> Comparison | Failure:
    """Store the comparison in its case. It fails as `identify` does, and archives nothing.

    A side that holds several voices gives a `Failure` that lists them.
    """
    options, job = checked(options or SearchOptions()), job or Job()
    try:
        with take_in(workspace, call, job.part(0, 2)) as intake:
            if isinstance(intake, Failure):
                return intake
            if isinstance(against, Suspect):
                return _with_suspect(workspace, intake, against, options, job.part(1, 2))
            return _with_recording(workspace, intake, against, options, job.part(1, 2))
    except (WorkspaceError, ModelError) as error:
        name = source_name(call)
        return Failure(name, f"{name} wasn't compared. {error}", of_file=False)


def _with_suspect(
    workspace: Workspace, intake: Intake, against: Suspect, options: SearchOptions, job: Job
) -> Comparison | Failure:
    with whole_gallery(workspace, [intake.staged], job) as session:
        suspect = enrolled_suspect(session, against.id)
        if expired := why_expired(session, suspect):
            return Failure(intake.name, f"{intake.name} wasn't compared. {expired}", of_file=False)
        sides = [_Side(intake.name, intake.store(session))]
        for reference in gallery.references(session, suspect.id):
            if row := analysis_of(session, reference, workspace.model):
                sides.append(_Side(reference.file_name, row))
        return _store(workspace, session, sides, suspect, options)


def _with_recording(
    workspace: Workspace, intake: Intake, against: Source, options: SearchOptions, job: Job
) -> Comparison | Failure:
    with take_in(workspace, against, job) as other:
        if isinstance(other, Failure):
            return other
        job.check()
        with workspace.store.writing([intake.staged, other.staged]) as session:
            sides = [_Side(each.name, each.store(session)) for each in (intake, other)]
            return _store(workspace, session, sides, None, options)


def _store(
    workspace: Workspace,
    session: Session,
    sides: Sequence[_Side],
    suspect: SuspectRow | None,
    options: SearchOptions,
) -> Comparison:
    analyses = [(side.name, to_analysis(side.row)) for side in sides]
    warnings = [f"{name}: {text}" for name, each in analyses for text in recording_warnings(each)]
    silent = [too_little_speech(name, each) for name, each in analyses if not each.voiceprint]
    if silent:
        score, verdict = None, Verdict(Outcome.CANNOT_ASSESS, silent[0])
    else:
        call, *known = (each.voiceprint for _, each in analyses if each.voiceprint)
        warnings += dict.fromkeys([*_cautions(call, known), *_one_file(sides)])
        score, verdict = _decide(workspace, session, call, known, bool(suspect), options)
    row = ComparisonRow(
        case=case_for(session, options.case, options.examiner),
        examiner=options.examiner,
        suspect=suspect,
        inputs=[ComparisonInputRow(analysis=side.row, file_name=side.name) for side in sides],
        score=score,
        **verdict.columns(workspace, warnings),
    )
    session.add(row)
    session.flush()
    audit.record(
        session,
        audit.Action.COMPARISON,
        examiner=options.examiner,
        case_id=row.case_id,
        comparison=row.id,
        suspect=row.suspect_id,
    )
    return to_comparison(row)


def _decide(
    workspace: Workspace,
    session: Session,
    call: Voiceprint,
    known: Sequence[Voiceprint],
    of_suspect: bool,
    options: SearchOptions,
) -> tuple[float, Verdict]:
    one = Gallery.of([known])
    score = float(scores(call, one.templates)[0])
    in_use = calibration_in_use(workspace, session)
    if in_use is None:
        return score, UNCALIBRATED
    if of_suspect:
        decision = decide(in_use.calibration, call, one, options.false_lead_rate)
        return score, Verdict.of(decision, in_use.info)
    found = compare_recordings(in_use.calibration, call, known[0], options.false_lead_rate)
    return found.score, Verdict.of(found.decision, in_use.info)


def _one_file(sides: Sequence[_Side]) -> list[str]:
    call, *known = (side.row for side in sides)
    same = [to_analysis(row) for row in known if row.excerpt.sha256 == call.excerpt.sha256]
    if any(shared_speech(to_analysis(call), each) for each in same):
        return [_ONE_RECORDING]
    return [_ONE_FILE] if same else []


def _cautions(call: Voiceprint, known: Sequence[Voiceprint]) -> list[str]:
    cautions = [_ONE_RECORDING] if any(seems_a_copy(call, each) for each in known) else []
    if any(Condition.of(each).disguised for each in known):
        cautions.append(_BOTH_DISGUISED if Condition.of(call).disguised else _OTHER_DISGUISED)
    return cautions
