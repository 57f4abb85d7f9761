"""A new 20 s file to a stored ranking, beside two other models, all warm and on one thread.

Each round takes a new WAV file with 17 s of speech, and ranks four suspects, or three without its
speaker. Trident's time runs from copying the evidence to the commit. The peers store nothing, and
look for neither a second voice nor a disguise. Only Trident gains from a processor with bfloat16
and int8.

The demo's voices stand for people here, so they always pass the screening. The doubtful call is the
same file where nothing is screened, as in a closed set.

A voice's files are all cut from one recording. So each is searched in a workspace of its own, with
three earlier calls by others. The last figure has them in one workspace, where Trident finds that
they are copies.

The peers aren't dependencies. Install them for this row:

    pip install librosa onnx webrtcvad-wheels
    pip install --no-deps Resemblyzer==0.1.4 senko==0.2.2
"""

import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from app.job import Job
from app.records import Outcome
from app.workspace import Workspace
from benchmarks import peers
from benchmarks.calls import REFERENCES, copy_of, enrolled, keep_to_one_core, searched, write_calls
from benchmarks.figures import Figure, Setup, in_turns

_ROUNDS = 15
_EARLIER = ("b", "d", "stranger")  # the voices of a workspace's earlier calls


def measure(setup: Setup) -> Iterator[Figure]:
    peers.check_installed()
    keep_to_one_core()
    natural = write_calls(setup.work / "natural-calls", ["a"], 1 + _ROUNDS)
    changed = write_calls(setup.work / "changed-calls", ["c-pitch-shifted"], 1 + _ROUNDS)
    earlier = write_calls(setup.work / "earlier-calls", _EARLIER, len(_EARLIER))
    spawn = multiprocessing.get_context("spawn")
    with (
        enrolled(setup) as workspace,
        enrolled(setup, "bcd") as strangers,
        ProcessPoolExecutor(1, spawn) as process,
        ExitStack() as stack,
    ):
        for call in earlier:
            searched(workspace, call)
            searched(strangers, call)
        with_speaker = iter([_copy(workspace, stack) for _ in (*natural, *changed)])
        without_speaker = iter([_copy(strangers, stack) for _ in natural * 2])

        def by_trident(call: Path, lead: bool) -> None:
            within = next(with_speaker if lead else without_speaker)
            best = searched(within, call).best
            screened = bool(best.recording.disguise and best.recording.disguise.screened)
            if (best.outcome is Outcome.LEAD, screened) != (lead, not lead):
                raise RuntimeError(f"{call.name} doesn't give the outcome that its row is for.")

        def by_peer(peer: str, call: Path) -> None:
            ranking = process.submit(peers.rank, peer, setup.work, tuple(REFERENCES), call).result()
            if ranking[0] != 0:
                raise RuntimeError(f"{peer} ranks another voice first, so it is set up wrongly.")

        engine = workspace.engine
        plain, lead, doubtful, unstored, restored, copied, cam, resemblyzer = in_turns(
            _each(natural, lambda call: by_trident(call, lead=False)),
            _each(natural, lambda call: by_trident(call, lead=True)),
            _each(natural, lambda call: searched(next(without_speaker), call, closed_set=True)),
            _each(natural, lambda call: engine.voices(call, call.name, Job(), screen=True)),
            _each(changed, lambda call: searched(next(with_speaker), call)),
            _each(changed, lambda call: searched(workspace, call)),
            _each(natural, lambda call: by_peer(peers.CAM, call)),
            _each(natural, lambda call: by_peer(peers.RESEMBLYZER, call)),
            rounds=_ROUNDS,
        )
    what = "A plain 20 s file with no lead, to a stored ranking"
    yield Figure(what, plain, peers.CAM, cam, times_as_fast=1)
    yield Figure(what, plain, peers.RESEMBLYZER, resemblyzer)
    yield Figure("Its analysis alone", unstored, peers.CAM, cam)
    yield Figure("A doubtful 20 s file", doubtful, peers.CAM, cam, at_most=8)
    yield Figure("A 20 s file that gives a lead", lead, peers.CAM, cam, at_most=8)
    yield Figure("A 20 s file through a voice changer", restored, peers.CAM, cam, at_most=8)
    yield Figure("The same, among its earlier copies", copied, peers.CAM, cam, at_most=8)


def _copy(workspace: Workspace, stack: ExitStack) -> Workspace:
    """It runs on the same engine, and lasts as long as `stack`."""
    folder = stack.enter_context(copy_of(workspace.folder))
    return stack.enter_context(Workspace(folder, engine=workspace.engine))


def _each(calls: list[Path], work: Callable[[Path], object]) -> Callable[[], object]:
    coming = iter(calls)
    return lambda: work(next(coming))
