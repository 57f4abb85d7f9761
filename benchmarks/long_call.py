"""A long conversation to its stored rankings, beside one of a tenth of its length.

Two demo voices take turns on one channel. Each length is searched once, warm, on one thread. The
memory is the peak resident size of the worker or its parent, whichever is larger.
"""

import sys
import time
from collections.abc import Iterator

from app.workspace import Workspace
from benchmarks.calls import enrolled, keep_to_one_core, searched, write_conversation
from benchmarks.figures import Figure, Setup, Unavailable

_LIMIT_MB = 1500


def measure(setup: Setup) -> Iterator[Figure]:
    if sys.platform == "win32":
        raise Unavailable("it reads the peak memory as Linux and macOS give it.")
    keep_to_one_core()
    minutes = setup.sizes["minutes"]

    def seconds(workspace: Workspace, length: float) -> float:
        call = write_conversation(setup.work / "conversation.wav", length)
        started = time.perf_counter()
        searched(workspace, call)
        taken = time.perf_counter() - started
        call.unlink()
        return taken

    with enrolled(setup) as workspace:
        seconds(workspace, minutes / 10 + 0.001)  # warms up; the same bytes would be remembered
        short, long = seconds(workspace, minutes / 10), seconds(workspace, minutes)
    what = f"A {minutes}-minute call"
    yield Figure(what, long, f"A {minutes / 10:g}-minute call", short, at_most=11)
    yield Figure("Its largest process", _peak_mb(), "The limit", _LIMIT_MB, at_most=1, unit="MB")


def _peak_mb() -> float:
    """Resident, of this process or of one that it started and that has ended."""
    import resource

    kinds = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    peak = max(resource.getrusage(kind).ru_maxrss for kind in kinds)
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e6
