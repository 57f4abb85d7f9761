from dataclasses import replace

import pytest

from models.signal.quality import Quality

GOOD = Quality(net_speech_s=5.0, snr_db=20.0, clipping=0.0, bandwidth_hz=4400.0, codec="flac")


@pytest.mark.parametrize(
    ("change", "value", "grade"),
    [
        ({"net_speech_s": 4.9}, "4.9 s", "poor"),
        ({"snr_db": 10.0}, "10 dB", "fair"),
        ({"snr_db": -10.0}, "-10 dB", "poor"),
        ({"clipping": 0.001}, "0.1%", "fair"),
        ({"clipping": 0.02}, "2.0%", "poor"),
        ({"bandwidth_hz": 3400.0}, "3.4 kHz", "fair"),
        ({"bandwidth_hz": 2400.0}, "2.4 kHz", "poor"),
        ({"codec": "amr_nb"}, "AMR-NB", "fair"),
    ],
)
def test_one_weak_measure_sets_the_grade(change, value, grade):
    quality = replace(GOOD, **change)
    assert [each.value for each in quality.findings if each.grade != "good"] == [value]
    assert (GOOD.grade, quality.grade) == ("good", grade)


def test_without_speech_only_its_length_and_the_codec_are_reported():
    speech, codec = Quality(0.0, None, None, None, "pcm_s16le").findings
    assert "can't be assessed" in speech.meaning
    assert codec.value == "PCM"
