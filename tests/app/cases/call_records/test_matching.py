import pytest

from app.cases.call_records import CallRecord, match_records, normal_number, number_matches

CALLS = {1: "Ann.WAV", 2: "mon/b.wav", 3: "tue/b.wav", 4: "2024.03.25.mp3", 5: "plain"}


@pytest.mark.parametrize(
    ("file", "number", "call"),
    [
        ("C:\\calls\\ann.wav", None, 1),
        ("ANN", None, 1),
        ("D:/tue/b", None, 3),
        ("b.wav", 2, 2),
        ("2024.03.25", None, 4),
        ("plain.wav", None, 5),
        ("", 4, 4),
    ],
)
def test_a_row_finds_its_call(file, number, call):
    record = CallRecord(2, file, number)
    matching = match_records([record], CALLS)
    assert (matching.records, matching.problems) == ({call: record}, ())


@pytest.mark.parametrize(
    ("file", "number", "kind", "calls"),
    [
        ("other.wav", 1, "unmatched", ()),
        ("ann.mp3", None, "unmatched", ()),
        ("", 9, "unmatched", ()),
        ("", None, "unmatched", ()),
        ("b.wav", None, "ambiguous", (2, 3)),
        ("ann.wav", 2, "contradictory", (1,)),
    ],
)
def test_a_doubtful_row_is_left_out(file, number, kind, calls):
    matching = match_records([CallRecord(7, file, number)], CALLS)
    assert not matching.records
    assert [(p.kind, p.lines, p.calls) for p in matching.problems] == [(kind, (7,), calls)]


def test_rows_of_one_call_are_merged_only_if_they_agree():
    rows = [CallRecord(2, "ann", calling="+44 20"), CallRecord(3, "", 1, None, "004420", "", "X")]
    merged = CallRecord(2, "ann", calling="+44 20", exhibit="X")
    assert match_records(rows, CALLS).records == {1: merged}
    matching = match_records([*rows, CallRecord(4, "ann", exhibit="Y")], CALLS)
    assert not matching.records
    assert [(p.lines, "its exhibit" in p.message) for p in matching.problems] == [((2, 3, 4), True)]


def test_numbers_match_however_they_are_typed():
    forms = ("+44 (0)7700 900-123", "00447700900123", "447700900123.0", "＋４４7700900123")
    assert set(map(normal_number, forms)) == {"447700900123"}
    assert number_matches("+447700900123", "07700 900123")
    assert number_matches("07700 900123", "+447700900123")
    assert number_matches("Withheld", "with")
    assert not number_matches("123", "+447700900123")
    assert not number_matches("07700 900124", "07700 900123")
