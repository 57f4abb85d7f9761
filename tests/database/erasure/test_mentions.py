import pytest

from database.erasure.mentions import Mentions


@pytest.mark.parametrize(
    ("name", "text", "left"),
    [
        ("John Doe", "JOHN_DOE-2.wav", "erased-2.wav"),
        ("John Doe", "callJohnDoe2024.wav", "callerased2024.wav"),
        ("John Doe", "/mnt/Doe, John/john%20doe.wav", "/mnt/erased/erased.wav"),
        ("John Doe", "John Doeblin and John", "John Doeblin and John"),
        ("Jürgen Weiß", "Ju\u0308rgen WEISS, jurgen.weiss", "erased, erased"),
        ("José", "Jose\u0301 and Jose\u0301phine", "erased and Jose\u0301phine"),
        ("Işık", "IŞIK.wav", "erased.wav"),
        ("Иван Петров", "ИВАН ПЕТРОВ.wav", "erased.wav"),
        ("王伟", "给王伟的电话", "给erased的电话"),
        ("محمد علي", "مكالمة مُحَمَّد علي", "مكالمة erased"),
        ("S-014", "s014, S_014, S-0145, GS-014", "erased, erased, S-0145, GS-014"),
        ("Al", "Alice's final call to al", "Alice's final call to erased"),
        ("Al Bert", "albert.wav", "albert.wav"),
        ("A", "A call from a phone", "A call from a phone"),
        ("14", "14 May, call 14", "14 May, call 14"),
        ("(.*)", "anything (.*)", "anything erased"),
    ],
)
def test_a_name_is_found_as_it_is_typed_and_nothing_else_is(name, text, left):
    assert Mentions([name]).erase(text) == left


@pytest.mark.parametrize("name", ["A", "Voice", "The", "Check", "1"])
def test_tridents_own_words_are_not_taken_for_a_name(name):
    warning = (
        "The voice is like that of another suspect, {} (score 0.1). Check that a person isn't."
    )
    assert Mentions([name]).erase(warning.format(name), generated=True) == warning.format("erased")


def test_a_file_that_was_never_stored_loses_the_name_in_a_warning():
    warning = "Left out: Mark on the phone.wav is empty. Mark it as lost."
    left = "Left out: erased on the phone.wav is empty. Mark it as lost."
    assert Mentions(["Mark"]).erase(warning, generated=True) == left
