"""Taking in the clips of one person."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from app.enrol.turns import without_other_turns
from app.intake import Intake, Source, as_excerpt, take_in, too_little_speech
from app.job import Job
from app.records import Failure
from app.workspace import Workspace


@contextmanager
def take_clip(workspace: Workspace, clip: Source, job: Job) -> Iterator[Intake | Failure]:
    with take_in(workspace, clip, job) as taken:
        if isinstance(taken, Failure) or as_excerpt(clip).one_voice:
            yield taken
        else:
            yield without_other_turns(workspace, taken, job)


def sort_out(
    taken: Sequence[Intake | Failure],
) -> tuple[list[Intake], tuple[Failure, ...]]:
    usable, failures = [], []
    for item in taken:
        if isinstance(item, Failure):
            failures.append(item)
        elif item.analysis.voiceprint:
            usable.append(item)
        else:
            reason = too_little_speech(item.name, item.analysis)
            failures.append(Failure(item.name, reason, item.staged.sha256))
    return usable, tuple(failures)
