"""A call's voices, and which of its sound is surely not the victim's."""

from collections.abc import Sequence

from app.cases import get_search
from app.cases.calls import find_call
from app.errors import CaseworkError
from app.intake import Excerpt
from app.records import Failure, Recording, Voice
from app.records.findings import Call, Finding, Role, Status
from app.voices import examine
from app.workspace import Workspace
from models.selection import Selection, overlap, without

_MARGIN_S = 0.3  # around the victim's turns, for soft edges and the line's echo


def call_voices(workspace: Workspace, call: Call, recording: Recording) -> list[Voice]:
    """The voices of the call's findings, and those that the analyst last excluded."""
    searches = sorted({id_ for each in call.findings for id_ in each.searches}, reverse=True)
    choices = (get_search(workspace, id_).choice for id_ in searches)
    last = next((c for c in choices if c and not (c.automatic or c.together)), None)
    excluded = [
        Voice(v.label, tuple(_timed(workspace, recording, p) for p in v.selections), True)
        for v in (last.excluded if last else ())
    ]
    searched = (_voice_of(each) for each in call.findings if each.ranges)
    return [v for v in searched if not any(is_mostly(v, other) for other in excluded)] + excluded


def is_mostly(voice: Voice, other: Voice) -> bool:
    """Whether the two share more than half of the shorter one's speech."""
    pairs = ((a, b) for a in voice.selections for b in other.selections)
    together = (p for p in pairs if len({p[0].channel, p[1].channel} - {None}) < 2)
    shared = sum(end - start for a, b in together for start, end in overlap(a.ranges, b.ranges))
    return 2 * shared > min(
        sum(b - a for part in each.selections for a, b in part.ranges) for each in (voice, other)
    )


def without_victim(
    workspace: Workspace, case: str | None, recording: Recording, voices: Sequence[Voice]
) -> list[Selection]:
    """The others' turns, apart from any time near a turn of a victim or an excluded voice.

    Speech that belongs to no voice is not among them, since it may be the victim's.
    """
    call = find_call(workspace, case, recording.sha256) if case else None
    findings = call.findings if call else ()
    if any(each.blind for each in findings):
        raise CaseworkError("A blind review hides who speaks in this call. Finish it first.")
    barred = [_voice_of(each) for each in findings if _may_be_victim(each)]
    barred += [v for v in voices if v.excluded or any(is_mostly(v, each) for each in barred)]
    if not barred:
        raise CaseworkError(
            "No voice of this call is known as a victim. Name or exclude that voice first."
        )
    turns = (span for voice in barred for part in voice.selections for span in part.ranges)
    near = [(round(max(a - _MARGIN_S, 0), 3), round(b + _MARGIN_S, 3)) for a, b in turns]
    parts = (part for voice in voices for part in voice.selections)
    return [Selection(p.channel, rest) for p in parts if (rest := without(p.ranges, near))]


def _may_be_victim(finding: Finding) -> bool:
    people = [finding.known_as, None if finding.status is Status.REJECTED else finding.person]
    people += [review.person for review in finding.reviews if finding.disputed]
    return any(person and person.role is Role.VICTIM for person in people)


def _voice_of(finding: Finding) -> Voice:
    label = finding.voice or f"Finding {finding.number}"
    return Voice(label, (Selection(finding.channel, finding.ranges),))


def _timed(workspace: Workspace, recording: Recording, part: Selection) -> Selection:
    """A voice that was stored as a whole channel gets its turns from the engine."""
    if part.ranges:
        return part
    found = examine(workspace, Excerpt(recording, part, one_voice=True))
    if isinstance(found, Failure):
        raise CaseworkError(found.reason)
    return Selection(part.channel, found[0].speech_ranges or ((0.0, recording.duration_s),))
