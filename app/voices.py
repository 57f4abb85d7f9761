"""The voices in a recording: as the engine finds them, and as the analyst corrects them."""

from collections.abc import Sequence

from app.errors import CaseworkError
from app.intake import Source, source_name, take_voices
from app.job import Job
from app.names import clean_name
from app.outcome.excerpts import voice_label
from app.records import Failure, Recording, Voice
from app.records.rows import to_recording
from app.workspace import Workspace
from database import audit
from database.errors import WorkspaceError
from models.errors import ModelError
from models.selection import RawFormat, Selection


def examine(
    workspace: Workspace,
    source: Source,
    job: Job | None = None,
    count: int | None = None,
    case: str | None = None,
) -> tuple[Recording, ...] | Failure:
    """Find who speaks when, and the quality, without a search. `count` fixes the number of voices.

    There is at least one, even in silence. The file becomes evidence, so that it can be played, and
    a search of these voices embeds nothing again. The known people of `case` help to find them.
    """
    job = job or Job()
    try:
        with take_voices(workspace, source, job, count, case=case) as taken:
            if isinstance(taken, Failure):
                return taken
            job.check()
            with workspace.store.writing([taken[0].staged]) as session:
                rows = [each.store(session) for each in taken]
                audit.record(
                    session, audit.Action.EXAMINATION, excerpt=rows[0].excerpt_id, voices=len(rows)
                )
                return tuple(map(to_recording, rows, (each.name for each in taken)))
    except (WorkspaceError, ModelError) as error:
        name = source_name(source)
        return Failure(name, f"{name} wasn't examined. {error}", of_file=False)


def tidied(voices: Sequence[Voice], raw: RawFormat | None) -> list[Voice]:
    """Give each voice a clean label and one selection for each channel. Raises `CaseworkError`."""
    if all(voice.excluded for voice in voices):
        raise CaseworkError("No voice is left to search. Include at least one.")
    result = []
    for number, voice in enumerate(voices, 1):
        default = voice_label(number) if len(voices) > 1 else ""
        label = clean_name(voice.label, "voice") if voice.label.strip() else default
        if not voice.selections:
            raise CaseworkError(f"{label or 'The voice'} has no speech. Give it some, or drop it.")
        result.append(Voice(label, _joined(voice.selections, raw), voice.excluded))
    return result


def _joined(selections: Sequence[Selection], raw: RawFormat | None) -> tuple[Selection, ...]:
    joined = []
    for channel in dict.fromkeys(each.channel for each in selections):
        same = [each for each in selections if each.channel == channel]
        whole = not all(each.ranges for each in same)
        ranges = () if whole else tuple(span for each in same for span in each.ranges)
        joined.append(Selection(channel, ranges, same[0].raw or raw))
    return tuple(joined)
