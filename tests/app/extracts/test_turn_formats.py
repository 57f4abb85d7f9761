from types import SimpleNamespace

import pytest
from parselmouth.praat import call

from app.errors import CaseworkError
from app.extracts.importing import read_turns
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


def test_spaces_in_a_recordings_name_move_no_time():
    text = "SPEAKER call 2 1 0.5 3 <NA> <NA> Ann Lee <NA> <NA>\nSPEAKER b 1 0 1 <NA> <NA> x"
    assert from_rttm(text, "call 2.wav") == [("Ann Lee", 1, (0.5, 3.5))]


@pytest.fixture
def through_praat(tmp_path):
    """Imports a grid that Praat has saved. Each tier has texts for 0-2 s, 2-4 s and 4-6 s."""

    def read(tiers, form="text"):
        grid = call("Create TextGrid", 0, 6, " ".join(["bell", *tiers]), "bell")
        call(grid, "Insert point", 1, 3, "ding")
        for number, texts in enumerate(tiers.values(), 2):
            for at_s in (2, 4):
                call(grid, "Insert boundary", number, at_s)
            for interval, text in enumerate(texts, 1):
                call(grid, "Set interval text", number, interval, text)
        call(grid, f"Save as {form} file", str(tmp_path / "turns"))
        found = SimpleNamespace(name="a.wav", duration_s=6, speech_ranges=[(0, 6)], channel=1)
        return {v.label: v.selections[0].ranges for v in read_turns(tmp_path / "turns", [found])}

    return read


@pytest.mark.parametrize("form", ["text", "short text"])
def test_praats_own_files_give_a_voice_for_each_interval_tier(through_praat, form):
    tiers = {"Zoë": ['"Hi!" [1]\n2', "so", ""], "Łukasz": ["", "tak", "nie"]}
    assert through_praat(tiers, form) == {"Zoë": ((0, 2),), "Łukasz": ((4, 6),)}


def test_praats_silences_are_no_voice(through_praat):
    assert through_praat({"silences": ["silent", "sounding", "silent"]}) == {"sounding": ((2, 4),)}


def test_a_tier_of_words_or_another_form_is_refused_with_its_cause(through_praat):
    with pytest.raises(CaseworkError, match="'words' lies wholly within 'speaker'"):
        through_praat({"speaker": ["A", "B", "A"], "words": ["yes", "", "no"]})
    with pytest.raises(CaseworkError, match="short text file"):
        through_praat({"Ann": ["yes", "", ""]}, "chronological text")
