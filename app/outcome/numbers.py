"""How counts, rates, probabilities and times are written."""

from datetime import datetime

from models.evaluation.percentages import percent_cell


def counted(count: int, noun: str) -> str:
    """Such as "1 call", "1,200 calls" or "2 searches"."""
    plural = "es" if noun.endswith("ch") else "s"
    return f"{count:,} {noun}{'' if count == 1 else plural}"


def and_more(left_out: int) -> str:
    """The end of a list that was cut short, such as " and 3 more". Empty if nothing was cut."""
    return f" and {left_out:,} more" if left_out > 0 else ""


def percent(rate: float) -> str:
    """A rate that was asked for, with all its digits: "1%", "0.01%"."""
    return f"{100 * rate:g}%"


def measured_percent(rate: float) -> str:
    """A measured rate for a sentence: "1.3%", "under 0.1%"."""
    return f"{_spelled(percent_cell(rate))}%"


def probability_cell(probability: float) -> str:
    """A detector's probability for a table. Rounding never makes it certain."""
    shown = f"{probability:.2f}"
    return {"0.00": "<0.01", "1.00": ">0.99"}.get(shown, shown)


def probability_words(probability: float) -> str:
    return _spelled(probability_cell(probability))


def utc(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC"


def utc_to_second(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M:%S} UTC"


def _spelled(cell: str) -> str:
    return cell.replace("<", "under ").replace(">", "over ")
