import shutil

import av
import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from models.audio import amr
from models.audio.channels import to_signal
from models.audio.decode import Audio, decode
from models.errors import AudioError
from models.signal.band import is_narrowband, to_narrowband


def tone(rate, seconds=1.0, hertz=440):
    return 0.5 * np.sin(2 * np.pi * hertz * np.arange(round(rate * seconds)) / rate)


@pytest.mark.parametrize(
    ("kind", "subtype", "rate"),
    [
        ("WAV", "PCM_U8", 8000),
        ("WAV", "PCM_16", 44100),
        ("WAV", "PCM_24", 48000),
        ("WAV", "DOUBLE", 16000),
        ("WAV", "ULAW", 8000),
        ("WAV", "GSM610", 8000),
        ("FLAC", "PCM_16", 22050),
        ("OGG", "VORBIS", 32000),
    ],
)
def test_a_tone_keeps_its_length_level_and_pitch(tmp_path, kind, subtype, rate):
    soundfile.write(tmp_path / "call", tone(rate, 2), rate, subtype, format=kind)
    audio = decode(tmp_path / "call")
    second = audio.channels[0, 8000:24000]
    assert audio.duration_s == pytest.approx(2, abs=0.05)
    assert second.std() == pytest.approx(0.5 / np.sqrt(2), rel=0.1)
    assert np.abs(np.fft.rfft(second)).argmax() == 440
    assert (audio.source_rate, audio.warnings) == (rate, ())


def test_the_name_has_no_say_in_the_format(tmp_path, demo):
    original = demo / "calls/synthetic-a.opus"
    renamed = shutil.copy(original, tmp_path / "通话 100%: 'a'.mp3")
    assert np.array_equal(decode(renamed).channels, decode(original).channels)


def test_amr_silence_frames_keep_later_speech_in_its_place(tmp_path, demo):
    data = (demo / "calls/synthetic-b-telephone.amr").read_bytes()
    speech = b"".join(frame for frame in amr.frames(data[6:], "amr_nb") if frame)
    comfort_noise, no_data = bytes([8 << 3 | 4]) + bytes(5), bytes([15 << 3 | 4])
    (tmp_path / "plain.amr").write_bytes(data[:6] + speech)
    (tmp_path / "paused.amr").write_bytes(data[:6] + (comfort_noise + no_data * 9) * 5 + speech)
    plain, paused = decode(tmp_path / "plain.amr"), decode(tmp_path / "paused.amr")
    assert paused.duration_s == pytest.approx(plain.duration_s + 50 * 0.02)
    assert paused.channels[0, 17000:] == pytest.approx(plain.channels[0, 1000:], abs=1e-4)
    assert paused.warnings == ()


def test_a_cut_file_gives_what_is_there_and_says_so(tmp_path):
    path = tmp_path / "cut.wav"
    soundfile.write(path, tone(16000, 4), 16000, "PCM_16")
    path.write_bytes(path.read_bytes()[: 44 + 2 * 16000])
    audio = decode(path)
    assert audio.duration_s == 1
    assert "cut short" in audio.warnings[0]


@pytest.mark.parametrize(
    ("kind", "subtype"),
    [(kind, None) for kind in ("AIFF", "AU", "FLAC", "MP3", "OGG", "W64")] + [("OGG", "OPUS")],
)
def test_a_cut_is_noticed_in_any_format_that_states_its_end(tmp_path, kind, subtype):
    path = tmp_path / "call"
    noise = np.random.default_rng(0).uniform(-0.3, 0.3, 80_000)
    soundfile.write(path, noise, 16000, subtype, format=kind)
    assert decode(path).warnings == ()
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    assert "cut short" in decode(path).warnings[0]


def test_a_second_sound_track_is_not_dropped_in_silence(tmp_path):
    with av.open(tmp_path / "call.mkv", "w") as file:
        for stream in [file.add_stream("pcm_s16le", 8000, layout="mono") for _ in range(2)]:
            frame = av.AudioFrame.from_ndarray(np.ones((1, 8000), np.int16), "s16", "mono")
            frame.sample_rate = 8000
            file.mux(stream.encode(frame))
    assert "2 sound tracks" in decode(tmp_path / "call.mkv").warnings[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "does not exist"), (b"", "is empty"), (b"Minutes of the meeting\n" * 99, "not audio")],
)
def test_an_unreadable_file_is_named_with_its_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "call.wav").write_bytes(content)
    with pytest.raises(AudioError, match=f"call.wav .*{cause}"):
        decode(tmp_path / "call.wav")


def test_a_playlist_is_not_followed_to_another_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    soundfile.write("other.wav", tone(8000), 8000)
    (tmp_path / "call.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(AudioError, match="not audio"):
        decode(tmp_path / "call.wav")


def test_damaged_floats_become_silence(tmp_path):
    samples = tone(16000)
    samples[[5, 6]] = np.nan, np.inf
    soundfile.write(tmp_path / "call.wav", samples, 16000, "FLOAT")
    assert decode(tmp_path / "call.wav").channels[0, 4:7] == pytest.approx([samples[4], 0, 0])


@pytest.mark.parametrize("name", ["synthetic-a.opus", "synthetic-b-telephone.amr"])
@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.integers(1, 6000), st.dictionaries(st.integers(0, 300), st.integers(0, 255), max_size=6))
def test_damage_ends_in_audio_or_a_named_error(tmp_path_factory, demo, name, length, changes):
    data = bytearray((demo / "calls" / name).read_bytes()[:length])
    for place, value in changes.items():
        data[place % len(data)] = value
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(data)
    try:
        assert np.isfinite(decode(path).channels).all()
    except AudioError as error:
        assert str(error).startswith("damaged ")


@pytest.mark.parametrize("other", [1.0, -1.0, 0.0])
def test_a_copied_inverted_or_silent_channel_changes_nothing(other):
    voice = tone(16000).astype(np.float32)
    signal = to_signal(Audio(np.stack([voice + 0.25, other * 0.9 * voice]), 16000, "pcm"))
    assert signal.samples == pytest.approx(voice, abs=1e-5)


def test_two_different_channels_are_both_in_the_mix():
    channels = np.stack([tone(16000), tone(16000, hertz=700)]).astype(np.float32)
    spectrum = np.abs(np.fft.rfft(to_signal(Audio(channels, 16000, "pcm")).samples))
    assert np.flatnonzero(spectrum > 0.9 * spectrum.max()).tolist() == [440, 700]


@pytest.mark.parametrize(("hiss_db", "clipped_at"), [(-99, 1), (-35, 1), (-25, 1), (-99, 0.4)])
def test_bandwidth_is_that_of_the_speech_and_not_of_hiss_or_clipping(
    speech_of, hiss_db, clipped_at
):
    def copied(samples):
        hiss = np.random.default_rng(0).normal(
            0, samples.std() * 10 ** (hiss_db / 20), len(samples)
        )
        limit = clipped_at * np.abs(samples).max()
        return (samples + hiss).clip(-limit, limit)

    samples = speech_of("calls/synthetic-a.opus").samples
    assert not is_narrowband(copied(samples))
    assert is_narrowband(copied(to_narrowband(samples)))
