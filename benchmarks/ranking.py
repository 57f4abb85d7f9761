"""A new 20 s file to a stored ranking, beside two other models, all warm and on one thread.

Each round takes a new WAV file with 17 s of speech, and ranks four suspects, or three without its
speaker. Trident's time runs from copying the evidence to the commit. The peers store nothing, and
look for neither a second voice nor a disguise. Only Trident gains from a processor with bfloat16
and int8.

The peers aren't dependencies. Install them for this row:

    pip install librosa onnx webrtcvad-wheels
    pip install --no-deps Resemblyzer==0.1.4 senko==0.2.2
"""

import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from app.job import Job
from app.records import Outcome
from app.workspace import Workspace
from benchmarks import peers
from benchmarks.calls import REFERENCES, enrolled, keep_to_one_core, searched, write_calls
from benchmarks.figures import Figure, Setup, in_turns

_ROUNDS = 15


def measure(setup: Setup) -> Iterator[Figure]:
    peers.check_installed()
    keep_to_one_core()
    natural = write_calls(setup.work / "natural-calls", ["a"], 1 + _ROUNDS)
    changed = write_calls(setup.work / "changed-calls", ["c-pitch-shifted"], 1 + _ROUNDS)
    spawn = multiprocessing.get_context("spawn")
    with (
        enrolled(setup) as workspace,
        enrolled(setup, "bcd") as strangers,
        ProcessPoolExecutor(1, spawn) as process,
    ):

        def by_trident(within: Workspace, call: Path, lead: bool) -> None:
            if (searched(within, call).best.outcome is Outcome.LEAD) != lead:
                raise RuntimeError(f"{call.name} doesn't give the outcome that its row is for.")

        def by_peer(peer: str, call: Path) -> None:
            ranking = process.submit(peers.rank, peer, setup.work, tuple(REFERENCES), call).result()
            if ranking[0] != 0:
                raise RuntimeError(f"{peer} ranks another voice first, so it is set up wrongly.")

        plain, lead, unstored, restored, cam, resemblyzer = in_turns(
            _each(natural, lambda call: by_trident(strangers, call, lead=False)),
            _each(natural, lambda call: by_trident(workspace, call, lead=True)),
            _each(natural, lambda call: workspace.engine.voices(call, call.name, Job())),
            _each(changed, lambda call: searched(workspace, call)),
            _each(natural, lambda call: by_peer(peers.CAM, call)),
            _each(natural, lambda call: by_peer(peers.RESEMBLYZER, call)),
            rounds=_ROUNDS,
        )
    what = "A 20 s file with no lead, to a stored ranking"
    yield Figure(what, plain, peers.CAM, cam, times_as_fast=1)
    yield Figure(what, plain, peers.RESEMBLYZER, resemblyzer)
    yield Figure("Its analysis alone", unstored, peers.CAM, cam)
    yield Figure("A 20 s file that gives a lead", lead, peers.CAM, cam, at_most=8)
    yield Figure("A 20 s file through a voice changer", restored, peers.CAM, cam, at_most=8)


def _each(calls: list[Path], work: Callable[[Path], object]) -> Callable[[], object]:
    coming = iter(calls)
    return lambda: work(next(coming))
