import io

import numpy as np
import pytest
import soundfile

from models.audio import file as recording_module
from models.audio.file import AudioFile
from models.diarisation.legs import find_legs
from models.errors import AudioError, SelectionError
from models.selection import RawFormat, Selection, overlap
from models.signal import codecs
from models.signal.band import to_narrowband

TIME = np.arange(10 * 16000) / 16000


def sine(hertz):
    return 0.2 * np.sin(2 * np.pi * np.cumsum(hertz + 0 * TIME) / 16000)


def notes(choices, seconds):
    return np.random.default_rng(0).choice(choices, 9999)[(TIME / seconds).astype(int)]


def noise(level, count):
    return np.random.default_rng(1).normal(0, level, count)


def late(samples, seconds):
    return np.pad(samples, (round(seconds * 16000), 0))[: len(samples)]


def recorded(*channels):
    file = io.BytesIO()
    soundfile.write(file, np.stack(channels, 1), 16000, "FLOAT", format="WAV")
    return AudioFile(file, "call.wav")


def within(leg, start, end):
    return sum(b - a for a, b in overlap(leg.ranges, [(start, end)]))


SOUNDS = {
    "dial tone": sine(350) + sine(440),
    "ringing": (sine(440) + sine(480)) * (TIME % 6 < 2),
    "dtmf": (sine(notes([697, 852], 0.2)) + sine(notes([1209, 1477], 0.2))) * (TIME % 0.2 < 0.1),
    "sweep": sine(100 + 350 * TIME),
    "fax": sine(notes([1650, 1850], 1 / 300)),
    "music": sum(sine(k * notes([220, 247, 294, 330], 0.3)) / k for k in range(1, 8)),
}


@pytest.fixture(scope="module")
def sides(speech_of):
    """One voice speaks from 0 to 4 s, and the other from 5 to 9 s."""
    a, b = (speech_of(f"calls/synthetic-{v}.opus").samples[:64_000] for v in "ab")
    return np.pad(0.05 * a / a.std(), (0, 96_000)), np.pad(0.05 * b / b.std(), (80_000, 16_000))


@pytest.mark.parametrize(
    "other",
    [
        lambda x: -x,
        lambda x: 0.3 * late(x, 0.25),
        lambda x: 0.8 * codecs.mp3(np.pad(x, (0, 1)), 16_000)[: len(x)],
        lambda x: 0 * x,
        lambda x: noise(0.1, len(x)),
    ],
    ids=["opposite phase", "late and quiet", "coded", "silent", "noise"],
)
def test_a_copy_or_an_empty_channel_is_no_second_leg(detector, sides, other):
    (leg,) = find_legs(recorded(sum(sides), other(sum(sides))), detector).legs
    assert (leg.channel, leg.seconds) == (1, pytest.approx(8, abs=0.5))


@pytest.mark.parametrize(("leak", "delay_s", "gain"), [(0.4, 0, 1), (0.2, 0.3, 1), (0.1, 0, 0.03)])
def test_each_leg_holds_only_its_own_speaker(detector, sides, leak, delay_s, gain):
    a, b = sides
    call = recorded(a + leak * late(b, delay_s), gain * (b + leak * late(a, delay_s)))
    first, second = find_legs(call, detector).legs
    assert min(within(first, 0, 4), within(second, 5, 9)) > 3.6
    assert within(first, 5, 10) + within(second, 0, 4.7) == 0


def test_a_selection_gives_its_channel_and_range(detector, sides):
    (leg,) = find_legs(recorded(*sides), detector, Selection(2, ((3, 7),))).legs
    assert (leg.channel, leg.seconds) == (2, pytest.approx(2, abs=0.2))
    assert leg.speech([(6, 7)]).samples == pytest.approx(sides[1][96_000:112_000], abs=1e-3)


@pytest.mark.parametrize(
    ("selection", "cause"),
    [
        (Selection(3), "no channel 3"),
        (Selection(ranges=((12, 20),)), "ends at 0:10"),
        (Selection(ranges=((5, 15), (20, 30))), "before the range 0:20"),
    ],
)
def test_selecting_what_is_not_there_is_an_error(detector, sides, selection, cause):
    with pytest.raises(SelectionError, match=f"call.wav .*{cause}"):
        find_legs(recorded(*sides), detector, selection)


@pytest.mark.parametrize("sound", SOUNDS)
def test_tones_and_music_are_not_speech(detector, sound):
    assert find_legs(recorded(SOUNDS[sound]), detector).legs[0].ranges == ()


def test_quiet_speech_after_loud_music_is_kept(detector, sides):
    (leg,) = find_legs(recorded(np.append(SOUNDS["music"], sides[1] / 30)), detector).legs
    assert (within(leg, 0, 14.5), within(leg, 15, 19)) == (0, pytest.approx(4, abs=0.4))


def test_a_recording_too_long_to_keep_gives_the_same_speech(detector, sides, monkeypatch):
    samples = np.concatenate([*sides, *sides])
    monkeypatch.setattr(recording_module, "_KEPT_BYTES", 0)
    (leg,) = find_legs(recorded(samples + 0.1), detector).legs
    whole = detector.find(samples - samples.mean())
    assert leg.ranges == whole.ranges
    assert np.allclose(leg.speech().samples, whole.samples, atol=1e-5)


def test_recordings_past_the_limits_are_refused(tmp_path):
    with (tmp_path / "long").open("wb") as file:
        file.truncate(13 * 3600 * 8000)
    with pytest.raises(AudioError, match="12 hours"):
        AudioFile(tmp_path / "long", raw=RawFormat("mulaw"))
    with pytest.raises(AudioError, match="32 channels"):
        recorded(*np.zeros((33, 100)))


def test_quality_measures_what_was_done_to_the_speech(detector, sides):
    def quality(samples):
        (leg,) = find_legs(recorded(samples), detector).legs
        return leg.quality(leg.speech())

    clean = sides[1]
    limit = np.quantile(np.abs(clean[80_000:144_000]), 0.9)
    assert quality(clean).clipping == 0
    assert quality(clean + noise(0.05 * 10 ** (-15 / 20), len(clean))).snr_db == pytest.approx(
        15, abs=1.5
    )
    clipped = quality(clean.clip(-limit, limit))
    assert clipped.clipping == pytest.approx(0.1, abs=0.04)
    assert clipped.findings[2].grade == "poor"
    assert 3400 <= quality(to_narrowband(clean)).bandwidth_hz <= 4000 < quality(clean).bandwidth_hz
