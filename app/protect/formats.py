"""The formats of a protected copy, and what each can hold."""

from collections.abc import Container
from dataclasses import dataclass, replace
from pathlib import Path

from app.errors import CaseworkError
from app.names import file_name
from models.protection.survey import Survey
from models.selection import MAX_CHANNELS

_WAV_BYTES = 2**32 - 2**20  # its header counts in 32 bits
_FINE_CODECS = ("pcm_s24", "pcm_s32", "pcm_s64", "pcm_f", "flac", "alac", "wavpack")


@dataclass(frozen=True)
class Format:
    name: str
    container: str  # this and the subtype as soundfile names them
    subtype: str
    rates: tuple[Container[int], ...]
    most_channels: int

    @property
    def lossy(self) -> bool:
        return not self.subtype.startswith("PCM")

    def _check(self, output: Path, survey: Survey) -> None:
        if survey.channels > self.most_channels:
            what = f"{survey.channels} channels"
        elif not any(survey.rate in each for each in self.rates):
            what = f"rate of {survey.rate} Hz"
        else:
            return
        raise CaseworkError(
            f"{file_name(output)} can't be written: Trident can't keep the recording's {what} in "
            f"{self.name}. End the name in .wav instead."
        )

    def suited_to(self, output: Path, survey: Survey) -> "Format":
        """This format, with 24 bits if the original may have over 16, and as RF64 beyond 4 GB.

        Raises `CaseworkError` if it can't keep the recording's rate and channels.
        """
        self._check(output, survey)
        if self.lossy:
            return self
        width = 3 if survey.codec.startswith(_FINE_CODECS) else 2
        size = survey.duration_s * survey.rate * survey.channels * width
        container = "RF64" if self.container == "WAV" and size > _WAV_BYTES else self.container
        return replace(self, container=container, subtype=f"PCM_{8 * width}")


_MP3_RATES = (8000, 11_025, 12_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000)
_FORMATS = {
    ".wav": Format("WAV", "WAV", "PCM_16", (range(1, 2**31),), MAX_CHANNELS),
    ".flac": Format("FLAC", "FLAC", "PCM_16", (range(1, 2**16), range(10, 655_351, 10)), 8),
    ".mp3": Format("MP3", "MP3", "MPEG_LAYER_III", (_MP3_RATES,), 2),
    ".ogg": Format("Ogg Vorbis", "OGG", "VORBIS", (range(8000, 192_001),), 2),
}
SUFFIXES = tuple(_FORMATS)


def format_for(output: Path) -> Format:
    if found := _FORMATS.get(output.suffix.lower()):
        return found
    raise CaseworkError(
        f"{file_name(output)} doesn't end in a format that Trident writes. "
        f"End the name in {', '.join(SUFFIXES[:-1])} or {SUFFIXES[-1]}."
    )
