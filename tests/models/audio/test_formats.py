"""One call, saved as recorders and telephone systems save it, keeps its length and its speaker."""

import io
import shlex
import struct
import subprocess

import av
import numpy as np
import pytest
import scipy.signal
import soundfile
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from models.analyser import Analyser
from models.audio.channels import to_signal
from models.audio.decode import decode
from models.audio.file import AudioFile
from models.audio.raw import likely_formats, preview
from models.diarisation.legs import find_legs
from models.errors import AudioError, UnknownFormatError
from models.model import bundled_model
from models.selection import RawFormat
from models.voiceprint import scores, template

SECONDS = 4
W64_JUNK = b"junk" + bytes.fromhex("f3acd3118cd100c04f8edb8a")


@pytest.fixture(scope="module")
def call(demo):
    return decode(demo / "calls/synthetic-b.opus").channels[0, : SECONDS * 16000]


def by_soundfile(samples, kind, subtype, rate=8000):
    file = io.BytesIO()
    soundfile.write(file, soxr.resample(samples, 16000, rate), rate, subtype, format=kind)
    return file.getvalue()


def by_ffmpeg(samples, container, codec, rate=16000, video=False):
    file = io.BytesIO()
    with av.open(file, "w", container) as output:
        picture = output.add_stream("mpeg4", 1, width=32, height=32) if video else None
        stream = output.add_stream(codec, rate, layout="mono", bit_rate=64_000)
        if picture:
            output.mux(picture.encode(av.VideoFrame(32, 32, "yuv420p")) + picture.encode(None))
        frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
        frame.sample_rate, frame.pts = 16000, 0
        output.mux(stream.encode(frame) + stream.encode(None))
    return file.getvalue()


def with_lengths(samples, length):
    """A WAV file whose recorder never came back to write the true lengths."""
    data, stated = by_soundfile(samples, "WAV", "PCM_16"), struct.pack("<I", length)
    return data[:4] + stated + data[8:40] + stated + data[44:]


def with_latin1_tag(samples):
    data = by_soundfile(samples, "WAV", "PCM_16")
    tag = b"LIST" + struct.pack("<I", 18) + b"INFOINAM" + struct.pack("<I", 6) + b"Caf\xe9\xff\0"
    return b"RIFF" + struct.pack("<I", len(data) - 8 + len(tag)) + data[8:36] + tag + data[36:]


def at_two_rates(samples):
    first, second = np.split(samples, 2)
    return by_ffmpeg(first, "adts", "aac", 16000) + by_ffmpeg(second, "adts", "aac", 32000)


def with_short_data_chunk(samples):
    data = by_soundfile(samples, "WAV", "PCM_16")
    return data[:40] + struct.pack("<I", 4000) + data[44:]


def understated(samples, kind, marker, offset, layout, length):
    """The field `offset` bytes after `marker` states too little sound."""
    data = bytearray(by_soundfile(samples, kind, "PCM_16"))
    struct.pack_into(layout, data, data.index(marker) + offset, length)
    return bytes(data)


def joined(samples, kind, subtype):
    """Its second half is a file of its own, at another rate."""
    first, second = np.split(samples, 2)
    return by_soundfile(first, kind, subtype, 16000) + by_soundfile(second, kind, subtype, 24000)


def as_amr(samples):
    """With silence frames, which sox's encoder writes in pauses."""
    command = shlex.split("sox -D -t f32 -r 16000 -c 1 - -r 8000 -t amr-nb -C 7 -")
    return subprocess.run(command, input=samples.tobytes(), capture_output=True, check=True).stdout


def as_3gp(samples):
    file = io.BytesIO()
    with av.open(io.BytesIO(as_amr(samples))) as source, av.open(file, "w", "3gp") as output:
        stream = output.add_stream_from_template(source.streams.audio[0], opaque=True)
        for packet in source.demux():
            if packet.size:
                packet.stream = stream
                output.mux(packet)
    return file.getvalue()


RAW = {"mulaw": "ULAW", "alaw": "ALAW", "gsm": "GSM610", "s16le": "PCM_16"}
WAYS = {
    "pcm": lambda x: by_soundfile(x, "WAV", "PCM_24", 44100),
    "mu-law": lambda x: by_soundfile(x, "WAV", "ULAW"),
    "gsm in wav": lambda x: by_soundfile(x, "WAV", "GSM610"),
    "flac": lambda x: by_soundfile(x, "FLAC", "PCM_16", 16000),
    "vorbis": lambda x: by_soundfile(x, "OGG", "VORBIS", 16000),
    "opus": lambda x: by_ffmpeg(x, "ogg", "libopus"),
    "amr": as_amr,
    "3gp": as_3gp,
    "too short a data chunk": with_short_data_chunk,
    "opposite phase": lambda x: by_soundfile(np.stack([x, -x], 1), "WAV", "PCM_16"),
    **{name: lambda x, s=subtype: by_soundfile(x, "RAW", s) for name, subtype in RAW.items()},
    "a-law": lambda x: by_soundfile(x, "WAV", "ALAW"),
    "ima adpcm": lambda x: by_soundfile(x, "WAV", "IMA_ADPCM"),
    "microsoft adpcm": lambda x: by_soundfile(x, "WAV", "MS_ADPCM"),
    "rf64": lambda x: by_soundfile(x, "RF64", "PCM_16"),
    "au": lambda x: by_soundfile(x, "AU", "ULAW"),
    "sphere": lambda x: by_soundfile(x, "NIST", "ULAW"),
    "mp3": lambda x: by_soundfile(x, "MP3", None, 22050),
    "g.722": lambda x: by_ffmpeg(x, "wav", "g722"),
    "raw aac": lambda x: by_ffmpeg(x, "adts", "aac"),
    "m4a": lambda x: by_ffmpeg(x, "ipod", "aac"),
    "wma": lambda x: by_ffmpeg(x, "asf", "wmav2"),
    "webm": lambda x: by_ffmpeg(x, "webm", "libopus"),
    "mp4 video": lambda x: by_ffmpeg(x, "mp4", "aac", video=True),
    "no length": lambda x: with_lengths(x, 0),
    "open length": lambda x: with_lengths(x, 0xFFFFFFFF),
    "too short a length": lambda x: with_lengths(x, 4000),
    "too short a length in rf64": lambda x: understated(x, "RF64", b"ds64", 16, "<Q", 4000),
    "too short a length in w64": lambda x: understated(x, "W64", b"data", 16, "<Q", 4024),
    "too short a length in aiff": lambda x: understated(x, "AIFF", b"SSND", 4, ">I", 4008),
    "no length in rf64": lambda x: understated(x, "RF64", b"ds64", 16, "<Q", 0),
    "no length in w64": lambda x: understated(x, "W64", b"data", 16, "<Q", 24),
    "no length in au": lambda x: understated(x, "AU", b".snd", 8, ">I", 0),
    "wav behind an id3 tag": lambda x: b"ID3\3\0\0\0\0\1\2" + bytes(130) + WAYS["mu-law"](x),
    "joined wav": lambda x: joined(x, "WAV", "PCM_16"),
    "joined vorbis": lambda x: joined(x, "OGG", "VORBIS"),
    "two rates in mp3": lambda x: joined(x, "MP3", None),
    "latin-1 tag": with_latin1_tag,
    "two rates": at_two_rates,
    "very low level": lambda x: by_soundfile(x / 2000, "WAV", "FLOAT"),
    "dc offset": lambda x: by_soundfile(x / 2 + 0.4, "WAV", "PCM_16"),
}


@pytest.fixture(scope="module")
def saved(call):
    return {way: save(call) for way, save in WAYS.items()}


@pytest.fixture(scope="module")
def nearest(speech_of):
    """Which of the demo's voices some speech is most like. GE2E's weights never change."""
    analyser = Analyser(bundled_model("ge2e"))
    references = [analyser.embed(speech_of(f"references/synthetic-{v}-1.opus")) for v in "abcd"]
    templates = np.stack([template([reference]) for reference in references])
    return lambda speech: "abcd"[scores(analyser.embed(speech), templates).argmax()]


@pytest.mark.parametrize("way", WAYS)
def test_a_call_keeps_its_length_its_sound_and_its_speaker(
    tmp_path, call, saved, detector, nearest, way
):
    (tmp_path / "call.dat").write_bytes(saved[way])
    raw = RawFormat(way if way in RAW else "mulaw")  # a header must win over it
    recording = AudioFile(tmp_path / "call.dat", raw=raw)
    samples = to_signal(decode(tmp_path / "call.dat", raw=raw)).samples
    second = call[8000:24000]
    start = np.abs(scipy.signal.correlate(samples, second, "valid")).argmax()
    (leg,) = find_legs(recording, detector).legs
    assert recording.duration_s == pytest.approx(SECONDS, abs=0.25)
    likeness = abs(np.corrcoef(samples[start : start + 16000], second)[0, 1])
    assert likeness > (0.5 if way in ("amr", "3gp") else 0.85)
    assert bool(recording.warnings) == way.startswith(("too short", "joined"))
    assert recording.raw == (raw if way in RAW else None)
    assert nearest(leg.speech()) == "b"


@pytest.mark.parametrize("way", ["mulaw", "alaw", "s16le"])
def test_headerless_audio_asks_for_its_format_and_suggests_it(saved, way):
    file = io.BytesIO(saved[way])
    with pytest.raises(UnknownFormatError, match="raw format"):
        decode(file)
    assert likely_formats(file)[0] == RawFormat(way)
    heard = decode(file, raw=RawFormat(way)).channels[0, :8000]
    assert preview(file, RawFormat(way), 1)[:8000] == pytest.approx(heard, abs=1e-4)
    assert f"({way})" in decode(file, raw=RawFormat("s16be")).warnings[0]


def test_headerless_audio_that_starts_like_aac_is_not_decoded_as_aac(saved):
    start = by_ffmpeg(np.zeros(4096, np.float32), "adts", "aac")
    audio = decode(io.BytesIO(start + saved["mulaw"]), raw=RawFormat("mulaw"))
    assert audio.codec == "pcm_mulaw"


@pytest.mark.parametrize("way", ["rf64", "sphere", "webm", "wma", "mp3", "joined wav"])
def test_half_a_file_is_used_with_a_warning(saved, way):
    audio = decode(io.BytesIO(saved[way][: len(saved[way]) // 2]))
    assert 1 < audio.duration_s < 3
    assert "cut short" in audio.warnings[0]


def test_a_second_channel_that_opens_midway_in_a_chained_stream_is_kept(call):
    stereo = np.stack([0 * call, call], 1)
    audio = decode(io.BytesIO(b"".join(by_soundfile(x, "OGG", "OPUS") for x in (call, stereo))))
    assert audio.duration_s == pytest.approx(2 * SECONDS, abs=0.05)
    power = np.square(audio.channels[:, : 2 * len(call) - 800]).reshape(2, 2, -1).mean(axis=2)
    assert (power > 0.1 * np.square(call).mean()).tolist() == [[True, False], [False, True]]


@pytest.mark.parametrize("kind", ["WAV", "RF64", "W64", "AIFF"])
def test_a_long_tag_after_the_sound_is_not_taken_for_sound(call, kind):
    header = {
        "AIFF": b"ANNO" + struct.pack(">I", 16000),
        "W64": W64_JUNK + struct.pack("<Q", 16024),
    }
    tag = header.get(kind, b"note" + struct.pack("<I", 16000)) + b"x" * 16000
    audio = decode(io.BytesIO(by_soundfile(call, kind, "PCM_16") + tag))
    assert (audio.duration_s, audio.warnings) == (SECONDS, ())


@pytest.mark.parametrize("container", ["matroska", "mp4"])
def test_a_jump_in_the_time_stamps_becomes_silence(call, container):
    """As when a recorder pauses: the second half comes 3 s late."""
    file = io.BytesIO()
    with av.open(file, "w", container) as output:
        stream = output.add_stream("aac", 16000, layout="mono", bit_rate=64_000)
        frame = av.AudioFrame.from_ndarray(call[None], "flt", "mono")
        frame.sample_rate, frame.pts = 16000, 0
        for packet in stream.encode(frame) + stream.encode(None):
            if packet.pts >= 2 * 16000:
                packet.pts = packet.dts = packet.pts + 3 * 16000
            output.mux(packet)
    (samples,) = decode(io.BytesIO(file.getvalue())).channels
    found = scipy.signal.correlate(samples, call[40000:56000], "valid").argmax()
    assert found / 16000 == pytest.approx(2.5 + 3, abs=0.07)  # AAC's delay is one frame of 64 ms
    assert not samples[int(2.3 * 16000) : int(4.9 * 16000)].any()


def test_wideband_amr_keeps_20_ms_for_each_frame_of_every_kind():
    """Nothing here encodes AMR-WB, but any bits of a frame's size are a valid frame."""
    bits = (132, 177, 253, 285, 317, 365, 397, 461, 477)  # for each mode
    random = np.random.default_rng(0)
    speech = b"".join(bytes([m << 3 | 4]) + random.bytes(-(-n // 8)) for m, n in enumerate(bits))
    comfort_noise, lost, no_data = bytes([9 << 3 | 4]) + bytes(5), b"\x74", b"\x7c"
    pause = comfort_noise + lost + no_data * 48
    audio = decode(io.BytesIO(b"#!AMR-WB\n" + speech * 5 + pause + speech * 5))
    assert (audio.codec, audio.source_rate, audio.warnings) == ("amr_wb", 16000, ())
    assert audio.channels[0].reshape(-1, 320).any(axis=1).tolist() == (
        [True] * 45 + [False] * 50 + [True] * 45
    )


def test_a_raw_format_does_not_turn_other_files_into_noise(saved):
    for data, cause in ((saved["m4a"][:9000], "index is missing"), (b"%PDF-1.7" * 99, "a PDF")):
        with pytest.raises(AudioError, match=cause):
            decode(io.BytesIO(data), raw=RawFormat("alaw"))


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(list(WAYS)),
    st.integers(0, 100),
    st.dictionaries(
        st.integers(-400, 400) | st.integers(0, 10**5), st.integers(0, 255), max_size=8
    ),
)
def test_any_cut_or_corrupted_file_ends_in_a_result_or_a_named_error(
    saved, detector, way, cut_percent, changes
):
    data = bytearray(saved[way][: 1 + len(saved[way]) * (100 - cut_percent) // 100])
    for place, value in changes.items():
        data[place % len(data)] = value
    try:
        recording = AudioFile(io.BytesIO(data), "damaged", RawFormat(way) if way in RAW else None)
    except AudioError as error:
        assert str(error).startswith("damaged ")
        return
    for leg in find_legs(recording, detector).legs:
        speech = leg.speech()
        assert np.isfinite(speech.samples).all()
        assert leg.quality(speech).net_speech_s <= recording.duration_s
