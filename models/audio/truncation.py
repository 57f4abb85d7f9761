"""Noticing a file that was cut short, which FFmpeg mostly reads without complaint."""

import re

from models.audio.source import View
from models.units import Seconds

_LEFT_OPEN = 0x7F000000  # recorders that stream write a huge placeholder for the length
_LARGEST_OGG_PAGE = 65_307
_ASF_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")  # holds the file's size
_MP3_LENGTHS = re.compile(rb"(?:Xing|Info)\0\0\0(.)....(....)", re.DOTALL)  # flags, bytes
_HEAD = 28 + (1 << 16)  # bytes in which a stated length is looked for
_SLACK_S = 0.25  # encoders' padding


def is_cut_short(file: View, container: str, missing_s: Seconds) -> bool:
    """`missing_s` is the length that FFmpeg announced, less what it decoded."""
    head, size = file.at(0, _HEAD), file.size
    match container:
        case "wav" if head[:4] in (b"RF64", b"BW64"):
            return size < int.from_bytes(head[20:28], "little") < 2**62
        case "wav" if head[:4] != b"RIFX":
            return size < int.from_bytes(head[4:8], "little") < _LEFT_OPEN
        case "w64":
            return size < int.from_bytes(head[16:24], "little") < _LEFT_OPEN
        case "wav" | "aiff":  # big-endian
            return size < int.from_bytes(head[4:8]) < _LEFT_OPEN
        case "au":
            return size < int.from_bytes(head[8:12]) < _LEFT_OPEN
        case "ogg":
            tail = file.at(max(size - _LARGEST_OGG_PAGE, 0), _LARGEST_OGG_PAGE)
            return not _ends_stream(tail.rpartition(b"OggS\0")[2])
        case "asf":
            stated = head.partition(_ASF_PROPERTIES)[2][24:32]
            return size < int.from_bytes(stated, "little") < _LEFT_OPEN
        case "ape" | "flac" | "flv" | "matroska" | "mov" | "nistsphere" | "tta" | "wv":
            return missing_s > _SLACK_S
        case "mp3":  # without this frame the length is a guess from the bit rate
            frame = _MP3_LENGTHS.search(head)
            if frame is None or missing_s <= _SLACK_S:
                return False
            # It is a guess too if the file is larger than stated, as when two are joined.
            return not frame[1][0] & 2 or size - frame.start() < int.from_bytes(frame[2])
    return False


def _ends_stream(page: bytes) -> bool:
    """Whether an Ogg page, from its flags on, is whole and marked as the last."""
    if len(page) < 22:
        return False
    segments = page[22 : 22 + page[21]]
    return bool(page[0] & 4) and len(page) >= 22 + page[21] + sum(segments)
