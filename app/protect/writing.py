"""The sound of a protected copy: never clipped, and read back before it counts as written."""

import math
import os
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import soundfile

from app.job import Job, Progress
from app.protect.formats import Format
from app.protect.records import Protection
from models.audio.reader import Reader
from models.protection.copying import protected
from models.protection.schedule import FilterSchedule
from models.units import Floats

_AT_ONCE = 1 << 14  # samples; libsndfile's Vorbis encoder overflows its stack on long blocks
_LOWERED_TO = 0.95  # of full scale
_INCOMPLETE = "the disk didn't take all of it"


def write_sound(
    protection: Protection, original: BinaryIO, descriptor: int, audio_format: Format, job: Job
) -> list[str]:
    """Fills the open file `descriptor`, and returns warnings. Raises `OSError`."""
    name, survey = protection.name, protection.survey
    rate, channels = survey.rate, survey.channels
    schedule = FilterSchedule(
        [(v.surveyed, v.filter) for v in protection.voices], protection.survey.copies
    )

    def write(gain: float, text: str) -> float:
        """Returns the peak. If that is above full scale, the file is of no use."""
        reader = Reader(original, name, protection.raw, rate)
        length, peak = 0, 0.0
        os.lseek(descriptor, 0, os.SEEK_SET)
        os.ftruncate(descriptor, 0)
        with soundfile.SoundFile(
            descriptor,
            "w",
            rate,
            channels,
            audio_format.subtype,
            None,
            audio_format.container,
            False,
        ) as sound:
            for piece in _pieces(protected(reader, rate, channels, schedule)):
                peak = max(peak, gain * float(np.abs(piece).max()))
                if peak <= 1:  # otherwise the rest is only measured
                    sound.write(gain * piece)
                length += len(piece)
                job.on_progress(Progress(text, min(length / rate / survey.duration_s, 1)))
                job.check()
        return peak if peak > 1 else _peak_read_back(descriptor, length, job)

    gain, text = 1.0, f"Writing the protected copy of {name}"
    try:
        while (peak := write(gain, text if gain == 1 else f"{text} at a lower level")) > 1:
            gain *= _LOWERED_TO / peak
    except (soundfile.LibsndfileError, AssertionError) as error:  # soundfile's short write
        raise OSError(None, _INCOMPLETE) from error
    if gain == 1:
        return []
    lowered = f"{-20 * math.log10(gain):.1f} dB"
    return [f"The copy is {lowered} quieter throughout, so that it doesn't clip."]


def _pieces(blocks: Iterator[Floats]) -> Iterator[Floats]:
    return (block[at : at + _AT_ONCE] for block in blocks for at in range(0, len(block), _AT_ONCE))


def _peak_read_back(descriptor: int, length: int, job: Job) -> float:
    """Read the file back for its peak and length: lossy coding raises peaks, and disks fill."""
    peak = 0.0
    os.lseek(descriptor, 0, os.SEEK_SET)
    with _Unseekable(descriptor, closefd=False) as sound:
        while len(piece := sound.read(_AT_ONCE, "float32")):
            length, peak = length - len(piece), max(peak, float(np.abs(piece).max()))
            job.check()
    if length:
        raise OSError(None, _INCOMPLETE)
    return peak


class _Unseekable(soundfile.SoundFile):
    """soundfile would seek after every read, which garbles the next frames of an MP3."""

    def seekable(self) -> bool:
        return False
