"""The system's sound output. Qt Multimedia is loaded on first use, as it may be unusable."""

from collections.abc import Iterator

import numpy as np
import soxr

from models.units import SAMPLE_RATE, Floats, Seconds

_BUFFER_US = 400_000


class NoSoundError(Exception):
    """Nothing can be played. The message says why."""


class AudioOutput:
    """Plays samples once through the default device, for as long as `feed` is called."""

    def __init__(self, samples: Floats) -> None:
        try:
            from PySide6.QtMultimedia import QAudioFormat, QAudioSink, QMediaDevices
        except ImportError as error:
            raise NoSoundError(
                f"Playback needs a system library that is missing ({error}). "
                "Everything else works without it."
            ) from error
        device = QMediaDevices.defaultAudioOutput()
        if device.isNull():
            raise NoSoundError("There is no sound device. Connect one, then press Play again.")
        self._format = device.preferredFormat()
        if self._format.sampleFormat() != QAudioFormat.SampleFormat.Float:
            self._format.setSampleFormat(QAudioFormat.SampleFormat.Int16)
        self._sink = QAudioSink(device, self._format)
        self._sink.setBufferSize(self._format.bytesForDuration(_BUFFER_US))
        self._pipe = self._sink.start()
        if self._pipe is None:
            raise NoSoundError("The sound device can't be opened. Check the sound settings.")
        self._resampler = soxr.ResampleStream(SAMPLE_RATE, self._format.sampleRate(), 1)
        self._samples = samples
        self._later: Iterator[Floats] = iter(())
        self._pending = b""

    def follow_with(self, later: Iterator[Floats]) -> None:
        """Queue pieces to play next, without a gap. They may be endless, but none may be empty."""
        self._later = later

    def feed(self) -> Seconds:
        """Fill the device's buffer, and return the time played. Silence follows the last sample."""
        if self._sink.state().name == "StoppedState":
            raise NoSoundError("The sound device stopped. Check it, then press Play again.")
        free = self._sink.bytesFree()
        while len(self._pending) < free:
            self._pending += self._next_bytes()
        self._pending = self._pending[max(self._pipe.write(self._pending[:free]), 0) :]
        return self._sink.processedUSecs() / 1e6

    def close(self) -> None:
        self._sink.reset()  # `stop` alone would first play what is buffered
        self._sink.stop()

    def _next_bytes(self) -> bytes:
        block = np.zeros(SAMPLE_RATE // 10, np.float32)
        filled = 0
        while filled < len(block):
            if not len(self._samples):
                if (piece := next(self._later, None)) is None:
                    break
                self._samples = piece
            head, self._samples = np.split(self._samples, [len(block) - filled])
            block[filled : filled + len(head)] = head
            filled += len(head)
        resampled = self._resampler.resample_chunk(block).clip(-1, 1)
        frames = np.repeat(resampled, self._format.channelCount())
        if self._format.bytesPerSample() == 2:
            frames = (frames * 32767).astype(np.int16)
        return frames.tobytes()
