import pytest

from app.extracts.turn_formats import from_rttm, from_textgrid

SHORT = 'File type = "ooTextFile"\n"TextGrid"\n0 9 <exists> 1 "IntervalTier" "who" 0 9 3\n'
SHORT += '0 5e-05 ""\n5e-05 4 "007"\n4 9 "item [1]"\n'


def test_a_short_textgrid_with_one_tier_names_its_voices_in_the_intervals():
    assert from_textgrid(SHORT) == [("007", 0, (5e-05, 4)), ("item [1]", 0, (4, 9))]
    with pytest.raises(ValueError, match="cut short"):
        from_textgrid(SHORT[:-12])


def test_an_rttm_of_several_recordings_gives_only_the_named_one():
    text = "SPEAKER a 1 0 1 <NA> <NA> x <NA> <NA>\r\nSPEAKER my_call 1 2 1 <NA> <NA> NA <NA>"
    assert from_rttm(text, "my call.wav") == [("NA", 1, (2, 3))]
    with pytest.raises(ValueError, match="2 recordings"):
        from_rttm(text, "b.wav")
