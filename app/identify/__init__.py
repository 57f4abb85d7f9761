"""Search the gallery for a caller: each voice of a recording apart, or several calls as one.

A search has three steps, in `ranking`, `deciding` and `storing`. A comparison shares the last two,
and a rerun the first two. `request` runs them, and `updating` keeps the findings current.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

from app.errors import CaseworkError
from app.identify.probe import Probe
from app.identify.request import KEPT_CANDIDATES as KEPT_CANDIDATES
from app.identify.request import OnStored as OnStored
from app.identify.request import SearchOptions as SearchOptions
from app.identify.request import pooled_probe, search_probes
from app.identify.second_look import may_screen
from app.identify.updating import after_shared_audio, follow_up
from app.intake import Excerpt, Intake, Source, as_excerpt, source_name, take_in, take_voices
from app.job import Job
from app.names import clean_examiner, clean_name
from app.outcome.excerpts import voice_label
from app.outcome.false_leads import check_false_lead_rate
from app.records import Failure, Search, SearchGroup, Voice
from app.records.choices import PendingChoice
from app.shared_audio.finder import SharedAudioFinder
from app.voices import tidied
from app.workspace import Workspace
from database.errors import WorkspaceError
from models.errors import AudioError, ModelError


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
    by_analyst, speakers = bool(wanted) or _declared(call), None if wanted else excerpt.speakers
    choice = PendingChoice(excerpt.selection, by_analyst, excluded=excluded, speakers=speakers)
    parts = [selection for voice in wanted for selection in voice.selections]
    try:
        with ExitStack() as staging:
            screen = may_screen(workspace, options.closed_set)
            taken = taken or staging.enter_context(
                take_voices(workspace, call, job, parts=parts, case=options.case, screen=screen)
            )
            if isinstance(taken, Failure):
                return taken
            probes = (
                _probes_set_by_hand(wanted, taken)
                if wanted
                else _probes_found(taken, excerpt.voice)
            )
            finder = SharedAudioFinder(workspace, job, (each.staged for each in taken))
            found, filed = finder.run(
                lambda: search_probes(workspace, probes, choice, options, job, finder, on_stored)
            )
    except AudioError as error:  # in a second look
        sha256 = taken[0].staged.sha256 if isinstance(taken, list) else None
        return Failure(source_name(call), str(error), sha256)
    except (WorkspaceError, ModelError) as error:
        return _not_searched(call, error)
    after_shared_audio(workspace, found.searches, job.silent())
    follow_up(workspace, filed, job.silent())
    return found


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
            if not usable:
                return replace(failures[0], reason=" ".join(each.reason for each in failures))
            warnings = [f"Left out: {each.reason}" for each in failures]
            choice = PendingChoice(
                as_excerpt(calls[0]).selection, any(map(_declared, calls)), together=True
            )
            pooled = [pooled_probe(finder, usable, warnings)]
            found, filed = finder.run(
                lambda: search_probes(workspace, pooled, choice, options, job, finder)
            )
    except (WorkspaceError, ModelError) as error:
        return _not_searched(calls[0], error)
    after_shared_audio(workspace, found.searches, job.silent())
    follow_up(workspace, filed, job.silent())
    return replace(found, left_out=failures)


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


def _not_searched(call: Source, error: Exception) -> Failure:
    name = source_name(call)
    return Failure(name, f"{name} wasn't searched. {error}", of_file=False)
