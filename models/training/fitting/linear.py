"""Linear models of a clip's statistics, regularised because those outnumber the speakers."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def logistic(rows: Tensor, classes: Tensor, weights: Tensor, count: int, ridge: float) -> nn.Linear:
    """A logit for each of `count` classes. `weights` are the rows' shares of the loss."""
    mean, deviation = rows.mean(dim=0), rows.std(dim=0) + 1e-4
    rows, line = (rows - mean) / deviation, nn.Linear(rows.shape[1], count)
    nn.init.zeros_(line.weight)
    nn.init.zeros_(line.bias)
    optimiser = torch.optim.LBFGS(line.parameters(), max_iter=80, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        errors = F.cross_entropy(line(rows), classes, reduction="none")
        total = errors @ weights / weights.sum() + ridge / 2 * line.weight.square().sum()
        total.backward()
        return total

    optimiser.step(loss)
    return _unstandardised(line.weight.detach(), line.bias.detach(), mean, deviation)


def least_squares(rows: Tensor, wanted: Tensor, ridge: float) -> nn.Linear:
    """Ridge regression from (row, statistic) to (row, output)."""
    mean, deviation = rows.mean(dim=0), rows.std(dim=0) + 1e-4
    rows, centre = (rows - mean) / deviation, wanted.mean(dim=0)
    gram = rows.T @ rows / len(rows) + ridge * torch.eye(rows.shape[1])
    weight = torch.linalg.solve(gram, rows.T @ (wanted - centre) / len(rows)).T
    return _unstandardised(weight, centre, mean, deviation)


def as_layer(weight: Tensor, bias: Tensor) -> nn.Linear:
    layer = nn.Linear(weight.shape[1], weight.shape[0]).requires_grad_(False)
    layer.load_state_dict({"weight": weight, "bias": bias})
    return layer


def _unstandardised(weight: Tensor, bias: Tensor, mean: Tensor, deviation: Tensor) -> nn.Linear:
    return as_layer(weight / deviation, bias - weight / deviation @ mean)
