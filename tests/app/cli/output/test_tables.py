from app.cli.output.tables import figures, table


def test_a_name_that_looks_like_a_number_is_printed_as_typed():
    names = ["007", "1e3", "1.50", "True", "nan"]
    _, *lines = table(["Suspect"], [[name] for name in names])
    assert lines == names


def test_wide_characters_take_two_columns():
    _, wide, narrow = figures(
        ["Speaker", "Rate"], [["王小明王小明", "1.0"], ["abcdefghijkl", "2.0"]]
    ).split("\n")
    assert wide.removeprefix("王小明王小明") == narrow.removeprefix("abcdefghijkl").replace(
        "2", "1"
    )


def test_a_label_cannot_start_a_row_of_its_own():
    assert figures(["Condition", "EER"], [["a\nb", "1.0"]]).splitlines()[1].startswith("a\ufffdb")
