"""Likelihood ratios in words."""

from models.calibration import Ratio

RATIO_NOTE = (
    "A likelihood ratio says how many times more probable the score is if the suspect spoke than "
    "if someone else did. It is not the probability that the suspect spoke, and it takes no "
    "account of how many suspects were searched. A ratio under 1, such as 1/40, supports "
    "different speakers as strongly as its inverse supports the same speaker."
)


def ratio_number(ratio: Ratio) -> str:
    return "–" if ratio.value is None else ratio.text


def ratio_in_full(ratio: Ratio) -> str:
    return ratio.words if ratio.value is None else f"{ratio.text}, {ratio.words}"


def ratio_sentence(ratio: Ratio) -> str:
    return f"Likelihood ratio: {ratio_in_full(ratio)}."
