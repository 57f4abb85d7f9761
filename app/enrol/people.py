"""Enrol a case's people. A victim, witness or officer never enters the gallery; a caller may."""

from collections.abc import Sequence
from contextlib import ExitStack

from app.cases import acting_examiner, case_for
from app.cases.archive import own_speech
from app.cases.calls import CallFilter, list_calls
from app.cases.findings import finding_recordings, get_finding
from app.cases.people import (
    add_references,
    check_known,
    person_named,
    person_references,
    to_person,
    to_reference,
)
from app.enrol import enrol
from app.enrol.clips import sort_out, take_clip
from app.errors import CaseworkError
from app.identify.updating import update_case
from app.intake import Source, recording_warnings
from app.job import Job
from app.names import clean_examiner, clean_name
from app.outcome.disguise import reference_warning
from app.records import Enrolment
from app.records.findings import Person, PersonEnrolment, PersonReference, Role, Status
from app.shared_audio.finder import SharedAudioFinder
from app.workspace import Workspace
from database.queries import cases


def enrol_person(
    workspace: Workspace,
    case: str,
    name: str,
    role: Role,
    clips: Sequence[Source],
    job: Job | None = None,
    examiner: str = "",
) -> PersonEnrolment:
    """They are then known in every call of the case, which is opened if it is new.

    A clip that can't be used is reported, and stops no other.
    """
    job, name = job or Job(), check_known(case, name, role)
    case, examiner = clean_name(case, "case"), clean_examiner(examiner)
    if not clips:
        raise CaseworkError(f"{name} needs at least one reference clip.")
    with ExitStack() as staging:
        usable, failures = sort_out(
            [
                staging.enter_context(take_clip(workspace, clip, job.part(index, len(clips) + 1)))
                for index, clip in enumerate(clips)
            ]
        )
        staged = [each.staged for each in usable]
        finder = SharedAudioFinder(workspace, job, staged)

        def store() -> tuple[Person | None, tuple[PersonReference, ...]]:
            with workspace.store.writing(staged) as session:
                row, added = cases.case_named(session, case), []
                if usable:
                    row = case_for(session, case, examiner)
                    stored = [(each.store(session), each.name) for each in usable]
                    who = acting_examiner(workspace, row, examiner)
                    added = add_references(finder, session, row, name, role, stored, who)
                person = person_named(session, row, name) if row else None
                return (to_person(person) if person else None), tuple(map(to_reference, added))

        person, added = finder.run(store)
    if person is None:
        return PersonEnrolment(name, None, (), 0, (), (), failures)
    warnings = [
        f"{each.name}: {text}"
        for each in usable
        for text in (*recording_warnings(each.analysis), reference_warning(each.recording.disguise))
        if text
    ]
    if len(added) < len(usable):
        warnings.append(f"A clip that {name} already had wasn't added again.")
    warnings += update_case(workspace, case, job.part(len(clips), len(clips) + 1))
    calls = tuple(c.number for c in list_calls(workspace, case, CallFilter(person=person)).calls)
    count = len(person_references(workspace, case, person))
    return PersonEnrolment(person.name, person, added, count, calls, tuple(warnings), failures)


def enrol_findings(
    workspace: Workspace, case: str, name: str, numbers: Sequence[int], job: Job | None = None
) -> Enrolment:
    """Make these findings' voices the references of a suspect, new or not."""
    for number in numbers:
        finding = get_finding(workspace, case, number)
        if known := finding.person if finding.status is Status.KNOWN else finding.known_as:
            raise CaseworkError(
                f"Finding {number} is taken for {known.name}, who is no suspect. Reject that first."
            )
    voices = [
        own_speech(workspace, voice, f"Finding {number}")
        for number in numbers
        for voice in finding_recordings(workspace, case, number)
    ]
    return enrol(workspace, name, voices, job)
