import numpy as np
import pytest
import soundfile

from models.audio.file import AudioFile
from models.transcription.passages import LONGEST_S, passages
from models.transcription.words import TimedText, around_mark, into_lines, retimed, words_of

SECONDS = tuple((float(n), n + 1.0) for n in range(6))


def test_a_script_without_spaces_has_a_word_for_each_character():
    assert words_of("我在 Oslo, 等你。") == ["我", "在", "Oslo,", "等", "你。"]


def test_a_line_ends_with_its_sentence_or_at_a_pause():
    lines = into_lines(TimedText("Yes. I know. Go on then", (*SECONDS[:5], (9.0, 10.0))))
    assert [line.text for line in lines] == ["Yes. I know.", "Go on", "then"]


@pytest.mark.parametrize(
    ("text", "times"),
    [
        ("A b, x d e f", SECONDS),
        ("a f", (SECONDS[0], SECONDS[5])),
        ("a b x y d e f", (*SECONDS[:2], (2, 2.5), (2.5, 3), *SECONDS[3:])),
        ("x a b c d e f y", (SECONDS[0], *SECONDS, SECONDS[5])),
    ],
)
def test_a_correction_keeps_the_times_of_the_words_that_stay(text, times):
    assert retimed(TimedText("a b c d e f", SECONDS), text).times == times


def test_an_erased_name_takes_the_time_of_all_its_words():
    assert around_mark("a erased, e f", SECONDS, "erased").times == ((0, 1), (1, 4), *SECONDS[4:])


def test_passages_hold_only_the_voice_and_give_times_in_the_recording(tmp_path):
    sound = np.random.default_rng(1).normal(0, 0.1, (70 * 16_000, 2))
    sound[54 * 16_000 : round(54.1 * 16_000), 1] = 0
    soundfile.write(tmp_path / "call.wav", sound, 16_000)
    first, *rest = passages(AudioFile(tmp_path / "call.wav"), 2, [(5, 7), (20, 23), (30, 69)])
    assert first.duration_s == pytest.approx(5.3)
    assert np.corrcoef(first.samples[:32_000], sound[80_000:112_000, 1])[0, 1] > 0.99
    assert first.in_recording(3.3, 3.8) == (21, 21.5)
    assert first.in_recording(1.9, 2.9) == (20, 20.6)  # never across someone else's turn
    assert [each.pieces[0].start_s for each in rest] == pytest.approx([30, 54.05], abs=0.05)
    assert all(each.duration_s <= LONGEST_S for each in rest)
