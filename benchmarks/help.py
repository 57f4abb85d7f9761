"""`trident --help`, beside a Python that does nothing."""

from collections.abc import Iterator
from functools import partial

from benchmarks.figures import Figure, Setup, in_turns
from benchmarks.starting import TRIDENT, run


def measure(setup: Setup) -> Iterator[Figure]:
    steps = partial(run, setup, TRIDENT, "--help"), partial(run, setup, "pass")
    ours, bare = in_turns(*steps, rounds=15)
    yield Figure("`trident --help`", ours, "`python -c pass`", bare, at_most=10)
