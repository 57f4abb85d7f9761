"""One of the processes that share the speakers."""

import torch

from benchmarks.peers import cam_encoder
from benchmarks.protection.cloners import attackers
from benchmarks.protection.judging import judges
from benchmarks.protection.material import Dataset
from benchmarks.protection.plan import Plan
from benchmarks.protection.trials import Tally, Trials

_trials: Trials


def start(material: Dataset, plan: Plan) -> None:
    global _trials
    torch.set_num_threads(1)
    cam = cam_encoder(plan.work)
    _trials = Trials(material, attackers(plan, cam), judges(cam), plan)


def run(speaker: int) -> Tally:
    return _trials.run(speaker)
