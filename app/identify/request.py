"""One request to search: its voices are ranked, decided, stored and filed in one transaction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

from app.cases import case_for
from app.cases.linking import pass_over_unlike
from app.cases.recognition import KnownPeople, embed_known_people
from app.cases.stale_hits import dismiss_stale_hits
from app.gallery.current import CurrentGallery
from app.gallery.templates import complete_gallery
from app.identify.probe import Probe
from app.identify.searching import Searcher
from app.identify.second_look import SecondLook
from app.identify.storing import store_search
from app.identify.warnings import search_warnings
from app.intake import Intake, in_full
from app.job import Job
from app.names import DEFAULT_CASE
from app.outcome.false_leads import rate_for_each
from app.records import Search, SearchGroup
from app.records.choices import PendingChoice
from app.shared_audio.calls import EarlierCalls
from app.shared_audio.finder import SharedAudioFinder
from app.shared_audio.voices import TrimmedVoice, repeats, without_each_other
from app.workspace import Workspace
from app.workspace.calibrations import calibration_in_use
from database import audit
from database.findings.filing import file_request
from database.queries import cases, people, templates
from database.session import Session
from database.tables.findings import FindingRow
from database.tables.results import SearchRow

KEPT_CANDIDATES = 1000  # at least; a threshold is worked out from this many scores

OnStored: TypeAlias = Callable[[Session, Sequence[Search]], None]


@dataclass(frozen=True)
class SearchOptions:
    case: str = DEFAULT_CASE  # opened if it is new
    examiner: str = ""  # who makes the search; nobody else's name is put to it
    closed_set: bool = False
    false_lead_rate: float = 0.01  # for the whole search, of all its voices
    keep: int | None = KEPT_CANDIDATES  # how many candidates to store; None for everyone


def search_probes(
    workspace: Workspace,
    probes: Sequence[Probe],
    choice: PendingChoice,
    options: SearchOptions,
    job: Job,
    finder: SharedAudioFinder,
    on_stored: OnStored | None = None,
) -> tuple[SearchGroup, list[FindingRow]]:
    """Returns the searches and their voices' findings. Call it within `finder.run`."""
    staged = {part.staged.sha256: part.staged for each in probes for part in each.intakes}
    taken = [part.intake for each in probes for part in each.parts]
    finder.once("known people", partial(_embed_known_people, workspace, options.case, job))
    with (
        complete_gallery(workspace, list(staged.values()), job) as session,
        templates.read_once(session),
    ):
        case = case_for(session, options.case, options.examiner)
        suspects = CurrentGallery(workspace, session, people.limit_of(session, case.id))
        calibration, closed_set = calibration_in_use(workspace, session), options.closed_set
        calls = EarlierCalls(finder, session, taken)
        known_people = KnownPeople(finder, session, case.id, calls)
        rate = options.false_lead_rate
        searcher = Searcher(
            workspace, session, suspects, calibration, finder, calls, rate, closed_set, options.keep
        )
        second_look = SecondLook(
            workspace,
            session,
            case.id,
            calibration,
            rate,
            known_people,
            lambda voiceprint: searcher.rank(voiceprint).speaker,
        )
        probes = [_looked_again(finder, second_look, each) for each in probes]
        known = [not choice.together and _is_known(known_people, each) for each in probes]
        group = replace(choice, known_voices=sum(known)).to_row(
            len(probes), rate, suspects.expired, suspects.only
        )
        store = partial(
            store_search, case=case, examiner=options.examiner, group=group, closed_set=closed_set
        )
        searches = []
        for given, share in zip(probes, _rates(probes, known, rate), strict=True):
            probe, rankings, decision = replace(searcher, false_lead_rate=share).search(given)
            expired = len(suspects.expired)
            warnings = search_warnings(session, probe, rankings.speaker, expired, calibration)
            warnings += dismiss_stale_hits(finder, session, calls.found)
            searches.append(store(workspace, session, probe, rankings, decision, warnings))
        filed = file_request(session, [session.get_one(SearchRow, each.id) for each in searches])
        if known_people:
            known_people.store(row.id for row in filed)
        if calibration:
            pass_over_unlike(workspace, session, calibration.calibration, filed)
        audit.record(
            session,
            audit.Action.SEARCH,
            examiner=options.examiner,
            case_id=case.id,
            what="to keep the findings current" if choice.automatic else None,
            searches=[each.id for each in searches],
        )
        if on_stored:
            on_stored(session, searches)
        return SearchGroup(tuple(searches)), filed


def _looked_again(finder: SharedAudioFinder, second_look: SecondLook, probe: Probe) -> Probe:
    """A screened probe has only one part."""
    voice = probe.parts[0].intake
    key = "second look", voice.recording
    if not second_look.is_due(voice):
        return probe
    full = finder.between_attempts(
        key, partial(in_full, finder.workspace.engine, voice, finder.job)
    )
    return replace(probe, parts=[TrimmedVoice(full)])


def _embed_known_people(workspace: Workspace, name: str, job: Job) -> None:
    with workspace.store.reading(routine=True) as session:
        case = cases.case_named(session, name)
    if case:
        embed_known_people(workspace, case.id, job)


def _is_known(known_people: KnownPeople, probe: Probe) -> bool:
    parts = [(each.intake.recording, each.voiceprint) for each in probe.parts if each.voiceprint]
    return known_people.recognise(parts) is not None


def _rates(probes: Sequence[Probe], known: Sequence[bool], rate: float) -> list[float]:
    """Each probe's false-lead rate. The unknown voices share the recording's.

    A known voice keeps the share that it would have had, so that being known hides no lead.
    """
    chances = sum(each.voiceprint is not None for each in probes)
    return [rate_for_each(rate, chances if each else chances - sum(known)) for each in known]


def pooled_probe(
    finder: SharedAudioFinder, taken: Sequence[Intake], warnings: Sequence[str] = ()
) -> Probe:
    """Several recordings as one caller, without the audio that they share with each other."""
    parts, repeated = finder.run(lambda: _once_each(finder, taken))
    apart = finder.run(lambda: without_each_other(finder, [*map(TrimmedVoice, parts)]))
    return Probe("", apart, [*warnings, *repeated])


def _once_each(
    finder: SharedAudioFinder, taken: Sequence[Intake]
) -> tuple[list[Intake], list[str]]:
    """Drop repeated speech, which would pass for twice the evidence, and warn of each repeat."""
    originals = repeats(finder, taken)
    warnings = [
        f"Left out: {taken[repeat].name} repeats the speech of {taken[original].name}."
        for repeat, original in sorted(originals.items())
    ]
    return [each for index, each in enumerate(taken) if index not in originals], warnings
