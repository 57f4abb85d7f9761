import numpy as np
import pytest

from models.diarisation.embeddings import BlockEmbeddings
from models.diarisation.voices import LegVoice, without_overlap


def kept(voices, seconds, *stretches):
    """The voices' ranges, where the detector gives each (start, end, log-odds) and else -7."""
    odds = np.full(5 * seconds, -7.0)
    for start, end, value in stretches:
        odds[round(5 * start) : round(5 * end)] = value
    block = BlockEmbeddings.__new__(BlockEmbeddings)
    vars(block).update(ranges=((0, seconds),), overlap=odds)
    found = without_overlap([LegVoice(0, (span,)) for span in voices], [[block]])
    return [voice.ranges for voice in found]


def test_doubtful_speech_is_left_out_only_beside_likely_overlap_or_a_change_of_speaker():
    stretches = (2, 4, -1), (3, 3.2, 0.5), (6, 7, -1), (9, 11, -1)
    assert kept([(0, 10), (10, 20)], 20, *stretches) == [((0, 2), (4, 9)), ((11, 20),)]


@pytest.mark.parametrize(
    ("seconds", "stretch", "expected"),
    [
        (10, (4, 5.6, 4), ((0, 10),)),
        (10, (2, 8, 0.5), ((0, 10),)),
        (60, (4, 8, 4), ((0, 60),)),
        (20, (4, 8, 4), ((0, 4), (8, 20))),
    ],
)
def test_a_lone_voice_loses_speech_only_to_much_sure_overlap(seconds, stretch, expected):
    assert kept([(0, seconds)], seconds, stretch) == [expected]


def test_a_crowd_that_is_heard_throughout_takes_no_speech():
    assert kept([(0, 20)], 20, (0, 20, -1), (4, 12, 2)) == [((0, 20),)]


def test_a_voice_that_would_have_too_little_left_stays_whole():
    assert kept([(0, 8), (8, 10)], 10, (7, 9.6, 4)) == [((0, 7),), ((8, 10),)]
