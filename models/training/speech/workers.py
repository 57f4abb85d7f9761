"""Preparing speech in several processes, with the results that one would give."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import TypeVar

import torch

from models.errors import TrainingError

T = TypeVar("T")

_WAITING = 4  # jobs for each worker; handing out all at once would hold a whole list in memory


def in_order(jobs: Iterable[Callable[[], T]], workers: int) -> Generator[T, None, None]:
    """Each job's result. With no workers, the jobs run in this process.

    An interruption ends the workers at once, so a job must be safe to kill.
    """
    if not workers:
        yield from (_run(job) for job in jobs)
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start)
    others = set(multiprocessing.active_children())
    waiting: deque[Future[T]] = deque()
    try:
        for job in jobs:
            waiting.append(pool.submit(_run, job))
            if len(waiting) == _WAITING * workers:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
    except BrokenProcessPool:
        raise TrainingError(
            "A process that prepares the audio was ended, perhaps for lack of memory. "
            "Run the command again to resume, with fewer --workers."
        ) from None
    except BaseException:
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        raise
    finally:
        pool.shutdown()


@contextmanager
def one_thread() -> Iterator[None]:
    """Torch's rounding depends on its number of threads, so speech is always prepared with one."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _run(job: Callable[[], T]) -> T:
    with one_thread():
        return job()


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl+C
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A worker that outlived a killed run would write beside the resumed one."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
