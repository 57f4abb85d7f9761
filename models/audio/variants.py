"""Two variants of common formats that FFmpeg takes for the usual kind, and reads as noise."""

import itertools
import re
from collections.abc import Iterator
from typing import cast

import av
import numpy as np
import soundfile

from models.audio import amr
from models.audio.source import View
from models.audio.tracks import Track, samples_of
from models.audio.truncation import is_cut_short
from models.units import Floats

_PIECE = 1 << 16  # samples
_CODECS = {  # FFmpeg's names for libsndfile's
    "PCM_U8": "pcm_u8",
    "PCM_16": "pcm_s16be",
    "PCM_24": "pcm_s24be",
    "PCM_32": "pcm_s32be",
    "FLOAT": "pcm_f32be",
    "DOUBLE": "pcm_f64be",
    "ULAW": "pcm_mulaw",
    "ALAW": "pcm_alaw",
    "GSM610": "gsm_ms",
    "IMA_ADPCM": "adpcm_ima_wav",
    "MS_ADPCM": "adpcm_ms",
}
_AMR_HEADER = re.compile(rb"#!AMR(-WB)?_MC1\.0\n...(.)", re.DOTALL)  # RFC 4867, section 5.2


def is_variant(file: View) -> bool:
    head = file.at(0, 32)
    return head.startswith(b"RIFX") or bool(_AMR_HEADER.match(head))


def plain_format(file: View) -> dict[int, bytes]:
    """Bytes, by their offset, that name the codec of an "extensible" big-endian WAV plainly.

    Writers disagree on the order of its bytes, and libsndfile knows only one.
    """
    head = file.at(0, 48)
    if not re.match(rb"RIFX....WAVEfmt ....\xff\xfe.{26}", head, re.DOTALL):
        return {}
    return {20: max(head[44:46], head[46:48])}


def variant_track(file: View) -> Track | None:
    """The track of a file that `is_variant`, or None if its header is damaged."""
    if header := _AMR_HEADER.match(file.at(0, 32)):
        track = _MultichannelAmr(file, header)
        return track if track.channels else None
    try:
        return _BigEndianWav(file)
    except soundfile.LibsndfileError:
        return None


class _BigEndianWav:
    def __init__(self, file: View) -> None:
        self._file, facts = file, soundfile.info(View(file))
        self.codec: str = _CODECS.get(facts.subtype, facts.subtype.lower())
        self.rate, self.channels = int(facts.samplerate), int(facts.channels)
        self.damaged = is_cut_short(file, "wav", 0)

    def pieces(self) -> Iterator[tuple[int, Floats]]:
        with soundfile.SoundFile(View(self._file)) as sound:
            while len(piece := sound.read(_PIECE, "float32", always_2d=True)):
                yield self.rate, piece


class _MultichannelAmr:
    """The channels take turns, one frame each, and each needs a decoder of its own."""

    def __init__(self, file: View, header: re.Match[bytes]) -> None:
        self._file, self._start = file, header.end()
        self.codec, self.rate = ("amr_wb", 16000) if header[1] else ("amr_nb", 8000)
        self.channels = header[2][0] & 0x0F
        self.damaged = False

    def pieces(self) -> Iterator[tuple[int, Floats]]:
        codec = av.Codec(self.codec, "r")
        decoders = [cast(av.AudioCodecContext, codec.create()) for _ in range(self.channels)]
        frames = amr.frames(self._file.at(self._start, -1), self.codec)
        while turn := list(itertools.islice(frames, self.channels)):
            piece = np.zeros((round(amr.FRAME_S * self.rate), self.channels), np.float32)
            self.damaged |= len(turn) < self.channels
            for channel, frame in enumerate(turn):
                try:
                    for decoded in decoders[channel].decode(av.Packet(frame)) if frame else ():
                        piece[:, channel] = samples_of(decoded)[:, 0]
                except av.FFmpegError:
                    self.damaged = True
            yield self.rate, piece
