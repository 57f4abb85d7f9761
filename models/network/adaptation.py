"""What a model has learnt of one converter: how to recognise it, and what it keeps of a speaker."""

from torch import nn

from models.network import classifier


class Adaptation(nn.Module):
    """Only queries use it, so a suspect's template is the same with and without it."""

    def __init__(self, length: int) -> None:
        """`length` is that of a voiceprint's timbre and pronunciation together."""
        super().__init__()
        # From `classifier.statistics_of` to the log-odds that this converter made the speech.
        self.detector = nn.Linear(classifier.STATISTICS, 1)
        # From a conversion's timbre and pronunciation to the query for its source.
        self.query = nn.Linear(length, length)
        self.requires_grad_(False)
