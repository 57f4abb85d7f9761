"""A recording's bytes, from a path or an open file, within the limits."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from models.errors import AudioError
from models.units import Seconds

MAX_BYTES = 4 * 1024**3
MAX_DURATION_S = 12 * 3600

Source: TypeAlias = Path | BinaryIO  # an open file must be seekable


class View(io.RawIOBase):
    """A file with a position of its own, and no name from which a decoder could guess a format."""

    def __init__(self, file: "BinaryIO | View") -> None:
        self._file, self._position = file, 0
        self.size: int = file.seek(0, io.SEEK_END)

    def at(self, start: int, count: int) -> bytes:
        if start >= self.size:
            return b""
        self._file.seek(start)
        return self._file.read(count)

    def read(self, size: int = -1) -> bytes:
        data = self.at(self._position, size)
        self._position += len(data)
        return data

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self.size)[whence]
        if position < 0:  # a damaged header may ask for this; decoders take -1 as a refusal
            return -1
        self._position = position
        return position

    def tell(self) -> int:
        return self._position

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True


def name_of(source: Source, name: str | None) -> str:
    return name or (source.name if isinstance(source, Path) else "The recording")


@contextmanager
def opened(source: Source, name: str) -> Iterator[View]:
    """Raises `AudioError` for a file that is missing, unreadable, empty or too large."""
    try:
        if isinstance(source, Path) and (source.is_fifo() or source.is_char_device()):
            raise AudioError(f"{name} is a pipe or a device. Save the recording as a file first.")
        with source.open("rb") if isinstance(source, Path) else nullcontext(source) as file:
            view = View(file)
            if view.size == 0:
                raise AudioError(f"{name} is empty. Copy it again from its source.")
            if view.size > MAX_BYTES:
                raise AudioError(f"{name} is larger than the limit of 4 GB. Split it first.")
            yield view
    except FileNotFoundError:
        raise AudioError(f"{name} does not exist. Check the path.") from None
    except OSError as error:
        raise AudioError(f"{name} can't be read: {error.strerror}.") from None


def check_duration(duration_s: Seconds, name: str) -> None:
    if duration_s > MAX_DURATION_S:
        raise AudioError(f"{name} is longer than the limit of 12 hours. Split it first.")
