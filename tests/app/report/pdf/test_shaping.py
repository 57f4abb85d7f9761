import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.charts.fonts import REGULAR, printable, shaper
from app.report.pdf.shaping import break_lines, letters_of, shape_line, width_of


def glyphs(*parts):
    letters = [letter for part in parts for letter in letters_of(part, REGULAR)]
    return [(run.font, glyph) for run in shape_line(letters) for glyph in run.glyphs]


def left_to_right(*parts):
    return "".join(glyph.text for _, glyph in glyphs(*parts))


def test_hebrew_runs_from_right_to_left_and_its_numbers_do_not():
    assert left_to_right("אבג 12") == "12 גבא"


def test_a_right_to_left_name_takes_no_number_from_the_sentence_around_it():
    assert left_to_right("lead ", "אבג", ", 12 s") == "lead גבא, 12 s"


def test_arabic_letters_join():
    # Unicode's own final, medial and initial forms of the letter beh
    shaped = glyphs("ببب")
    font = shaper(shaped[0][0])
    assert [glyph.id for _, glyph in shaped] == [
        font.get_nominal_glyph(form) for form in (0xFE90, 0xFE92, 0xFE91)
    ]


def test_a_persian_non_joiner_keeps_letters_apart():
    shaped = glyphs("ب\u200cب")
    alone = shaper(shaped[0][0]).get_nominal_glyph(ord("ب"))
    assert (shaped[0][1].id, shaped[-1][1].id) == (alone, alone)


@pytest.mark.parametrize(
    ("text", "expected"), [("aaa bbb ccc", ["aaa bbb", "ccc"]), ("王" * 6, ["王" * 4, "王" * 2])]
)
def test_lines_break_between_words_and_between_chinese_characters(text, expected):
    lines = break_lines(letters_of(text, REGULAR), 4.2)
    assert ["".join(letter.character for letter in line) for line in lines] == expected


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.text(st.characters() | st.sampled_from("اب\u200cאב 12(王कि्"), max_size=40))
def test_any_text_is_drawn_whole_and_within_its_column(text):
    text = printable(text)
    lines = [shape_line(line) for line in break_lines(letters_of(text, REGULAR), 12)]
    drawn = [glyph for runs in lines for run in runs for glyph in run.glyphs]
    assert all(glyph.id != 0 for glyph in drawn)  # 0 is the empty box
    copied = "".join(glyph.text for glyph in drawn)
    assert sorted(copied.replace(" ", "")) == sorted(text.replace(" ", ""))
    # A letter that ends a line may take a wider form than it had within its word.
    assert all(width_of(runs) <= 13 for runs in lines)
