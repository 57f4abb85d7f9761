"""Each row has a process of its own: torch and FAISS can't share one, and none warms another."""

import importlib
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

from benchmarks.figures import Figure, Setup


def measure(row: str, setup: Setup) -> list[Figure]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_figures, row, setup).result()


def _figures(row: str, setup: Setup) -> list[Figure]:
    return list(importlib.import_module(f"benchmarks.{row}").measure(setup))
