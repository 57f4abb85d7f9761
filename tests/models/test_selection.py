import pytest

from models.errors import SelectionError
from models.selection import RawFormat, Selection, parse_range, without


@pytest.mark.parametrize(
    ("typed", "span"),
    [
        ("12.5-40", (12.5, 40)),
        (" 12,5 – 40 s", (12.5, 40)),
        ("1:05-1:30", (65, 90)),
        ("59:59-1:02:30.5", (3599, 3750.5)),
    ],
)
def test_a_range_is_read_as_it_is_typed(typed, span):
    assert parse_range(typed) == span


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("40-12", "must end after"),
        ("12", "start and end"),
        ("nan-inf", "start and end"),
        ("1:75-3:00", "below 60"),
        ("1,200-1,500", "ambiguous"),
    ],
)
def test_a_wrong_range_names_its_fault(typed, cause):
    with pytest.raises(SelectionError, match=cause):
        parse_range(typed)


def test_a_selection_has_one_stored_form():
    selection = Selection(2, ((9, 12), (1.5, 10)), RawFormat("µ-Law"))
    assert selection.text == "channel=2;ranges=1.500-12.000;raw=mulaw/8000/1"
    assert Selection.from_text(selection.text) == selection
    assert (Selection().text, Selection.from_text("")) == ("", Selection())


def test_ranges_are_taken_from_one_another():
    assert without([(0, 5), (7, 9)], [(0, 1), (4, 8)]) == ((1, 4), (8, 9))
