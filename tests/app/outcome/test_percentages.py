from app.outcome.percentages import percent


def test_rounding_never_turns_a_few_errors_into_none():
    rates = (None, 0, 0.0003, 0.1234, 0.9997, 1)
    assert list(map(percent, rates)) == ["-", "0.0", "<0.1", "12.3", ">99.9", "100.0"]
