import pytest

from app.outcome.numbers import counted, measured_percent
from models.evaluation.percentages import percent_cell


@pytest.mark.parametrize(
    ("rate", "cell", "words"),
    [
        (0, "0.0", "0.0%"),
        (0.0003, "<0.1", "under 0.1%"),
        (0.0007, "0.1", "0.1%"),
        (0.1234, "12.3", "12.3%"),
        (0.9997, ">99.9", "over 99.9%"),
        (1, "100.0", "100.0%"),
    ],
)
def test_rounding_never_turns_a_few_errors_into_none(rate, cell, words):
    assert (percent_cell(rate), measured_percent(rate)) == (cell, words)


def test_a_count_has_its_plural():
    counts = counted(1, "search"), counted(2, "search"), counted(1200, "call")
    assert counts == ("1 search", "2 searches", "1,200 calls")
