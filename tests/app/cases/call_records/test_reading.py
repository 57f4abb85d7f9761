from dataclasses import replace
from datetime import datetime

import pytest

from app.cases.call_records import AmbiguousDateError, CallRecord, DateOrder, read_call_records
from app.cases.call_records.reading import LARGEST_BYTES
from app.errors import CaseworkError

RECORD = CallRecord(2, "a.wav", None, datetime(2024, 3, 25, 14, 5), "004420", "0161", "AB/1")


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **options):
        path = tmp_path / "records.csv"
        path.write_bytes(text.encode(encoding))
        return read_call_records(path, **options)

    return read


@pytest.mark.parametrize(
    ("line", "text"),
    [
        (2, "file,time,from,to,exhibit\na.wav,2024-03-25 14:05,004420,0161,AB/1\nTotal,1\n"),
        (
            6,
            "\ufeffsep=;\r\nCall records;March\r\n\r\n"
            "Date;Start time;A-Number;B-Number;File name;Exhibit no.;Duration\r\n;;;\r\n"
            '25.03.2024;14:05;="004420";\'0161;a.wav;AB/1;60\r\nTotal:;;;;;;60\r\nConfidential\r\n',
        ),
        (
            2,
            "Recording\tDate\tTime\tCaller\tCalling party\tCalled party\tExhibit\r"
            'a.wav\t45376\t0.586806\tAnn\t"=""004420"""\t0161\tAB/1\r',
        ),
        (2, "Call,Date,Time,CLI,To,Exhibit\na.wav,3/25/2024 0:00,2:05 PM,004420,0161,AB/1"),
    ],
)
def test_files_as_they_are_saved(read, line, text):
    assert read(text) == (replace(RECORD, line=line),)


def test_the_date_order_is_proved_or_stated(read):
    text = "Call #,Time\n1,03/04/2024 10:00\n"
    with pytest.raises(AmbiguousDateError, match=r"line 2: .*State the date order"):
        read(text)
    assert read(text + "2,13/04/2024 10:00")[0] == CallRecord(2, "", 1, datetime(2024, 4, 3, 10))
    assert read(text + "2,04/13/2024 10:00")[0].time.month == 3
    assert read(text, order=DateOrder.DAY_FIRST)[0].time.month == 4
    assert read(text.replace("Time", "Time (MM/DD/YYYY)"))[0].time.month == 3


@pytest.mark.parametrize(
    "text",
    [
        "file,start_time_utc+2\na,2024-03-25 14:05",
        "file,date,time\na,25/03/2024,2024-03-25T14:05+02",
        "file,Time (EET)\na,2024-03-25 14:05",
        "file,time,UTC offset\na,2024-03-25 14:05,+02:00",
    ],
)
def test_a_zone_in_a_heading_or_column(read, text):
    assert str(read(text)[0].time) == "2024-03-25 14:05:00+02:00"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,time\na,13/04/2024 1:00\nb,04/13/2024 1:00", "line 3: .* on line 2 is day-first"),
        ("file,from\na,4.47701E+11", "line 2: A spreadsheet has shortened"),
        ("file;to\na;4,47701E+11", "line 2: A spreadsheet has shortened"),
        ("file,date,time\na,2024-03-25,", "line 2: .*no time of day"),
        ("file,date,time\na,2024-03-25,1970-01-01 14:05", "line 2: .*disagree"),
        ("file,A number,Calling number\na,1,2", "line 1: .*mean the same"),
        ('file,exhibit\na,"AB\nb,CD\n', "line 2: a cell runs over"),
        ("Call ID,from,to\n1,2,3", "no header"),
        ("", "no header"),
        ("file,time\n", "no call records"),
    ],
)
def test_a_bad_file_gets_its_cause(read, text, cause):
    with pytest.raises(CaseworkError, match=cause):
        read(text)


def test_excels_unicode_text_is_read(read):
    text = "file\ttime\tfrom\tto\texhibit\r\nü.wav\t2024-03-25 14:05\t004420\t0161\tAB/1\r\n"
    assert read(text, "utf-16") == (replace(RECORD, file="ü.wav"),)


def test_files_that_are_not_read(read):
    with pytest.raises(CaseworkError, match="CSV UTF-8"):
        read("file,time\nü.wav,\n", "cp1252")
    with pytest.raises(CaseworkError, match="over 5 MB"):
        read("x" * (LARGEST_BYTES + 1))
