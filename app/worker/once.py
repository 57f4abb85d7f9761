"""One task in a process of its own, which a cancel ends at once."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection, wait
from typing import TypeAlias, TypeVar

from app.errors import EXPECTED, CaseworkError
from app.faults import hide_casework_in_crashes
from app.job import Job, Progress

T = TypeVar("T")
Report: TypeAlias = Callable[[Progress], None]

_POLL_S = 0.05  # how soon a cancel takes effect


def run_once(task: Callable[[Report], T], title: str, job: Job) -> T:
    """`task` must be a module's function, or a `partial` of one. It is given a way to report."""
    job.report(title)
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_serve, args=(task, title, theirs), daemon=True)
    process.start()
    theirs.close()  # or the process's death wouldn't end the pipe
    try:
        while True:
            job.check()
            if not ours.poll(_POLL_S):
                continue
            if isinstance(answer := ours.recv(), Exception):
                raise answer
            if not isinstance(answer, Progress):
                return answer
            job.on_progress(answer)
    except (EOFError, ConnectionError):
        raise CaseworkError(
            f"{title} stopped unexpectedly. Free some memory, or choose a smaller model."
        ) from None
    finally:
        process.kill()
        process.join()
        ours.close()


def _serve(task: Callable[[Report], object], title: str, pipe: Connection) -> None:
    hide_casework_in_crashes()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    try:
        pipe.send(task(pipe.send))
    except EXPECTED as error:
        pipe.send(error)
    except Exception as error:
        pipe.send(CaseworkError(f"{title} failed ({error!r}). Try again, or another model."))


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(1)
