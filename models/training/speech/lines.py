"""The lines that training speech is sent through, each with its weight.

Genuine and converted speech get the same lines, or a detector would learn the line.
"""

from dataclasses import replace

import numpy as np

from models.signal.lines import PHONE_LINES, through
from models.training.speech.shard import Piece

USUAL = {"": 2, "Opus 24k": 6, "MP3 32k": 1}  # the empty name is no line at all
POOR = {
    "G.711": 1,
    "GSM-FR": 2,
    "AMR 12.2": 1,
    "AMR 4.75": 3,
    "G.723.1": 2,
    "Opus 8k": 3,
    "MP3 8k": 3,
    "Codec 2": 2,
    "room": 1,
    "noise": 1,
    "denoiser": 2,
    "speakerphone": 3,
    "room+AMR 4.75": 1,
    "noise+GSM-FR": 1,
    "denoiser+Opus 8k": 1,
    "room+denoiser+Opus 24k": 1,
}
CONVERTED_POOR_SHARE = 0.3  # of our conversions and of synthetic speech


def send(piece: Piece, poor_share: float, random: np.random.Generator) -> Piece:
    """Through a random line, which is a poor one with this probability."""
    lines = POOR if random.random() < poor_share else USUAL
    weights = np.array(list(lines.values()))
    return _over(str(random.choice(list(lines), p=weights / weights.sum())), piece, random)


def by_phone(piece: Piece, random: np.random.Generator) -> Piece:
    return _over(str(random.choice(PHONE_LINES)), piece, random)


def _over(line: str, piece: Piece, random: np.random.Generator) -> Piece:
    label, samples = piece
    return replace(label, line=line), through(line, samples, random) if line else samples
