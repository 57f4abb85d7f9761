"""Transcribing calls and references, and storing what the model heard."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from app.cases import acting_examiner, existing_case, log_case
from app.cases.calls import existing_call, get_call
from app.cases.listening import person_recordings
from app.job import Job
from app.names import printable
from app.records import Recording
from app.records.findings import Role
from app.records.rows import to_recording
from app.transcripts.model import chosen_model, shown_name
from app.worker import transcribing
from app.worker.once import run_once
from app.workspace import Workspace
from database.findings.speech import speech_of
from database.queries import findings, transcripts
from database.session import Session
from database.tables.transcripts import TranscriptLineRow, TranscriptRow
from models.selection import merged, overlap, without
from models.transcription.folders import model_folder
from models.units import Range

_SLIVER_S = 0.25  # of speech that a corrected edge has added to a voice; too short for a word


@dataclass(frozen=True)
class _Due:
    """Speech that has no transcript yet, in either a call or a reference's excerpt."""

    recording: Recording
    ranges: tuple[Range, ...]
    call_id: int | None = None
    excerpt_id: int | None = None


def transcribe_calls(
    workspace: Workspace,
    case: str,
    calls: Sequence[int],
    job: Job | None = None,
    *,
    language: str = "",
    again: bool = False,
    examiner: str = "",
) -> None:
    """Transcribe the searched voices that aren't yet, and their suspects' references.

    `again` replaces every line but the corrected ones. `language` is detected if it is empty.
    """
    found = [each for call in calls for each in get_call(workspace, case, call).findings]
    references = [
        recording
        for each in found
        if each.person and each.person.role is Role.SUSPECT
        for recording in person_recordings(workspace, case, each.person, each)
    ]
    transcribe(workspace, case, calls, references, job or Job(), language, again, examiner)


def transcribe(
    workspace: Workspace,
    case: str,
    calls: Sequence[int],
    references: Sequence[Recording],
    job: Job,
    language: str = "",
    again: bool = False,
    examiner: str = "",
) -> None:
    """All of it is stored, or none. The references' language is always detected."""

    choice = chosen_model(workspace)
    model = shown_name(choice)

    def still_due(session: Session) -> list[_Due]:
        row = existing_case(session, case)
        ids = [existing_call(session, row, call).id for call in dict.fromkeys(calls)]
        of_calls = [each for id_ in ids for each in _due_in_call(session, id_, again)]
        return [*of_calls, *_due_in_references(session, references, model if again else None)]

    with workspace.store.reading() as session:
        if not (due := still_due(session)):
            return
    workspace.store.check_writable()
    requests = [_request(workspace, each, language.strip() if each.call_id else "") for each in due]
    task = partial(transcribing.transcribe, model_folder(choice), requests)
    answers = run_once(task, "Transcribing", job)
    with workspace.store.writing() as session:
        wanted = still_due(session)  # a voice may have been erased or transcribed meanwhile
        made = [pair for pair in zip(due, answers, strict=True) if pair[0] in wanted]
        for each, _ in made if again else ():
            _retire(session, each)
        for each, answer in made:
            _store(session, each, answer, model)
        if made:
            row = existing_case(session, case)
            log_case(
                session,
                row,
                acting_examiner(workspace, row, examiner),
                "transcribed by machine",
                calls=list(calls) or None,
                reference_clips=sum(each.call_id is None for each, _ in made) or None,
                model=answers[0].model_sha256[:12],
            )


def _due_in_call(session: Session, call_id: int, again: bool) -> Iterator[_Due]:
    which = transcripts.of_call(call_id)
    corrected = (each[0] for _, each in transcripts.lines(session, which) if len(each) > 1)
    done = [turn for row in corrected for turn in row.speech]
    if not again:
        done += [turn for row in transcripts.current(session, which) for turn in row.speech]
    for finding in findings.ids_of_calls(session, [call_id]):
        for each in findings.speech_inputs(session, finding):
            voice = to_recording(each.analysis, each.file_name)
            taken = [(a, b) for on, a, b in done if not (on and voice.channel not in (None, on))]
            left = without(_rounded(voice.speech_ranges), taken)
            ranges = tuple((a, b) for a, b in left if b - a >= _SLIVER_S or not taken)
            if ranges and not voice.erased:
                yield _Due(voice, ranges, call_id=call_id)


def _due_in_references(
    session: Session, references: Sequence[Recording], model: str | None
) -> Iterator[_Due]:
    """With a `model`, another model's transcript doesn't count."""
    by_id = {transcripts.kept_excerpt(session, r.sha256, r.selection.text): r for r in references}
    for id_, clip in by_id.items():
        if not (id_ and clip.speech_ranges):
            continue
        made = transcripts.current(session, transcripts.of_excerpts([id_]))
        if not any(model in (None, row.model_name) for row in made):
            yield _Due(clip, _rounded(clip.speech_ranges), excerpt_id=id_)


def _rounded(ranges: Sequence[Range]) -> tuple[Range, ...]:
    return merged((round(start, 3), round(end, 3)) for start, end in ranges)


def _request(workspace: Workspace, due: _Due, language: str) -> transcribing.VoiceRequest:
    voice = due.recording
    path = workspace.store.evidence.source(voice.sha256, voice.name)
    return transcribing.VoiceRequest(
        path, voice.name, voice.selection.raw, voice.channel, due.ranges, language
    )


def _retire(session: Session, due: _Due) -> None:
    of_clip = transcripts.of_excerpts([due.excerpt_id or 0])
    which = transcripts.of_call(due.call_id) if due.call_id else of_clip
    for row in transcripts.current(session, which):
        row.replaced = True


def _store(session: Session, due: _Due, answer: transcribing.VoiceText, model: str) -> None:
    channel = due.recording.channel
    row = TranscriptRow(
        call_id=due.call_id,
        excerpt_id=due.excerpt_id,
        speech=speech_of(channel, due.ranges),
        language=answer.language,
        model_name=model,
        model_sha256=answer.model_sha256,
    )
    session.insert(row)
    session.add_all(
        TranscriptLineRow(
            transcript_id=row.id,
            speech=speech_of(channel, overlap(due.ranges, [(line.times[0][0], line.times[-1][1])])),
            text=printable(" ".join(line.text.split())),
            times=list(line.times),
            examiner="",
        )
        for line in answer.lines
    )
