"""One stage of training, with checkpoints from which it resumes."""

import math
from collections import defaultdict
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from tqdm import tqdm

from models.drafts import replacing
from models.errors import TrainingError
from models.network.precision import fast_type, mixed_precision
from models.network.trident import Outputs, Size, Trident
from models.training.converters.spectral import SpectralConverter
from models.training.data.batches import Batch, Batches, Classes, loaded
from models.training.learning.curves import LossCurves, draw_curves
from models.training.learning.fresh import converted
from models.training.learning.losses import Losses
from models.training.learning.optimisers import margin_at, optimisers, set_rates
from models.training.processes import Process
from models.training.recipe import Recipe, Stage

_CURVE_STEPS = 25
_GRADIENT_NORM = 10.0


class Learner(nn.Module):
    """The network with its class centres: all that is trained."""

    def __init__(self, size: Size, classes: Classes) -> None:
        super().__init__()
        self.network = Trident(size)
        self.losses = Losses(size, classes)

    def forward(self, batch: Batch, stage: Stage, margin: float) -> dict[str, Tensor]:
        outputs: Outputs = self.network(batch.power, batch.auxiliary)
        return self.losses(outputs, batch, stage, margin)


def train_stage(
    learner: Learner,
    batches: Batches,
    recipe: Recipe,
    stage: Stage,
    checkpoint: Path,
    process: Process,
    workers: int = 0,
    converter: SpectralConverter | None = None,
) -> None:
    """Train until the stage's last step, from its checkpoint if there is one.

    A stage with fresh conversions needs the `converter`.
    """
    learner.to(process.device).train()
    chosen = optimisers(learner.network, stage, list(learner.losses.parameters()))
    scaler = torch.GradScaler(
        process.device.type, enabled=fast_type(process.device) == torch.float16
    )
    stateful: list = [learner, scaler, *chosen]
    first, curves = 0, LossCurves(list)
    if checkpoint.exists():
        saved = torch.load(checkpoint, process.device, weights_only=True)
        for part, state in zip(stateful, saved["states"], strict=True):
            part.load_state_dict(state)
        first, curves = saved["step"], LossCurves(list, saved["curves"])
    run = DistributedDataParallel(learner) if process.count > 1 else learner
    recent: dict[str, list[Tensor]] = defaultdict(list)
    progress = tqdm(
        loaded(batches, range(first, stage.steps), process.device, workers),
        checkpoint.stem,
        stage.steps,
        initial=first,
        mininterval=5,
        disable=not process.is_main,
    )
    for step, batch in enumerate(progress, first):
        set_rates(chosen, stage, step)
        if converter:
            torch.manual_seed(batches.seed_of(step))
            batch = converted(batch, converter)
        with mixed_precision(process.device):
            terms = run(batch, stage, margin_at(stage, step))
        loss = torch.stack(list(terms.values())).sum()
        learner.zero_grad()
        scaler.scale(loss).backward()
        for optimiser in chosen:
            scaler.unscale_(optimiser)
        nn.utils.clip_grad_norm_(learner.parameters(), _GRADIENT_NORM)
        for optimiser in chosen:
            scaler.step(optimiser)
        scaler.update()

        for name, term in terms.items():
            recent[name].append(term.detach())
        done = step + 1
        saving = done % recipe.checkpoint_steps == 0 or done == stage.steps
        if done % _CURVE_STEPS == 0 or saving:  # reading a loss makes the processor wait for a GPU
            means = {name: torch.stack(values).mean().item() for name, values in recent.items()}
            if not math.isfinite(sum(means.values())):
                raise TrainingError(f"The loss diverged by step {done}. Lower the learning rate.")
            recent.clear()
            progress.set_postfix(means, refresh=False)
            for name, mean in means.items():
                curves[name].append((done, mean))
        if process.is_main and saving:
            states = [part.state_dict() for part in stateful]
            with replacing(checkpoint) as draft:
                torch.save({"step": done, "curves": dict(curves), "states": states}, draft)
            draw_curves(curves, checkpoint.with_suffix(".png"))
