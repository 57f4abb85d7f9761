"""What a file's first bytes say about why FFmpeg couldn't read it."""

import re

_DAMAGED = {
    rb"(RIF[FX]|RF64|BW64)....WAVE": "a WAV file",
    rb"RIFF....AVI ": "an AVI file",
    rb"FORM....AIF": "an AIFF file",
    rb"#!AMR": "an AMR file",
    rb"OggS\0": "an Ogg file",
    rb"fLaC": "a FLAC file",
    rb"ID3[\x02-\x04]": "an MP3 or AAC file",
    rb"\.snd": "an AU file",
    rb"caff\0": "a CAF file",
    rb"NIST_1A": "a SPHERE file",
    rb"\x1a\x45\xdf\xa3": "a WebM or Matroska file",
    rb"\x30\x26\xb2\x75": "a WMA file",
}
_NOT_AUDIO = {
    rb"%PDF-": "a PDF document",
    rb"PK\x03\x04": "a ZIP archive or an office document",
    rb"Rar!\x1a|7z\xbc\xaf|\x1f\x8b\x08": "a compressed archive",
    rb"\xd0\xcf\x11\xe0": "an office document or a thumbnail cache",
    rb"\x89PNG|GIF8[79]a|\xff\xd8\xff[\xe0\xe1]..(JFIF|Exif)|RIFF....WEBP": "a picture",
    rb"SQLite format": "a database",
    rb"\0\0\0\x01Bud1|\0\x05\x16\x07": "a macOS folder record",
    rb"\xff\xfe([\t\n\r -~]\0){8}": "text",
}
_CONTROLS = re.compile(rb"[\0-\x08\x0e-\x1f\x7f]")


def diagnosis(head: bytes) -> str | None:
    """The cause, worded to follow the file's name, or None if it could be headerless audio."""
    if head[4:8] == b"ftyp":
        return (
            "is an MP4, M4A or 3GP file whose index is missing or damaged, as when a recording or "
            "a copy is cut short. Its sound can't be read without it. Ask for the original file."
        )
    if re.match(rb"\x02?#!SILK", head):
        return "uses the SILK codec, which Trident can't decode. Ask for it as a WAV file."
    for signature, kind in _DAMAGED.items():
        if re.match(signature, head, re.DOTALL):
            return f"is {kind} whose header is damaged or cut short. Ask for the original file."
    for signature, kind in _NOT_AUDIO.items():
        if re.match(signature, head, re.DOTALL):
            return f"is not audio: it is {kind}."
    # Quiet A-law is all printable bytes too, but a space or a newline would be a loud click in it.
    spaced = head.count(b" ") + head.count(b"\n") > len(head) / 200
    if spaced and not _CONTROLS.search(head):
        return "is not audio: it is text."
    return None
