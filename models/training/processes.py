"""Where training runs: one CPU or GPU, or several under `torchrun`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

import torch
from torch import distributed


@dataclass(frozen=True)
class Process:
    device: torch.device
    rank: int = 0
    count: int = 1

    @property
    def is_main(self) -> bool:
        """Whether this is the one process that writes files and shows progress."""
        return self.rank == 0

    def wait_for_all(self) -> None:
        if self.count > 1:
            distributed.barrier()


@contextmanager
def process_group() -> Iterator[Process]:
    """Join `torchrun`'s group of processes, if any, and yield this process's place in it."""
    cuda = torch.cuda.is_available()
    device = torch.device(f"cuda:{os.environ.get('LOCAL_RANK', 0)}" if cuda else "cpu")
    if not distributed.is_torchelastic_launched():
        yield Process(device)
        return
    if cuda:
        torch.cuda.set_device(device)
    # The others wait while the main process prepares the audio, which can take hours.
    distributed.init_process_group("nccl" if cuda else "gloo", timeout=timedelta(days=2))
    try:
        yield Process(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
