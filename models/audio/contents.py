"""The sound tracks of one recording that has a header."""

from collections.abc import Sequence
from contextlib import ExitStack

import av
from av.container import InputContainer

from models.audio.containers import estimated_duration, format_of, open_container, recognised
from models.audio.source import MAX_DURATION_S, View, check_duration
from models.audio.tracks import ContainerTrack, Track, films_of, start_of
from models.audio.truncation import is_cut_short
from models.audio.variants import is_variant, variant_track
from models.errors import AudioError


class Contents:
    def __init__(self, tracks: Sequence[Track], undecodable: int = 0) -> None:
        self.tracks, self.undecodable = tracks, undecodable  # how many more tracks there are

    def is_damaged(self) -> bool:
        """Whether it is damaged or cut short. Ask once the tracks have been read."""
        return any(track.damaged for track in self.tracks)


def contents_of(file: View, name: str, stack: ExitStack) -> Contents | None:
    """None if no header can be read. `stack` closes what is opened. Raises `AudioError`."""
    if is_variant(file):
        track = variant_track(file)
        return Contents([track]) if track else None
    if (container := recognised(file)) is None:
        return None
    try:
        return _ContainerContents(stack.enter_context(container), file, name, stack)
    except av.FFmpegError:
        raise AudioError(f"{name} has a damaged header.") from None


class _ContainerContents(Contents):
    def __init__(self, container: InputContainer, file: View, name: str, stack: ExitStack) -> None:
        every = container.streams.audio
        if not every:
            raise AudioError(f"{name} has no sound track.")
        usable = [index for index, stream in enumerate(every) if stream.codec_context is not None]
        if not usable:
            raise AudioError(
                f"{name} uses a codec that Trident can't decode. Ask for it as a WAV file."
            )
        undecodable = len(every) - len(usable)
        # A broadcast may announce a track that never comes.
        usable = [index for index in usable if every[index].rate] or usable
        length_s = (container.duration or 0) / av.time_base
        if length_s > MAX_DURATION_S:
            # The header may be damaged, so refuse only if the first packets roughly agree.
            with open_container(file) as again:
                check_duration(2 * estimated_duration(again, file.size), name)
        self._file, self._format, first = file, format_of(container), every[usable[0]]
        self._stated_s = float((first.duration or 0) * (first.time_base or 0))
        if films_of(container) and self._format != "mov":
            self._stated_s = 0  # it may be the film's length, and the sound may end sooner
        elif not self._stated_s and not container.streams.video:
            self._stated_s = length_s - start_of(container)
        # Each track has a container of its own, so none is buffered while another catches up.
        own = [container, *(stack.enter_context(open_container(file)) for _ in usable[1:])]
        self._tracks = [ContainerTrack(*each) for each in zip(own, usable, strict=True)]
        super().__init__(self._tracks, undecodable)

    def is_damaged(self) -> bool:
        missing_s = self._stated_s - max(track.read_s for track in self._tracks)
        return super().is_damaged() or is_cut_short(self._file, self._format, missing_s)
