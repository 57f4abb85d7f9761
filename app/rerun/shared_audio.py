"""Finding a stored search's shared audio again, for a rerun."""

from dataclasses import replace
from functools import partial

import numpy as np

from app.gallery.voiceprints import embedded
from app.job import Job
from app.outcome.excerpts import turns
from app.records import Recording, Search
from app.records.decisions import Decision
from app.records.rows import to_candidates
from app.rerun.inputs import Obstacle, Stopped, engine_of
from app.shared_audio.copies import whole_file
from app.shared_audio.finder import SharedAudioFinder
from app.shared_audio.leads import confirmed
from app.shared_audio.wording import RESTS_ON_SHARED_AUDIO
from app.workspace import Workspace
from database.errors import WorkspaceError
from database.queries import gallery
from database.session import Session
from database.tables.results import SearchRow
from models.model import Model
from models.selection import merged, overlap
from models.units import Range
from models.voiceprint import Voiceprint

_FOUND_AGAIN = 0.8  # of a stretch; its edges may move by a frame or a faint word


def recheck(finder: SharedAudioFinder, search: Search) -> tuple[list[str], list[str]]:
    """The differences, and a note for each stretch whose other recording is gone."""
    differences, notes = [], []
    for shared in search.shared_audio:
        what = f"audio at {turns(shared.ranges)} of {shared.recording.name}"
        if shared.other is None or shared.other.erased:
            notes.append(f"The shared {what} can't be checked: the other recording isn't here.")
            continue
        other = whole_file(shared.other) if shared.search_id else _uncut(shared.other, search)
        # A notice beside the voice was found in the whole file, and may be on another channel.
        sides = _uncut(shared.recording, search), whole_file(shared.recording)
        if not any(_found_again(finder, shared.ranges, own, other) for own in sides):
            differences.append(f"The {what} was left out as shared, and is no longer found so.")
    return differences, notes


def _found_again(
    finder: SharedAudioFinder, ranges: tuple[Range, ...], own: Recording, other: Recording
) -> bool:
    (again,) = finder.run(partial(finder.shared, [(own, other)]))
    found = overlap(again.ranges, ranges) if again else ()
    return _seconds(found) >= _FOUND_AGAIN * _seconds(ranges)


def confirmed_again(
    workspace: Workspace,
    session: Session,
    search: Search,
    model: Model,
    job: Job,
    voiceprint: Voiceprint,
    decision: Decision,
    entries: np.ndarray,
) -> Decision:
    """Check the leads of a ranking's `entries` against their references as those stood."""
    if not (search.shared_audio and decision.leads):
        return decision
    revision = session.get_one(SearchRow, search.id).gallery_revision or 0
    leads = [
        embedded(session, gallery.references_at(session, each.suspect_id, revision), model)
        for each in to_candidates(session, entries[: decision.leads])
    ]
    shared = [each for each in search.shared_audio if each.other and not each.other.erased]
    try:
        with engine_of(workspace, model) as engine:
            finder = SharedAudioFinder(workspace, job, engine=engine)
            again = finder.run(partial(confirmed, finder, decision, voiceprint, shared, leads))
    except WorkspaceError as error:
        raise Stopped(Obstacle.EVIDENCE, str(error)) from error
    withheld = any(each.ratio == RESTS_ON_SHARED_AUDIO for each in search.candidates)
    if withheld and again == decision and len(shared) < len(search.shared_audio):
        raise Stopped(
            Obstacle.EVIDENCE, "A lead was withheld for audio shared with a clip that isn't here."
        )
    return again


def _uncut(recording: Recording, search: Search) -> Recording:
    cut = [span for s in search.shared_audio if s.recording == recording for span in s.ranges]
    return replace(recording, speech_ranges=merged([*recording.speech_ranges, *cut]))


def _seconds(ranges: tuple[Range, ...]) -> float:
    return sum(end - start for start, end in ranges)
