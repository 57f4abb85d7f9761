"""Compare one recording with one suspect, or with one other recording."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.cases import case_for
from app.cases.stale_hits import dismiss_stale_hits
from app.gallery.expiry import why_expired
from app.gallery.suspects import enrolled_suspect
from app.gallery.templates import complete_gallery
from app.gallery.voiceprints import analysis_of, embedded, voiceprint_of
from app.identify import SearchOptions, checked_options
from app.identify.deciding import decide, unassessable
from app.identify.storing import result_columns
from app.intake import Intake, Source, recording_warnings, source_name, take_in
from app.job import Job
from app.outcome.references import standing, waiting
from app.records import Comparison, Failure, Suspect
from app.records.decisions import Decision, calibrated
from app.records.rows import to_analysis, to_comparison, to_reference
from app.shared_audio.calls import EarlierCalls
from app.shared_audio.finder import SharedAudioFinder
from app.shared_audio.leads import confirmed
from app.shared_audio.rows import shared_rows
from app.shared_audio.voices import (
    KnownClip,
    TrimmedVoice,
    with_shared_beside,
    without_each_other,
    without_stored,
)
from app.shared_audio.wording import left_out
from app.workspace import Workspace
from app.workspace.calibrations import NamedCalibration, calibration_in_use
from database import audit
from database.errors import WorkspaceError
from database.queries import gallery
from database.session import Session
from database.tables.gallery import ReferenceRow, SuspectRow
from database.tables.recordings import AnalysisRow
from database.tables.results import ComparisonInputRow, ComparisonRow
from models.analysis import Analysis
from models.calibration import Gallery, compare_recordings
from models.calibration.conditions import Condition
from models.errors import ModelError
from models.model import Model
from models.voiceprint import Voiceprint, scores

_ONE_FILE = "The two sides are parts of one file. Its line and room raise the score."
_BOTH_DISGUISED = "Both sides sound disguised. A shared converter can look like a shared speaker."
_OTHER_DISGUISED = "A recording that this one was compared with sounds disguised."


@dataclass(frozen=True)
class _Side:
    """One recording of a comparison: the questioned one, or one that it is compared with."""

    name: str
    row: AnalysisRow
    voiceprint: Voiceprint | None
    rulings: Sequence[str] = ()  # in words

    @property
    def analysis(self) -> Analysis:
        """With the voiceprint as examiners have ruled on it."""
        return replace(to_analysis(self.row), voiceprint=self.voiceprint)

    @classmethod
    def of(cls, session: Session, voice: TrimmedVoice) -> "_Side":
        row = voice.intake.store(session)
        return cls(voice.intake.name, row, to_analysis(row).voiceprint)

    @classmethod
    def of_reference(cls, session: Session, reference: ReferenceRow, model: Model) -> "_Side":
        row = analysis_of(session, reference, model)
        assert row  # `complete_gallery` has embedded every reference
        # Without the examiner's reason, which an erasure of the suspect couldn't reach here.
        rulings = standing(to_reference(reference), reasons=False)
        return cls(reference.file_name, row, voiceprint_of(session, reference, model), rulings)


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
    options, job = checked_options(options or SearchOptions()), job or Job()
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
    finder = SharedAudioFinder(workspace, job, [intake.staged])

    def store() -> Comparison | Failure:
        with complete_gallery(workspace, [intake.staged], job) as session:
            suspect = enrolled_suspect(session, against.id)
            references = gallery.references(session, suspect.id)
            if why := why_expired(session, suspect) if references else waiting(suspect.name):
                return Failure(intake.name, f"{intake.name} wasn't compared. {why}", of_file=False)
            voices, known = (
                [TrimmedVoice(intake)],
                [KnownClip.of(row, suspect.name) for row in references],
            )
            calls = EarlierCalls(finder, session, [intake])
            voices = without_stored(finder, voices, known, calls) or voices
            voices = [with_shared_beside(finder, voices[0], known, calls)]
            sides = [_Side.of(session, voices[0])]
            sides += [_Side.of_reference(session, each, workspace.model) for each in references]
            return _store(finder, session, calls, voices, sides, suspect, options)

    return finder.run(store)


def _with_recording(
    workspace: Workspace, intake: Intake, against: Source, options: SearchOptions, job: Job
) -> Comparison | Failure:
    with take_in(workspace, against, job) as other:
        if isinstance(other, Failure):
            return other
        staged, whole = [intake.staged, other.staged], [TrimmedVoice(intake), TrimmedVoice(other)]
        finder = SharedAudioFinder(workspace, job, staged)
        apart = finder.run(lambda: without_each_other(finder, whole))

        def store() -> Comparison:
            job.check()
            with workspace.store.writing(staged) as session:
                calls = EarlierCalls(finder, session, [intake, other])
                voices = without_stored(finder, apart, [], calls) or apart
                sides = [_Side.of(session, each) for each in voices]
                return _store(finder, session, calls, voices, sides, None, options)

        return finder.run(store)


def _store(
    finder: SharedAudioFinder,
    session: Session,
    calls: EarlierCalls,
    voices: Sequence[TrimmedVoice],
    sides: Sequence[_Side],
    suspect: SuspectRow | None,
    options: SearchOptions,
) -> Comparison:
    """Decide and store. `voices` are the leading `sides`, which aren't a suspect's references."""
    workspace = finder.workspace
    analyses = [(side.name, side.analysis) for side in sides]
    warnings = left_out(voices) + dismiss_stale_hits(finder, session, calls.found)
    warnings += [f"{name}: {text}" for name, each in analyses for text in recording_warnings(each)]
    warnings += [f"{side.name}: {text}" for side in sides for text in side.rulings]
    score, decision = None, unassessable(voices, analyses)
    if decision is None:
        call, *known = (side.voiceprint for side in sides if side.voiceprint)
        warnings += [*_cautions(call, known), *_one_file(sides)]
        by = calibration_in_use(workspace, session)
        score, decision = _decide(by, call, known, bool(suspect), options.false_lead_rate)
        if suspect and decision.leads:
            references = embedded(session, gallery.references(session, suspect.id), workspace.model)
            decision = confirmed(finder, decision, call, voices[0].shared, [references])
    hashes = [side.row.excerpt.sha256 for side in sides]
    row = ComparisonRow(
        case=case_for(session, options.case, options.examiner),
        examiner=options.examiner,
        suspect=suspect,
        inputs=[ComparisonInputRow(analysis=side.row, file_name=side.name) for side in sides],
        shared=shared_rows([each.shared for each in voices], hashes),
        score=score,
        **result_columns(workspace, decision, warnings),
    )
    session.insert(row)
    audit.record(
        session,
        audit.Action.COMPARISON,
        examiner=options.examiner,
        case_id=row.case_id,
        comparison=row.id,
        suspect=row.suspect_id,
    )
    return to_comparison(row, decision)


def _decide(
    by: NamedCalibration | None,
    call: Voiceprint,
    known: Sequence[Voiceprint],
    of_suspect: bool,
    false_lead_rate: float,
) -> tuple[float, Decision]:
    """A suspect is a gallery of one. Two recordings have a calibration of their own."""
    if by and not of_suspect:
        found = compare_recordings(by.calibration, call, known[0], false_lead_rate)
        return found.score, calibrated(found.decision, by.info)
    one = Gallery.of([known])
    return float(scores(call, one.templates)[0]), decide(by, call, one, false_lead_rate)


def _one_file(sides: Sequence[_Side]) -> list[str]:
    call, *known = (side.row.excerpt.sha256 for side in sides)
    return [_ONE_FILE] if call in known else []


def _cautions(call: Voiceprint, known: Sequence[Voiceprint]) -> list[str]:
    if not any(Condition.of(each).disguised for each in known):
        return []
    return [_BOTH_DISGUISED if Condition.of(call).disguised else _OTHER_DISGUISED]
