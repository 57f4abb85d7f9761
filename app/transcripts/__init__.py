"""Reading, searching and correcting transcripts, none of which needs the optional runtime."""

from collections import defaultdict
from itertools import accumulate

from app.cases import acting_examiner, existing_case, log_case
from app.cases.calls import existing_call
from app.errors import CaseworkError
from app.names import clean_line
from app.outcome.excerpts import voice_label
from app.records.findings import Version
from app.transcripts.records import Line, Match
from app.workspace import Workspace
from database.erased import ERASED
from database.findings import speech
from database.queries import findings, transcripts
from database.session import Session
from database.tables.calls import CallRow
from database.tables.transcripts import TranscriptLineRow, TranscriptRow
from models.transcription.words import around_mark, plain, retimed, words_of


def call_transcript(workspace: Workspace, case: str, call: int) -> list[Line]:
    """In the order in which they were said. Empty if the call hasn't been transcribed."""
    with workspace.store.reading() as session:
        return lines_of_call(session, existing_call(session, existing_case(session, case), call))


def case_transcripts(workspace: Workspace, case: str) -> list[Line]:
    """The lines of all the case's calls, by call."""
    with workspace.store.reading() as session:
        calls = transcripts.transcribed_calls(session, existing_case(session, case).id)
        return [line for call in calls for line in lines_of_call(session, call)]


def find_words(lines: list[Line], words: str) -> list[Match]:
    """Where a voice says this, from the start of a word, whatever its case, accents and spacing."""
    if not (wanted := plain(words)):
        raise CaseworkError("There is nothing to search for. Type a word or a number.")
    voices: dict[tuple[int, int | None], list[tuple[str, Line, int]]] = defaultdict(list)
    for line in lines:
        said = enumerate(map(plain, words_of(line.text)))
        voices[line.call, line.finding] += [(word, line, at) for at, word in said if word]
    found = []
    for stream in voices.values():
        text = "".join(word for word, _, _ in stream)
        starts = accumulate((len(word) for word, _, _ in stream), initial=0)
        for start, (_, line, at) in zip(starts, stream, strict=False):
            if text.startswith(wanted, start):
                found.append(Match(line, at))
    return sorted(found, key=lambda match: (match.line.call, match.line.times[match.word]))


def correct_line(
    workspace: Workspace, case: str, call: int, line_id: int, text: str, examiner: str = ""
) -> Line:
    """Store a new version, unless it reads as the last. The earlier ones are kept."""
    if not (text := clean_line(text)):
        raise CaseworkError("The line is empty. Type what is said, or a remark such as [noise].")
    with workspace.store.writing() as session:
        row = existing_case(session, case)
        place = existing_call(session, row, call)
        line = next((each for each in lines_of_call(session, place) if each.id == line_id), None)
        if line is None:
            raise CaseworkError(f"Call {call} has no line {line_id}. Check its transcript.")
        if text == line.text:
            return line
        first = session.get_one(TranscriptLineRow, line_id)
        who = acting_examiner(workspace, row, examiner)
        session.insert(
            TranscriptLineRow(
                transcript_id=first.transcript_id,
                first_id=line_id,
                speech=first.speech,
                text=text,
                times=list(retimed(line.timed, text).times),
                examiner=who,
            )
        )
        log_case(session, row, who, "corrected a transcript", calls=[call], line=line_id)
        return next(each for each in lines_of_call(session, place) if each.id == line_id)


def lines_of_call(session: Session, call: CallRow) -> list[Line]:
    rows = transcripts.lines(session, transcripts.of_call(call.id))
    found = findings.with_context(session, findings.ids_of_calls(session, [call.id]))
    voices = [(row, label) for row, _, _, _, label, _ in found]
    lines = []
    for transcript, versions in rows:
        shares = [speech.shared(versions[0].speech, row.speech) for row, _ in voices]
        finding, voice = None, "No searched voice"
        if 2 * max(shares, default=0) > speech.seconds(versions[0].speech):
            row, label = voices[shares.index(max(shares))]
            finding, voice = row.number, label or voice_label(1)
        lines.append(to_line(transcript, versions, call.number, finding, voice))
    return lines


def to_line(
    transcript: TranscriptRow,
    versions: transcripts.Versions,
    call: int = 0,
    finding: int | None = None,
    voice: str = "",
) -> Line:
    last = versions[-1]
    return Line(
        id=versions[0].id,
        call=call,
        finding=finding,
        voice=voice,
        channel=transcript.speech[0][0] or None,
        versions=tuple(Version(row.text, row.examiner, row.added_at) for row in versions),
        times=around_mark(last.text, [(start, end) for start, end in last.times], ERASED).times,
        model=transcript.model_name,
        model_sha256=transcript.model_sha256,
        language=transcript.language,
    )
