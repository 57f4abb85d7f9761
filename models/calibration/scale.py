"""Likelihood ratios as an analyst reads them."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise

_STEPS = (2, 10, 100, 1_000, 10_000)
_STRENGTHS = ("weak", "moderate", "moderately strong", "strong", "very strong")
_NEITHER = "no support either way"

# The ratio's range and its words. The inverse of each supports different speakers as strongly.
VERBAL_SCALE = (
    (f"1/{_STEPS[0]} to {_STEPS[0]}", _NEITHER),
    *zip(
        [*(f"{low:,} to {high:,}" for low, high in pairwise(_STEPS)), f"{_STEPS[-1]:,} or more"],
        [f"{strength} support" for strength in _STRENGTHS],
        strict=True,
    ),
)


@dataclass(frozen=True)
class Ratio:
    """P(score | same speaker) / P(score | another speaker). Never the probability of either."""

    value: float | None
    words: str  # on the verbal scale, or why there is no value
    bounded: bool = False  # it stands at the limit of what the validation supports

    @classmethod
    def of(cls, log10: float, bounded: bool = False) -> "Ratio":
        """Rounded to two digits first, so that the words fit the number that is shown."""
        strength = float(f"{10 ** abs(log10):.2g}")
        value, side = (
            (strength, "the same speaker") if log10 >= 0 else (1 / strength, "different speakers")
        )
        step = bisect_right(_STEPS, strength)
        words = f"{_STRENGTHS[step - 1]} support for {side}" if step else _NEITHER
        # A ratio of 1 doesn't show whether the bound is the upper or the lower.
        return cls(value, words, bounded and strength > 1)

    @property
    def text(self) -> str:
        if self.value is None:
            return self.words
        if self.value >= 1:
            return f"{'at least ' if self.bounded else ''}{self.value:,g}"
        return f"{'at most ' if self.bounded else ''}1/{1 / self.value:,g}"


NOT_VALIDATED = Ratio(None, "not validated")
RESTS_ON_IMITATION = Ratio(None, "no ratio: the voice may imitate this person")
