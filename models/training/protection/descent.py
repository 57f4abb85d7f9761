"""A short training run's optimiser, schedule and progress."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from tqdm import trange


class Descent:
    """Iterate over this, and call `step` each time.

    It trains `network` and `adversary` together.
    """

    def __init__(
        self, network: nn.Module, steps: int, title: str, adversary: nn.Module, rate: float = 3e-3
    ) -> None:
        parameters = [*network.parameters(), *adversary.parameters()]
        self._optimiser = torch.optim.AdamW(parameters, rate, (0.9, 0.98), 1e-8, 0.05, fused=True)
        self._schedule = torch.optim.lr_scheduler.LambdaLR(
            self._optimiser, lambda step: min((step + 1) / 30, 1, 1.5 * (1 - step / steps))
        )
        self._progress = trange(steps, desc=title, mininterval=10)
        self._means: dict[str, float] = {}

    def __iter__(self) -> Iterator[int]:
        return iter(self._progress)

    def step(self, loss: Tensor, **shown: Tensor) -> None:
        self._optimiser.zero_grad()
        loss.backward()
        self._optimiser.step()
        self._schedule.step()
        for name, value in shown.items():
            self._means[name] = 0.97 * self._means.get(name, value.item()) + 0.03 * value.item()
        self._progress.set_postfix(self._means, refresh=False)
