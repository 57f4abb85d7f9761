"""Transcripts in the terminal, and as JSON."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from app.cli.output import echo_listing
from app.names import printable
from app.transcripts.records import Line, machine_made
from app.transcripts.shared_words import SharedWords, Utterance
from models.errors import ModelError
from models.selection import format_range, format_time
from models.transcription.folders import model_folder
from models.transcription.words import words_of


def echo_lines(lines: Sequence[Line], as_json: bool, empty: str) -> None:
    echo_listing(as_json, map(_line_json, lines), _text(lines), empty)


def echo_shared(pairs: Sequence[SharedWords], as_json: bool) -> None:
    items = (
        {
            "text": pair.text,
            "call": _place_json(pair.call),
            "reference": _place_json(pair.reference),
        }
        for pair in pairs
    )
    text = [
        f"  {pair.text}: {format_range(pair.call.span)} in the call, "
        f"{format_range(pair.reference.span)} in {pair.reference.recording.name}"
        for pair in pairs
    ]
    caution = machine_made(each.line for pair in pairs for each in (pair.call, pair.reference))
    echo_listing(as_json, items, text and [caution, *text], "They share no word.")


def echo_model(choice: str, as_json: bool) -> None:
    try:
        model_folder(choice)
        problem = None
    except ModelError as error:
        problem = str(error)
    text = [f"Model: {printable(choice)}", problem or "It is ready."]
    echo_listing(as_json, [{"model": choice, "problem": problem}], text)


def _text(lines: Sequence[Line]) -> Iterator[str]:
    for call, same in groupby(lines, lambda line: line.call):
        of_call = list(same)
        yield f"Call {call}. {machine_made(of_call)}"
        for line in of_call:
            start, mark = format_time(round(line.span[0], 1)), " (corrected)" * line.corrected
            yield f"  {line.id:>4}  {start:<7} {line.voice}{mark}: {line.text}"


def _origin_json(line: Line) -> dict[str, Any]:
    return {"machine_made": True, "model": line.model, "model_sha256": line.model_sha256}


def _line_json(line: Line) -> dict[str, Any]:
    words = zip(words_of(line.text), line.times, strict=True)
    return {
        "call": line.call,
        "line": line.id,
        "finding": line.finding,
        "voice": line.voice,
        "text": line.text,
        "words": [{"text": word, "start_s": a, "end_s": b} for word, (a, b) in words],
        "language": line.language,
        **_origin_json(line),
        "versions": [
            {"text": each.text, "examiner": each.examiner, "at": each.written_at.isoformat()}
            for each in line.versions
        ],
    }


def _place_json(said: Utterance) -> dict[str, Any]:
    start, end = said.span
    return {"file": said.recording.name, "start_s": start, "end_s": end, **_origin_json(said.line)}
