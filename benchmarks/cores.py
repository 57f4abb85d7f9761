"""`trident identify` of many calls on two cores and on one, and the most that two cores give.

Each time runs from the command's start to its exit, and both runs must rank the same suspects
first. The ceiling is what two engines reach that share and store nothing. On two hardware threads
of one core, which share a floating-point unit, it is well under 2.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from app.job import Job
from app.worker.machine import VARIABLE
from app.worker.process import EngineProcess
from benchmarks.calls import VOICES, copy_of, enrolled, write_calls
from benchmarks.figures import Figure, Setup, Unavailable, in_turns
from models.model import bundled_model, for_synthetic_voices

_LOOP_CALLS, _LOOP_ROUNDS = 8, 5


def measure(setup: Setup) -> Iterator[Figure]:
    if sys.platform != "linux" or len(cores := sorted(os.sched_getaffinity(0))[:2]) < 2:
        raise Unavailable("it needs Linux, and two cores.")
    for name in (VARIABLE, "OMP_NUM_THREADS"):
        os.environ.pop(name, None)
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    calls = write_calls(setup.work / "calls", VOICES, setup.sizes["calls"])
    with enrolled(setup) as workspace:
        (one, first), (two, second) = (
            _command(workspace.folder, calls, own) for own in (cores[:1], cores)
        )
    if first != second:
        raise RuntimeError("Two cores ranked other suspects first than one did.")
    yield Figure(f"{len(calls):,} calls on two cores", two, "One core", one, times_as_fast=1.7)
    yield _ceiling(calls[:_LOOP_CALLS], cores)


def _command(original: Path, calls: Sequence[Path], cores: list[int]) -> tuple[float, list[str]]:
    """Its seconds from start to exit, and whom it ranks first for each call."""
    os.sched_setaffinity(0, cores)
    with copy_of(original) as workspace:
        command = [sys.executable, "-c", "from app.cli import main; main()", "identify", "--json"]
        started = time.perf_counter()
        lines = subprocess.check_output([*command, "--workspace", str(workspace), *calls])
        seconds = time.perf_counter() - started
    return seconds, [json.loads(line)["candidates"][0]["name"] for line in lines.splitlines()]


def _ceiling(calls: Sequence[Path], cores: list[int]) -> Figure:
    """Two engines, each on its own core, that share nothing and store nothing."""

    def loop(engine: EngineProcess) -> None:
        for call in calls:
            engine.voices(call, call.name, Job())

    model = for_synthetic_voices(bundled_model())
    with ExitStack() as stack, ThreadPoolExecutor(len(cores)) as threads:
        engines = [stack.enter_context(closing(EngineProcess(model, 1))) for _ in cores]
        for engine, core in zip(engines, cores, strict=True):
            os.sched_setaffinity(0, [core])
            engine.device(Job())
        os.sched_setaffinity(0, cores)
        alone, together = in_turns(
            partial(loop, engines[0]), lambda: list(threads.map(loop, engines)), rounds=_LOOP_ROUNDS
        )
    what = "The ceiling: two independent engines at once"
    return Figure(what, together, "One after the other", 2 * alone)
