"""Whatever FFmpeg reads is read, whole and on time, and nothing else is taken for a recording."""

import io
import struct
import zipfile
from fractions import Fraction

import av
import numpy as np
import pytest
import scipy.signal
import soundfile

from models.audio import amr
from models.audio.containers import open_container
from models.audio.decode import decode
from models.audio.file import AudioFile
from models.audio.source import View
from models.errors import AudioError, UnknownFormatError
from models.selection import FROM_HEADER, RawFormat, Selection
from tests.models.audio.test_formats import SECONDS, as_amr, by_soundfile


@pytest.fixture(scope="module")
def call(demo):
    return decode(demo / "calls/synthetic-b.opus").channels[0, : SECONDS * 16000]


def encoded(samples, container, codec, rate=16000, bit_rate=64_000, late_s=None):
    """With `late_s`, it is a film whose sound starts so long after its first picture."""
    file = io.BytesIO()
    with av.open(file, "w", container) as output:
        stream = output.add_stream(codec, rate, layout="mono", bit_rate=bit_rate)
        packets = []
        if late_s is not None:
            film = output.add_stream("flv" if container == "flv" else "mpeg4", 5)
            film.width = film.height = 32
            for number in range(5 * (late_s + SECONDS + 1)):
                picture = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))
                picture.pts = number
                packets += film.encode(picture)
            packets += film.encode(None)
        frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
        frame.sample_rate, frame.time_base = 16000, Fraction(1, 16000)
        frame.pts = (late_s or 0) * 16000
        packets += stream.encode(frame) + stream.encode(None)
        output.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return file.getvalue()


def read(data, raw=None):
    return decode(io.BytesIO(data), raw=raw)


def found(call, samples, second=0.5):
    """How much later than in the call one second of it is heard, and how like it that is."""
    wanted = call[int(second * 16000) :][:16000]
    start = np.abs(scipy.signal.correlate(samples, wanted, "valid")).argmax()
    return start / 16000 - second, abs(np.corrcoef(samples[start : start + 16000], wanted)[0, 1])


CODINGS = [
    ("mpegts", "aac"),
    ("vob", "mp2"),
    ("flv", "aac"),
    ("tta", "tta"),
    ("voc", "pcm_s16le"),
    ("wv", "wavpack"),
    ("ipod", "aac"),
    ("matroska", "flac"),
    ("aiff", "pcm_s16be"),
    ("caf", "pcm_s16be"),
    ("asf", "wmav2"),
    ("mp3", "libmp3lame"),
    ("wav", "pcm_s64le"),
]


@pytest.mark.parametrize(("container", "codec"), [*CODINGS, ("latm", "aac"), ("nut", "flac")])
def test_any_container_is_read(call, container, codec):
    audio = read(encoded(call, container, codec))
    assert audio.duration_s == pytest.approx(SECONDS, abs=0.15)
    assert found(call, audio.channels[0])[1] > 0.9
    assert audio.warnings == ()


@pytest.mark.parametrize(("container", "codec"), CODINGS)
def test_files_that_were_joined_are_read_to_the_end(call, container, codec):
    halves = [encoded(half, container, codec) for half in np.split(call, 2)]
    audio = read(b"".join(halves))
    assert audio.duration_s == pytest.approx(sum(read(h).duration_s for h in halves), abs=0.1)
    assert found(call, audio.channels[0], 2.5)[1] > 0.9
    assert not any("damaged" in warning for warning in audio.warnings)


@pytest.mark.parametrize(
    "kinds", ["wav mp3", "mp3 wav", "ipod wav", "amr ipod", "flac ogg", "ogg flac", "flv matroska"]
)
def test_joined_files_of_different_formats_are_read_to_the_end(call, kinds):
    codecs = {"wav": "pcm_s16le", "mp3": "libmp3lame", "ipod": "aac", "flv": "aac"}
    halves = [
        as_amr(half) if kind == "amr" else encoded(half, kind, codecs.get(kind, "flac"))
        for half, kind in zip(np.split(call, 2), kinds.split(), strict=True)
    ]
    audio = read(b"".join(halves))
    assert audio.duration_s == pytest.approx(sum(read(h).duration_s for h in halves), abs=0.01)
    assert found(call, audio.channels[0], 2.5)[1] > 0.9
    (warning,) = audio.warnings
    assert "2 recordings joined" in warning


@pytest.mark.parametrize(("container", "codec"), [("wav", "pcm_s16le"), ("matroska", "flac")])
def test_a_tag_after_the_sound_is_no_second_recording(call, container, codec):
    audio = read(encoded(call, container, codec) + b"ID3\3\0\0\0\0\1\2" + bytes(130))
    assert (audio.duration_s, audio.warnings) == (SECONDS, ())


def test_the_header_of_a_second_amr_file_is_not_taken_for_frames(call):
    assert read(as_amr(call) * 2).duration_s == 2 * read(as_amr(call)).duration_s


def test_a_joined_file_that_cannot_be_read_is_missed_aloud(call):
    whole = encoded(call, "ipod", "aac")
    assert "cut short" in read(whole + whole[:5000]).warnings[0]


def test_an_mp3_that_changes_its_rate_keeps_its_times(call):
    first, second = np.split(call, 2)
    low = encoded(first, "mp3", "libmp3lame", 8000, 32_000)
    audio = read(low + encoded(second, "mp3", "libmp3lame", 44100))
    assert found(call, audio.channels[0], 2.5)[0] == pytest.approx(0, abs=0.005)
    assert len(audio.warnings) == 1 and "joined" in audio.warnings[0]


@pytest.mark.parametrize("late_s", [4, 12])
@pytest.mark.parametrize("container", ["matroska", "mp4", "mpegts", "flv", "nut"])
def test_sound_that_starts_after_the_picture_has_a_players_times(call, container, late_s):
    audio = read(encoded(call, container, "aac", late_s=late_s))
    assert found(call, audio.channels[0])[0] == pytest.approx(late_s, abs=0.07)  # AAC's delay
    assert audio.warnings == ()


@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24", "FLOAT", "ULAW"])
def test_a_big_endian_wav_gives_the_samples_of_a_little_endian_one(call, subtype):
    files = io.BytesIO(), io.BytesIO()
    for file, endian in zip(files, ("LITTLE", "BIG"), strict=True):
        soundfile.write(file, np.stack([call, call[::-1]], 1), 16000, subtype, endian, "WAV")
    little, big = map(decode, files)
    assert np.array_equal(big.channels, little.channels) and big.warnings == ()
    assert "cut short" in read(files[1].getvalue()[:50_000]).warnings[0]


@pytest.mark.parametrize("codec", [b"\0\1\0\0", b"\0\0\0\1"])
def test_an_extensible_big_endian_wav_is_read_however_its_codec_is_written(call, codec):
    sound = (call * 2**31).astype(">i4").tobytes()
    layout = struct.pack(">IHHIIHHHHI", 40, 0xFFFE, 1, 16000, 64000, 4, 32, 22, 32, 4)
    guid = codec + bytes.fromhex("00001000800000aa00389b71")
    body = b"WAVEfmt " + layout + guid + b"data" + struct.pack(">I", len(sound)) + sound
    audio = read(b"RIFX" + struct.pack(">I", len(body)) + body)
    assert np.allclose(audio.channels[0], call, atol=1e-6)


def test_each_channel_of_an_amr_file_is_decoded_apart(call):
    files = as_amr(call), as_amr(call[::-1].copy())
    legs = [[frame or b"\x7c" for frame in amr.frames(file[6:], "amr_nb")] for file in files]
    turns = b"".join(left + right for left, right in zip(*legs, strict=True))
    audio = read(b"#!AMR_MC1.0\n" + struct.pack(">I", 2) + turns)
    assert np.allclose(audio.channels, [read(file).channels[0] for file in files], atol=1e-5)
    assert audio.warnings == ()


@pytest.mark.parametrize(
    ("encoding", "container", "bit_rate"),
    [
        ("g722", "g722", 64_000),
        ("G.723.1", "g723_1", 6300),
        ("g726", "g726", 32_000),
        ("g726-16", "g726", 16_000),
        ("g726le", "g726le", 32_000),
        ("g726le-40", "g726le", 40_000),
        ("vox", None, None),
        ("amr-nb", None, None),
    ],
)
def test_a_telephone_codec_is_read_once_it_is_named(call, encoding, container, bit_rate):
    raw = RawFormat(encoding)
    if container:
        data = encoded(call, container, container, raw.rate, bit_rate)
    else:
        data = by_soundfile(call, "RAW", "VOX_ADPCM") if encoding == "vox" else as_amr(call)[6:]
    with pytest.raises(UnknownFormatError):
        read(data)
    audio = read(data, raw)
    assert audio.duration_s == pytest.approx(SECONDS, abs=0.05)
    assert found(call, audio.channels[0])[1] > (
        0.5 if raw.encoding in ("amr-nb", "g723_1") else 0.85
    )
    assert audio.warnings == ()
    assert Selection.from_text(Selection(raw=raw).text).raw == raw


@pytest.mark.parametrize(
    ("encoding", "codec", "start", "size", "seconds"),
    [
        ("g728", "g728", b"", 5, 0.0025),
        ("g729", "g729", b"", 10, 0.01),
        ("g729d", "g729", b"", 8, 0.01),
        ("ilbc-20", "ilbc", b"", 38, 0.02),
        ("ilbc-30", "ilbc", b"", 50, 0.03),
        ("amr-wb", "amr_wb", b"\x14", 32, 0.02),
    ],
)
def test_each_frame_of_a_codec_lasts_as_its_standard_says(encoding, codec, start, size, seconds):
    """Nothing here encodes these, but any bits of a frame's size are a frame."""
    random = np.random.default_rng(0)
    audio = read(b"".join(start + random.bytes(size) for _ in range(400)), RawFormat(encoding))
    assert (audio.codec, audio.duration_s) == (codec, pytest.approx(400 * seconds))
    assert audio.channels.any()


def test_plain_samples_that_are_read_as_a_codec_get_a_warning(call):
    assert "(alaw)" in read(by_soundfile(call, "RAW", "ALAW"), RawFormat("g729")).warnings[0]


@pytest.mark.parametrize(("kind", "wrong"), [("WAV", 32000), ("WAV", 500), ("FLAC", 8000)])
def test_a_stated_rate_replaces_the_headers(call, kind, wrong):
    file, raw = io.BytesIO(), RawFormat(FROM_HEADER, 16000)
    soundfile.write(file, call, wrong, "PCM_16", format=kind)
    audio = decode(file, raw=raw)
    assert np.allclose(audio.channels[0], call, atol=1e-4) and audio.source_rate == 16000
    (warning,) = audio.warnings
    assert f"its own {wrong} Hz" in warning
    assert AudioFile(file, raw=raw).raw == raw


def test_a_stated_rate_is_dropped_if_it_is_the_headers_and_names_no_encoding(call):
    raw = RawFormat(FROM_HEADER, 8000)
    assert AudioFile(io.BytesIO(by_soundfile(call, "WAV", "PCM_16")), raw=raw).raw is None
    with pytest.raises(UnknownFormatError):
        read(by_soundfile(call, "RAW", "ULAW"), raw)


@pytest.mark.parametrize(
    ("encoding", "subtype", "start"),
    [
        ("s16le", "PCM_16", b"\4\0\0\0\0\0\0\0"),  # like a game's sound
        ("s16le", "PCM_16", b"\x09\0" * 6000),  # like karaoke graphics
        ("s16le", "PCM_16", bytes(6000)),
        ("alaw", "ALAW", b"\xd5" * 6000),  # like GSM
        ("mulaw", "ULAW", b"\x3c\x3d" * 6000),  # like AMR
    ],
    ids=["game", "karaoke", "zeros", "gsm", "amr"],
)
def test_headerless_audio_is_not_taken_for_what_it_starts_like(call, encoding, subtype, start):
    data = start + by_soundfile(call, "RAW", subtype)
    with pytest.raises(UnknownFormatError):
        read(data)
    assert found(call, read(data, RawFormat(encoding)).channels[0])[1] > 0.85


@pytest.mark.parametrize("seed", range(20))
def test_noise_is_in_no_format(seed):
    with pytest.raises(UnknownFormatError):
        read(np.random.default_rng(seed).bytes(20_000))


def zipped(data):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("call.ts", data)
    return file.getvalue()


@pytest.mark.parametrize(
    ("wrap", "cause"),
    [
        (lambda sound: bytes.fromhex("d4c3b2a102000400") + sound, "packet capture.*Wireshark"),
        (lambda sound: bytes.fromhex("0a0d0d0a1c0000004d3c2b1a") + sound, "packet capture"),
        (zipped, "ZIP"),
        (lambda _: b"\6dss" + bytes(3000), "DSS dictation.*Export"),
        (lambda _: b"#!EVS_MC1.0\n" + bytes(3000), "EVS codec"),
        (
            lambda _: b"-SE\ntone: 200+10/50\nNOW tone\n+00:00:05 tone\n",
            "it is text",
        ),  # synthesises
        (lambda _: b"P5\n64 64\n255\n" + bytes(range(64)) * 64, "no sound track"),
    ],
)
def test_what_is_no_recording_is_named_whatever_format_is_given(call, wrap, cause):
    with pytest.raises(AudioError, match=cause):
        read(wrap(encoded(call, "mpegts", "aac")), RawFormat("mulaw"))


@pytest.mark.parametrize(
    ("demuxer", "text"),
    [
        ("concat", "ffconcat version 1.0\nfile other.ts\n"),
        (
            "hls",
            "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{folder}/other.ts\n#EXT-X-ENDLIST\n",
        ),
    ],
)
def test_ffmpeg_cannot_follow_a_list_to_another_file(call, tmp_path, monkeypatch, demuxer, text):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.ts").write_bytes(encoded(call, "mpegts", "aac"))
    data = text.format(folder=tmp_path.as_uri()).encode()
    with av.open(io.BytesIO(data), "r", demuxer) as unguarded:
        assert unguarded.streams.audio
    with pytest.raises(av.FFmpegError):
        open_container(View(io.BytesIO(data)), demuxer)
    with pytest.raises(AudioError):
        read(data + b"#\1\n")  # this no longer looks like text


def test_a_name_with_a_pattern_does_not_gather_other_files(call, tmp_path):
    for name, seconds in (("%d.wav", 1), ("1.wav", 2), ("2.wav", 3)):
        soundfile.write(tmp_path / name, call[: seconds * 16000], 16000)
    assert decode(tmp_path / "%d.wav").duration_s == 1
