from zoneinfo import ZoneInfo

import pytest

from app.cases.call_records import AmbiguousDateError, DateOrder, parse_time
from app.errors import CaseworkError


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-25T14:05:00.000", "25/03/2024 14:05", "3/25/24 2:05\u202fPM", "45376,58681"),
        *("25.03.2024 14.05", "25-MAR-24 14:05", "Monday, March 25th, 2024 at 2:05 p.m."),
        *("Mon Mar 25 14:05:00 2024", "14:05 25 March 2024", "20240325140500", "20240325T1405"),
    ],
)
def test_ways_to_write_one_time(text):
    assert str(parse_time(text)) == "2024-03-25 14:05:00"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024-03-25T14:05Z", "2024-03-25 14:05:00+00:00"),
        ("2024-03-25 14:05:09 -0330", "2024-03-25 14:05:09-03:30"),
        ("2024-03-25 14:05 GMT+1", "2024-03-25 14:05:00+01:00"),
        ("2024-03-25 12:05 am (CET)", "2024-03-25 00:05:00+01:00"),
        ("4/4/1999 12pm", "1999-04-04 12:00:00"),
        ("4 Sept 99 0:00", "1999-09-04 00:00:00"),
        ("1711375500", "2024-03-25 14:05:00+00:00"),
    ],
)
def test_offsets_noon_and_midnight(text, expected):
    assert str(parse_time(text)) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("03/04/2024 10:00", "3 April 2024 or 4 March 2024"),
        ("24-03-04 10:00", "24 March 2004 or 4 March 2024"),
        ("2024-03-25 10:00 IST", "several zones"),
        ("2024-03-25 10:00 +25:00", "unknown"),
        ("25.03.2024", "no time of day"),
        ("45376", "no time of day"),
        *((text, "isn't a date") for text in ("", "14:05", "30/02/2024 10:00", "25 March 10:00")),
        *((f"2024-03-25 {clock}", "isn't a date") for clock in ("25:00", "14:05 am", "05:30.0")),
    ],
)
def test_nothing_is_guessed(text, cause):
    with pytest.raises(CaseworkError, match=cause):
        parse_time(text)


def test_a_stated_order_is_followed_and_never_swapped():
    with pytest.raises(AmbiguousDateError) as raised:
        parse_time("03/04/05 10:00")
    days = [str(parse_time("03/04/05 10:00", order).date()) for order in raised.value.orders]
    assert days == ["2005-04-03", "2005-03-04", "2003-04-05"]
    with pytest.raises(CaseworkError, match="isn't a month-first date"):
        parse_time("25/03/2024 10:00", DateOrder.MONTH_FIRST)


def test_a_stated_zone_settles_all_but_a_change_of_the_clocks():
    london = ZoneInfo("Europe/London")
    assert str(parse_time("2024-07-01 10:00", zone=london)) == "2024-07-01 10:00:00+01:00"
    assert str(parse_time("2024-10-27 01:30 BST", zone=london)) == "2024-10-27 01:30:00+01:00"
    for text in ("2024-10-27 01:30", "2024-03-31 01:30"):
        with pytest.raises(CaseworkError, match="clocks changed"):
            parse_time(text, zone=london)
