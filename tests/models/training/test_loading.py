"""Loading batches in worker processes."""

import gc
import multiprocessing

import pytest
import torch

from models.training.data.batches import Batch, loaded


class Counting:
    """Each batch holds the number of objects that its worker could collect."""

    def __getitem__(self, step):
        return Batch(*[torch.tensor(gc.collect())] * len(Batch._fields))


@pytest.mark.skipif(multiprocessing.get_all_start_methods()[0] != "fork", reason="nothing forks")
def test_a_forked_worker_inherits_no_garbage():
    gc.disable()
    try:
        for _ in range(10_000):
            cycle = []
            cycle.append(cycle)
        (batch,) = loaded(Counting(), range(1), torch.device("cpu"), workers=1)
    finally:
        gc.enable()
    assert batch.power < 5_000
