"""Running a scene's rounds through enrolment and search, and counting the leads."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from app.enrol import enrol
from app.gallery.suspects import list_suspects, remove_suspect
from app.identify import identify_voices
from app.intake import Excerpt
from app.records import Failure, Outcome
from app.workspace import Workspace
from benchmarks.scenes.catalogue import Call, Round


@dataclass
class Counts:
    false: list[bool] = field(default_factory=list)  # for each call by nobody in the gallery
    true: list[bool] = field(default_factory=list)  # for each call by a suspect
    events: Counter[str] = field(default_factory=Counter)


def run(workspace: Workspace, rounds: Iterable[Round]) -> dict[str, Counts]:
    """By row. One workspace serves every round, so that each file is analysed only once."""
    rows: dict[str, Counts] = defaultdict(Counts)
    enrolled: dict[str, tuple[Sequence[Path], bool]] = {}
    for each in rounds:
        wanted = {name: (clips, each.one_voice) for name, clips in each.gallery.items()}
        for suspect in list_suspects(workspace):
            if wanted.get(suspect.name) != enrolled[suspect.name]:
                remove_suspect(workspace, suspect.id)
        for name in wanted:
            if enrolled.get(name) != wanted[name]:
                _enrol(workspace, name, each, rows[each.row].events)
        enrolled = wanted
        for call in each.calls:
            _search(workspace, call, each, rows[each.row])
    return rows


def _enrol(workspace: Workspace, name: str, of: Round, events: Counter[str]) -> None:
    clips = of.gallery[name]
    made = enrol(workspace, name, [Excerpt(clip, one_voice=of.one_voice) for clip in clips])
    events["clips set aside"] += sum(reference.set_aside for reference in made.added)
    events["references trimmed"] += sum(bool(r.recording.selection.ranges) for r in made.added)
    for failure in made.failures:
        events["references with several voices" if failure.voices else "references refused"] += 1
        if failure.voices:  # the analyst listens, and picks the suspect
            by_end = sorted(failure.voices, key=lambda voice: voice.speech_ranges[-1])
            own = by_end[-1 if of.suspect_ends else 0]
            path = next(clip for clip in clips if clip.name == failure.name)
            enrol(workspace, name, [Excerpt(path, voice=failure.voices.index(own) + 1)])


def _search(workspace: Workspace, call: Call, of: Round, counts: Counts) -> None:
    found = identify_voices(workspace, Excerpt(call.path, one_voice=of.one_voice))
    if isinstance(found, Failure):
        raise RuntimeError(found.reason)
    searches = found.searches
    leads = {each.name for search in searches for each in search.candidates if each.lead}
    if call.speaker in of.gallery:
        counts.true.append(call.speaker in leads)
        counts.events["suspects' calls that lead to another"] += bool(leads - {call.speaker})
    else:
        counts.false.append(bool(leads))
    counts.events["calls with shared audio"] += any(search.shared_audio for search in searches)
    counts.events["calls not assessed"] += found.best.outcome is Outcome.CANNOT_ASSESS
    withheld = found.best.outcome is Outcome.NO_MATCH and found.best.reason
    counts.events["leads withheld"] += bool(withheld)
