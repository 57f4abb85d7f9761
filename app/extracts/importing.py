"""Turns from another program, as a recording's corrected voices."""

import codecs
from collections.abc import Sequence
from pathlib import Path

from app.errors import CaseworkError
from app.extracts.turn_formats import Turn, from_rttm, from_textgrid
from app.names import clean_name, file_name
from app.records import Recording, Voice
from models.errors import SelectionError
from models.selection import Selection, format_time, overlap, without

_MOST_BYTES = 50 * 1024**2
_MOST_VOICES = 32
_SLACK_S = 0.5  # decoders differ a little about a file's length


def read_turns(path: Path, found: Sequence[Recording]) -> list[Voice]:
    """`found` are the voices that the engine found. Overlap on one channel goes to nobody."""
    try:
        text = _text(path)
        is_grid = "ooTextFile" in text[:80] or text.startswith(("ooBinaryFile", '"Praat chrono'))
        return _voices(from_textgrid(text) if is_grid else from_rttm(text, found[0].name), found)
    except (OSError, ValueError, SelectionError) as error:
        cause = str(error.strerror if isinstance(error, OSError) else error).rstrip(".")
        raise CaseworkError(f"{file_name(path)} wasn't imported: {cause}.") from error


def _text(path: Path) -> str:
    """Praat saves UTF-16, UTF-8 or Latin-1."""
    if path.stat().st_size > _MOST_BYTES:
        raise ValueError("it is larger than the limit of 50 MB")
    data = path.read_bytes()
    if data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF16_LE)):
        return data.decode("utf-16")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("latin-1")


def _voices(turns: Sequence[Turn], found: Sequence[Recording]) -> list[Voice]:
    end_s = found[0].duration_s
    if any(not turn.span[0] <= turn.span[1] <= end_s + _SLACK_S for turn in turns):
        raise ValueError(f"a turn runs backwards, or past the end at {format_time(end_s)}")
    if len({turn.label for turn in turns}) > _MOST_VOICES:
        raise ValueError(f"it has more than the limit of {_MOST_VOICES} voices")
    # Programs that know nothing of channels write 1 throughout.
    stated = any(turn.channel > 1 for turn in turns)
    lanes: dict[tuple[str, int], list[tuple[float, float]]] = {}
    for label, channel, (start, end) in turns:
        if round(start, 3) < round(min(end, end_s), 3):
            lane = clean_name(label, "voice"), channel * stated
            lanes.setdefault(lane, []).append((start, min(end, end_s)))
    placed = [
        (label, Selection(channel or _likeliest_channel(spans, found), tuple(spans)))
        for (label, channel), spans in lanes.items()
    ]
    voices: dict[str, list[Selection]] = {}
    for label, part in placed:
        others = (p for other, p in placed if other != label and p.channel == part.channel)
        if alone := without(part.ranges, [span for each in others for span in each.ranges]):
            voices.setdefault(label, []).append(Selection(part.channel, alone))
    if not voices:
        raise ValueError("it holds no RTTM or TextGrid turn in which one voice speaks alone")
    return [Voice(label, tuple(parts)) for label, parts in voices.items()]


def _likeliest_channel(spans: list[tuple[float, float]], found: Sequence[Recording]) -> int | None:
    """That of the found voice who speaks most in these turns."""
    return max(found, key=lambda v: sum(b - a for a, b in overlap(v.speech_ranges, spans))).channel
