"""A voice, or a part of a recording, in words."""

from collections.abc import Sequence

from app.outcome.numbers import and_more, percent
from app.records import Recording, Search, Voice
from models.selection import WHOLE, format_range
from models.units import Range

_PAUSE_S = 1.5  # a shorter one doesn't end a turn
_TURNS_NAMED = 4


def voice_label(number: int) -> str:
    return f"Voice {number}"


def turns(ranges: Sequence[Range], most: int = _TURNS_NAMED) -> str:
    """When a voice speaks, to a tenth of a second and with its short pauses closed."""
    joined: list[Range] = []
    for start, end in ranges:
        begun = joined.pop()[0] if joined and start - joined[-1][1] < _PAUSE_S else start
        joined.append((begun, end))
    named = ", ".join(format_range((round(a, 1), round(b, 1))) for a, b in joined[:most])
    return named + and_more(len(joined) - most)


def heard_in(recording: Recording, most: int = _TURNS_NAMED) -> str:
    """The channel and times of what was chosen. Empty for a whole recording."""
    chosen = recording.selection
    parts = [
        chosen.channel and f"channel {chosen.channel}",
        turns(chosen.ranges, most),
        chosen.raw and f"read as {chosen.raw}",
    ]
    return ", ".join(part for part in parts if part)


def named_part(recording: Recording) -> str:
    part = heard_in(recording, most=2)
    return f"{recording.name} ({part})" if part else recording.name


def titled(search: Search) -> str:
    """Its recording and voice, which tell it from the other searches of its group."""
    others = len({each.sha256 for each in search.recordings}) - 1
    name = search.recording.name + and_more(others)
    return f"{name}, {search.label}" if search.label else name


def listed(voices: Sequence[Recording]) -> str:
    return " ".join(
        f"{voice_label(number)}: {each.net_speech_s:.1f} s of speech on channel "
        f"{each.channel or 1}, at {turns(each.speech_ranges)}."
        for number, each in enumerate(voices, 1)
    )


def choice_sentences(search: Search) -> list[str]:
    """What was chosen for the search's group, besides the search's own channel and times."""
    choice, said = search.choice, []
    if choice is None:
        return []
    if choice.together and search.pooled:
        said.append(f"{len(search.pooled):,} recordings were pooled as one caller.")
    if choice.voice_count > 1:
        said.append(f"{choice.voice_count} voices were searched apart.")
        if (choice.selection.channel or choice.selection.ranges) and not choice.by_analyst:
            said.append(f"They were looked for in {choice.selection}.")
    if choice.automatic:
        said.append("Trident made this search itself, to keep the case's findings current.")
    if search.threshold and choice.known_voices and choice.voice_count > 1:
        said.append(
            f"This threshold is set for {percent(search.threshold.false_lead_rate)}. The "
            f"recording's rate of {percent(choice.false_lead_rate)} is for its unknown voices: a "
            "voice that is known in the case takes no share, and is checked apart."
        )
    elif search.threshold and search.threshold.false_lead_rate < choice.false_lead_rate:
        said.append(
            "Each is a chance of a false lead, so each threshold is set for "
            f"{percent(search.threshold.false_lead_rate)}, to keep the recording's rate within "
            f"{percent(choice.false_lead_rate)}."
        )
    if choice.speakers:
        said.append(f"The analyst gave the number of speakers: {choice.speakers}.")
    if choice.by_analyst:
        said.append("The analyst set who speaks when.")
    return said + [f"Excluded, and not searched: {_excluded(each)}." for each in choice.excluded]


def _excluded(voice: Voice) -> str:
    return f"{voice.label} ({'; '.join(map(str, voice.selections or [WHOLE]))})"
