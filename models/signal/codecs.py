"""Speech sent through a real codec and back, or through FFmpeg's filters."""

import io
import subprocess
from typing import cast

import av
import numpy as np
import soundfile
import soxr

from models.errors import ModelError
from models.units import SAMPLE_RATE, Floats

_TELEPHONE_RATE = 8000
_FULL_SCALE = 32767
# Debian's package for each program.
_PACKAGES = {"sox": "sox libsox-fmt-all", "c2enc": "codec2", "c2dec": "codec2", "ffmpeg": "ffmpeg"}


class MissingCodec(ModelError):
    """A codec's program isn't installed. The message says how to get it."""


def opus(samples: Floats, bit_rate: int = 24_000, application: str = "audio") -> Floats:
    options = {"compression_level": "2", "application": application}
    return _round_trip(samples, _encoder("libopus", "flt", bit_rate, options=options), "libopus")


def mp3(samples: Floats, bit_rate: int = 32_000, rate: int = SAMPLE_RATE) -> Floats:
    return _round_trip(samples, _encoder("libmp3lame", "fltp", bit_rate, rate), "mp3float")


def g723_1(samples: Floats) -> Floats:
    """At 6.3 kbit/s."""
    return _round_trip(samples, _encoder("g723_1", "s16", 6300, _TELEPHONE_RATE), "g723_1")


def _encoder(
    name: str,
    sample_format: str,
    bit_rate: int,
    rate: int = SAMPLE_RATE,
    options: dict[str, str] | None = None,
) -> av.AudioCodecContext:
    encoder = cast(av.AudioCodecContext, av.CodecContext.create(name, "w"))
    encoder.sample_rate, encoder.layout, encoder.format = rate, "mono", sample_format
    encoder.bit_rate, encoder.options = bit_rate, options or {}
    return encoder


def _round_trip(samples: Floats, encoder: av.AudioCodecContext, decoder_name: str) -> Floats:
    frame = av.AudioFrame.from_ndarray(samples[None].copy(), "flt", "mono")
    frame.sample_rate = SAMPLE_RATE
    packets = encoder.encode(frame) + encoder.encode(None)  # which converts the rate and format
    decoder = cast(av.AudioCodecContext, av.CodecContext.create(decoder_name, "r"))
    decoder.layout, decoder.sample_rate = "mono", encoder.sample_rate
    to_floats = av.AudioResampler("flt", "mono")
    frames = [
        converted
        for packet in packets
        for decoded in decoder.decode(packet)
        for converted in to_floats.resample(decoded)
    ]
    decoded = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    return soxr.resample(decoded, frames[0].rate, SAMPLE_RATE)[: len(samples)]


def telephone(samples: Floats, subtype: str) -> Floats:
    """Through 8 kHz and one of libsndfile's codecs: ULAW, ALAW or GSM610."""
    file = io.BytesIO()
    narrow = soxr.resample(samples, SAMPLE_RATE, _TELEPHONE_RATE).clip(-1, 1)
    soundfile.write(file, narrow, _TELEPHONE_RATE, subtype, format="WAV")
    file.seek(0)
    decoded, _ = soundfile.read(file, len(narrow), dtype="float32")
    return soxr.resample(decoded, _TELEPHONE_RATE, SAMPLE_RATE)


def amr(samples: Floats, mode: int = 7) -> Floats:
    """AMR-NB, from mode 0 (4.75 kbit/s) to 7 (12.2). FFmpeg's wheel can't encode it; sox can."""
    narrow = soxr.resample(samples, SAMPLE_RATE, _TELEPHONE_RATE).clip(-0.99, 0.99)
    raw = ["-t", "f32", "-r", str(_TELEPHONE_RATE), "-c", "1", "-"]
    coded = _run(["sox", "-D", *raw, "-t", "amr-nb", "-C", str(mode), "-"], narrow.tobytes())
    decoded = np.frombuffer(_run(["sox", "-D", "-t", "amr-nb", "-", *raw], coded), np.float32)
    return soxr.resample(decoded[: len(narrow)], _TELEPHONE_RATE, SAMPLE_RATE)


def codec2(samples: Floats, mode: str = "3200") -> Floats:
    """Codec 2, the vocoder of digital radio. `mode` is its bit rate."""
    narrow = soxr.resample(samples, SAMPLE_RATE, _TELEPHONE_RATE).clip(-1, 1) * _FULL_SCALE
    coded = _run(["c2enc", mode, "-", "-"], narrow.astype(np.int16).tobytes())
    decoded = np.frombuffer(_run(["c2dec", mode, "-", "-"], coded), np.int16)
    return soxr.resample(decoded / np.float32(_FULL_SCALE), _TELEPHONE_RATE, SAMPLE_RATE)


def filtered(samples: Floats, filters: str) -> Floats:
    """By the ffmpeg program, since FFmpeg's wheel lacks some filters, such as Rubber Band."""
    raw = ["-f", "f32le", "-ar", str(SAMPLE_RATE), "-ac", "1"]
    command = ["ffmpeg", "-v", "error", *raw, "-i", "-", "-af", filters, *raw, "-"]
    return np.frombuffer(_run(command, samples.tobytes()), np.float32)


def _run(command: list[str], data: bytes) -> bytes:
    try:
        return subprocess.run(command, input=data, capture_output=True, check=True).stdout
    except (FileNotFoundError, subprocess.CalledProcessError):
        packages = _PACKAGES[command[0]]
        raise MissingCodec(f"This codec needs {command[0]}: apt install {packages}") from None
