"""One of the processes that share the speakers."""

from pathlib import Path

import torch

from benchmarks.peers import cam_encoder
from benchmarks.protection.cloners import attackers
from benchmarks.protection.judging import judges
from benchmarks.protection.material import Dataset
from benchmarks.protection.trials import Tally, Trials
from models.protection.strength import STRENGTHS

_trials: Trials


def start(material: Dataset, training: Path, work: Path, steps: int) -> None:
    global _trials
    torch.set_num_threads(1)
    cam = cam_encoder(work)
    cloners = attackers(training, cam, work, steps)
    _trials = Trials(material, cloners, judges(cam), tuple(STRENGTHS.values()))


def run(speaker: int) -> Tally:
    return _trials.run(speaker)
