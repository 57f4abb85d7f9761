"""A call's voices, and which of its sound is surely not the victim's."""

from collections.abc import Iterable, Sequence

from app.cases import get_search
from app.cases.calls import find_call
from app.errors import CaseworkError
from app.intake import Excerpt
from app.job import Job
from app.records import Failure, Recording, Voice
from app.records.findings import Call, Finding, Role, Status
from app.voices import examine
from app.workspace import Workspace
from models.errors import AudioError
from models.selection import Selection, overlap, without
from models.units import Range, Seconds

_MARGIN_S = 0.3  # around the victim's turns, for soft edges and the line's echo
# On the victim's own channel, their first and last words are easily given to whoever speaks next
# to them or over them.
_SHARED_MARGIN_S = 1.0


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
    together = (p for p in pairs if _share_channel(p[0].channel, p[1].channel))
    shared = sum(end - start for a, b in together for start, end in overlap(a.ranges, b.ranges))
    return 2 * shared > min(
        sum(b - a for part in each.selections for a, b in part.ranges) for each in (voice, other)
    )


def without_victim(
    workspace: Workspace, case: str | None, recording: Recording, voices: Sequence[Voice], job: Job
) -> list[Selection]:
    """The others' turns, apart from any time near a turn of a victim or an excluded voice.

    Speech that belongs to no voice is not among them, since it may be the victim's. Nor is speech
    on the victim's channel that may hold a second voice, whoever the turn was given to.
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
    theirs = [part for voice in barred for part in voice.selections]
    parts = [part for voice in voices if voice not in barred for part in voice.selections]
    channels = {part.channel for part in parts}
    unsafe = {each: _unsafe(workspace, recording, each, theirs, job) for each in channels}
    return [Selection(p.channel, r) for p in parts if (r := without(p.ranges, unsafe[p.channel]))]


def _unsafe(
    workspace: Workspace,
    recording: Recording,
    channel: int | None,
    barred: Sequence[Selection],
    job: Job,
) -> list[Range]:
    """The time at which a barred voice may be heard on this channel."""
    unsafe = _widened((span for part in barred for span in part.ranges), _MARGIN_S)
    if here := [part for part in barred if _share_channel(part.channel, channel)]:
        source = workspace.store.evidence.source(recording.sha256, recording.name)
        whole = Selection(channel, raw=recording.selection.raw)
        try:
            several = workspace.engine.possible_overlap(source, recording.name, job, whole)
        except AudioError as error:
            raise CaseworkError(str(error)) from error
        unsafe += _widened(several, _MARGIN_S)
        unsafe += _widened((span for part in here for span in part.ranges), _SHARED_MARGIN_S)
    return unsafe


def _widened(ranges: Iterable[Range], margin_s: Seconds) -> list[Range]:
    return [(round(max(a - margin_s, 0), 3), round(b + margin_s, 3)) for a, b in ranges]


def _share_channel(first: int | None, second: int | None) -> bool:
    """None stands for every channel."""
    return len({first, second} - {None}) < 2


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
