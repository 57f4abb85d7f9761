"""Keeping findings current where that takes the engine: linking, pooling and searching again.

A search is stored only if it can change a finding, and each one counts among that finding's tries.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from app.cases import existing_case
from app.cases.findings import is_known, is_outdated
from app.cases.linking import link_voices
from app.cases.recognition import KnownPeople, embed_known_people
from app.cases.screened import look_again
from app.cases.voices import CaseVoice, embed_voices, voices_of
from app.errors import Cancelled, CaseworkError
from app.gallery.templates import complete_gallery
from app.identify.outlook import Outlook, was_screened
from app.identify.probe import Probe
from app.identify.request import SearchOptions, pooled_probe, search_probes
from app.intake import Intake, take_voices
from app.job import Job
from app.names import DEFAULT_CASE
from app.outcome.false_leads import FALSE_LEAD_RATES, rate_for_each
from app.records import Failure, Search
from app.records.choices import PendingChoice
from app.records.findings import Basis
from app.shared_audio.calls import EarlierCalls
from app.shared_audio.finder import SharedAudioFinder
from app.shared_audio.first_calls import shared_speech
from app.workspace import Workspace
from app.workspace.calibrations import NamedCalibration, calibration_in_use
from database import audit
from database.errors import WorkspaceError
from database.queries import calls, findings, follow_ups, people
from database.session import Session
from database.tables.cases import CaseRow
from database.tables.findings import FindingRow
from database.tables.results import SearchedVoiceRow, SearchRow
from models.errors import ModelError
from models.selection import WHOLE

MOST_POOLED = 8  # calls of one caller: those with most speech


@dataclass(frozen=True)
class _Due:
    """A search to be made: of one voice again, or of several together."""

    voices: Sequence[CaseVoice]
    rate: float
    label: str = ""


def pool_share(earlier: int) -> float:
    """The share of the false-lead rate for a caller's next pool. All the shares add up to 1."""
    return 0.2 / 2 ** max(earlier - 3, 0)


def update_case(workspace: Workspace, case: str, job: Job | None = None) -> list[str]:
    """Bring a case's findings up to date, and return a warning for whatever couldn't be.

    It stores nothing if they are, and resumes if it was interrupted.
    """
    job = job or Job()
    with workspace.store.reading() as session:
        row = existing_case(session, case)
        marks = follow_ups.of_case(session, row.id)
    embed_known_people(workspace, row.id, job)
    warnings = embed_voices(workspace, row.id, job.part(0, 2))
    finder = SharedAudioFinder(workspace, job.silent())
    warnings += finder.run(lambda: _recognise(finder, row.id))
    failed = _search_and_link(workspace, row, job.part(1, 2))
    _clear(workspace, [] if failed else marks)
    return warnings + failed


def update_cases(
    workspace: Workspace, job: Job | None = None, suspect_id: int | None = None
) -> list[str]:
    """`update_case` for every case. Given a suspect, it only follows up a change to them."""
    job, warnings = job or Job(), []
    with workspace.store.reading() as session:
        cases = [session.get_one(CaseRow, id_) for id_ in findings.cases_with_voices(session)]
        marks = {case.id: follow_ups.of_case(session, case.id, suspect_id) for case in cases}
    checked: list[str] = []
    for done, case in enumerate(cases):
        part = job.part(done, len(cases))
        try:
            if suspect_id is None:
                warnings += update_case(workspace, case.name, part)
            elif failed := _search_and_link(workspace, case, part, suspect_id):
                warnings += failed
            else:
                checked += marks[case.id]
        except (WorkspaceError, ModelError) as error:
            warnings.append(f"The findings of {case.name} aren't all up to date. {error}")
    with suppress(WorkspaceError):  # the cases then stay pending, and say so
        _clear(workspace, checked)
    return warnings


def _clear(workspace: Workspace, marks: Sequence[str], change: str = "changed references") -> None:
    if marks:
        with workspace.store.writing(routine=True) as session:
            if follow_ups.clear(session, marks):
                audit.record(session, audit.Action.FINDING, what=f"checked against {change}")


def after_new_references(workspace: Workspace, suspect_id: int, job: Job) -> list[str]:
    """`update_cases` for a suspect whose references are stored, and stay so if it is cancelled."""
    try:
        return update_cases(workspace, job.silent(), suspect_id)
    except Cancelled:
        return ["It was cancelled before every finding was checked. Update the cases' findings."]


def follow_up(workspace: Workspace, rows: Sequence[FindingRow], job: Job) -> None:
    """Link the voices that have just been searched, and pool their callers' calls.

    Their search is stored by now, so whatever this leaves undone waits for `update_case`.
    """
    if not (ids := [row.id for row in rows if row.status in findings.UNNAMED]):
        return
    with suppress(Cancelled, WorkspaceError, ModelError):
        with workspace.store.reading(routine=True) as session:
            case = session.get_one(CaseRow, rows[0].case_id)
            in_use = calibration_in_use(workspace, session)
        if in_use:
            _link(workspace, case, in_use, job, ids)
            _pool(workspace, case, in_use, job, ids)


def after_shared_audio(workspace: Workspace, searches: Sequence[Search], job: Job) -> None:
    """Search again the leads, in any case, that these searches have shown to hold a notice.

    Whatever this leaves undone waits for `update_case`.
    """
    shared = (each for search in searches for each in search.shared_audio)
    if not (hashes := {each.other.sha256 for each in shared if each.search_id and each.other}):
        return
    with suppress(Cancelled, WorkspaceError, ModelError):
        due = []
        with workspace.store.reading(routine=True) as session:
            for row in _leads_with_notice(session, workspace, hashes):
                of_call = findings.ids_of_calls(session, [row.call_id])
                rated = _with_rates(voices_of(session, workspace.model, row.case_id, of_call))
                again = [_again(session, v, rate) for v, rate in rated if v.finding.id == row.id]
                due.append((session.get_one(CaseRow, row.case_id), again))
        for case, again in due:
            _search(workspace, case, again, job)


def _leads_with_notice(
    session: Session, workspace: Workspace, hashes: Iterable[str]
) -> Iterator[FindingRow]:
    """The undecided leads in these files whose speech a later search found in another call."""
    for row in findings.leads_in_files(session, hashes):
        shared = calls.shared_since(session, after=row.voice_search_id)
        voices = voices_of(session, workspace.model, row.case_id, [row.id])
        if any(shared_speech(part, shared) for voice in voices for part, _ in voice.parts):
            yield row


def _search_and_link(
    workspace: Workspace, case: CaseRow, job: Job, suspect_id: int | None = None
) -> list[str]:
    with workspace.store.reading(routine=True) as session:
        in_use = calibration_in_use(workspace, session)
    if in_use is None:
        return []
    warnings = _search_again(workspace, case, in_use, job.part(0, 3), suspect_id)
    warnings += _link(workspace, case, in_use, job.part(1, 3))
    return warnings + _pool(workspace, case, in_use, job.part(2, 3), suspect_id=suspect_id)


def _link(
    workspace: Workspace,
    case: CaseRow,
    by: NamedCalibration,
    job: Job,
    ids: Iterable[int] | None = None,
) -> list[str]:
    """Link the voices, and search again those in which a second look has heard a disguise."""
    warnings = link_voices(workspace, by.calibration, case.id, job, ids)
    with workspace.store.reading(routine=True) as session:
        if not (marks := follow_ups.of_second_looks(session, case.id)):
            return warnings
        rated = _with_rates(voices_of(session, workspace.model, case.id))
        due = [_again(session, v, rate) for v, rate in rated if _screening_overturned(session, v)]
    failed = _search(workspace, case, due, job.silent())
    _clear(workspace, [] if failed else marks, "a second look")
    return warnings + failed


def _recognise(finder: SharedAudioFinder, case_id: int) -> list[str]:
    with finder.workspace.store.writing() as session:
        known = KnownPeople(finder, session, case_id, EarlierCalls(finder, session))
        changed, left_out = known.store() if known else ([], [])
        if changed:
            what = "known people looked for"
            audit.record(
                session, audit.Action.FINDING, case_id=case_id, what=what, findings=changed
            )
        return left_out


def _search_again(
    workspace: Workspace,
    case: CaseRow,
    by: NamedCalibration,
    job: Job,
    suspect_id: int | None = None,
) -> list[str]:
    finder = SharedAudioFinder(workspace, job.silent())
    due, left_out = finder.run(lambda: _due_again(finder, case, by, job, suspect_id))
    return left_out + _search(workspace, case, due, job)


def _due_again(
    finder: SharedAudioFinder, case: CaseRow, by: NamedCalibration, job: Job, suspect_id: int | None
) -> tuple[list[_Due], list[str]]:
    """Also returns a warning for each screened voice that couldn't be given its second look."""
    workspace = finder.workspace
    with complete_gallery(workspace, [], job) as session:
        outlook = Outlook(workspace, session, case.id, by, suspect_id)
        voices = voices_of(session, workspace.model, case.id)
        rated = list(_with_rates(voices)) if outlook.has_suspects else []
        near = (voice.longest[0] for voice, rate in rated if outlook.is_near(voice, rate))
        left_out = look_again(finder, near)
        shared = () if suspect_id else calls.shared_since(session)
        with_notice = {row.id for row in _leads_with_notice(session, workspace, shared)}
        due = []
        for voice, rate in rated:
            job.check()
            row = voice.finding
            stale = row.outdated if suspect_id else is_outdated(row, workspace.model.sha256)
            stale |= row.id in with_notice
            if stale or outlook.would_change([voice], rate, row.voice_search_id):
                due.append(_again(session, voice, rate))
    return due, left_out


def _screening_overturned(session: Session, voice: CaseVoice) -> bool:
    """Whether a second look has heard a disguise since the voice's last search screened it."""
    disguise = voice.voiceprint.disguise
    search = (
        disguise and disguise.detected and session.get(SearchRow, voice.finding.voice_search_id)
    )
    return bool(search and was_screened(search))


def _with_rates(voices: Sequence[CaseVoice]) -> Iterator[tuple[CaseVoice, float]]:
    """Those of a case's voices that may be searched again, with their shares of a call's rate."""
    every = Counter(voice.finding.call_id for voice in voices)
    unknown = Counter(voice.finding.call_id for voice in voices if not is_known(voice.finding))
    for voice in voices:
        if (row := voice.finding).asked_rate is not None:
            sharing = (every if is_known(row) else unknown)[row.call_id]
            yield voice, rate_for_each(row.asked_rate, sharing)


def _again(session: Session, voice: CaseVoice, rate: float) -> _Due:
    searched = session.get(SearchedVoiceRow, voice.finding.voice_search_id)
    return _Due([voice], rate, searched.label if searched else "")


def _pool(
    workspace: Workspace,
    case: CaseRow,
    by: NamedCalibration,
    job: Job,
    ids: Iterable[int] | None = None,
    suspect_id: int | None = None,
) -> list[str]:
    """Search together the calls of each unknown caller, or of the callers of some findings."""
    if case.name == DEFAULT_CASE:  # its calls have nothing to do with each other
        return []
    with workspace.store.reading(routine=True) as session:
        if ids is None:
            callers = {row.id for row in people.of_case(session, case.id)}
        else:
            callers = {row.caller_id or 0 for row in findings.by_ids(session, ids) if row.linked}
    if not callers:
        return []
    with complete_gallery(workspace, [], job) as session:
        outlook, members = Outlook(workspace, session, case.id, by, suspect_id), defaultdict(list)
        for row in findings.of_callers(session, callers) if outlook.has_suspects else ():
            members[row.caller_id].append(row)
        due = [_pool_due(workspace, session, outlook, rows) for rows in members.values()]
    return _search(workspace, case, list(filter(None, due)), job)


def _pool_due(
    workspace: Workspace, session: Session, outlook: Outlook, rows: Sequence[FindingRow]
) -> _Due | None:
    unnamed = [
        row.id
        for row in rows
        if row.asked_rate
        and (row.status in findings.UNNAMED or row.basis == Basis.POOL or not row.suspect_id)
    ]
    found = voices_of(session, workspace.model, rows[0].case_id, unnamed)
    found.sort(key=lambda voice: voice.longest[0].net_speech_s)
    voices = list({voice.finding.call_id: voice for voice in found}.values())[-MOST_POOLED:]
    if len(voices) < 2:
        return None
    key, earlier = _excerpts(voices), findings.pools(session, (row.id for row in rows))
    others = {_pooled_in(each) for each in earlier} - {key}
    asked = min(voice.finding.asked_rate or 0 for voice in voices)
    rate = round(asked * pool_share(len(others)), 12)
    same = [s for s in earlier if (_pooled_in(s), s.model_sha256) == (key, workspace.model.sha256)]
    if rate < FALSE_LEAD_RATES[0] or (same and not outlook.would_change(voices, rate, same[-1].id)):
        return None
    return _Due(sorted(voices, key=lambda voice: voice.finding.id), rate)


def _excerpts(voices: Sequence[CaseVoice]) -> tuple[int, ...]:
    return tuple(sorted(row.excerpt_id for voice in voices for row, _ in voice.analyses))


def _pooled_in(search: SearchRow) -> tuple[int, ...]:
    """The excerpts that were given to a pool, before any shared audio was cut from them."""
    given = search.voice and search.voice.group.chosen.get("automatic")
    return tuple(sorted(given or (each.analysis.excerpt_id for each in search.inputs)))


def _search(workspace: Workspace, case: CaseRow, due: Sequence[_Due], job: Job) -> list[str]:
    warnings = []
    for done, each in enumerate(due):
        part = job.part(done, len(due))
        part.report(f"Updating the findings: search {done + 1:,} of {len(due):,}")
        try:
            _search_one(workspace, case, each, part.silent())
        except (CaseworkError, WorkspaceError) as error:
            numbers = ", ".join(str(voice.finding.number) for voice in each.voices)
            warnings.append(f"Finding {numbers} of {case.name} wasn't searched again. {error}")
    return warnings


def _search_one(workspace: Workspace, case: CaseRow, due: _Due, job: Job) -> None:
    together = len(due.voices) > 1
    with ExitStack() as staging:
        intakes: list[Intake] = []
        for own in ([recording for recording, _ in voice.parts] for voice in due.voices):
            parts = [recording.selection for recording in own]
            taken = staging.enter_context(take_voices(workspace, own[0], job, parts=parts))
            if isinstance(taken, Failure):
                raise CaseworkError(taken.reason)
            intakes += taken
        finder = SharedAudioFinder(workspace, job, (each.staged for each in intakes))
        probe = pooled_probe(finder, intakes) if together else Probe.of(due.label, intakes)
        if together and len({each.staged.sha256 for each in probe.intakes}) < 2:
            return  # they are copies of one recording
        selection = intakes[0].analysis.selection if len(intakes) == 1 else WHOLE
        choice = PendingChoice(selection, together=together, automatic=_excerpts(due.voices))
        options = SearchOptions(case.name, false_lead_rate=due.rate)
        finder.run(lambda: search_probes(workspace, [probe], choice, options, job, finder))
