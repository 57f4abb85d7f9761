"""What a file's first bytes say: where a recording starts, and why a file can't be read."""

import re

WAV = rb"R(?:IF[FX]|F64)....WAVE"
ID3 = rb"ID3[\x02-\x04]\0.[\0-\x7f]{4}"
_AMR = rb"#!AMR(?:-WB)?(?:_MC1\.0)?\n"
_OGG = rb"OggS\0\x02\0{8}"
_FLAC = rb"fLaC[\0\x80]\0\0"
_MATROSKA = rb"\x1a\x45\xdf\xa3.{1,8}\x42[\x82\x86\xf7]"
_MP4 = rb"\0\0\0.ftyp(?!hei|mif|avif)"  # those brands are pictures
# FFmpeg reads more than these. Each is too long to turn up in sound by chance.
_HEADERS = {
    WAV: "a WAV file",
    rb"BW64....WAVE": "a WAV file",
    rb"riff\x2e\x91\xcf\x11": "a W64 file",
    rb"RIFF....AVI ": "an AVI file",
    rb"FORM....AIF": "an AIFF file",
    _AMR: "an AMR file",
    _OGG: "an Ogg file",
    _FLAC: "a FLAC file",
    ID3: "an MP3 or AAC file",
    rb"\.snd\0\0": "an AU file",
    rb"caff\0\x01": "a CAF file",
    rb"NIST_1A": "a SPHERE file",
    _MATROSKA: "a WebM or Matroska file",
    rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11": "a WMA file",
    rb"FLV\x01.\0\0\0\x09": "an FLV file",
    _MP4: "an MP4, M4A or 3GP file",
}
# The headers that are looked for after a recording of any format, each with bytes that it must
# hold. Those are found much faster than a pattern.
COMMON_HEADERS = {
    WAV: b"WAVE",
    ID3: b"ID3",
    _AMR: b"#!AMR",
    _OGG: b"OggS\0\x02",
    _FLAC: b"fLaC",
    _MATROSKA: b"\x1a\x45\xdf\xa3",
    _MP4: b"ftyp",
}
_DAMAGED = rb"#!AMR|OggS\0|fLaC|ID3[\x02-\x04]|\.snd|caff\0|\x1a\x45\xdf\xa3|\x30\x26\xb2\x75"
_CAPTURE = (
    rb"\xa1\xb2(\xc3\xd4|\x3c\x4d)|(\xd4\xc3|\x4d\x3c)\xb2\xa1|\n\r\r\n....(\x4d\x3c|\x1a\x2b)"
    rb"|snoop\0|GMBU|#!rtpplay"
)
_NOT_AUDIO = {
    rb"%PDF-": "a PDF document",
    rb"PK\x03\x04": "a ZIP archive or an office document",
    rb"Rar!\x1a|7z\xbc\xaf|\x1f\x8b\x08": "a compressed archive",
    rb"\xd0\xcf\x11\xe0": "an office document or a thumbnail cache",
    rb"\x89PNG|GIF8[79]a|\xff\xd8\xff[\xe0\xe1]..(JFIF|Exif)|RIFF....WEBP": "a picture",
    rb"BM....\0{4}...\0.\0\0\0|\0\0\0.ftyp(hei|mif|avif)": "a picture",
    rb"SQLite format": "a database",
    rb"\0\0\0\x01Bud1|\0\x05\x16\x07": "a macOS folder record",
    rb"\xff\xfe([\t\n\r -~]\0){8}": "text",
}
_CONTROLS = re.compile(rb"[\0-\x08\x0e-\x1f\x7f]")


def header_of(head: bytes) -> bytes | None:
    """The pattern of the header with which these bytes start."""
    return next((each for each in _HEADERS if re.match(each, head, re.DOTALL)), None)


def not_a_recording(head: bytes) -> str | None:
    """What the file is instead, worded to follow its name. FFmpeg might find sound in a part."""
    if re.match(_CAPTURE, head, re.DOTALL):
        return (
            "is a network packet capture. Get the call out of it first: in Wireshark, choose "
            "Telephony > RTP > RTP Streams, play the streams, and export them as a WAV file."
        )
    for signature, kind in _NOT_AUDIO.items():
        if re.match(signature, head, re.DOTALL):
            return f"is not audio: it is {kind}."
    # Quiet A-law is all printable bytes too, but a space or a newline would be a loud click in it.
    spaced = head.count(b" ") + head.count(b"\n") > len(head) / 200
    if spaced and not _CONTROLS.search(head) and not header_of(head):
        return "is not audio: it is text."
    return None


def why_unreadable(head: bytes) -> str | None:
    """The cause, worded to follow the file's name, or None if it could be headerless audio."""
    if head[4:8] == b"ftyp":
        return (
            "is an MP4, M4A or 3GP file whose index is missing or damaged, as when a recording or "
            "a copy is cut short. Its sound can't be read without it. Ask for the original file."
        )
    if re.match(rb"[\x01-\x09](dss|ds2|enc)", head):
        return (
            "is a DSS dictation file of a kind that Trident can't decode. Export it as a WAV file "
            "with the software of the recorder's maker, such as Grundig, Olympus or Philips."
        )
    if codec := re.match(rb"\x02?#!(SILK|EVS|EVRC|SMV|VMR-WB|BV16|BV32)", head):
        name = codec[1].decode()
        return f"uses the {name} codec, which Trident can't decode. Ask for it as a WAV file."
    if header := header_of(head):
        kind = _HEADERS[header]
        return f"is {kind} whose header is damaged or cut short. Ask for the original file."
    if re.match(_DAMAGED, head):
        return "has a header that is damaged or cut short. Ask for the original file."
    return None
