"""Words that a call's voice and a person's references both say, to compare by ear."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from app.cases.findings import finding_recordings, get_finding
from app.cases.listening import person_recordings
from app.errors import CaseworkError
from app.job import Job
from app.records import Recording
from app.records.findings import Person
from app.transcripts import call_transcript, to_line
from app.transcripts.making import transcribe
from app.transcripts.records import Line
from app.workspace import Workspace
from database.queries import transcripts
from models.transcription.words import UNCLEAR, plain, word_spans, words_of
from models.units import Range

_LEAST_S = 0.15  # anything shorter is too little to compare


@dataclass(frozen=True)
class Utterance:
    recording: Recording
    line: Line
    span: Range


@dataclass(frozen=True)
class SharedWords:
    text: str
    call: Utterance
    reference: Utterance


def shared_words(
    workspace: Workspace,
    case: str,
    finding: int,
    person: Person | None = None,
    job: Job | None = None,
    examiner: str = "",
) -> list[SharedWords]:
    """Each word or phrase once, longest first. Whatever has no transcript yet is transcribed.

    `person` defaults to whom the finding is about.
    """
    found = get_finding(workspace, case, finding)
    if not (person := person or found.person):
        raise CaseworkError(f"Finding {finding} points to nobody, so it has no reference.")
    voices = {each.channel: each for each in finding_recordings(workspace, case, finding)}
    own = {each.sha256 for each in voices.values()}  # a call would share every word with itself
    clips = person_recordings(workspace, case, person, found)
    clips = [each for each in clips if not each.erased and each.sha256 not in own]
    if not clips:
        raise CaseworkError(f"{person.name} has no reference other than this call. Enrol one.")
    transcribe(workspace, case, [found.call], clips, job or Job(), examiner=examiner)
    said = [
        (voices.get(line.channel) or next(iter(voices.values())), line)
        for line in call_transcript(workspace, case, found.call)
        if line.finding == finding
    ]
    references: list[tuple[Recording, Line]] = []
    with workspace.store.reading() as session:
        for clip in clips:
            id_ = transcripts.kept_excerpt(session, clip.sha256, clip.selection.text)
            rows = transcripts.lines(session, transcripts.of_excerpts([id_ or 0]))
            references += [(clip, to_line(*row)) for row in rows]
    return _in_both(said, references)


def _in_both(
    call: Sequence[tuple[Recording, Line]], references: Sequence[tuple[Recording, Line]]
) -> list[SharedWords]:
    places = defaultdict(list)
    for clip, line in references:
        theirs = _comparable(line)
        for at, word in enumerate(theirs):
            places[word].append((clip, line, theirs, at))
    best: dict[tuple[str, ...], SharedWords] = {}
    for voice, line in call:
        ours, spans = _comparable(line), word_spans(line.text)
        for start, word in enumerate(ours):
            for clip, other, theirs, at in places[word] if word else ():
                count = _common(ours[start:], theirs[at:])
                pair = SharedWords(
                    line.text[spans[start][0] : spans[start + count - 1][1]].strip(".,;:?!"),
                    _utterance(voice, line, start, count),
                    _utterance(clip, other, at, count),
                )
                key = tuple(ours[start : start + count])
                if _shorter_s(pair) >= (_shorter_s(best[key]) if key in best else _LEAST_S):
                    best[key] = pair
    return [best[key] for key in sorted(best, key=lambda key: (-len("".join(key)), key))]


def _comparable(line: Line) -> list[str]:
    """A remark in square brackets, such as `UNCLEAR`, is no spoken word."""
    return ["" if word[0] == UNCLEAR[0] else plain(word) for word in words_of(line.text)]


def _common(ours: Sequence[str], theirs: Sequence[str]) -> int:
    """How many words both start with."""
    same = [bool(a) and a == b for a, b in zip(ours, theirs, strict=False)]
    return [*same, False].index(False)


def _utterance(recording: Recording, line: Line, first: int, count: int) -> Utterance:
    return Utterance(recording, line, (line.times[first][0], line.times[first + count - 1][1]))


def _shorter_s(pair: SharedWords) -> float:
    return min(end - start for start, end in (pair.call.span, pair.reference.span))
