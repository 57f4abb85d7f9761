"""Search the gallery for a caller: each voice of a recording apart, or several calls as one.

A search has three steps, in `ranking`, `deciding` and `storing`. A comparison shares the last two,
and a rerun the first two.
"""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

from app.cases import case_for
from app.cases.stale_hits import dismiss_stale_hits
from app.errors import CaseworkError
from app.gallery.current import CurrentGallery
from app.gallery.templates import complete_gallery
from app.identify.probe import Probe
from app.identify.searching import Searcher
from app.identify.storing import store_search
from app.identify.warnings import search_warnings
from app.intake import Excerpt, Intake, Source, as_excerpt, source_name, take_in, take_voices
from app.job import Job
from app.names import DEFAULT_CASE, clean_examiner, clean_name
from app.outcome.excerpts import voice_label
from app.outcome.false_leads import check_false_lead_rate, rate_for_each
from app.records import Failure, Search, SearchGroup, Voice
from app.records.choices import PendingChoice
from app.shared_audio.calls import EarlierCalls
from app.shared_audio.finder import SharedAudioFinder
from app.shared_audio.voices import TrimmedVoice, repeats, without_each_other
from app.voices import tidied
from app.workspace import Workspace
from app.workspace.calibrations import calibration_in_use
from database import audit
from database.errors import WorkspaceError
from database.queries import templates
from database.session import Session
from models.errors import ModelError

KEPT_CANDIDATES = 1000  # at least; a threshold is worked out from this many scores

OnStored: TypeAlias = Callable[[Session, Sequence[Search]], None]


@dataclass(frozen=True)
class SearchOptions:
    case: str = DEFAULT_CASE  # opened if it is new
    examiner: str = ""  # who makes the search; nobody else's name is put to it
    closed_set: bool = False
    false_lead_rate: float = 0.01  # for the whole search, of all its voices
    keep: int | None = KEPT_CANDIDATES  # how many candidates to store; None for everyone


def identify(
    workspace: Workspace, call: Source, options: SearchOptions | None = None, job: Job | None = None
) -> Search | Failure:
    """As `identify_voices`, but it returns only the best lead or, without one, the best score."""
    found = identify_voices(workspace, call, options, job)
    return found if isinstance(found, Failure) else found.best


def identify_voices(
    workspace: Workspace,
    call: Source,
    options: SearchOptions | None = None,
    job: Job | None = None,
    voices: Sequence[Voice] | None = None,
    on_stored: OnStored | None = None,
    taken: list[Intake] | Failure | None = None,
) -> SearchGroup | Failure:
    """Search for each voice in a recording, and store the searches in their case, all or none.

    `voices` are the analyst's, in place of those that the engine finds. `on_stored` runs within
    the transaction. Whatever is wrong with the file, the workspace or the model gives a `Failure`.
    Only wrong options raise `CaseworkError`. `taken` is what `take_voices` made of the call, if
    that was done ahead.
    """
    options, job, excerpt = (
        checked_options(options or SearchOptions()),
        job or Job(),
        as_excerpt(call),
    )
    set_by_hand = [] if voices is None else tidied(voices, excerpt.selection.raw)
    wanted = [voice for voice in set_by_hand if not voice.excluded]
    excluded = tuple(voice for voice in set_by_hand if voice.excluded)
    choice = PendingChoice(excerpt.selection, bool(wanted) or _declared(call), excluded=excluded)
    parts = [selection for voice in wanted for selection in voice.selections]
    try:
        with ExitStack() as staging:
            taken = taken or staging.enter_context(take_voices(workspace, call, job, parts=parts))
            if isinstance(taken, Failure):
                return taken
            probes = (
                _probes_set_by_hand(wanted, taken)
                if wanted
                else _probes_found(taken, excerpt.voice)
            )
            finder = SharedAudioFinder(workspace, job, (each.staged for each in taken))
            return finder.run(
                lambda: _search(workspace, probes, choice, options, job, finder, on_stored)
            )
    except (WorkspaceError, ModelError) as error:
        return _not_searched(call, error)


def identify_together(
    workspace: Workspace,
    calls: Sequence[Source],
    options: SearchOptions | None = None,
    job: Job | None = None,
) -> SearchGroup | Failure:
    """Pool the recordings as one caller, in one search.

    One that can't be read, or holds several voices, is left out with a warning. If that leaves
    none, the `Failure` is the first one's, with every reason.
    """
    options, job = checked_options(options or SearchOptions()), job or Job()
    if not calls:
        raise CaseworkError("There are no recordings to pool. Choose at least one.")
    try:
        with ExitStack() as staging:
            taken = [
                staging.enter_context(take_in(workspace, call, job.part(index, len(calls))))
                for index, call in enumerate(calls)
            ]
            failures = tuple(each for each in taken if isinstance(each, Failure))
            usable = [each for each in taken if isinstance(each, Intake)]
            finder = SharedAudioFinder(workspace, job, (each.staged for each in usable))
            parts, repeated = finder.run(lambda: _once_each(finder, usable))
            if not parts:
                return replace(failures[0], reason=" ".join(each.reason for each in failures))
            warnings = [f"Left out: {each.reason}" for each in failures] + repeated
            choice = PendingChoice(
                as_excerpt(calls[0]).selection, any(map(_declared, calls)), together=True
            )
            apart = finder.run(lambda: without_each_other(finder, [*map(TrimmedVoice, parts)]))
            pooled = [Probe("", apart, warnings)]
            found = finder.run(lambda: _search(workspace, pooled, choice, options, job, finder))
            return replace(found, left_out=failures)
    except (WorkspaceError, ModelError) as error:
        return _not_searched(calls[0], error)


def checked_options(options: SearchOptions) -> SearchOptions:
    """The options with clean names, and with `keep` at its minimum or above. Raises
    `CaseworkError`.
    """
    return SearchOptions(
        case=clean_name(options.case, "case"),
        examiner=clean_examiner(options.examiner),
        closed_set=options.closed_set,
        false_lead_rate=check_false_lead_rate(options.false_lead_rate),
        keep=None if options.keep is None else max(options.keep, KEPT_CANDIDATES),
    )


def _declared(call: Source) -> bool:
    """Whether the analyst has said that the call is one voice."""
    return isinstance(call, Excerpt) and call.one_voice


def _probes_found(taken: Sequence[Intake], picked: int | None) -> list[Probe]:
    if len(taken) == 1:
        return [Probe.of(voice_label(picked) if picked else "", taken)]
    return [Probe.of(voice_label(number), [each]) for number, each in enumerate(taken, 1)]


def _probes_set_by_hand(voices: Sequence[Voice], taken: Sequence[Intake]) -> list[Probe]:
    parts = iter(taken)
    return [Probe.of(voice.label, [next(parts) for _ in voice.selections]) for voice in voices]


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


def _search(
    workspace: Workspace,
    probes: Sequence[Probe],
    choice: PendingChoice,
    options: SearchOptions,
    job: Job,
    finder: SharedAudioFinder,
    on_stored: OnStored | None = None,
) -> SearchGroup:
    staged = {part.staged.sha256: part.staged for each in probes for part in each.intakes}
    chances = sum(each.voiceprint is not None for each in probes)
    with (
        complete_gallery(workspace, list(staged.values()), job) as session,
        templates.read_once(session),
    ):
        case = case_for(session, options.case, options.examiner)
        suspects = CurrentGallery(workspace, session)
        calibration = calibration_in_use(workspace, session)
        rate, closed_set = rate_for_each(options.false_lead_rate, chances), options.closed_set
        calls = EarlierCalls(finder, session, (p.intake for each in probes for p in each.parts))
        searcher = Searcher(
            workspace, session, suspects, calibration, finder, calls, rate, closed_set, options.keep
        )
        group = choice.to_row(len(probes), options.false_lead_rate, suspects.expired)
        store = partial(
            store_search, case=case, examiner=options.examiner, group=group, closed_set=closed_set
        )
        searches = []
        for probe, rankings, decision in map(searcher.search, probes):
            expired = len(suspects.expired)
            warnings = search_warnings(session, probe, rankings.speaker, expired, calibration)
            warnings += dismiss_stale_hits(finder, session, calls.found)
            searches.append(store(workspace, session, probe, rankings, decision, warnings))
        audit.record(
            session,
            audit.Action.SEARCH,
            examiner=options.examiner,
            case_id=case.id,
            searches=[each.id for each in searches],
        )
        if on_stored:
            on_stored(session, searches)
        return SearchGroup(tuple(searches))


def _not_searched(call: Source, error: Exception) -> Failure:
    name = source_name(call)
    return Failure(name, f"{name} wasn't searched. {error}", of_file=False)
