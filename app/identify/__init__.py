"""Search the gallery for a caller: each voice of a recording apart, or several calls as one."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import TypeAlias

from app.cases import case_for
from app.errors import CaseworkError
from app.gallery.templates import whole_gallery
from app.identify.searching import Speaker, Terms, search_for
from app.intake import Excerpt, Intake, Source, as_excerpt, source_name, take_in, take_voices
from app.job import Job
from app.names import DEFAULT_CASE, clean_examiner, clean_name
from app.outcome.excerpts import voice_label
from app.outcome.false_leads import check_false_lead_rate, rate_for_each
from app.records import Failure, Search, SearchGroup, Voice
from app.records.choices import Chosen
from app.records.rows import to_search
from app.shared_audio.screen import Screen
from app.shared_audio.voices import Screened, repeats, without_each_other
from app.voices import tidied
from app.workspace import Workspace
from database import audit
from database.errors import WorkspaceError
from database.session import Session
from database.tables.results import SearchRow
from models.errors import ModelError

KEPT_CANDIDATES = 1000  # at least; a threshold is worked out from this many scores

OnStored: TypeAlias = Callable[[Session, Sequence[SearchRow]], None]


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
    options, job, excerpt = checked(options or SearchOptions()), job or Job(), as_excerpt(call)
    set_by_hand = [] if voices is None else tidied(voices, excerpt.selection.raw)
    wanted = [voice for voice in set_by_hand if not voice.excluded]
    excluded = tuple(voice for voice in set_by_hand if voice.excluded)
    chosen = Chosen(excerpt.selection, bool(wanted) or _declared(call), excluded=excluded)
    parts = [selection for voice in wanted for selection in voice.selections]
    try:
        with ExitStack() as staging:
            taken = taken or staging.enter_context(take_voices(workspace, call, job, parts=parts))
            if isinstance(taken, Failure):
                return taken
            speakers = _as_set(wanted, taken) if wanted else _as_found(taken, excerpt.voice)
            screen = Screen(workspace, job, (each.staged for each in taken))
            return screen.run(
                lambda: _search(workspace, speakers, chosen, options, job, screen, on_stored)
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
    options, job = checked(options or SearchOptions()), job or Job()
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
            screen = Screen(workspace, job, (each.staged for each in usable))
            parts, repeated = screen.run(lambda: _once_each(screen, usable))
            if not parts:
                return replace(failures[0], reason=" ".join(each.reason for each in failures))
            warnings = [f"Left out: {each.reason}" for each in failures] + repeated
            chosen = Chosen(
                as_excerpt(calls[0]).selection, any(map(_declared, calls)), together=True
            )
            apart = screen.run(lambda: without_each_other(screen, [*map(Screened, parts)]))
            pooled = [Speaker("", apart, warnings)]
            found = screen.run(lambda: _search(workspace, pooled, chosen, options, job, screen))
            return replace(found, left_out=failures)
    except (WorkspaceError, ModelError) as error:
        return _not_searched(calls[0], error)


def checked(options: SearchOptions) -> SearchOptions:
    return SearchOptions(
        case=clean_name(options.case, "case"),
        examiner=clean_examiner(options.examiner),
        closed_set=options.closed_set,
        false_lead_rate=check_false_lead_rate(options.false_lead_rate),
        keep=None if options.keep is None else max(options.keep, KEPT_CANDIDATES),
    )


def _declared(call: Source) -> bool:
    """Whether the analyst said that it is one voice."""
    return isinstance(call, Excerpt) and call.one_voice


def _as_found(taken: Sequence[Intake], picked: int | None) -> list[Speaker]:
    if len(taken) == 1:
        return [Speaker.of(voice_label(picked) if picked else "", taken)]
    return [Speaker.of(voice_label(number), [each]) for number, each in enumerate(taken, 1)]


def _as_set(voices: Sequence[Voice], taken: Sequence[Intake]) -> list[Speaker]:
    parts = iter(taken)
    return [Speaker.of(voice.label, [next(parts) for _ in voice.selections]) for voice in voices]


def _once_each(screen: Screen, taken: Sequence[Intake]) -> tuple[list[Intake], list[str]]:
    """Speech that is given twice would pass for twice the evidence."""
    originals = repeats(screen, taken)
    warnings = [
        f"Left out: {taken[repeat].name} repeats the speech of {taken[original].name}."
        for repeat, original in sorted(originals.items())
    ]
    return [each for index, each in enumerate(taken) if index not in originals], warnings


def _search(
    workspace: Workspace,
    speakers: Sequence[Speaker],
    chosen: Chosen,
    options: SearchOptions,
    job: Job,
    screen: Screen,
    on_stored: OnStored | None = None,
) -> SearchGroup:
    staged = {part.staged.sha256: part.staged for each in speakers for part in each.heard}
    chances = sum(each.voiceprint is not None for each in speakers)
    with whole_gallery(workspace, list(staged.values()), job) as session:
        case = case_for(session, options.case, options.examiner)
        terms = Terms(
            group=chosen.to_row(len(speakers), options.false_lead_rate),
            closed_set=options.closed_set,
            false_lead_rate=rate_for_each(options.false_lead_rate, chances),
            keep=options.keep,
            columns={"case": case, "examiner": options.examiner},
            screen=screen,
        )
        rows = [search_for(workspace, session, each, terms) for each in speakers]
        audit.record(
            session,
            audit.Action.SEARCH,
            examiner=options.examiner,
            case_id=case.id,
            searches=[row.id for row in rows],
        )
        if on_stored:
            on_stored(session, rows)
        return SearchGroup(tuple(to_search(session, row) for row in rows))


def _not_searched(call: Source, error: Exception) -> Failure:
    name = source_name(call)
    return Failure(name, f"{name} wasn't searched. {error}", of_file=False)
